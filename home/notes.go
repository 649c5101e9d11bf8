package home

import (
	"path"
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
		for line := range strings.Lines(identity[file.Key]) {
			if !file.Written && !strings.HasPrefix(line, "#") {
				all = append(all, life.Noted{Place: file.Key, Text: Line(line)})
			}
		}
	}
	instructions, _ := h.Files.List("meanings")
	for _, entry := range instructions {
		if info, err := entry.Info(); err == nil && info.Size() <= 1<<20 && strings.EqualFold(path.Ext(entry.Name()), ".md") {
			text, _ := h.Files.ReadText("meanings/" + entry.Name())
			all = append(all, life.Noted{Place: "instruction", Text: strings.TrimSpace(text)})
		}
	}
	return h.Life.NoteOnce(all)
}
