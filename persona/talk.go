package persona

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/home/recall"
)

// Limits on what is said to her, in bytes.
const (
	MaxMessage  = 1 << 20
	MaxAttached = 16 << 20
	maxLabel    = 200 // of a thread's name or a sender's id
)

// Words is something that her person says.
type Words struct {
	Text       string
	Thread     string         // main if empty
	Key        string         // the sender's id for it; the same one twice is one message
	Attached   string         // outside text, such as piped input
	Files      []string       // of her media, by the names that Keep gave them
	Voice      bool           // the one file is her person speaking, and its transcript is their words
	Folder     string         // that the person is in, on this machine
	Unattended bool           // nobody is there to approve anything
	Fleeting   bool           // its answer is of use only to the caller that waits; if that has gone or she fails, it is dropped
	Model      string         // to answer with, in place of her own
	Given      []life.Message // what an API caller says was said before; only for a new thread
}

func (w *Words) check() error {
	w.Thread = cmp.Or(w.Thread, life.Main)
	w.Text, w.Attached = strings.ToValidUTF8(w.Text, "\uFFFD"), strings.ToValidUTF8(w.Attached, "\uFFFD")
	switch {
	case strings.TrimSpace(w.Text) == "" && len(w.Files) == 0:
		return refuse(ErrInvalid, "the message is empty; say something")
	case len(w.Files) > MaxFiles:
		return refuse(ErrInvalid, "%d files may go with a message; send the rest in another", MaxFiles)
	case w.Voice && len(w.Files) != 1:
		return refuse(ErrInvalid, "a voice note is one recording; send each by itself")
	case len(w.Text) > MaxMessage || len(w.Attached) > MaxAttached:
		return refuse(ErrInvalid, "a message may hold 1 MiB and what is attached 16 MiB; put more in a file in her workspace")
	case len(w.Thread) > maxLabel || len(w.Key) > maxLabel || strings.ContainsFunc(w.Thread, unicode.IsControl):
		return refuse(ErrInvalid, "a thread's name and a message's id are one line of at most %d bytes; shorten it", maxLabel)
	case strings.HasPrefix(w.Thread, life.FedPrefix) || strings.HasPrefix(w.Key, life.FedPrefix):
		return refuse(ErrInvalid, "names that start with %q are for what she was fed; choose another", life.FedPrefix)
	case life.Scheduled(w.Thread) && !cycle.IsStop(w.Text) || life.Scheduled(w.Key):
		return refuse(ErrInvalid, "names that start with %q are for her scheduled work; choose another", life.RunPrefix)
	case life.Errand(w.Thread) && !cycle.IsStop(w.Text):
		return refuse(ErrInvalid, "names that start with %q are for work that others ask of her; choose another", life.ErrandPrefix)
	case w.Thread == life.Notes:
		return refuse(ErrInvalid, "the thread %q holds her own notes; choose another name", life.Notes)
	}
	return nil
}

// Hear stores words and has her answer them. When it returns they are on disk, whatever happens next.
func (p *Persona) Hear(words Words) (id int64, err error) {
	if err := words.check(); err != nil {
		return 0, err
	}
	if life.Errand(words.Thread) && p.errandIn(words.Thread) == nil {
		return 0, refuse(ErrConflict, "that work is over, so there is nothing to stop")
	}
	m := life.Message{Thread: words.Thread, Role: life.Person, Origin: life.FromPerson, Text: words.Text, Key: words.Key}
	m.Attached, m.Unattended, m.Model, m.Fleeting = words.Attached, words.Unattended, words.Model, words.Fleeting
	if m.Files, err = p.files(&words); err != nil {
		return 0, err
	}
	if strings.TrimSpace(m.Text) == "" {
		m.Text = cycle.Wordless(m.Files)
	}
	m.Folder = words.Folder
	stop := cycle.IsStop(words.Text)
	var cancelled []life.Approval
	err = p.arrive(words.Thread, stop, func(tx *life.Tx) (fresh bool, err error) {
		for i, given := range words.Given {
			given.Thread, given.Seq, given.Origin, given.Given = words.Thread, int64(i+1), life.FromPerson, true
			if _, err := tx.Add(&given); err != nil {
				return false, err
			}
		}
		if fresh, err = tx.Deliver(&m); fresh && stop && err == nil {
			cancelled, err = p.cycle.Stop(tx, words.Thread)
		}
		return fresh, err
	}, func() {
		p.emit(cycle.Event{Type: cycle.Stored, Thread: m.Thread, Said: &m})
		for i := range cancelled {
			p.emit(cycle.Event{Type: cycle.Approval, Thread: m.Thread, Approval: &cancelled[i]})
		}
		if words.Voice {
			p.hearOut(m.Thread)
		}
	})
	return m.ID, err
}

