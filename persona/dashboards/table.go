package dashboards

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"eternego/persona/dashboards/query"
)

// tableIn returns the first table in Markdown, also if it stands in a code block, or nil.
func tableIn(markdown string) *query.Figures {
	if !strings.Contains(markdown, "|") {
		return nil
	}
	var source []byte
	for line := range strings.Lines(markdown) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			line = "\n"
		}
		source = append(source, line...)
	}
	table := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source)).FirstChild()
	for table != nil && table.Kind() != tables.KindTable {
		table = table.NextSibling()
	}
	if table == nil || table.FirstChild().ChildCount() > query.MaxColumns {
		return nil
	}
	figures := &query.Figures{Rows: [][]any{}}
	for cell := table.FirstChild().FirstChild(); cell != nil; cell = cell.NextSibling() {
		figures.Columns = append(figures.Columns, wordsOf(cell, source))
	}
	for row := table.FirstChild().NextSibling(); row != nil; row = row.NextSibling() {
		cells := make([]any, len(figures.Columns))
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(cells); i, cell = i+1, cell.NextSibling() {
			words := wordsOf(cell, source)
			if number, ok := query.Number(words); ok {
				cells[i] = number
			} else if words != "" {
				cells[i] = words
			}
		}
		figures.Rows = append(figures.Rows, cells)
	}
	return figures
}

func wordsOf(cell ast.Node, source []byte) string {
	var words []byte
	_ = ast.Walk(cell, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker never fails
		switch node := node.(type) {
		case *ast.Text:
			if entering {
				words = append(words, util.UnescapePunctuations(node.Value(source))...)
			}
		case *ast.RawHTML:
			if entering {
				words = append(words, node.Segments.Value(source)...)
			}
		case *ast.AutoLink:
			if entering {
				words = append(words, node.Label(source)...)
			}
		}
		return ast.WalkContinue, nil
	})
	return string(words)
}
