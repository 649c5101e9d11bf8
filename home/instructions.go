package home

import (
	"path"
	"strings"
)

const maxInstruction = 1 << 20

// InstructionFile is one Markdown file in her meanings/.
type InstructionFile struct{ Name, Text string }

// InstructionFiles returns them by name. One that is hidden, empty, over 1 MiB or unreadable is none.
func (h *Home) InstructionFiles() (files []InstructionFile, err error) {
	entries, err := h.Files.List("meanings")
	for _, entry := range entries {
		name := entry.Name()
		if info, err := entry.Info(); err != nil || info.Size() > maxInstruction || name[0] == '.' || !strings.EqualFold(path.Ext(name), ".md") {
			continue
		}
		if text, err := h.Files.ReadText("meanings/" + name); err == nil && strings.TrimSpace(text) != "" {
			files = append(files, InstructionFile{name, text})
		}
	}
	return files, err
}
