package home

import (
	"slices"
	"strings"
	"unicode/utf8"

	"eternego/home/life"
)

// MaxLine is the most characters in a line that she writes into an identity file.
const MaxLine = 400

// Line returns text as one line of an identity file, without its bullet.
func Line(text string) string {
	line := strings.Join(strings.Fields(text), " ")
	for _, bullet := range []string{"- ", "* "} {
		line = strings.TrimPrefix(line, bullet)
	}
	return line
}

// FindLine returns the index of the line that says text, or -1.
func FindLine(lines []string, text string) int {
	same := func(line string) string { return strings.TrimRight(Line(line), ".") }
	want := same(text)
	return slices.IndexFunc(lines, func(line string) bool { return want != "" && strings.EqualFold(same(line), want) })
}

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

// Change records a change and applies it. The caller holds Changing.
func (h *Home) Change(change life.Change) error {
	if err := h.Life.Write(func(tx *life.Tx) error { return tx.Record(change) }); err != nil {
		return err
	}
	return h.ApplyChanges()
}

// ApplyChanges brings her identity files up to the changes in her record.
// Because those were recorded first, a crash at any point applies each once.
// The caller holds Changing.
func (h *Home) ApplyChanges() error {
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
	before, err := h.Files.ReadText(file.Name())
	if err != nil {
		return err
	}
	var lines []string
	if text := strings.TrimRight(before, "\n"); text != "" {
		lines = strings.Split(text, "\n")
	}
	for _, change := range changes {
		lines = apply(lines, change)
	}
	lines, squeezed, err := h.squeeze(file, lines, changes[0].ID)
	if err != nil {
		return err
	}
	if after := strings.Join(append(lines, ""), "\n"); after != before {
		if err := h.Write(file.Name(), after); err != nil {
			return err
		}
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

// squeeze takes her own oldest lines out of a file that has outgrown its size;
// recall still finds them. It spares the person's lines, and changes from the id spare on.
func (h *Home) squeeze(file IdentityFile, lines []string, spare int64) (kept []string, out []life.Change, err error) {
	over := func() bool { return utf8.RuneCountInString(strings.Join(lines, "\n")) > file.Size }
	if !over() {
		return lines, nil, nil
	}
	additions, err := h.Life.Additions(file.Key)
	newest := map[string]int64{}
	for _, addition := range additions {
		newest[addition.New] = addition.ID
	}
	for _, addition := range additions {
		if addition.ID >= spare || newest[addition.New] != addition.ID {
			continue
		}
		if at := slices.Index(lines, "- "+addition.New); at >= 0 && over() {
			lines = slices.Delete(lines, at, at+1)
			out = append(out, life.Change{File: file.Key, Old: addition.New, Sources: addition.Sources, Cause: life.Squeezed, State: life.Applied})
		}
	}
	return lines, out, err
}
