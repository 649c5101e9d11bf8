// Package merge joins edits that two hands made to one text, and loses no line that either wrote.
package merge

import (
	"slices"
	"strings"

	"eternego/home/disk"
)

// Texts joins two edits of was, and reports whether theirs had changed anything.
func Texts(was, mine, theirs string) (merged string, both bool) {
	old, other := linesOf(was), linesOf(theirs)
	return strings.Join(mergeEdits(old, linesOf(mine), other), "\n"), !slices.Equal(old, other)
}

func linesOf(text string) []string {
	if text = strings.TrimSpace(disk.Text([]byte(text))); text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// placed is a line, told apart from its like by how many of those come before it.
type placed struct {
	text string
	nth  int
}

// numbered returns the lines that are not blank, and how many blank ones come before each.
func numbered(lines []string) (all []placed, gaps map[placed]int) {
	gaps = map[placed]int{}
	counts, gap := map[string]int{}, 0
	for _, text := range lines {
		if strings.TrimSpace(text) == "" {
			gap++
			continue
		}
		line := placed{text, counts[text]}
		counts[text]++
		all, gaps[line], gap = append(all, line), gap, 0
	}
	return all, gaps
}

// mergeEdits joins two edits of the same lines. A line that either put in is there once, beside its neighbour,
// and one that either took out is gone. So a line that both reworded is there in both wordings.
func mergeEdits(was, mine, theirs []string) (merged []string) {
	if slices.Equal(was, theirs) {
		return mine
	}
	old, inOld := numbered(was)
	frame, inFrame := numbered(mine)
	other, inOther := numbered(theirs)
	has := func(in map[placed]int, line placed) bool { _, ok := in[line]; return ok }
	among := func(lines []placed, in map[placed]int) []placed {
		return slices.DeleteFunc(slices.Clone(lines), func(line placed) bool { return !has(in, line) })
	}
	if slices.Equal(among(old, inFrame), among(frame, inOld)) { // my order is the old one, so theirs holds
		frame, inFrame, other, inOther = other, inOther, frame, inFrame
	}
	after, anchor := map[placed][]placed{}, placed{}
	for _, line := range other {
		if has(inFrame, line) {
			anchor = line
		} else if !has(inOld, line) {
			after[anchor] = append(after[anchor], line)
		}
	}
	put := func(in map[placed]int, lines ...placed) {
		for _, line := range lines {
			merged = append(append(merged, make([]string, in[line])...), line.text)
		}
	}
	put(inOther, after[placed{}]...)
	for _, line := range frame {
		switch {
		case has(inOld, line) && !has(inOther, line):
		case has(inOld, line) && inFrame[line] == inOld[line]: // only the other can have changed the gap before it
			put(inOther, line)
		default:
			put(inFrame, line)
		}
		put(inOther, after[line]...)
	}
	return merged
}
