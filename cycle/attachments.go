package cycle

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/organs/media"
)

const (
	inlined       = 8000 // characters of a text file or a page that go in as they are
	longestAsking = 2000 // characters of the person's words that serve as the question
	stoppedFirst  = "error: not opened, because your person said Stop"
)

// Keep puts a file among her media, and reports whether it was not there before.
func Keep(h *home.Home, name string, content io.Reader) (file life.File, fresh bool, err error) {
	buffered := bufio.NewReaderSize(content, media.Head)
	head, err := buffered.Peek(media.Head)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped one is an upload that broke off
		return file, false, err
	}
	file.Type = media.Type(head)
	file.Name, fresh, err = h.KeepMedia(media.Named(name, file.Type), buffered)
	return file, fresh, err
}

// noun says in a few words what a file is.
func noun(file life.File) string {
	switch {
	case file.Voice:
		return "a voice note"
	case media.IsPicture(file.Type):
		return "a picture"
	case media.IsSound(file.Type):
		return "a recording"
	}
	return "a file"
}

// Wordless is the text of a message that is files alone. It holds no name, since that is not the person's word.
func Wordless(files []life.File) string {
	if len(files) == 1 {
		return "(" + noun(files[0]) + ")"
	}
	return fmt.Sprintf("(%d files)", len(files))
}

// typed returns the words of m, if it has any.
func typed(m *life.Message) string {
	if m.Text == Wordless(m.Files) {
		return ""
	}
	return m.Text
}

// taking returns a turn for the calls that take m in. It leaves t's context as it is, and has tools that her toolset may lack.
func (t *turn) taking(m *life.Message, tools []*Tool) *turn {
	return &turn{
		Cycle: t.Cycle, Manner: t.Manner, thread: t.thread, stream: append(slices.Clip(t.stream), *m), approvals: t.approvals,
		settings: t.settings, window: t.window, tools: tools, heard: max(t.heard, m.ID), tally: t.tally,
	}
}

// reading returns the call that takes in a file of that type.
func reading(id, path, kind, words string, short bool) life.Call {
	args := map[string]string{"path": path, "question": prose.Clip(words, longestAsking)}
	call := life.Call{ID: id, Name: "read_document"}
	switch {
	case media.IsPicture(kind):
		call.Name = "look"
	case media.IsSound(kind):
		call.Name = "listen"
	case kind == media.Text && short:
		call.Name = "read_file"
		delete(args, "question")
	case words == "":
		args["question"] = "What is this, and what are its main points?"
	}
	call.Args, _ = json.Marshal(args) // strings always encode
	return call
}

// attach puts a report of each file beside m. Each is stored as soon as it is made, so that a restart asks for none twice.
func (t *turn) attach(ctx context.Context, m *life.Message, stopped bool) error {
	for i, file := range m.Files {
		if file.Taken {
			continue
		}
		path, budget := home.MediaPath(file.Name), max(leastResult, min(inlined, t.budget()/len(m.Files)))
		call := reading(fmt.Sprint("attached-", m.ID, "-", i), path, file.Type, typed(m), t.fitsIn(file, budget))
		report := outcome{Message: life.Message{Text: stoppedFirst}}
		if !stopped { // sending a file is leave to open it, whatever her toolset
			if report = t.taking(m, t.Tools).execute(ctx, call, budget, nil); ctx.Err() != nil && report.Outcome != life.OK {
				return ctx.Err()
			}
		}
		label := fmt.Sprintf("With this came %s, kept as `%s`. From outside, as %s gave it", noun(file), path, call.Name)
		m.Beside += "\n\n" + fenced(label, report.Text)
		m.Files[i].Taken, m.Marked = true, m.Marked || !stopped
		noted := fmt.Sprintf("Your person sent %s, kept as `%s`.", noun(file), path)
		if report.Outcome == life.OK {
			noted += " From outside: " + report.Text
		}
		err := t.Home.Life.Write(func(tx *life.Tx) error {
			// A note of its own, because recall may have read the message already.
			_, err := tx.Add(&life.Message{Thread: life.Notes, Seq: life.Aside, Time: m.Time, Role: life.Note, Origin: life.FromOutside, Text: noted})
			return cmp.Or(err, tx.Place(m))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fitsIn reports whether read_file can give every letter of a text file in a result of that budget.
func (t *turn) fitsIn(file life.File, budget int) bool {
	opened, info, err := t.Home.OpenMedia(file.Name)
	if err != nil {
		return true // read_file says that it is gone
	}
	defer opened.Close()
	if info.Size() > int64(budget*9/10) {
		return false
	}
	_, err = io.Copy(io.Discard, disk.ExactReader(opened))
	return err == nil // read_document knows other encodings
}

// Sent is the type of the event for a file that she has sent to her person.
const Sent = "file"

// SentFile is a file of her media, for a surface to show.
type SentFile struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Path    string `json:"path"` // on the daemon's machine
	Message int64  `json:"message_id"`
	Words   string `json:"words"` // of that message
}

// send stores a message of hers that carries a file. She knows of it from her call's result, so it stays out of her context.
func (t *turn) send(file life.File, words string) error {
	m := life.Message{Thread: t.thread.Name, Seq: life.Aside, Role: life.Assistant, Origin: life.FromPersona, Detail: life.Detail{Files: []life.File{file}}}
	m.Text = cmp.Or(strings.TrimSpace(t.Scrub(words)), "("+noun(file)+": "+file.Name+")")
	if life.Errand(m.Thread) && !strings.HasPrefix(m.Thread, life.ErrandPrefix+life.ForDashboard) { // her person is not there, and no panel will show it
		if m.Thread, m.Report = life.Main, true; t.marked() {
			m.Origin = life.FromOutside
		}
	}
	err := t.Home.Life.Write(func(tx *life.Tx) error {
		_, err := tx.Add(&m)
		return err
	})
	if err == nil && m.Report {
		t.Emit(Event{Type: Stored, Thread: m.Thread, Said: &m})
		t.Emit(t.Sending(&m, file))
	} else if err == nil {
		t.emit(Event{Type: Stored, Said: &m})
		t.emit(t.Sending(&m, file))
	}
	return err
}

// Sending returns the event for a file that goes with a message of hers.
func (c *Cycle) Sending(m *life.Message, file life.File) Event {
	return Event{Type: Sent, Thread: m.Thread, File: &SentFile{file.Name, file.Type, c.Home.Media().Path(file.Name), m.ID, m.Text}}
}
