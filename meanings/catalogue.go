package meanings

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"eternego/home"
)

// Catalogue is one persona's instructions. Whoever changes them holds her home's Changing.
type Catalogue struct {
	home    *home.Home
	library *Library
	own     shelf
	edits   home.Cached[struct{}]

	mu   sync.Mutex     // held while a wording goes into her record
	kept []*Instruction // her own files as they were when all of them were last on record
}

// Open returns the catalogue of h. It reads nothing yet.
func Open(h *home.Home, library *Library) *Catalogue {
	return &Catalogue{home: h, library: library, own: shelf{folder: h.Files.Path("meanings"), bound: string(h.Files), own: true}}
}

// Entry is an instruction as it stands for one persona.
type Entry struct {
	*Instruction
	Source   string
	Withheld string // why she is not offered it, if she is not
	Outside  bool   // it is outside text
	Folder   string // holds the files beside it, if it has any
	shelf    *shelf
}

// ID names an entry in allow and deny lists.
func (e Entry) ID() string { return e.Source + "/" + e.Name }

// Skill reports whether it lies outside both her home and eternego.
func (e Entry) Skill() bool { return e.Source != Own && e.Source != BuiltIn }

// Read returns its text as it is now.
func (e Entry) Read() (Document, error) {
	if e.shelf == nil {
		_, doc := readBuiltin(e.place)
		return doc, nil
	}
	now, doc := e.shelf.read(e.place)
	if now.broken {
		return doc, fmt.Errorf("%s: %s", now.File, now.Problem)
	}
	return doc, nil
}

// Present returns what she is given when she loads it.
func (e Entry) Present(doc Document) string {
	steps := doc.Steps
	if e.Folder != "" {
		for _, mark := range []string{"{baseDir}", "${CLAUDE_SKILL_DIR}", "${HERMES_SKILL_DIR}"} {
			steps = strings.ReplaceAll(steps, mark, e.Folder)
		}
		steps = "Its files are in " + e.Folder + "; read and run them by their whole paths.\n\n" + steps
	}
	if e.Skill() || e.name != "" {
		steps += glossary(doc.Steps)
	}
	return "# " + e.Intention + "\n" + steps
}

// View is all the instructions that a persona has at one moment: her own, the built-in ones, then skills.
type View struct {
	*Catalogue
	Entries []Entry
}

// View returns her instructions under those settings and tools. A beat takes a quick look; see shelf.list.
func (c *Catalogue) View(settings home.Skills, tools []string, thorough bool) View {
	if thorough {
		c.library.forgetPrograms()
	}
	v := View{Catalogue: c}
	taken := map[string]int{}
	add := func(from source, instructions []*Instruction) {
		v.Entries = slices.Grow(v.Entries, len(instructions))
		for _, instruction := range instructions {
			e := Entry{Instruction: instruction, Source: from.name, Outside: from.outside, Folder: instruction.folder, shelf: from.shelf}
			if from.outside && !e.broken && inside(e.File, string(c.home.Root.Folder)) && !inside(e.File, string(c.home.Workspace)) {
				continue // a link has led into another persona's folders
			}
			first, shadowed := taken[e.Name]
			switch e.Withheld = c.withheld(e, settings, tools); {
			case e.Withheld != "":
			case shadowed:
				over := &v.Entries[first]
				if e.Withheld = over.ID() + " has the same intention and comes first"; over.Source == Own && !e.Outside {
					over.Folder = cmp.Or(over.Folder, e.Folder) // her wording of a skill still needs its files
				}
			default:
				taken[e.Name] = len(v.Entries)
			}
			v.Entries = append(v.Entries, e)
		}
	}
	add(source{name: Own, shelf: &c.own}, c.files(thorough))
	add(source{name: BuiltIn}, builtins())
	if !strings.EqualFold(settings.Mode, home.SkillsNone) {
		grants, _ := c.home.Grants() // a broken file allows nothing, and her status names it
		trusted, outside := c.library.sources(c.home, settings, grants)
		for _, from := range append(trusted, outside...) {
			add(from, from.shelf.list(thorough))
		}
	}
	return v
}

// files returns what is in her meanings/, all of it looked at again if her home was edited.
func (c *Catalogue) files(thorough bool) []*Instruction {
	_, _ = c.edits.Get(c.home, func() (struct{}, error) { // it only tells whether there was an edit
		thorough = true
		return struct{}{}, nil
	})
	return c.own.list(thorough)
}

// Problems returns what is wrong with the files in her meanings/, each with its cure.
func (c *Catalogue) Problems() (all []string) {
	for _, file := range c.files(false) {
		if file.Problem != "" {
			all = append(all, file.File+": "+file.Problem)
		}
	}
	return all
}

// withheld says why she is not offered an entry, or returns "".
func (c *Catalogue) withheld(e Entry, settings home.Skills, tools []string) string {
	named := func(list []string) bool {
		return slices.ContainsFunc(list, func(item string) bool {
			matched, _ := path.Match(strings.ToLower(item), e.ID()) // a bad pattern matches nothing
			return matched || Name(item) == e.Name || Name(item) == Name(e.ID())
		})
	}
	switch mode := strings.ToLower(settings.Mode); {
	case e.broken:
		return e.Problem
	case e.Source != Own && named(settings.Deny):
		return "it is in skills.deny"
	case !e.Skill() || named(settings.Allow):
	case mode == home.SkillsExplicit:
		return "it is not in skills.allow"
	case mode == home.SkillsByTags && !overlap(e.tags, settings.Tags):
		return "it has none of skills.tags"
	case e.manual:
		return "it is marked disable-model-invocation, and is not in skills.allow"
	}
	if e.unmet != "" {
		return cmp.Or(e.Problem, e.unmet)
	}
	has := func(tool string) bool {
		return slices.ContainsFunc(tools, func(hers string) bool { return strings.EqualFold(hers, tool) })
	}
	for _, tool := range e.needs {
		if !has(tool) {
			return "it needs the tool " + tool
		}
	}
	for _, tool := range e.fallback {
		if has(ToolName(tool)) {
			return "it stands in for " + ToolName(tool) + ", which she has"
		}
	}
	for _, name := range e.env {
		if os.Getenv(name) == "" {
			return "it needs " + name + " in eternego's environment"
		}
	}
	for _, program := range e.bins {
		if !c.library.installed(program) {
			return "it needs the program " + program
		}
	}
	if len(e.anyBins) > 0 && !slices.ContainsFunc(e.anyBins, c.library.installed) {
		return "it needs one of the programs " + strings.Join(e.anyBins, ", ")
	}
	return ""
}
