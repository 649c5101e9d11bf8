package tools

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"eternego/home/prose"
)

const (
	maxIndent  = 24 // bytes
	maxColumns = 64 // that a cell's span is followed into
	leftOut    = "\n[the rest of the page is left out]"
	maxURL     = 2000
)

// markdown writes HTML for a model to read. It escapes nothing and keeps each URL as the page has it, since
// she must be able to repeat both word for word, and it writes little more than maxBody whatever the page says.
type markdown struct {
	out    strings.Builder
	base   *url.URL
	indent string
	gap    int    // owed before the next word: 1 is a space, 2 a new line, 3 an empty one
	opener string // owed too, and dropped if no word comes
	inline int    // above 0 in a cell, a heading or a link, which are one line each
	bullet bool   // the last word began an item
}

func markdownOf(root *html.Node, base *url.URL) string {
	m := &markdown{base: base}
	if m.node(root); m.full() {
		m.out.WriteString(leftOut)
	}
	return m.out.String()
}

func (m *markdown) full() bool { return m.out.Len() > maxBody }

func (m *markdown) leave(gap int) {
	if m.inline > 0 || m.bullet {
		gap = min(gap, 1)
	}
	m.gap = max(m.gap, gap)
}

func (m *markdown) word(text string) {
	if m.out.Len() > 0 {
		m.out.WriteString([]string{"", " ", "\n", "\n\n"}[m.gap])
	}
	if m.gap > 1 {
		m.out.WriteString(m.indent[:min(len(m.indent), maxIndent)])
	}
	m.out.WriteString(m.opener + text)
	m.gap, m.opener, m.bullet = 0, "", false
}

func (m *markdown) text(text string) {
	if strings.TrimLeftFunc(text, unicode.IsSpace) != text {
		m.leave(1)
	}
	if words := prose.Line(text); words != "" {
		if m.word(words); strings.TrimRightFunc(text, unicode.IsSpace) != text {
			m.leave(1)
		}
	}
}

func (m *markdown) children(node *html.Node) {
	for child := range node.ChildNodes() {
		m.node(child)
	}
}

// between writes the children on one line between two marks, or nothing if they say nothing.
func (m *markdown) between(opener string, node *html.Node, closer string) {
	before, written := m.opener, m.out.Len()
	m.opener += opener
	m.inline++
	m.children(node)
	if m.inline--; m.out.Len() == written {
		m.opener = before
	} else {
		m.out.WriteString(closer)
	}
}

func headingLevel(node *html.Node) int {
	if name := node.Data; node.Type == html.ElementNode && len(name) == 2 && name[0] == 'h' && '1' <= name[1] && name[1] <= '6' {
		return int(name[1] - '0')
	}
	return 0
}

func (m *markdown) node(node *html.Node) {
	if unseen(node) || m.full() {
		return
	}
	if level := headingLevel(node); level > 0 && m.inline == 0 {
		m.leave(3)
		m.between(strings.Repeat("#", level)+" ", node, "")
		m.leave(3)
		return
	}
	switch node.DataAtom {
	case atom.A:
		m.link(node)
	case atom.Img:
		if alt := prose.Line(attribute(node, "alt")); alt != "" {
			m.word("(image: " + alt + ")")
		}
	case atom.Code, atom.Kbd:
		m.between("`", node, "`")
	case atom.Del, atom.S:
		m.between("~~", node, "~~")
	case atom.Sup:
		m.between("^", node, "")
	case atom.Pre:
		m.code(node)
	case atom.Ul, atom.Ol:
		m.list(node)
	case atom.Table:
		m.table(node)
	case atom.Blockquote:
		m.leave(3)
		m.indented("> ", node)
		m.leave(3)
	case atom.P, atom.Hr, atom.Dl, atom.Figure, atom.Section, atom.Article:
		m.leave(3)
		m.children(node)
		m.leave(3)
	case atom.Br, atom.Div, atom.Li, atom.Dt, atom.Dd, atom.Tr, atom.Caption, atom.Figcaption, atom.Summary, atom.Details, atom.Header, atom.Footer,
		atom.Aside, atom.Address, atom.Form, atom.Fieldset, atom.Center, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		m.leave(2)
		m.children(node)
		m.leave(2)
	case atom.Td, atom.Th, atom.Button, atom.Label:
		m.children(node)
		m.leave(1)
	default:
		if node.Type == html.TextNode {
			m.text(node.Data)
		}
		m.children(node)
	}
}

