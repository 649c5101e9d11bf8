package home

import (
	"strings"

	"eternego/home/life"
)

// NoteFiles writes down each line of her memory files and each instruction that
// her record does not hold yet, so that recall also finds what the person typed.
func (h *Home) NoteFiles() error {
	h.Changing.Lock()
	defer h.Changing.Unlock()
	_, err := h.noted.Get(h, func() (struct{}, error) { return struct{}{}, h.noteFiles() })
	return err
}

// noteFiles passes over a file that cannot be read; her status tells of it.
func (h *Home) noteFiles() error {
	var all []life.Noted
	identity, _ := h.Identity()
	for _, file := range IdentityFiles() {
		for _, line := range file.Searchable(identity[file.Key]) {
			all = append(all, life.Noted{Place: file.Key, Text: line})
		}
	}
	instructions, _ := h.InstructionFiles()
	for _, file := range instructions {
		all = append(all, life.Noted{Place: "instruction", Text: strings.TrimSpace(file.Text)})
	}
	return h.Life.NoteOnce(all)
}
