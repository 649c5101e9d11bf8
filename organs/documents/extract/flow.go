package extract

import (
	"strconv"
	"strings"

	"eternego/home/prose"
)

// flow gathers running text, a paragraph to a line.
type flow struct {
	*reading
	sections bool // a main heading begins a new part
	name     string
	text     strings.Builder
	body     bool // the part holds more than headings
}

func (f *flow) line(text string) {
	if text = strings.TrimRight(text, " \t\n"); strings.TrimSpace(text) != "" {
		f.spend(len(text) + 1)
		f.text.WriteString(text + "\n")
		f.body = true
	}
}

func (f *flow) heading(level int, text string) {
	if text = prose.Line(text); text == "" {
		return
	}
	if f.sections && level <= 2 && f.body && len(f.Parts) < maxParts/2 {
		f.end()
	}
	if f.name == "" || f.sections && !f.body {
		f.name, _, _ = strings.Cut(text, " [")
	}
	body := f.body
	f.line(strings.Repeat("#", min(max(level, 1), 6)) + " " + text)
	f.body = body
}

func (f *flow) item(level int, mark, text string) {
	if strings.TrimSpace(text) != "" {
		f.line(strings.Repeat("  ", min(level, listLevels)) + strings.TrimLeft(mark+" "+strings.TrimSpace(text), " "))
	}
}

func (f *flow) table(g *grid) {
	if rows, _ := g.lines(false); rows != "" {
		f.text.WriteString(rows + "\n")
		f.body = true
	}
}

// end closes the part under way.
func (f *flow) end() {
	f.add(Part{Name: f.name, Text: f.text.String()})
	f.text.Reset()
	f.name, f.body = "", false
}

// within returns on one line what fill writes: the text of a cell or a note.
func (r *reading) within(fill func(*flow)) string {
	inner := &flow{reading: r}
	fill(inner)
	r.size -= inner.text.Len() // it is counted where it ends up
	return prose.Line(inner.text.String())
}

const listLevels = 10

// level is how one level of a list is marked. In its pattern, %1 stands for the count of the first level.
type level struct {
	format  string // 1, a, A, i or I; empty for a bullet
	pattern string
	start   int
}

// list counts its items as a word processor does, since people cite clauses by those numbers.
type list struct {
	levels [listLevels]level
	counts [listLevels]int // of the items so far
}

func (l *list) next(depth int) string {
	depth = min(depth, listLevels-1)
	l.counts[depth]++
	clear(l.counts[depth+1:])
	if l.levels[depth].format == "" {
		return "-"
	}
	mark := l.levels[depth].pattern
	for i := depth; i >= 0; i-- {
		l.counts[i] = max(l.counts[i], 1)
		mark = strings.ReplaceAll(mark, "%"+strconv.Itoa(i+1), numeral(l.levels[i].start+l.counts[i]-1, l.levels[i].format))
	}
	return mark
}

// restart makes number the next one of a level.
func (l *list) restart(depth, number int) {
	depth = min(depth, listLevels-1)
	l.counts[depth] = 0
	l.levels[depth].start = number
}

func numeral(n int, format string) string {
	switch {
	case n < 1 || n > 3999:
	case format == "A" || format == "I":
		return strings.ToUpper(numeral(n, strings.ToLower(format)))
	case format == "a":
		return strings.Repeat(string(rune('a'+(n-1)%26)), 1+(n-1)/26)
	case format == "i":
		roman, signs := "", strings.Fields("m cm d cd c xc l xl x ix v iv i")
		for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			roman, n = roman+strings.Repeat(signs[i], n/value), n%value
		}
		return roman
	}
	return strconv.Itoa(n)
}

// numbered returns a level that shows its own count and a full stop.
func numbered(depth int, format string, start int) level {
	return level{format: format, pattern: "%" + strconv.Itoa(depth+1) + ".", start: start}
}
