package python

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"eternego/home"
)

// instructions gives each file its intention as a first heading, which is where
// it is looked for here. A file keeps its name, since its lesson shares that.
func (c *conversion) instructions() error {
	listed, err := takeJSON[map[string]string](c, "meanings/learned.json")
	if err != nil {
		return err
	}
	intentions := map[string][]string{}
	for _, intention := range slices.Sorted(maps.Keys(listed)) {
		// The first release listed a file under its own name, and took the intention from its heading.
		if stem := listed[intention]; intention != stem && home.Line(intention) != "" {
			intentions[stem] = append(intentions[stem], home.Line(intention))
		}
	}
	files := c.markdown("meanings")
	for _, name := range files {
		steps, err := c.take(name)
		if err != nil {
			return err
		}
		if strings.TrimSpace(steps) == "" {
			continue
		}
		steps += renamedTools(steps)
		stem := strings.TrimSuffix(path.Base(name), ".md")
		if len(intentions[stem]) == 0 {
			intentions[stem] = []string{c.unlistedIntention(stem, steps)}
		}
		for i, intention := range intentions[stem] {
			for n := 2; i > 0 && slices.Contains(files, name); n++ { // one file served several intentions
				name = fmt.Sprintf("meanings/%s-%d.md", stem, n)
			}
			if err := c.write(name, headed(intention, steps)); err != nil {
				return err
			}
			if i > 0 {
				files = append(files, name)
			}
		}
	}
	return nil
}

var title = regexp.MustCompile(`(?m)^ {0,3}#{1,6}[ \t]*([^\s#].*)`)

// titleOf returns the first heading in text, or "".
func titleOf(text string) string {
	if match := title.FindStringSubmatch(text); match != nil {
		return home.Line(match[1])
	}
	return ""
}

func (c *conversion) unlistedIntention(stem, steps string) string {
	lesson, _ := readText(c.from, "lessons/"+stem+".md") // most have none
	for _, text := range []string{steps, lesson} {
		if intention := titleOf(text); intention != "" {
			return intention
		}
	}
	return strings.ReplaceAll(stem, "_", " ")
}

func headed(intention, steps string) string {
	if titleOf(steps) == intention {
		return steps
	}
	return "# " + intention + "\n\n" + steps
}

// renamedTools returns a line to follow steps that name tools of the Python Eternego, or "".
func renamedTools(steps string) string {
	var renamed []string
	for _, tool := range [][2]string{
		{"OS.execute", "shell"}, {"OS.run", "shell"}, {"filesystem.read", "read_file"}, {"filesystem.write", "write_file"},
		{"filesystem.append", "edit_file"}, {"filesystem.delete", "shell"}, {"filesystem.create_dir", "shell"}, {"filesystem.copy_dir", "shell"},
		{"http.request", "http_request"}, {"recall_history", "recall"}, {"save_notes", "remember"},
	} {
		if strings.Contains(steps, tool[0]) {
			renamed = append(renamed, tool[1]+" for "+tool[0])
		}
	}
	if len(renamed) == 0 {
		return ""
	}
	return "\nYour tools have changed since this was written: use " + strings.Join(renamed, ", ") + ".\n"
}
