package persona

import (
	"cmp"
	"strings"
	"unicode"

	"eternego/cycle"
	"eternego/home/life"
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
