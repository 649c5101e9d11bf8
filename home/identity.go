package home

import (
	"fmt"
	"strings"
)

// IdentityFile is one of the plain files that say who she is.
type IdentityFile struct {
	Key     string // its name without ".md"
	Title   string // its heading in her prompt
	Size    int    // the characters that consolidation keeps it to
	Cited   bool   // it changes only on the person's own words
	Rules   bool   // no line is ever squeezed out of it
	Written bool   // only the person writes it
}

// Name is the file's name in her home.
func (f IdentityFile) Name() string { return f.Key + ".md" }

// Searchable returns the lines of the file's text that recall should find: none of her soul, and no heading.
func (f IdentityFile) Searchable(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if !f.Written && !strings.HasPrefix(line, "#") {
			lines = append(lines, Line(line))
		}
	}
	return lines
}

// IdentityFiles lists her identity files in the order of her prompt. Together
// their sizes leave a model of 8,000 tokens room to talk.
func IdentityFiles() []IdentityFile {
	return []IdentityFile{
		{Key: "soul", Title: "Who you are", Size: 2000, Written: true},
		{Key: "person", Title: "What you know about your person", Size: 3000, Cited: true},
		{Key: "traits", Title: "How they behave and like things done", Size: 1200, Cited: true},
		{Key: "wishes", Title: "What they wish for", Size: 800, Cited: true},
		{Key: "struggles", Title: "What they struggle with", Size: 800, Cited: true},
		{Key: "persona-trait", Title: "How you are with them", Size: 800},
		{Key: "permissions", Title: "What they allow and forbid", Size: 1200, Cited: true, Rules: true},
		{Key: "notes", Title: "Your note to yourself", Size: 1200},
	}
}

// MemoryFile returns the identity file with that key, if she may change it.
func MemoryFile(key string) (IdentityFile, bool) {
	for _, file := range IdentityFiles() {
		if file.Key == strings.TrimSuffix(strings.ToLower(key), ".md") && !file.Written {
			return file, true
		}
	}
	return IdentityFile{}, false
}

// Identity is the text of her identity files, by key. It is shared: do not change it.
type Identity map[string]string

// Identity reads who she is.
func (h *Home) Identity() (Identity, error) {
	return h.identity.Get(h, func() (Identity, error) {
		identity := Identity{}
		for _, file := range IdentityFiles() {
			text, err := h.Files.ReadText(file.Name())
			if err != nil {
				return nil, fmt.Errorf("%s cannot be read (%w); make it a plain file that you own", h.Files.Path(file.Name()), err)
			}
			identity[file.Key] = strings.TrimSpace(text)
		}
		return identity, nil
	})
}
