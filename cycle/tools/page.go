package tools

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"eternego/home/prose"
)

const (
	maxTags       = 150_000 // that are read; the parser's time for each grows with its depth
	maxNavigation = 30      // links
	maxWeighed    = 20_000  // elements of a page whose article is looked for, which takes more than linear time
)

// pageText returns a page as Markdown: its title, its main part, and where its menus lead.
func pageText(page []byte, address *url.URL) (string, error) {
	cut := ""
	for at, tags := 0, 0; at < len(page); at++ {
		if page[at] == '<' {
			if tags++; tags > maxTags {
				page, cut = page[:at], leftOut
			}
		}
	}
	document, err := html.Parse(bytes.NewReader(bytes.TrimPrefix(page, []byte("\uFEFF"))))
	if err != nil {
		return "", fmt.Errorf("the page cannot be read: %w", err)
	}
	base := *address
	base.User = nil
	if element := first(document, is(atom.Base)); element != nil {
		if named, err := base.Parse(attribute(element, "href")); err == nil {
			base = *named
		}
	}
	if len(base.String()) > maxURL { // it is copied for every link
		base = url.URL{Scheme: base.Scheme, Host: base.Host}
	}
	text := markdownOf(mainPart(document, &base), &base) + cut
	if text == "" {
		text = "(the page has no text; it may need JavaScript)"
	}
	if title := first(document, func(n *html.Node) bool { return n.DataAtom == atom.Title && n.Namespace == "" }); title != nil {
		text = prose.Line(textIn(title)) + "\n\n" + text
	}
	var menu []string
	for node := range outermost(document, is(atom.Nav)) {
		for link := range outermost(node, is(atom.A)) {
			if len(menu) < maxNavigation {
				if line := prose.Line(markdownOf(link, &base)); strings.HasPrefix(line, "[") && !slices.Contains(menu, line) {
					menu = append(menu, line)
				}
			}
		}
	}
	if menu != nil {
		text += "\n\nMenu: " + strings.Join(menu, " ")
	}
	return strings.TrimSpace(text), nil
}

// mainPart is what the page itself calls so; or else its article, if that is much of it and has all of its code and tables; or else all of it.
func mainPart(document *html.Node, base *url.URL) *html.Node {
	whole := weigh(document)
	main := first(document, func(n *html.Node) bool {
		return (n.DataAtom == atom.Main || attribute(n, "role") == "main") && !unseen(n)
	})
	if main != nil && weigh(main).letters*10 > whole.letters {
		return main
	}
	parser := readability.NewParser()
	parser.MaxElemsToParse, parser.KeepClasses = maxWeighed, true
	if article, err := parser.ParseDocument(document, base); err == nil && article.Node != nil {
		if part := weigh(article.Node); part.prose*3 > whole.prose && part.letters*5 > whole.letters && part.code >= whole.code && part.headers >= whole.headers && part.headings*4+2 >= whole.headings {
			return article.Node
		}
	}
	return document
}

// weight is how much a reader would see. Prose and headings are those outside links.
type weight struct{ letters, prose, code, headers, headings int }

func weigh(root *html.Node) (w weight) {
	var add func(node *html.Node, inCode, inLink bool)
	add = func(node *html.Node, inCode, inLink bool) {
		before := w.prose
		switch {
		case node.Type == html.TextNode:
			letters := len(strings.TrimSpace(node.Data))
			if w.letters += letters; !inLink {
				w.prose += letters
			}
			if inCode {
				w.code += len(strings.Join(strings.Fields(node.Data), ""))
			}
		case unseen(node):
			return
		case node.DataAtom == atom.Th:
			w.headers++
		}
		for child := range node.ChildNodes() {
			add(child, inCode || node.DataAtom == atom.Pre, inLink || node.DataAtom == atom.A)
		}
		if headingLevel(node) > 1 && w.prose > before {
			w.headings++
		}
	}
	add(root, false, false)
	return w
}

// unseen reports whether an element is no part of what a page says.
func unseen(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Svg, atom.Nav, atom.Select, atom.Iframe, atom.Dialog, atom.Annotation:
		return true
	}
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" && a.Val != "until-found" || a.Key == "aria-hidden" && a.Val == "true" ||
			a.Key == "style" && strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none")
	})
}

func is(kinds ...atom.Atom) func(*html.Node) bool {
	return func(node *html.Node) bool { return slices.Contains(kinds, node.DataAtom) }
}

// outermost yields the matches below root that lie in no other.
func outermost(root *html.Node, match func(*html.Node) bool) func(func(*html.Node) bool) {
	var visit func(*html.Node, func(*html.Node) bool) bool
	visit = func(parent *html.Node, yield func(*html.Node) bool) bool {
		for child := range parent.ChildNodes() {
			if matches := match(child); matches && !yield(child) || !matches && !visit(child, yield) {
				return false
			}
		}
		return true
	}
	return func(yield func(*html.Node) bool) { visit(root, yield) }
}

func first(root *html.Node, match func(*html.Node) bool) *html.Node {
	for node := range outermost(root, match) {
		return node
	}
	return nil
}

func attribute(node *html.Node, key string) string {
	if at := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == key }); at >= 0 {
		return node.Attr[at].Val
	}
	return ""
}
