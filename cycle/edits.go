package cycle

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
)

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

// record stores the edits of an answer and, if the messages were read whole, that they were.
func (w *consolidation) record(answer *folded, read []life.Message, identity home.Identity, whole bool) (err error) {
	last := read[len(read)-1]
	done := life.Consolidation{UpTo: last.ID, Day: last.Time.In(w.settings.Zone()).Format(time.DateOnly)}
	for _, m := range read { // a reminder that came after her talk does not move its day
		if m.Memorable() && !last.Fed() {
			done.Day = m.Time.In(w.settings.Zone()).Format(time.DateOnly)
		}
	}
	if answer.Digest != nil {
		done.Digest = strings.TrimSpace(*answer.Digest)
	}
	if last.Fed() { // her own days are as far along as they were
		if done.UpTo, err = w.Home.Life.Consolidated(); err != nil {
			return err
		}
	} else if answer.Unfinished != nil {
		w.carry = prose.Head(strings.TrimSpace(*answer.Unfinished), 2000)
	}
	var changes []life.Change
	for _, each := range answer.Edits {
		change, ok := each.change(read, identity)
		if ok = ok && !w.putsBack(change, read); ok && last.Fed() {
			if ok, err = w.newer(change); err != nil {
				return err
			}
		}
		if ok {
			changes = append(changes, change)
		} else {
			w.Log.Info("an edit to her memory was dropped, as it cited no fit message or changed nothing", "stage", "consolidate")
		}
	}
	return w.Home.Life.Write(func(tx *life.Tx) error {
		for _, change := range changes {
			if err := tx.Record(change); err != nil {
				return err
			}
		}
		if !whole {
			return nil
		}
		if last.Fed() {
			return errors.Join(tx.Consolidate(done), tx.MarkRead(read))
		}
		return errors.Join(tx.Consolidate(done), tx.Carry(w.focus, w.carry))
	})
}

// struckFrom returns the lines that she was asked to remember and that her files no longer hold, by the message that asked.
func (w *consolidation) struckFrom(identity home.Identity) (map[int64][]string, error) {
	after, err := w.Home.Life.Consolidated()
	if err != nil {
		return nil, err
	}
	struck := map[int64][]string{}
	for key, text := range identity {
		additions, err := w.Home.Life.Additions(key)
		if err != nil {
			return nil, err
		}
		for _, c := range additions {
			if c.Cause == life.Remembered && len(c.Sources) > 0 && c.Sources[0] > after && home.FindLine(strings.Split(text, "\n"), c.New) < 0 {
				struck[c.Sources[0]] = append(struck[c.Sources[0]], c.New)
			}
		}
	}
	return struck, nil
}

// putsBack reports whether a change brings back a struck line, and cites no later words of her person's for it.
func (w *consolidation) putsBack(change life.Change, read []life.Message) (back bool) {
	for _, m := range read {
		saysAgain := personal(&m) && slices.Contains(change.Sources, m.ID)
		back = back && !saysAgain || home.FindLine(w.struck[m.ID], change.New) >= 0
	}
	return back
}

// personal reports whether m is her person's own words, or a note that they handed to her.
func personal(m *life.Message) bool {
	return m.Origin == life.FromPerson && (m.Role == life.Person || m.Role == life.Note && m.Fed())
}

// change checks an edit. It must cite messages that she has just read, and for
// what she knows about her person, the person's own words.
func (e edit) change(read []life.Message, identity home.Identity) (change life.Change, ok bool) {
	file, ok := home.MemoryFile(e.File)
	change = life.Change{File: file.Key, Cause: life.Consolidated}
	for _, m := range read {
		if slices.Contains(e.Sources, m.ID) && !m.Given && (!file.Cited || personal(&m)) {
			change.Sources = append(change.Sources, m.ID)
		}
	}
	lines := strings.Split(identity[file.Key], "\n")
	at := home.FindLine(lines, e.Old)
	if old := strings.ToLower(home.Line(e.Old)); at < 0 && old != "" && e.Op == "replace" { // models often quote only most of a line
		at = slices.IndexFunc(lines, func(line string) bool {
			return 2*len(old) >= len(home.Line(line)) && strings.Contains(strings.ToLower(line), old)
		})
	}
	if at >= 0 && e.Op != "add" {
		change.Old = home.Line(lines[at])
	}
	if e.Op != "remove" {
		change.New = prose.Clip(home.Line(e.Text), home.MaxLine)
		ok = ok && change.New != "" && (change.Old != "" || home.FindLine(lines, change.New) < 0)
	}
	return change, ok && len(change.Sources) > 0 && change.Old != change.New
}
