package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// manualPage is what can be checked in one page of the manual.
type manualPage struct{ code, links, anchors []string }

const readme = "../../README.md"

func readManual(t *testing.T) map[string]manualPage {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]manualPage{}
	for _, path := range append(paths, readme, "../../CHANGELOG.md") {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var page manualPage
		tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
		_ = ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering {
				page.note(node, source)
			}
			return ast.WalkContinue, nil
		})
		pages[filepath.ToSlash(path)] = page
	}
	return pages
}

var noAnchorSign = regexp.MustCompile(`[^\pL\pN _-]`)

func (p *manualPage) note(node ast.Node, source []byte) {
	switch node := node.(type) {
	case *ast.Heading:
		title := noAnchorSign.ReplaceAllString(string(node.Lines().Value(source)), "")
		p.anchors = append(p.anchors, strings.ReplaceAll(strings.ToLower(title), " ", "-"))
	case *ast.Link:
		p.links = append(p.links, string(node.Destination))
	case *ast.Image:
		p.links = append(p.links, string(node.Destination))
	case *ast.FencedCodeBlock:
		p.code = slices.AppendSeq(p.code, strings.Lines(string(node.Lines().Value(source))))
	case *ast.CodeSpan:
		span := ""
		for part := node.FirstChild(); part != nil; part = part.NextSibling() {
			span += string(part.(*ast.Text).Value(source))
		}
		p.code = append(p.code, span)
	}
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	pages := readManual(t)
	listed := map[string]bool{readme: true}
	for path, page := range pages {
		for _, link := range page.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			file = filepath.ToSlash(filepath.Join(filepath.Dir(path), cmp.Or(file, filepath.Base(path))))
			listed[file] = listed[file] || path == readme
			if _, err := os.Stat(file); err != nil || anchor != "" && !slices.Contains(pages[file].anchors, anchor) {
				t.Errorf("%s links to %s, which is not there", path, link)
			}
		}
	}
	for path := range pages {
		if !listed[path] {
			t.Errorf("the README does not list %s", path)
		}
	}
}

var (
	quotedWords = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	commandLine = regexp.MustCompile(`(?:^|^\$ |\| |&& )eternego ([^#<>&\n]*)`)
	commandName = regexp.MustCompile(`^[a-z][a-z|-]*$`)
)

// misfit returns the first of a command's words that the program would not know.
func misfit(command *cobra.Command, words []string) string {
	for i, word := range words {
		word = strings.Trim(word, "[]…")
		name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		command.InitDefaultHelpFlag()
		switch {
		case word == "--" || word == "|":
			return ""
		case strings.HasPrefix(word, "--") && command.Flag(name) == nil,
			len(word) == 2 && word[0] == '-' && command.Flags().ShorthandLookup(name) == nil:
			return word
		case i == 0 && command.HasSubCommands() && commandName.MatchString(word):
			for choice := range strings.SplitSeq(word, "|") {
				below, _, _ := command.Find([]string{choice})
				if below == command {
					return choice
				}
				if wrong := misfit(below, words[1:]); wrong != "" {
					return wrong
				}
			}
			return ""
		}
	}
	return ""
}

func TestTheManualHasTheCommandsOfTheProgram(t *testing.T) {
	root, pages := commands(), readManual(t)
	root.InitDefaultCompletionCmd()
	if misfit(root, []string{"diary", "burn"}) != "burn" || misfit(root, []string{"list", "--all"}) != "--all" {
		t.Error("a wrong command passes")
	}
	for path, page := range pages {
		for _, code := range page.code {
			for _, line := range commandLine.FindAllStringSubmatch(quotedWords.ReplaceAllString(code, "TEXT"), -1) {
				if wrong := misfit(root, strings.Fields(line[1])); wrong != "" {
					t.Errorf("%s has `%s`, but the program knows no %s there", path, strings.TrimSpace(code), wrong)
				}
			}
		}
	}
	listed := strings.Fields(strings.Join(pages["../../docs/commands.md"].code, " "))
	for _, command := range root.Commands() {
		if !command.Hidden && !slices.Contains(listed, command.Name()) {
			t.Errorf("docs/commands.md does not list %s", command.Name())
		}
	}
}
