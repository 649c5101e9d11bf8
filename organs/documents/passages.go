package documents

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"eternego/home/prose"
	"eternego/organs"
	"eternego/organs/documents/extract"
)

const (
	passageBytes = 1200
	longestHead  = 600 // bytes
	labelTokens  = 12
	mostPlaces   = 8 // that are listed
)

// passage is a few lines of one part: what is ranked, and what is read or left.
type passage struct {
	part, offset int
	from, to     int    // its rows or lines
	head         string // of the table that it starts in
	text         string
	tokens       int
}

func inOrder(a, b *passage) int { return cmp.Or(a.part-b.part, a.offset-b.offset) }

// nextLine returns text up to the end of a line, or of a word if the line is longer than a passage.
func nextLine(text string) string {
	window := text[:min(len(text), passageBytes)]
	if end := strings.IndexByte(window, '\n'); end >= 0 {
		return text[:end+1]
	}
	if len(window) == len(text) {
		return text
	}
	for _, gap := range []string{". ", " "} {
		if end := strings.LastIndex(window, gap); end > passageBytes/2 {
			return text[:end+len(gap)]
		}
	}
	end := passageBytes
	for end > passageBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// split returns the passages of a part, of the lines that wanted takes.
func (d *Document) split(index int, wanted func(line int) bool) (all []*passage) {
	part := &d.Parts[index]
	var p *passage
	head, headAt := part.Head, strings.Index(part.Text, part.Head)
	number, fresh := 0, true
	for offset := 0; offset < len(part.Text); {
		line := nextLine(part.Text[offset:])
		switch {
		case !fresh:
		case d.Unit == extract.Sheet:
			digits, _, _ := strings.Cut(strings.TrimPrefix(line, "row "), " ")
			number, _ = strconv.Atoi(digits) // package extract wrote it
		case !strings.HasPrefix(line, "| "):
			head, number = "", number+1
		case head == "":
			head, headAt, number = strings.TrimSpace(line), offset, number+1
		default:
			number++
		}
		if p != nil && len(p.text)+len(line) > passageBytes || !wanted(number) {
			p = nil
		}
		if wanted(number) {
			if p == nil {
				p = &passage{part: index, offset: offset, from: number}
				if all = append(all, p); offset > headAt {
					p.head = prose.ClipBytes(head, longestHead)
				}
			}
			p.text, p.to = part.Text[p.offset:offset+len(line)], number
		}
		offset, fresh = offset+len(line), strings.HasSuffix(line, "\n")
	}
	for _, p := range all {
		p.tokens = labelTokens + organs.Tokens(p.text)
	}
	return all
}

func (p *passage) follows(before *passage) bool {
	return before != nil && before.part == p.part && before.offset+len(before.text) == p.offset
}

func (d *Document) lined() bool { return d.Unit == extract.Sheet || d.Unit == extract.Lines }

func span(unit string, from, to int) string {
	if from == to {
		return fmt.Sprintf("%s %d", unit, from)
	}
	return fmt.Sprintf("%ss %d-%d", unit, from, to)
}

// place names the stretch from one passage to another as a person would look it up.
func (d *Document) place(first, last *passage) string {
	switch name := d.Parts[first.part].Name; {
	case first.part != last.part:
		return span(d.Unit, first.part+1, last.part+1)
	case d.Unit == extract.Lines:
		return span(d.Unit, first.from, last.to)
	case d.Unit == extract.Sheet && name == "":
		return span("row", first.from, last.to)
	case d.Unit == extract.Sheet:
		return fmt.Sprintf(`sheet "%s" %s`, name, span("row", first.from, last.to))
	case name == "":
		return span(d.Unit, first.part+1, first.part+1)
	case d.Unit == extract.Page:
		return fmt.Sprintf("page %d (printed as %s)", first.part+1, name)
	default:
		return fmt.Sprintf(`%s %d "%s"`, d.Unit, first.part+1, name)
	}
}

// stretches groups passages, in the document's order, with those that they are together with.
func stretches(passages []*passage, together func(p, before *passage) bool) (all [][]*passage) {
	sorted := slices.SortedFunc(slices.Values(passages), inOrder)
	for i, p := range sorted {
		if i == 0 || !together(p, sorted[i-1]) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], p)
	}
	return all
}

// shown returns passages as a model reads them.
func (d *Document) shown(passages []*passage) string {
	var out strings.Builder
	for _, stretch := range stretches(passages, (*passage).follows) {
		out.WriteString("[" + d.place(stretch[0], stretch[len(stretch)-1]) + "]\n")
		if stretch[0].head != "" {
			out.WriteString(stretch[0].head + "\n")
		}
		for _, p := range stretch {
			out.WriteString(p.text)
		}
		out.WriteString("\n\n")
	}
	return out.String()
}

// places lists where passages stand, in a line.
func (d *Document) places(passages []*passage) string {
	var names []string
	for _, stretch := range stretches(passages, func(p, before *passage) bool { return p.follows(before) || !d.lined() && p.part <= before.part+1 }) {
		names = append(names, d.place(stretch[0], stretch[len(stretch)-1]))
	}
	return prose.Some(names, mostPlaces)
}

func lines(text string) int { return strings.Count(text, "\n") + min(len(text), 1) }

// outline says what the document is, with figures that no model has to count.
func (d *Document) outline() string {
	size := prose.Count(len(d.Parts), d.Unit)
	switch {
	case d.Unit == extract.Lines:
		size = prose.Count(lines(d.Parts[0].Text), d.Unit)
	case d.Unit == extract.Sheet && len(d.Parts) == 1 && d.Parts[0].Name == "":
		size = prose.Count(lines(d.Parts[0].Text), "row") + ", counting any heading"
	case d.Unit == extract.Sheet:
		var sheets []string
		for _, part := range d.Parts {
			sheets = append(sheets, fmt.Sprintf(`"%s" with %s`, part.Name, prose.Count(lines(part.Text), "row")))
		}
		size += " (" + prose.Some(sheets, mostPlaces) + "; headings are counted, empty rows are not)"
	}
	title := ""
	if d.Title != "" {
		title = `, titled "` + d.Title + `"`
	}
	return strings.TrimSpace(fmt.Sprintf("%s is %s of %s%s. %s", prose.ClipBytes(d.source.Name, 200), d.Kind, size, title, d.Note))
}
