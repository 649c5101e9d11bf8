// Package meanings is her instructions, and the lessons that she drew them from.
package meanings

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"eternego/home"
	"eternego/home/recall"
)

// MaxIntention is the most characters in the intention of an instruction that she writes.
const MaxIntention = 120

// Instruction is a kind of moment, and the steps that she follows in it.
type Instruction struct {
	Intention string
	Path      string // the steps
	Learned   bool   // she wrote it from a lesson, so she may revise it
	file      string
}

// Version names this wording of the steps.
func (i Instruction) Version() string {
	sum := sha256.Sum256([]byte(i.Path))
	return hex.EncodeToString(sum[:6])
}

// Catalogue is the Markdown files in one persona's meanings/.
type Catalogue struct {
	home *home.Home
	all  home.Cached[[]Instruction]
}

// Open returns the catalogue of h.
func Open(h *home.Home) *Catalogue { return &Catalogue{home: h} }

// All returns her instructions, by file name. A file that cannot be read is none.
func (c *Catalogue) All() ([]Instruction, error) {
	return c.all.Get(c.home, func() (all []Instruction, err error) {
		files, err := c.home.InstructionFiles()
		for _, file := range files {
			instruction := parse(file.Name, file.Text)
			lesson, _ := c.home.Files.ReadText("lessons/" + file.Name)
			instruction.Learned = lesson != ""
			all = append(all, instruction)
		}
		return all, err
	})
}

var heading = regexp.MustCompile(`(?m)^ {0,3}#{1,6}[ \t]*([^\s#].*?)(?:[ \t]+#+)?[ \t]*$`)

// parse takes the intention from the first heading, or else from the file's name.
func parse(file, text string) Instruction {
	instruction := Instruction{Intention: strings.TrimSuffix(file, path.Ext(file)), Path: text, file: file}
	if at := heading.FindStringSubmatchIndex(text); at != nil {
		instruction.Intention, instruction.Path = text[at[2]:at[3]], text[:at[0]]+text[at[1]:]
	}
	instruction.Path = strings.TrimSpace(instruction.Path)
	return instruction
}

// slug is an intention without letter case, accents or punctuation.
func slug(intention string) string {
	return strings.Join(strings.FieldsFunc(recall.Fold(intention), func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.N, unicode.M)
	}), "-")
}

// Find returns the instruction with that intention, however it is capitalised or punctuated.
func (c *Catalogue) Find(intention string) (Instruction, bool, error) {
	all, err := c.All()
	want := slug(intention)
	if at := slices.IndexFunc(all, func(i Instruction) bool { return slug(i.Intention) == want }); at >= 0 {
		return all[at], true, nil
	}
	return Instruction{}, false, err
}

// Learn keeps a lesson and the instruction that she made of it, unless she has
// come by one for that intention meanwhile. The caller holds the home's Changing.
func (c *Catalogue) Learn(intention, lesson, steps string) error {
	if _, known, err := c.Find(intention); known || err != nil {
		return err
	}
	letters := []rune(cmp.Or(slug(intention), "instruction"))
	stem := string(letters[:min(len(letters), 48)])
	name := stem + ".md"
	for n := 2; c.taken(name); n++ {
		name = fmt.Sprintf("%s-%d.md", stem, n)
	}
	if err := c.home.Write("lessons/"+name, document(intention, lesson)); err != nil {
		return err
	}
	return c.home.Write("meanings/"+name, document(intention, steps))
}

func (c *Catalogue) taken(name string) bool {
	text, err := c.home.Files.ReadText("meanings/" + name)
	return text != "" && err == nil
}

// Revise gives a learned instruction new steps, unless it has changed since it
// was read. The steps before stay in her record. The caller holds the home's Changing.
func (c *Catalogue) Revise(old Instruction, steps string) error {
	now, _, err := c.Find(old.Intention)
	if err != nil || now != old || !old.Learned {
		return err
	}
	return c.home.Write("meanings/"+old.file, document(old.Intention, steps))
}

func document(intention, body string) string {
	return "# " + home.Line(intention) + "\n\n" + strings.TrimSpace(body) + "\n"
}
