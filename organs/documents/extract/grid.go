package extract

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"eternego/home/prose"
)

const (
	widestGap   = 12 // empty cells that are written out; after more, the next cell names its column
	widestMerge = 64
	mergedLeft  = "←"
	mergedAbove = " (as above)"
)

// grid is a sheet or a table. It holds only the cells that have something in them, and counts from 0.
type grid struct {
	*reading
	rows   map[int][]cell
	hidden map[int]bool
	last   int // row
}

type cell struct {
	column int
	text   string
}

func (r *reading) grid() *grid {
	return &grid{reading: r, rows: map[int][]cell{}, hidden: map[int]bool{}}
}

func (g *grid) find(row, column int) (int, bool) {
	return slices.BinarySearchFunc(g.rows[row], column, func(c cell, column int) int { return cmp.Compare(c.column, column) })
}

func (g *grid) get(row, column int) string {
	if at, found := g.find(row, column); found {
		return g.rows[row][at].text
	}
	return ""
}

func (g *grid) set(row, column int, text string) {
	if text = prose.Line(text); text == "" {
		return
	}
	g.spend(len(text) + len(" | "))
	g.last = max(g.last, row)
	if at, found := g.find(row, column); found {
		g.rows[row][at].text = text
	} else {
		g.rows[row] = slices.Insert(g.rows[row], at, cell{column, text})
	}
}

// merge fills the cells that one covers, so that each row can be read by itself and no value is taken for two.
func (g *grid) merge(row, column, rows, columns int) {
	text, _, _ := strings.Cut(g.get(row, column), " [")
	if text == "" {
		return
	}
	for down := range rows {
		if down > 0 {
			g.set(row+down, column, short(strings.TrimSuffix(text, mergedAbove))+mergedAbove)
		}
		for right := 1; right < min(columns, widestMerge); right++ {
			g.set(row+down, column+right, mergedLeft)
		}
	}
}

// lines returns a line for each row that is not empty, and the one that seems to name the columns.
func (g *grid) lines(numbered bool) (text, head string) {
	const headRows = 20
	var out strings.Builder
	filled := 0
	for i, row := range slices.Sorted(maps.Keys(g.rows)) {
		start, next, own := out.Len(), 0, 0
		if numbered {
			out.WriteString("row " + strconv.Itoa(row+1) + " ")
		}
		if g.hidden[row] {
			out.WriteString("(hidden) ")
		}
		for _, c := range g.rows[row] {
			if gap := c.column - next; gap > widestGap {
				out.WriteString("| column " + columnName(c.column) + ": ")
			} else {
				out.WriteString(strings.Repeat("| ", gap+1))
			}
			out.WriteString(strings.ReplaceAll(c.text, "|", `\|`) + " ")
			if next = c.column + 1; c.text != mergedLeft {
				own++
			}
		}
		out.WriteString("|")
		if i < headRows && own*2 > filled*3 { // a title above the head fills fewer cells
			head, filled = out.String()[start:], own
		}
		out.WriteString("\n")
	}
	return out.String(), head
}

func (g *grid) sheet(name string, hidden bool) {
	text, head := g.lines(true)
	if hidden {
		name += " (hidden)"
	}
	g.add(Part{Name: name, Head: head, Text: text})
}

func columnName(column int) (name string) {
	for ; column >= 0; column = column/26 - 1 {
		name = string(rune('A'+column%26)) + name
	}
	return name
}
