package templates

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"eternego/home/disk"
	"eternego/home/prose"
)

// setting is one key of a flat file, with its value as typed and any "- item" lines below it.
type setting struct {
	key   string // with those that it is indented under, parted by dots
	value string
	items []string
}

var flatKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^["']?([\w.-]+)["']?\s*:\s*(.*)$`) })

// parseFlat reads Ethos's "key: value" lines. They only look like YAML: a value may hold a
// colon or begin with any sign, so a YAML parser refuses files that Ethos reads. Items
// before any key belong to one without a name.
func parseFlat(file, text string) ([]setting, error) {
	type level struct {
		indent int
		key    string
	}
	const deepest, longestKey = 8, 200
	all, above, folding := []setting{{}}, []level{{-1, ""}}, false
	for n, line := range strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n") {
		bare, last := strings.TrimSpace(line), &all[len(all)-1]
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if folding && bare != "" && indent > above[len(above)-1].indent {
			last.items = append(last.items, bare)
			continue
		}
		if bare == "" || bare[0] == '#' || bare == "---" || bare == "..." {
			continue
		}
		if item, ok := strings.CutPrefix(bare, "-"); ok {
			last.items = append(last.items, uncommented(item))
			continue
		}
		if bare[0] == '[' {
			last.value = uncommented(bare)
			continue
		}
		parts := flatKey().FindStringSubmatch(bare)
		above = slices.DeleteFunc(above, func(l level) bool { return l.indent >= indent })
		if parts == nil || len(above) > deepest || len(parts[1]) > longestKey {
			return nil, &disk.Mistake{File: file, Line: n + 1, Cause: "this is neither `key: value` nor `- item`"}
		}
		key, value := strings.TrimPrefix(above[len(above)-1].key+"."+parts[1], "."), uncommented(parts[2])
		if folding = slices.Contains([]string{">", ">-", "|", "|-"}, value); folding {
			value = ""
		}
		if all = append(all, setting{key: key, value: value}); value == "" {
			above = append(above, level{indent, key})
		}
	}
	return all, nil
}

func uncommented(value string) string {
	value = " " + strings.TrimSpace(strings.ReplaceAll(value, "\t", " "))
	quoted := 0
	if len(value) > 1 && (value[1] == '"' || value[1] == '\'') {
		quoted = strings.LastIndexByte(value, value[1])
	}
	if at := strings.Index(value[quoted:], " #"); at >= 0 {
		value = value[:quoted+at]
	}
	return strings.TrimSpace(value)
}

func unquoted(value string) string {
	value = strings.TrimSpace(value)
	if len(value) < 2 || value[0] != value[len(value)-1] || value[0] != '"' && value[0] != '\'' {
		return value
	}
	var text string
	if yaml.Unmarshal([]byte(value), &text) != nil { // such as a Windows path
		return value[1 : len(value)-1]
	}
	return text
}

// text returns the setting as one line.
func (s setting) text() string {
	return prose.Line(unquoted(s.value) + " " + strings.Join(s.items, " "))
}

// list returns its items, and the parts of its value between commas.
func (s setting) list() (items []string) {
	value := s.value
	if strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") {
		value = value[1 : len(value)-1]
	} else if len(value) > 1 && !strings.Contains(value[1:len(value)-1], value[:1]) { // one pair of quotes around all of it
		value = unquoted(value)
	}
	for _, item := range slices.Concat(strings.Split(value, ","), s.items) {
		if item = unquoted(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
