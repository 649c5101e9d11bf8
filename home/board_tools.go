package home

import (
	"encoding/json"
	"slices"
	"strings"
)

// BoardTools is what she may call on the board during a run: names of its tools, and the words all, default, reads
// and none. A name after a minus sign is taken away again. An empty list is default.
type BoardTools []string

// Has reports whether a tool is among them, given whether it is one of the default ones and whether it only reads.
func (b BoardTools) Has(name string, usual, reads bool) bool {
	says := func(word string) bool {
		return slices.ContainsFunc(b, func(each string) bool { return strings.EqualFold(each, word) })
	}
	onlyTakes := !slices.ContainsFunc(b, func(each string) bool { return !strings.HasPrefix(each, "-") })
	return !says("-"+name) && (says(name) || says("all") || usual && (onlyTakes || says("default")) || reads && says("reads"))
}

// Names returns the tools that it names.
func (b BoardTools) Names() (names []string) {
	for _, word := range b {
		if !slices.Contains([]string{"all", "default", "reads", "none"}, strings.ToLower(word)) {
			names = append(names, strings.TrimPrefix(word, "-"))
		}
	}
	return names
}

func (b *BoardTools) set(value string) (cause string) {
	switch *b = nil; {
	case strings.HasPrefix(value, "["):
		if json.Unmarshal([]byte(value), b) != nil {
			return "must be names with commas between them, such as default, file_todo"
		}
	case value != "" && !strings.EqualFold(value, "default"):
		*b = strings.Fields(strings.ReplaceAll(value, ",", " "))
	}
	return ""
}
