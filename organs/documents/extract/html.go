package extract

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"eternego/home/prose"
)

// selfClosed matches what XHTML means to be empty and an HTML parser would leave open to the end of the file.
var selfClosed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<(title|script|style|textarea|iframe|a|span|div|sup|del|h[1-6])(\s[^<>]*)?/>`)
})

func parseHTML(text string) *node {
	root, err := html.Parse(strings.NewReader(selfClosed().ReplaceAllString(text, "<$1$2></$1>")))
	if err != nil { // it forgives all but depth
		panic(errNested)
	}
	return converted(root)
}

func converted(from *html.Node) *node {
	if from.Type == html.TextNode {
		return &node{data: from.Data}
	}
	n := &node{name: from.Data}
	for _, each := range from.Attr {
		n.attrs = append(n.attrs, xml.Attr{Name: xml.Name{Local: each.Key}, Value: cmp.Or(each.Val, " ")})
	}
	for child := range from.ChildNodes() {
		if child.Type == html.TextNode || child.Type == html.ElementNode {
			n.children = append(n.children, converted(child))
		}
	}
	return n
}

func (r *reading) html(text string) {
	root := parseHTML(text)
	r.Kind, r.Unit, r.Title = "a web page", Section, root.first("head").child("title").text()
	f := &flow{reading: r, sections: true}
	writeHTML(f, root.first("body"))
	f.end()
}

// markup writes HTML into a flow.
type markup struct {
	*flow
	pending strings.Builder // the paragraph under way
	mark    string          // of the item that it begins
	depth   int             // of lists
}

func writeHTML(f *flow, parent *node) {
	m := &markup{flow: f}
	m.children(parent)
	m.flush()
}

func (m *markup) flat(n *node) string { return m.within(func(f *flow) { writeHTML(f, n) }) }

func (m *markup) flush() {
	if text := prose.Line(m.pending.String()); text != "" {
		m.item(max(m.depth-1, 0), m.mark, text)
		m.mark = ""
	}
	m.pending.Reset()
}

func (m *markup) children(parent *node) {
	for _, n := range parent.inside() {
		if style := strings.ReplaceAll(n.attr("style"), " ", ""); n.attr("hidden") == "" && !strings.Contains(style, "display:none") {
			m.element(n)
		}
	}
}

func (m *markup) element(n *node) {
	switch n.name {
	case "":
		m.pending.WriteString(n.data)
	case "script", "style", "template", "noscript", "iframe", "del", "rt", "rp":
	case "h1", "h2", "h3", "h4", "h5", "h6":
		m.flush()
		m.heading(int(n.name[1]-'0'), m.flat(n))
	case "img":
		if alt := prose.Line(n.attr("alt")); alt != "" {
			m.pending.WriteString(picture(alt))
		}
	case "sup":
		m.pending.WriteString(raised(m.flat(n)))
	case "a":
		m.children(n)
		text := prose.Line(n.text())
		m.pending.WriteString(strings.TrimPrefix(linked(text, n.attr("href")), text))
	case "pre":
		m.flush()
		m.line(n.text())
	case "ul", "ol":
		m.list(n)
	case "table":
		m.flush()
		m.table(n)
	case "p", "div", "br", "hr", "li", "dt", "dd", "tr", "td", "th", "blockquote", "section", "article", "aside", "header", "footer",
		"nav", "main", "figure", "figcaption", "caption", "address", "details", "summary", "option", "form", "center", "text":
		m.flush()
		m.children(n)
		m.flush()
	default:
		m.children(n)
	}
}

func (m *markup) list(n *node) {
	m.flush()
	m.depth++
	number := n.number("start", 1)
	for _, item := range n.children {
		if item.name == "li" {
			number = item.number("value", number)
			if m.mark = "-"; n.name == "ol" {
				m.mark = numeral(number, n.attr("type")) + "."
			}
			number++
		}
		m.children(&node{children: []*node{item}})
	}
	m.flush()
	m.depth, m.mark = m.depth-1, ""
}

func (m *markup) table(table *node) {
	if table.first("table") != nil || table.first("h1") != nil || table.first("h2") != nil { // it only lays out the page
		m.children(table)
		return
	}
	m.line(m.flat(table.child("caption")))
	g, rows := m.grid(), slices.Collect(table.all("tr"))
	above := map[int]int{} // for each column, the first row that no cell from above covers
	for row, tr := range rows {
		column := 0
		for _, c := range tr.children {
			if c.name != "td" && c.name != "th" {
				continue
			}
			for above[column] > row {
				column++
			}
			down, across := min(max(c.number("rowspan", 1), 1), len(rows)-row), min(max(c.number("colspan", 1), 1), widestMerge)
			g.set(row, column, m.flat(c))
			g.merge(row, column, down, across)
			for range across {
				above[column], column = row+down, column+1
			}
		}
	}
	m.flow.table(g)
}