// arrive commits something that she owes a turn for. If it is fresh, announce is called and then she is.
func (p *Persona) arrive(thread string, stop bool, store func(*life.Tx) (fresh bool, err error), announce func()) error {
	if !p.running() {
		return p.notRunning()
	}
	th := p.hold(thread)
	defer p.release(th)
	err := th.brake.Arrive(stop, func() (fresh bool, err error) {
		err = p.home.Life.Write(func(tx *life.Tx) (err error) {
			fresh, err = store(tx)
			return err
		})
		if fresh && err == nil {
			announce()
			p.call(th)
			p.followMeaning()
		}
		return fresh, err
	})
	p.blameStorage(err)
	return err
}

// Turn is the events of the turn that answers something.
type Turn struct {
	listener *Listener
	thread   string
	from     int64  // the message that it must have taken in
	approved int64  // the question whose call it must have begun, if any
	abandon  func() // optional; called if it ends unanswered
	persona  *Persona
}

// Talk is Hear for a caller that waits for her answer. If she is sick of something that may have passed, she tries at once.
func (p *Persona) Talk(words Words) (*Turn, error) {
	if err := words.check(); err != nil {
		return nil, err
	}
	turn := &Turn{thread: words.Thread, persona: p}
	turn.listener, _ = p.Listen(turn.thread)
	if words.Fleeting {
		turn.abandon = func() { p.abandon(turn.thread) }
	}
	p.allowTrial()
	defer p.callAll() // what else she owes has waited longer
	var err error
	if turn.from, err = p.Hear(words); err != nil {
		turn.Drop()
		return nil, err
	}
	return turn, nil
}

// concerns reports whether event belongs to this turn and not to one before it. An error
// that names no message is a fault that stops the whole thread.
func (t *Turn) concerns(event *cycle.Event) bool {
	if a := event.Approval; event.ToolCallID == cycle.ApprovedCall(t.approved) || a != nil && a.ID == t.approved && a.State == life.Cancelled {
		t.approved = 0
	}
	return event.Thread == t.thread && event.Type != cycle.Stored &&
		(event.Heard >= t.from && t.approved == 0 || event.Type == cycle.Error && event.Heard == 0)
}

// Drop gives up waiting. The turn itself goes on.
func (t *Turn) Drop() { t.listener.Close() }

// Follow passes on the turn's events as they come, up to its Done or Error, which it also returns.
func (t *Turn) Follow(ctx context.Context, pass func([]cycle.Event) error) (last cycle.Event, err error) {
	defer func() {
		if t.Drop(); last.Type != cycle.Done && t.abandon != nil {
			t.abandon()
		}
		if last.Type == cycle.Done && err == nil { // its caller has her answer
			t.persona.Seen(t.thread, 0)
		}
	}()
	for {
		events, err := t.listener.Next(ctx)
		if err != nil {
			return last, err
		}
		var ours []cycle.Event
		for _, event := range events {
			if !t.concerns(&event) {
				continue
			}
			if ours = append(ours, event); event.Type == cycle.Done || event.Type == cycle.Error {
				return event, pass(ours)
			}
		}
		if len(ours) > 0 {
			if err := pass(ours); err != nil {
				return last, err
			}
		}
	}
}

// Conversation returns the newest limit messages of a thread before that id, oldest first; 0 is the present.
func (p *Persona) Conversation(thread string, before int64, limit int) ([]life.Message, error) {
	return p.home.Life.Conversation(cmp.Or(thread, life.Main), 0, before, limit)
}

// Since returns the first limit messages of a thread after that id, oldest first.
func (p *Persona) Since(thread string, after int64, limit int) ([]life.Message, error) {
	return p.home.Life.Following(thread, after, limit)
}

// Search returns whole messages that answer query, best first, within chars characters.
// If her embedding model had less than its full part in that, degraded says why.
func (p *Persona) Search(ctx context.Context, query string, chars int) (found []life.Message, degraded string, err error) {
	config, _ := p.home.Config() // her status tells of a broken one
	embedder := p.cycle.Embedder(config)
	p.topUpMeaning(ctx, embedder)
	defer p.followMeaning()
	if err := p.home.NoteFiles(); err != nil {
		p.log.Warn("her files were not made searchable", "cause", err)
	}
	return p.home.Recall.Blend(ctx, embedder, recall.Query{Text: query, Now: time.Now().In(config.Zone()), Chars: chars, Self: config.Name})
}

// Zone is her person's time zone.
func (p *Persona) Zone() *time.Location {
	config, _ := p.home.Config() // her status tells of a broken one
	return config.Zone()
}
