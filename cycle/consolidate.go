package cycle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
)

const (
	maxEdits    = 24     // from one answer
	largestPart = 24_000 // tokens of a day read at once; models pass over things in more
)

// ErrNoAnswer is an answer from her Mind that cannot be read.
var ErrNoAnswer = errors.New("her Mind's answer was not the JSON that it was asked for; nothing is lost, and a larger model will do better")

type edit struct {
	File, Op, Old, Text string
	Sources             []int64
}

type folded struct {
	Edits              []edit
	Digest, Unfinished *string
}

func consolidationSchema() json.RawMessage {
	var files []string
	for _, file := range home.IdentityFiles() {
		if !file.Written {
			files = append(files, `"`+file.Key+`"`)
		}
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{"edits":{"type":"array","maxItems":%d,"items":{"type":"object","properties":{`+
		`"file":{"type":"string","enum":[%s]},"op":{"type":"string","enum":["add","replace","remove"]},"old":{"type":"string","maxLength":%[3]d},`+
		`"text":{"type":"string","maxLength":%[3]d},"sources":{"type":"array","maxItems":5,"items":{"type":"integer"}}},`+
		`"required":["file","op","old","text","sources"],"additionalProperties":false}},`+
		`"digest":{"type":"string","maxLength":800},"unfinished":{"type":"string","maxLength":800}},`+
		`"required":["edits","digest","unfinished"],"additionalProperties":false}`, maxEdits, strings.Join(files, ","), home.MaxLine)
}

// parseAnswer reads the JSON object in an answer, whatever stands around it.
func parseAnswer(text string, into any) error {
	if at := strings.IndexByte(text, '{'); at < 0 || json.NewDecoder(strings.NewReader(text[at:])).Decode(into) != nil {
		return ErrNoAnswer
	}
	return nil
}

// consolidation folds her messages into her identity files, a part at a time.
type consolidation struct {
	*Cycle
	settings home.Config
	mind     organs.Organ
	window   int
	focus    string // the thread whose unfinished work is noted
	carry    string
}

// consolidate reads every message that she has not consolidated yet. Each part is
// recorded with its edits before any file is touched, so what fails or is
// interrupted changes nothing and is read again later. The caller holds folding.
func (c *Cycle) consolidate(ctx context.Context, focus string) error {
	upTo, err := c.Home.Life.Newest()
	if err != nil {
		return err
	}
	thread, err := c.Home.Life.Thread(focus)
	if err != nil {
		return err
	}
	work := &consolidation{Cycle: c, focus: focus, carry: thread.Carry}
	for shrunk := 0; ; {
		if err := c.applyChanges(); err != nil {
			return err
		}
		after, err := c.Home.Life.Consolidated()
		if err != nil {
			return err
		}
		if unread, err := c.Home.Life.Unconsolidated(upTo); err != nil || unread.ID == 0 {
			return err
		}
		err = work.part(ctx, after, upTo, shrunk)
		if (errors.Is(err, organs.ErrContextFull) || errors.Is(err, errCut)) && shrunk < 2 {
			shrunk++
		} else if err != nil {
			return err
		}
	}
}

func (c *Cycle) applyChanges() error {
	c.Home.Changing.Lock()
	defer c.Home.Changing.Unlock()
	return c.Home.ApplyChanges()
}

// errCut is an answer that its output limit ended; a smaller part may need a shorter one.
var errCut = fmt.Errorf("%w", ErrNoAnswer)

func (w *consolidation) prepare(ctx context.Context) (err error) {
	if w.settings, err = w.config(); err != nil {
		return err
	}
	if w.mind, err = w.Organ(w.settings.Thinking); err != nil {
		return err
	}
	w.window, err = w.mind.Window(ctx)
	return err
}

// part consolidates as many messages as fit one call, or a half or a quarter of that when shrunk.
func (w *consolidation) part(ctx context.Context, after, upTo int64, shrunk int) error {
	if err := w.prepare(ctx); err != nil {
		return err
	}
	identity, err := w.Home.Identity()
	if err != nil {
		return err
	}
	request := organs.Say(prompt("consolidate", "name", w.settings.Name, "files", w.files(identity)), "")
	request.Schema, request.MaxTokens = consolidationSchema(), min(w.window/4, 8000)
	room := max(leastRoom, min(largestPart, w.window-request.MaxTokens-request.Tokens()-organs.Tokens(w.carry))>>shrunk)
	read, transcript, err := w.transcript(after, upTo, room)
	if err != nil {
		return err
	}
	if w.carry != "" {
		transcript = "Unfinished before these messages: " + w.carry + "\n\n" + transcript
	}
	request.Messages[0].Text = transcript
	reply, err := w.mind.Ask(ctx, request, organs.Unheard)
	if err != nil {
		return err
	}
	w.Emit(spent(reply))
	var answer folded
	if err := parseAnswer(reply.Text, &answer); err != nil && reply.Cut {
		return errCut
	} else if err != nil || answer.Edits == nil && answer.Digest == nil {
		return ErrNoAnswer
	}
	return w.record(&answer, read, identity)
}

// files shows her identity files, and how full each is.
func (w *consolidation) files(identity home.Identity) string {
	var out strings.Builder
	for _, file := range home.IdentityFiles() {
		if text := identity[file.Key]; !file.Written {
			fmt.Fprintf(&out, "## %s: %s", file.Key, strings.ToLower(file.Title))
			if utf8.RuneCountInString(text) > file.Size*4/5 {
				out.WriteString(" (nearly full: merge or remove lines before you add any)")
			}
			out.WriteString("\n" + strings.TrimLeft(head(text, Share(file, w.window))+"\n\n", "\n"))
		}
	}
	return out.String()
}

// transcript returns the next messages that fit in room tokens. No outside text is in it, so none can reach her memory.
func (w *consolidation) transcript(after, upTo int64, room int) (read []life.Message, text string, err error) {
	var out strings.Builder
	const page = 500
	for used, day := 0, ""; ; after = read[len(read)-1].ID {
		messages, err := w.Home.Life.Between(after, upTo, page)
		if err != nil {
			return nil, "", err
		}
		for _, m := range messages {
			line := w.line(&m, room)
			if on := m.Time.In(w.settings.Zone()).Format("Monday 2006-01-02"); line != "" && on != day {
				line, day = "— "+on+"\n"+line, on
			}
			if used += organs.Tokens(line); used > room && out.Len() > 0 {
				return read, out.String(), nil
			}
			out.WriteString(line)
			read = append(read, m)
		}
		if len(messages) < page {
			return read, out.String(), nil
		}
	}
}

func (w *consolidation) line(m *life.Message, room int) string {
	who, text := "you", m.Text
	switch {
	case m.Given || m.Origin == life.FromOutside && m.Call == nil:
		return ""
	case m.Call != nil:
		who, text = "your work", Brief(m.Call.Name, m.Call.Args)+" → "+string(m.Outcome)
		if m.Origin != life.FromOutside && m.Role == life.Tool && m.Call.Name != "recall" {
			text += ": " + shortened(m.Text, 120)
		}
	case !m.Spoken():
		return ""
	case m.Role == life.Person:
		who, text = "PERSON", clipped(m.Text, room*3/4, "")
	default:
		text = clipped(m.Text, min(1200, room/2), "")
	}
	if m.Thread != w.focus {
		who += " (elsewhere)"
	}
	// One line each, so that no message can pass for another.
	return fmt.Sprintf("#%d %s: %s\n", m.ID, who, strings.Join(strings.Fields(text), " "))
}

func (w *consolidation) record(answer *folded, read []life.Message, identity home.Identity) error {
	last := read[len(read)-1]
	done := life.Consolidation{UpTo: last.ID, Day: last.Time.In(w.settings.Zone()).Format(time.DateOnly)}
	if answer.Digest != nil {
		done.Digest = strings.TrimSpace(*answer.Digest)
	}
	if answer.Unfinished != nil {
		w.carry = head(strings.TrimSpace(*answer.Unfinished), 2000)
	}
	return w.Home.Life.Write(func(tx *life.Tx) error {
		for _, each := range answer.Edits[:min(len(answer.Edits), maxEdits)] {
			if change, ok := each.change(read, identity); !ok {
				w.Log.Info("an edit was dropped", "stage", "consolidate")
			} else if err := tx.Record(change); err != nil {
				return err
			}
		}
		return errors.Join(tx.Consolidate(done), tx.Carry(w.focus, w.carry))
	})
}

// change checks an edit. It must cite messages that she has just read, and for
// what she knows about her person, the person's own words.
func (e edit) change(read []life.Message, identity home.Identity) (change life.Change, ok bool) {
	file, ok := home.MemoryFile(e.File)
	change = life.Change{File: file.Key, Cause: life.Consolidated}
	for _, m := range read {
		if slices.Contains(e.Sources, m.ID) && !m.Given && (!file.Cited || m.Role == life.Person && m.Origin == life.FromPerson) {
			change.Sources = append(change.Sources, m.ID)
		}
	}
	lines := strings.Split(identity[file.Key], "\n")
	if at := home.FindLine(lines, e.Old); at >= 0 && e.Op != "add" {
		change.Old = home.Line(lines[at])
	}
	if e.Op != "remove" {
		change.New = shortened(home.Line(e.Text), home.MaxLine)
		ok = ok && change.New != "" && (change.Old != "" || home.FindLine(lines, change.New) < 0)
	}
	return change, ok && len(change.Sources) > 0 && change.Old != change.New
}
