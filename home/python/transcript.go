package python

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"eternego/home/life"
)

// line is one thing that was said.
type line struct {
	time  time.Time
	role  life.Role
	text  string
	file  string // that came with it
	today bool   // it was said since her last sleep
	live  bool   // it was in her context
}

func roleOf(name string) life.Role {
	if name == "person" || name == "user" {
		return life.Person
	}
	return life.Assistant
}

type oldMedia struct{ Source, Caption string }

// transcript returns all that was said, in order and once each: a sleep
// that was interrupted leaves a day both in history/ and in conversation.jsonl.
func (c *conversion) transcript() ([]line, error) {
	past, err := c.history()
	if err != nil {
		return nil, err
	}
	today, err := c.today()
	if err != nil {
		return nil, err
	}
	type identity struct {
		time int64
		role life.Role
		text string
	}
	seen := map[identity]int{}
	var all []line
	for _, file := range append(past, today) {
		// Within one file, like lines with like times were really said twice.
		here := map[identity]int{}
		for _, l := range file {
			id := identity{l.time.UnixMicro(), l.role, l.text}
			if at, twice := seen[id]; twice {
				all[at].file = cmp.Or(all[at].file, l.file)
			} else if l.text != "" || l.file != "" {
				here[id], all = len(all), append(all, l)
			}
		}
		maps.Copy(seen, here)
	}
	sortByTime(all)
	return all, nil
}

func sortByTime(lines []line) {
	slices.SortStableFunc(lines, func(a, b line) int { return a.time.Compare(b.time) })
}

func (c *conversion) today() (lines []line, err error) {
	const name = "conversation.jsonl"
	turns, err := jsonLines[struct {
		Role, Content, Time string
		Media               oldMedia
	}](c, name)
	c.taken[name] = true
	at := c.modified(name)
	for _, turn := range turns {
		at = parseTime(turn.Time, at)
		lines = append(lines, line{time: at, role: roleOf(turn.Role), text: tidy(cmp.Or(turn.Content, turn.Media.Caption)), file: turn.Media.Source, today: true})
	}
	return lines, err
}

// tidy gives a text the one form that it has after passing through any of her files.
func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

var (
	turnStart = regexp.MustCompile(`(?m)^\[(\d[^\]\n]*)\] (person|persona|assistant|user):`)
	namedDay  = regexp.MustCompile(`\d{4}-\d\d-\d\d`)
)

// history returns the talk of each file in history/. What is in one and is no talk, she wrote down.
func (c *conversion) history() (files [][]line, err error) {
	for _, name := range c.markdown("history") {
		if _, fired := parseEntryName(path.Base(name)); fired || name == "history/briefing.md" {
			continue
		}
		text, err := c.text(name)
		if err != nil {
			return nil, err
		}
		day := namedDay.FindString(name)
		at := parseTime(day+"T00:00", c.modified(name))
		starts := append(turnStart.FindAllStringSubmatchIndex(text, -1), []int{len(text)})
		c.writeDown(strings.TrimSuffix(name, ".md"), text[:starts[0][0]], at)
		var lines []line
		for i, start := range starts[:len(starts)-1] {
			stamp := text[start[2]:start[3]]
			at = parseTime(stamp, parseTime(day+"T"+stamp, at))
			lines = append(lines, line{time: at, role: roleOf(text[start[4]:start[5]]), text: tidy(text[start[1]:starts[i+1][0]])})
		}
		files = append(files, lines)
	}
	return files, nil
}
