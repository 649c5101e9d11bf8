package home

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"eternego/home/life"
	"eternego/home/prose"
)

// MaxLine is the most characters in a line that she writes into an identity file.
const MaxLine = 400

// Line returns text as one line of an identity file, without its bullet.
func Line(text string) string {
	line := prose.Line(text)
	for _, bullet := range []string{"- ", "* "} {
		line = strings.TrimPrefix(line, bullet)
	}
	return line
}

// FindLine returns the index of the line that says text, or -1.
func FindLine(lines []string, text string) int {
	want := gist(text)
	return slices.IndexFunc(lines, func(line string) bool { return want != "" && gist(line) == want })
}

// gist is the same for two lines that say the same.
func gist(line string) string {
	return strings.ToLower(strings.ToUpper(strings.TrimRight(Line(line), ".")))
}

func splitLines(text string) []string {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

func joinLines(lines []string) string { return strings.Join(append(lines, ""), "\n") }

// apply makes one change to a file as it is now. Making it again changes nothing.
func apply(lines []string, change life.Change) []string {
	at, there := FindLine(lines, change.Old), FindLine(lines, change.New)
	switch wanted := change.New != "" && (there < 0 || there == at); {
	case at >= 0 && wanted:
		lines[at] = "- " + change.New
	case at >= 0:
		lines = slices.Delete(lines, at, at+1)
	case wanted:
		lines = append(lines, "- "+change.New)
	}
	return lines
}

// linesOf returns the lines of an identity file, with every recorded change in them. The caller holds Changing.
func (h *Home) linesOf(key string) ([]string, error) {
	if err := h.ApplyChanges(); err != nil {
		return nil, err
	}
	file, _ := FindIdentityFile(key) // changes are made to no other
	text, err := file.read(h.FolderOf(file))
	return splitLines(text), err
}

// Change records a change and applies it. Adding a line that is there already is
// no change, so undoing one never takes out a line of the person's. The caller holds Changing.
func (h *Home) Change(change life.Change) error {
	lines, err := h.linesOf(change.File)
	if err != nil || change.Old == "" && FindLine(lines, change.New) >= 0 {
		return err
	}
	if err := h.Life.Write(func(tx *life.Tx) error { return tx.Record(change) }); err != nil {
		return err
	}
	return h.ApplyChanges()
}

// ErrOvertaken is a change that her file no longer shows.
var ErrOvertaken = errors.New("there is nothing to undo")

// Undo takes a change back, on its file as it is now, by a change of its own. The caller holds Changing.
func (h *Home) Undo(change life.Change) error {
	lines, err := h.linesOf(change.File)
	name := IdentityFile{Key: change.File}.Name()
	switch {
	case err != nil:
		return err
	case change.New != "" && FindLine(lines, change.New) < 0:
		return fmt.Errorf("the line of change %d is no longer in %s, so %w; undo the later change that took it out, or edit the file", change.ID, name, ErrOvertaken)
	case change.New == "" && FindLine(lines, change.Old) >= 0:
		return fmt.Errorf("the line that change %d took out is back in %s, so %w; edit the file if it should read otherwise", change.ID, name, ErrOvertaken)
	}
	if err := h.Life.Write(func(tx *life.Tx) error { return tx.Undo(change) }); err != nil {
		return err
	}
	return h.ApplyChanges()
}

// ApplyChanges brings her identity files up to her memory scope and the changes in her record.
// Because those were recorded first, a crash at any point applies each once.
// The caller holds Changing.
func (h *Home) ApplyChanges() error {
	if err := h.settleMemory(); err != nil {
		return err
	}
	pending, err := h.Life.PendingChanges()
	if err != nil || len(pending) == 0 {
		return err
	}
	for _, file := range IdentityFiles() {
		changes := slices.DeleteFunc(slices.Clone(pending), func(c life.Change) bool { return c.File != file.Key })
		if len(changes) == 0 {
			continue
		}
		if err := h.applyTo(file, changes); err != nil {
			return err
		}
	}
	return nil
}

func (h *Home) applyTo(file IdentityFile, changes []life.Change) error {
	var squeezed []life.Change
	err := h.changeFile(file, func(before string) (string, error) {
		lines, err := h.applyEach(file, splitLines(before), changes)
		if err == nil {
			lines, squeezed, err = h.squeeze(file, lines, changes[0].ID)
		}
		return joinLines(lines), err
	})
	if err != nil {
		return err
	}
	return h.Life.Write(func(tx *life.Tx) error {
		for _, change := range squeezed {
			if err := tx.Record(change); err != nil {
				return err
			}
		}
		for _, change := range changes {
			if err := tx.SetChangeState(change.ID, life.Applied); err != nil {
				return err
			}
		}
		return nil
	})
}

func (h *Home) applyEach(file IdentityFile, lines []string, changes []life.Change) ([]string, error) {
	for _, change := range changes {
		if change.Old != "" && change.Undoes == 0 { // it may be a line of the person's, which recall does not know yet
			if err := h.Life.NoteOnce([]life.Noted{{Place: file.Key, Text: change.Old}}); err != nil {
				return nil, err
			}
		}
		// Replacing a line by one that is there already only removes it, and an undo must spare the other.
		if at, there := FindLine(lines, change.Old), FindLine(lines, change.New); at >= 0 && there >= 0 && at != there {
			if err := h.Life.Write(func(tx *life.Tx) error { return tx.OnlyRemoves(change.ID) }); err != nil {
				return nil, err
			}
		}
		lines = apply(lines, change)
	}
	return lines, nil
}

// squeeze takes the oldest lines that a persona wrote out of a file that has outgrown its
// size; recall still finds them. It spares the lines that the person wrote or put back, and
// changes from the id spare on.
func (h *Home) squeeze(file IdentityFile, lines []string, spare int64) (kept []string, out []life.Change, err error) {
	over := func() bool { return utf8.RuneCountInString(strings.Join(lines, "\n")) > file.Size }
	if file.Rules || !over() && h.FolderOf(file) == h.Files {
		return lines, nil, nil
	}
	additions, err := h.additions(file, lines)
	if err != nil {
		return nil, nil, err
	}
	var leaving []life.Noted // another's lines may be new to her recall
	for _, addition := range additions {
		if at := slices.Index(lines, "- "+addition.New); at >= 0 && addition.ID < spare && addition.Undoes == 0 && over() {
			lines = slices.Delete(lines, at, at+1)
			leaving = append(leaving, life.Noted{Place: file.Key, Text: addition.New})
			out = append(out, life.Change{File: file.Key, Old: addition.New, Sources: addition.Sources, Cause: life.Squeezed, State: life.Applied})
		}
	}
	return lines, out, h.Life.NoteOnce(leaving)
}

// additions returns, for each of lines that a persona put in, the last change that did, oldest first.
func (h *Home) additions(file IdentityFile, lines []string) ([]life.Change, error) {
	all, err := h.Life.Additions(file.Key)
	if err != nil {
		return nil, err
	}
	last := map[string]life.Change{}
	for _, addition := range all {
		last["- "+addition.New] = addition
	}
	if h.FolderOf(file) != h.Files {
		return h.Root.pool(file, lines, last)
	}
	return slices.DeleteFunc(all, func(c life.Change) bool { return last["- "+c.New].ID != c.ID }), nil
}