func (m *markdown) indented(by string, node *html.Node) {
	m.indent += by
	m.children(node)
	m.indent = m.indent[:len(m.indent)-len(by)]
}

func (m *markdown) link(node *html.Node) {
	href := strings.TrimSpace(attribute(node, "href"))
	target, err := m.base.Parse(href)
	if err != nil || href == "" || target.Fragment != "" && target.Host+target.RequestURI() == m.base.Host+m.base.RequestURI() || href == "#" ||
		!strings.HasPrefix(target.Scheme, "http") && target.Scheme != "mailto" || len(target.String()) > maxURL {
		m.children(node)
		return
	}
	m.between("[", node, "]("+strings.ReplaceAll(target.String(), " ", "%20")+")")
}

func (m *markdown) code(node *html.Node) {
	code := strings.Trim(textIn(node), "\n")
	if m.inline > 0 {
		m.text(" `" + code + "` ")
		return
	}
	classes := attribute(node, "class") + " " + attribute(cmp.Or(first(node, is(atom.Code)), node), "class")
	_, language, _ := strings.Cut(classes, "language-")
	language, _, _ = strings.Cut(language, " ")
	m.leave(3)
	m.word(prose.Fence(language, code))
	m.leave(3)
}

// textIn returns the text below a node with its spaces as they are.
func textIn(root *html.Node) string {
	var out strings.Builder
	ended := true // the last line
	var add func(*html.Node)
	add = func(node *html.Node) {
		if node.Type == html.TextNode && node.Data != "" {
			out.WriteString(node.Data)
			ended = strings.HasSuffix(node.Data, "\n")
		}
		for child := range node.ChildNodes() {
			if !unseen(child) {
				add(child)
			}
		}
		if node.DataAtom == atom.Br || node.DataAtom == atom.Div && !ended {
			out.WriteByte('\n')
			ended = true
		}
	}
	add(root)
	return out.String()
}

func (m *markdown) list(node *html.Node) {
	number, err := strconv.Atoi(attribute(node, "start"))
	if err != nil {
		number = 1
	}
	for item := range node.ChildNodes() {
		if item.DataAtom != atom.Li || unseen(item) {
			m.node(item)
			continue
		}
		bullet := "-"
		if node.DataAtom == atom.Ol {
			bullet = fmt.Sprintf("%d.", number)
		}
		number++
		m.leave(2)
		m.word(bullet)
		m.gap, m.bullet = 1, true
		m.indented("  ", item)
		m.bullet = false
	}
	m.leave(2)
}

// table writes rows of cells, unless the table only lays the page out.
func (m *markdown) table(node *html.Node) {
	m.leave(3)
	defer m.leave(3)
	telling := first(node, is(atom.Th, atom.Table, atom.Pre, atom.H1, atom.H2, atom.H3))
	if m.inline > 0 || attribute(node, "role") == "presentation" || telling != nil && telling.DataAtom != atom.Th {
		m.children(node)
		return
	}
	if caption := first(node, is(atom.Caption)); caption != nil {
		m.node(caption)
	}
	var covered [maxColumns]int // by a cell above, for so many more rows
	rows := 0
	for row := range outermost(node, is(atom.Tr)) {
		if unseen(row) || m.full() {
			continue
		}
		m.leave(2)
		m.word("|")
		column := 0
		next := func() {
			m.gap = 1
			m.word("|")
			column++
		}
		for cell := range outermost(row, is(atom.Td, atom.Th)) {
			for ; column < maxColumns && covered[column] > 0; next() {
			}
			m.gap = 1
			m.between("", cell, "")
			down, _ := strconv.Atoi(attribute(cell, "rowspan")) // what is no number spans nothing
			across, _ := strconv.Atoi(attribute(cell, "colspan"))
			for range max(1, min(across, maxColumns-column)) {
				if column < maxColumns {
					covered[column] = down
				}
				next()
			}
		}
		for i := range covered {
			covered[i] = max(covered[i], 1) - 1
		}
		if rows++; rows == 1 {
			m.leave(2)
			m.word("|" + strings.Repeat("---|", column))
		}
	}
}
