// Package meanings is her instructions: her own, the built-in ones, and the skills of
// other products; each wording that they have had, how it did, and what is proposed.
package meanings

import (
	"cmp"
	"crypto/sha256"
	"path"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"eternego/home"
	"eternego/home/prose"
	"eternego/home/recall"
)

const (
	// MaxIntention is the most characters in an intention.
	MaxIntention = 120
	// MaxSize is the most bytes in an instruction.
	MaxSize = 1 << 20

	titleReach = 8 << 10 // bytes in which a heading is taken for the title
	maxSummary = 300     // characters of a description, or of the first steps, that search goes by
)

// Instruction is a kind of moment that she knows how to handle. Its steps stay on disk until they are read.
type Instruction struct {
	Name        string // the intention without letter case or punctuation; two with one name are one instruction
	Intention   string
	Description string
	File        string // where it really lies; empty for a built-in one
	Problem     string // what is wrong with the file, and the cure

	front
	place  string // of the file on its shelf, with slashes
	folder string // that holds the files beside it, if it has one to itself
	title  string // the name of a skill's heading, by which it loads too
	broken bool   // it cannot be used
	gist   gist
	about  func() []string   // the stems of its description and tags, which few turns need; nil if it is broken
	sum    [sha256.Size]byte // of its text
	needs  []string          // her tools that it cannot do without
}

// Document is the text of an instruction.
type Document struct {
	Text  string // all of it
	Steps string
	head  string // its front matter and title
}

// With returns the text with other steps in it.
func (d Document) With(steps string) string { return d.head + strings.TrimSpace(steps) + "\n" }

// Compose returns the text of a new instruction.
func Compose(intention, steps string) string { return Document{head: heading(intention)}.With(steps) }

func heading(intention string) string { return "# " + home.Line(intention) + "\n\n" }

// parse reads the text of the file at place. A name in its front matter is its intention; else its first heading; else the file's name.
func parse(place, whole string) (*Instruction, Document) {
	i := &Instruction{place: place}
	matter, body := splitFront(whole)
	if matter != "" {
		if i.front, i.Problem = readFront(matter); i.Problem != "" {
			i.unmet = "its front matter cannot be read"
		}
		matter += "\n"
	}
	title, rest := splitTitle(body)
	doc := Document{Text: whole, Steps: strings.TrimSpace(body), head: matter}
	i.Intention = prose.Head(home.Line(cmp.Or(i.name, title, i.front.title, stem(place))), MaxIntention)
	if i.name == "" {
		doc.Steps, doc.head = strings.TrimSpace(rest), matter+heading(i.Intention)
	}
	i.Intention, i.Name, i.title = strings.Clone(i.Intention), Name(i.Intention), Name(title)
	i.Description = start(i.description)
	i.gist, i.needs, i.description = gistOf(i.Intention), i.needed(), ""
	summary := cmp.Or(i.Description, start(rest)) + " " + strings.Join(i.tags, " ")
	i.about, i.sum = sync.OnceValue(func() []string { return gistOf(summary).terms }), sha256.Sum256([]byte(whole))
	return i, doc
}

func start(text string) string {
	return prose.Head(home.Line(text[:min(len(text), 4*maxSummary)]), maxSummary)
}

// splitTitle returns the first heading of a document, and the document without it.
func splitTitle(body string) (title, rest string) {
	body = strings.ReplaceAll(body, "#\u00a0", "# ") // on a Mac, the Option key that typed # is often still down
	first, after, _ := strings.Cut(body, "\n")
	if bare := strings.TrimLeft(first, "#"); bare != first && strings.IndexFunc(bare, unicode.IsLetter) == 0 { // typed with no space
		return plain(strings.TrimRight(bare, "# ")), after
	}
	source := []byte(body[:min(len(body), titleReach)])
	if strings.HasPrefix(first, "# ") && strings.ContainsFunc(first, unicode.IsLetter) { // as in most, so the rest needs no parsing
		source = source[:min(len(source), len(first))]
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source))
	for node := blocks.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindHeading || node.Lines().Len() != 1 {
			continue
		}
		line := node.Lines().At(0)
		from := strings.LastIndexByte(body[:line.Start], '\n') + 1
		_, after, _ := strings.Cut(body[line.Start:], "\n")
		if !strings.Contains(body[from:line.Start], "#") { // it is underlined
			_, after, _ = strings.Cut(after, "\n")
		}
		if title = plain(body[line.Start:line.Stop]); title != "" {
			return title, body[:from] + after
		}
	}
	return "", body
}

// plain takes the emphasis off a whole heading.
func plain(title string) string {
	title = strings.TrimSpace(title)
	if bare := strings.Trim(title, "*_`"); !strings.ContainsAny(bare, "*`") {
		return strings.TrimSpace(bare)
	}
	return title
}

// markdownStem returns the name of a Markdown file without its ending, or "" for another file.
func markdownStem(name string) string {
	for _, ending := range []string{".md", ".markdown", ".md.txt"} { // Notepad adds the last
		if cut := len(name) - len(ending); cut > 0 && strings.EqualFold(name[cut:], ending) {
			return name[:cut]
		}
	}
	return ""
}

func isSkillFile(name string) bool { return strings.EqualFold(markdownStem(name), "skill") }

// stem is what a file is called by: its name, or for a SKILL.md its folder's.
func stem(place string) string {
	if folder, file := path.Split(place); folder != "" && isSkillFile(file) {
		return path.Base(folder)
	}
	return markdownStem(path.Base(place))
}

// Name returns an intention without letter case, accents or punctuation. C, C++ and C# stay apart.
func Name(intention string) string {
	words := strings.FieldsFunc(recall.Fold(spelled(intention)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	if len(words) == 0 {
		words = strings.FieldsFunc(intention, func(r rune) bool { return !unicode.Is(unicode.So, r) })
	}
	return strings.Clone(strings.Join(words, "-"))
}

func spelled(text string) string {
	for _, language := range [][2]string{{"++", "pp"}, {"C#", "csharp"}, {"c#", "csharp"}, {"F#", "fsharp"}, {"f#", "fsharp"}} {
		text = strings.ReplaceAll(text, language[0], language[1])
	}
	return text
}
