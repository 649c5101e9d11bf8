package install

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"eternego/home/prose"
	"eternego/persona"
)

const longestLogLine = 2000 // characters shown of a line's details

// LogLine is a line of the log.
type LogLine struct {
	Time    time.Time `json:"time"`
	Level   string    `json:"level" enum:"DEBUG,INFO,WARN,ERROR"`
	Message string    `json:"message"`
	Details string    `json:"details,omitempty" doc:"As key=value, cut at 2,000 characters."`
}

// HerLog returns the newest lines of the log that are about her, newest first.
func HerLog(p *persona.Persona, most int) ([]LogLine, error) {
	root, scrub := p.Root(), p.Scrubber()
	logs, lines := root.Sub("logs"), []LogLine{}
	files, err := logs.List(".")
	stem := strings.TrimSuffix(filepath.Base(root.LogFile()), ".log")
	for _, file := range slices.Backward(files) { // by name the log itself comes after its backups, and those by age
		if len(lines) == most || !strings.HasPrefix(file.Name(), stem) {
			continue
		}
		data, unread := logs.Read(file.Name())
		if !errors.Is(unread, fs.ErrNotExist) { // it may just have been rotated
			err = errors.Join(err, unread)
		}
		for _, text := range slices.Backward(linesWith(data, []byte(" persona="+p.ID()))) {
			if line, who := parseLogLine(string(text)); who == p.ID() {
				line.Details = prose.Clip(scrub(line.Details), longestLogLine)
				if lines = append(lines, line); len(lines) == most {
					break
				}
			}
		}
	}
	return lines, err
}

func linesWith(data, part []byte) (found [][]byte) {
	for line := range bytes.Lines(data) {
		if bytes.Contains(line, part) {
			found = append(found, line)
		}
	}
	return found
}

// parseLogLine reads a line as Logger writes it. Whose it is goes by its own field, never by what another quotes.
func parseLogLine(text string) (line LogLine, who string) {
	var details []string
	for text = strings.TrimSpace(text); text != ""; {
		key, rest, _ := strings.Cut(text, "=")
		value, after, _ := strings.Cut(rest, " ")
		if quoted, err := strconv.QuotedPrefix(rest); err == nil && rest[0] == '"' {
			value, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
			after = strings.TrimPrefix(rest[len(quoted):], " ")
		}
		switch text = after; {
		case key == "time" && line.Time.IsZero():
			line.Time, _ = time.Parse(time.RFC3339, value) // a line without one is still shown
		case key == "level" && line.Level == "":
			line.Level = value
		case key == "msg" && line.Message == "":
			line.Message = value
		case key == "persona" && who == "":
			who = value
		case value != "":
			details = append(details, key+"="+value)
		}
	}
	line.Details = strings.Join(details, " ")
	return line, who
}
