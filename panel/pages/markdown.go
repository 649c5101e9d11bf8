package pages

import (
	"html/template"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxMarkdown is the size past which a message is shown as plain text; some Markdown takes quadratic time.
const maxMarkdown = 100_000

// The parsers of HTML are left out, so that markup in a message is text like any other.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewThematicBreakParser(), 200),
				util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
				util.Prioritized(parser.NewParagraphParser(), 1000)),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(parser.NewEmphasisParser(), 500)),
			parser.WithASTTransformers(util.Prioritized(harmless{}, 100)))),
		goldmark.WithExtensions(extension.Linkify, extension.Strikethrough,
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(html.WithHardWraps()))
})

// harmless turns each image into a link, since loading one would tell its host, and opens links in a tab of their own.
type harmless struct{}

func (harmless) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	var found []ast.Node
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker never fails
		if kind := node.Kind(); entering && (kind == ast.KindImage || kind == ast.KindLink || kind == ast.KindAutoLink) {
			found = append(found, node)
		}
		return ast.WalkContinue, nil
	})
	for _, node := range found {
		if image, ok := node.(*ast.Image); ok {
			link := ast.NewLink()
			link.Destination = image.Destination
			link.AppendChild(link, ast.NewString([]byte("picture: ")))
			for image.HasChildren() {
				link.AppendChild(link, image.FirstChild())
			}
			image.Parent().ReplaceChild(image.Parent(), image, link)
			node = link
		}
		node.SetAttributeString("target", []byte("_blank"))
		node.SetAttributeString("rel", []byte("noopener noreferrer"))
	}
}

// Markdown renders her words. Nothing in them can run, or load anything.
func Markdown(source string) template.HTML {
	var out strings.Builder
	if len(source) > maxMarkdown || markdown().Convert([]byte(source), &out) != nil {
		return template.HTML(`<p class="plain">` + template.HTMLEscapeString(source) + "</p>")
	}
	return template.HTML(out.String())
}
