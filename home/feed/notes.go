package feed

import (
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/prose"
)

// noteSize is the bytes after which a run of lines is cut, so that recall returns a passage and not a file.
const noteSize = 600

// keyShapes are the forms of well-known keys, which agents are apt to copy into their notes.
var keyShapes = regexp.MustCompile(`\b(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|AIza|\d{8,}:AA)[\w-]{20,}|\bAKIA[A-Z0-9]{16}\b|` +
	`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----`)

// curated reports whether name is one of the files that say who an OpenClaw or Hermes agent and its person are.
func curated(name string) bool {
	return slices.Contains([]string{"soul.md", "identity.md", "user.md", "memory.md"}, strings.ToLower(path.Base(name)))
}

func isNotes(name string) bool {
	in := path.Base(path.Dir(name))
	return curated(name) || path.Ext(name) == ".md" && (in == "memory" || in == "memories")
}

// notes reads an agent's Markdown file. Her person vouches for a curated one by handing
// it over; a daily log may hold anything that the agent came across, so it counts as her own note.
func (r Reader) notes(label, name string, changed time.Time, from io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(from, maxEntry+1))
	if err != nil {
		return damaged(label, err)
	}
	if len(data) > maxEntry {
		return faultf("%s is larger than 64 MiB, which is the limit for a file of notes; split it", label)
	}
	text, err := disk.ExactText(label, data)
	if err != nil {
		return fault{err}
	}
	base := path.Base(name)
	m := life.Message{Thread: life.FedPrefix + "notes:" + digest(4, base), Role: life.Note, Time: changed, Detail: life.Detail{Name: base}}
	if day, err := time.ParseInLocation(time.DateOnly, prose.HeadBytes(base, len(time.DateOnly)), r.Zone); err == nil {
		m.Time = day.Add(12 * time.Hour)
	}
	if curated(name) {
		m.Origin = life.FromPerson
	}
	for _, m.Text = range passages(keyShapes.ReplaceAllString(text, "[a key, left out]")) {
		if err := r.pass(m, ""); err != nil {
			return err
		}
	}
	return nil
}

// passages splits text at blank lines and at the § between Hermes's entries. A heading stays with what follows it.
func passages(text string) (all []string) {
	var passage strings.Builder
	headed := true // it holds nothing but headings so far
	for line := range strings.Lines(text) {
		words := strings.TrimSpace(line)
		gap, heading := words == "" || words == "§" || words == "---", strings.HasPrefix(words, "#")
		if !headed && (gap || heading || passage.Len() > noteSize) {
			all, headed = append(all, passage.String()), true
			passage.Reset()
		}
		if !gap {
			passage.WriteString(line)
			headed = headed && heading
		}
	}
	return append(all, passage.String())
}
