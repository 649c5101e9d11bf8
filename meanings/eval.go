package meanings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/refusal"
)

const (
	// MaxEval is the most bytes in an eval file.
	MaxEval = 16 << 20

	evalExample = `{"task_id": "t1", "role": "assistant", "content": "…", "score": 0.4, "skill_files_used": ["tea.md"]}`
)

// Task is one scored piece of work that the evolver learns from.
type Task struct {
	Score      float64
	Used       []string // the instructions, as its source names them
	Transcript string   // of one from an eval file
	Use        life.Use // of one from her record
}

// ParseEval reads JSON Lines in which the lines with one task_id are one task. Tasks with an error or no score are skipped.
func ParseEval(text string) (tasks []Task, skipped int, err error) {
	if len(text) > MaxEval {
		return nil, 0, refusal.New(refusal.ErrInvalid, "the eval file is over 16 MiB; split it")
	}
	type gathering struct {
		Task
		said           strings.Builder
		scored, failed bool
	}
	var all []*gathering
	byID := map[string]*gathering{}
	err = eachRecord(disk.Text([]byte(text)), func(record tree) error {
		id := record.text("task_id")
		if id == "" {
			return fmt.Errorf(`it has no "task_id"; write it like %s`, evalExample)
		}
		if byID[id] == nil {
			byID[id] = new(gathering)
			all = append(all, byID[id])
		}
		task := byID[id]
		if failure := record.get("error"); failure != nil && failure != "" && failure != false {
			task.failed = true
		}
		if written := record.get("score"); written != nil && written != "" {
			score, err := strconv.ParseFloat(record.text("score"), 64)
			if err != nil || math.IsNaN(score) || score < 0 || score > 1 {
				return fmt.Errorf("the score %.40s is not a number from 0 to 1; write it like 0.4", fmt.Sprint(written))
			}
			task.Score, task.scored = score, true
		}
		used, ok := record.get("skill_files_used").([]any)
		if !ok {
			used = []any{record.get("skill_files_used")}
		}
		for _, each := range used {
			if name := (tree{"": each}).text(""); name != "" {
				task.Used = append(task.Used, name)
			}
		}
		content := record.text("content")
		if parts := record.get("content"); content == "" && parts != nil && parts != "" {
			data, _ := json.Marshal(parts) // it came from JSON
			content = string(data)
		}
		if content != "" {
			fmt.Fprintf(&task.said, "%s: %s\n", strings.ToLower(cmp.Or(record.text("role"), "note")), content)
		}
		return nil
	})
	if err == nil && len(all) == 0 {
		err = refusal.New(refusal.ErrInvalid, "the eval file has no task in it; write each line like %s", evalExample)
	}
	for _, task := range all {
		if !task.scored || task.failed {
			skipped++
			continue
		}
		slices.Sort(task.Used)
		task.Used, task.Transcript = slices.Compact(task.Used), task.said.String()
		tasks = append(tasks, task.Task)
	}
	return tasks, skipped, err
}

// eachRecord visits the objects of JSON Lines, of a JSON list, or of objects that are spread over several lines each.
func eachRecord(text string, visit func(tree) error) error {
	blame := func(offset int, cause error) error {
		offset += len(text[offset:]) - len(strings.TrimLeft(text[offset:], " \t\n,"))
		return refusal.New(refusal.ErrInvalid, "the eval file, line %d: %v", 1+strings.Count(text[:offset], "\n"), cause)
	}
	for at := 0; ; {
		rest := strings.TrimLeft(text[at:], " \t\n,[]\uFEFF\x1a")
		if at = len(text) - len(rest); rest == "" {
			return nil
		}
		var record tree
		decoder := json.NewDecoder(strings.NewReader(rest))
		decoder.UseNumber()
		size := 0
		if cause := decoder.Decode(&record); cause == nil {
			size = int(decoder.InputOffset())
		} else { // it may have a comment or a trailing comma
			line, _, _ := strings.Cut(rest, "\n")
			if size, record = len(line), nil; strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") {
				at += size
				continue
			}
			if disk.ParseJSON("", strings.TrimRight(line, ", \t"), &record) != nil {
				return blame(at, fmt.Errorf("it is not a JSON object (%w); write it like %s", cause, evalExample))
			}
		}
		if err := visit(record); err != nil {
			return blame(at, err)
		}
		at += size
	}
}

// Resolve returns the entry that an eval file means by a file's path, an ID or an intention.
func (v View) Resolve(used string) (Entry, bool) {
	place := strings.ReplaceAll(used, `\`, "/")
	short := cmp.Or(stem(place), path.Base(place))
	if at := slices.IndexFunc(v.Entries, func(e Entry) bool { return e.Withheld == "" && strings.EqualFold(stem(e.place), short) }); at >= 0 {
		return v.Entries[at], true
	}
	for _, name := range []string{used, short} {
		if e, known := v.Find(name); known {
			return v.Named(e.Name)
		}
	}
	return Entry{}, false
}
