package persona

import (
	"context"
	"errors"
	"io"
	"strings"

	"eternego/diary"
	"eternego/home"
	"eternego/home/refusal"
)

// withDiary runs work while nothing else writes her diary.
func (p *Persona) withDiary(ctx context.Context, work func() error) error {
	select {
	case p.writing <- struct{}{}:
		defer func() { <-p.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := p.home.DropKeys(); err != nil { // her diary matters more
		p.log.Warn("a key that she no longer uses was not deleted", "cause", err)
	}
	err := work()
	if errors.Is(err, diary.ErrNoPhrase) {
		return refusal.Of(ErrConflict, err)
	}
	return err
}

func (p *Persona) writeDiary(ctx context.Context, always bool) (entry diary.Entry, err error) {
	err = p.withDiary(ctx, func() error {
		select { // at 03:00 every persona writes at once
		case p.roster.sealing <- struct{}{}:
			defer func() { <-p.roster.sealing }()
		case <-ctx.Done():
			return ctx.Err()
		}
		entry, err = diary.Write(ctx, p.home, always)
		return err
	})
	return entry, err
}

// WriteDiary adds an entry to her diary, whether or not anything has changed.
func (p *Persona) WriteDiary(ctx context.Context) (diary.Entry, error) {
	entry, err := p.writeDiary(ctx, true)
	if err != nil {
		return entry, err
	}
	return entry, p.changeState(func(state *home.State) {
		if !strings.HasPrefix(state.NightProblem, unfolded) { // an entry does not mend that
			state.NightProblem = entry.Warning
		}
	})
}

// Diary returns where her diary lies, and its entries, oldest first.
func (p *Persona) Diary() (folder string, entries []diary.Entry, err error) {
	dir := p.home.Root.Diary(p.ID())
	entries, err = diary.List(dir)
	return string(dir), entries, err
}

// VerifyDiary reads every entry of her diary to its end.
func (p *Persona) VerifyDiary(ctx context.Context, typed string) (verdicts []diary.Verdict, err error) {
	phrase, err := diary.ParsePhrase(typed)
	if err == nil {
		err = p.withDiary(ctx, func() error {
			if errors.Is(diary.PhraseTrouble(p.home), diary.ErrUnsaved) {
				defer p.announce()
				_, _ = diary.Confirm(ctx, p.home, phrase) // if they are not her newest, her status goes on saying so
			}
			verdicts, err = diary.Verify(ctx, string(p.home.Root.Diary(p.ID())), phrase)
			return err
		})
	}
	return verdicts, invalid(err)
}

// Export writes her as she is now, as one full entry.
func (p *Persona) Export(ctx context.Context, workspace bool, out io.Writer) error {
	return p.withDiary(ctx, func() error { return diary.Export(ctx, p.home, workspace, out) })
}

// NewPhrase gives her new words and writes a full entry under them. If that
// fails her old words stay. Earlier entries go on opening with the old ones.
func (p *Persona) NewPhrase(ctx context.Context) (phrase diary.Phrase, warning string, err error) {
	return p.rekey(ctx, false)
}

// OfferPhrase is NewPhrase for words that may not reach her person: the old ones open her new entries too, until ConfirmPhrase.
func (p *Persona) OfferPhrase(ctx context.Context) (phrase diary.Phrase, warning string, err error) {
	return p.rekey(ctx, true)
}

// ConfirmPhrase is told that her person has the words that were offered.
func (p *Persona) ConfirmPhrase(ctx context.Context, typed string) (warning string, err error) {
	phrase, err := diary.ParsePhrase(typed)
	if err != nil {
		return "", invalid(err)
	}
	defer p.announce()
	err = p.withDiary(ctx, func() error {
		warning, err = diary.Confirm(ctx, p.home, phrase)
		return err
	})
	if errors.Is(err, diary.ErrOtherPhrase) {
		err = invalid(err)
	}
	return warning, err
}

func (p *Persona) rekey(ctx context.Context, offered bool) (phrase diary.Phrase, warning string, err error) {
	err = p.withDiary(ctx, func() error {
		phrase, warning, err = diary.Rekey(ctx, p.home, offered)
		return err
	})
	if err == nil {
		_ = p.changeState(func(state *home.State) { state.Converted = "" }) // her words must be shown whatever comes of this
	}
	p.announce()
	return phrase, warning, err
}

// HasPhrase reports whether she has been given recovery words, without which she has no diary.
func (p *Persona) HasPhrase() bool { return diary.Locked(p.home) }
