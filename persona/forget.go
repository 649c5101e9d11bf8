package persona

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"eternego/cycle"
	"eternego/diary"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/recall"
)

// Forgotten is where a phrase stands, and what forgetting it cannot reach.
type Forgotten struct {
	home.Traces
	Elsewhere []string      // files that hold it and are the person's to change
	Entries   []diary.Entry // of her diary, that may hold it
	Diaries   []string      // the folders that hold those
}

// ownTraces returns what forgetOwn would remove, and changes nothing.
func (p *Persona) ownTraces(ctx context.Context, words string) (Forgotten, error) {
	return p.trace(ctx, words, p.home.Traces)
}

// forgetOwn removes each sentence that holds words from all that she remembers. A turn under
// way is ended first, and goes on afterwards from what is left; she hears meanwhile.
func (p *Persona) forgetOwn(ctx context.Context, words string) (Forgotten, error) {
	return p.trace(ctx, words, func(ctx context.Context, phrase *recall.Phrase, spilled string) (traces home.Traces, err error) {
		open, err := p.home.Life.Questions()
		if err != nil {
			return traces, err
		}
		err = p.paused(func() error {
			return p.withDiary(ctx, func() error {
				// Once begun it is finished, whether or not anyone still waits for it.
				traces, err = p.home.Forget(context.WithoutCancel(ctx), phrase, spilled)
				return err
			})
		})
		p.announceClosed(open)
		p.reindex()
		if err != nil {
			err = fmt.Errorf("she has not forgotten all of it (%w); mend that, and run `eternego forget --yes` with the same words", err)
		}
		return traces, err
	})
}

func (p *Persona) trace(ctx context.Context, words string, pass func(context.Context, *recall.Phrase, string) (home.Traces, error)) (found Forgotten, err error) {
	phrase, err := recall.NewPhrase(words)
	if err != nil {
		return found, invalid(err)
	}
	if found.Traces, err = pass(ctx, phrase, cycle.Spilled); err != nil {
		return found, err
	}
	if found.Elsewhere, err = p.home.Elsewhere(ctx, phrase, cycle.Spilled); err != nil || len(found.Listed) == 0 {
		return found, err
	}
	if old := p.home.Root.Diary(p.ID()).Path(p.ID() + ".diary"); disk.Exists(old) { // the Python Eternego's
		found.Elsewhere = append(found.Elsewhere, old)
	}
	config, _ := p.home.Config() // her status tells of a broken one
	if config.DiaryWorkspace && len(found.Elsewhere) > 0 {
		found.Since = time.Time{}
	}
	// The machine has no key to her diary, so an entry is cleared only by having been finished in time.
	folder, entries, err := p.Diary()
	found.Entries = slices.DeleteFunc(entries, func(entry diary.Entry) bool {
		info, err := os.Stat(filepath.Join(folder, entry.File))
		return err == nil && entry.Time.Before(found.Since) && info.ModTime().Before(found.Since)
	})
	if len(found.Entries) > 0 {
		found.Diaries = []string{folder}
		if config.DiaryCopy != "" {
			found.Diaries = append(found.Diaries, filepath.Join(config.DiaryCopy, p.ID()))
		}
	}
	return found, err
}

// boardTraces names what holds a phrase on the board and in its projects' folders. They are nobody's memory, and so are left.
func (r *Roster) boardTraces(ctx context.Context, phrase *recall.Phrase) ([]string, error) {
	places, err1 := r.board.Traces(ctx, func(text string) bool { return len(phrase.Quotes(text)) > 0 })
	files, err2 := home.Holding(ctx, r.board.Folders(), phrase, func(string) bool { return false })
	return append(places, files...), cmp.Or(err1, err2)
}

// paused runs work while she does nothing but store what is said to her.
func (p *Persona) paused(work func() error) error {
	p.changing.Lock()
	defer p.changing.Unlock()
	still := new(run) // over before it begins, so nothing is done in it
	still.ctx, still.cancel = context.WithCancel(context.Background())
	still.cancel()
	p.mu.Lock()
	was, gone := p.run, p.gone
	if was != nil {
		p.run = still
	}
	p.mu.Unlock()
	switch {
	case gone:
		return refuse(ErrNotFound, "she is gone")
	case was == nil:
		return work()
	}
	was.cancel()
	was.all.Wait()
	defer func() {
		p.mu.Lock()
		p.run = nil
		p.mu.Unlock()
		still.all.Wait()
		p.start()
		p.callAll()
		p.followMeaning()
	}()
	return work()
}

// reindex builds her search index beside her turns, so that her next recall need not wait for it.
func (p *Persona) reindex() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r := p.run; r != nil && !p.roster.Brief {
		r.all.Go(func() { // a recall reports what is wrong with it
			_ = cycle.Contain(p.log, func() error { return p.home.Recall.CatchUp(r.ctx) })
		})
	}
}

// announceClosed tells listeners which of the questions that were open no longer are, without their words.
func (p *Persona) announceClosed(were []life.Approval) {
	open, err := p.home.Life.Questions()
	for _, question := range were {
		if err == nil && !slices.ContainsFunc(open, func(a life.Approval) bool { return a.ID == question.ID }) {
			closed := life.Approval{ID: question.ID, Thread: question.Thread, Time: question.Time, Tool: question.Tool, State: life.Cancelled}
			p.emit(cycle.Event{Type: cycle.Approval, Thread: closed.Thread, Approval: &closed})
		}
	}
}
