package pages

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"eternego/home/life"
	"eternego/meanings"
	"eternego/persona"
)

// instructionsView has the parts that its tab and query ask for.
type instructionsView struct {
	New       bool
	List      *instructionList
	One       *instructionPage
	Proposals *instructionProposals
}

func instructionsScreen() screen {
	return screen{
		Name: "instructions", Label: "Instructions", Tabs: []tab{{"all", "What she knows"}, {"proposals", "Proposals"}},
		view: func(p *persona.Persona, data *page, r *http.Request) (_ any, err error) {
			var view instructionsView
			switch query := r.URL.Query(); {
			case data.Tab == "proposals":
				view.Proposals, err = instructionProposalsOf(p, r, 10)
			case query.Has("new"):
				view.New = true
			case query.Has("name"):
				view.One, err = instructionPageOf(p, data, r)
			default:
				if view.List, err = instructionListOf(p, r); err == nil && len(query) == 0 {
					view.Proposals, err = instructionProposalsOf(p, r, 3)
				}
			}
			return view, err
		},
	}
}

// instructionKind is one of the sorts that the list tells apart.
type instructionKind struct {
	Name, Label string
	About, None string // what they are, and what is said when there is none
	Count       int
}

func instructionKinds() []instructionKind {
	return []instructionKind{
		{Label: "All", About: "An instruction is a kind of moment, and the steps that she follows in it."},
		{Name: "hers", Label: "Hers", About: "She wrote these herself, and improves them as she uses them.",
			None: "When she meets a task that is new to her, she learns it, and it appears here."},
		{Name: "yours", Label: "Yours", About: "You wrote or changed these. They change only if you agree.",
			None: "Write down how you like something done, and she will do it that way."},
		{Name: "builtin", Label: "Built in", About: "These came with eternego. They change only if you agree."},
		{Name: "skill", Label: "Skills", About: "She reads these where another program or a folder of yours keeps them, and never writes there.",
			None: "Skills that Claude Code and other programs keep on this machine appear here."},
		{Name: "removed", Label: "Removed", About: "She no longer follows these. Each can be brought back.", None: "An instruction that you remove is kept here."},
	}
}

// instructionKindOf returns the Name of an instruction's kind, and says whose it is.
func instructionKindOf(source string, hers bool) (kind, whose string) {
	switch {
	case source == meanings.BuiltIn:
		return "builtin", "Built in"
	case source == meanings.Own && hers:
		return "hers", "Hers"
	case source == meanings.Own:
		return "yours", "Yours"
	}
	return "skill", "Skill from " + cmp.Or(map[string]string{
		"shared": "the shared folder", "folder": "a folder of yours", "project": "a project",
		"ethos": "Ethos", "claude": "Claude Code", "openclaw": "OpenClaw", "opencode": "OpenCode", "hermes": "Hermes",
	}[source], strings.Replace(source, "plugin:", "the plugin ", 1))
}

// instructionWithheld says in plain words why she is not offered an instruction.
func instructionWithheld(why string) string {
	switch {
	case why == "it is in skills.deny":
		return "it is turned off"
	case strings.Contains(why, "skills.allow") || strings.Contains(why, "skills.tags"):
		return "it is not among the skills that you chose for her"
	case strings.HasSuffix(why, "has the same intention and comes first"):
		return "another instruction with this name takes its place"
	}
	return why
}

// instructionAddress is what finds an entry and no other. Her own goes by its name, which still finds it once it is removed.
func instructionAddress(e meanings.Entry) string {
	if e.Source == meanings.Own && e.Withheld == "" {
		return e.Name
	}
	return e.ID()
}

// instructionUses says how some uses went.
func instructionUses(uses, smooth int) string {
	used := cmp.Or(map[int]string{1: "Used once", 2: "Used twice"}[uses], "Used "+english.Plural(uses, "time", ""))
	switch smooth {
	case uses:
		return cmp.Or(map[int]string{0: "Not used yet"}[uses], used+", with no trouble")
	case 0:
		return used + ", with trouble"
	}
	return fmt.Sprintf("%s, %d with trouble", used, uses-smooth)
}

type instructionList struct {
	leaf[instructionRow]
	Words string
	Kinds []instructionKind
	Kind  instructionKind
}

type instructionRow struct {
	Address, Intention, Description string
	Kind, Whose, Withheld           string
	life.Tally
}

func (row instructionRow) Probation() bool { return row.Trial == meanings.OnProbation }

func (row instructionRow) Went() string {
	if row.Versions > 1 && row.Uses == 0 {
		return "Not used since it changed"
	}
	return instructionUses(row.Uses, row.Smooth)
}

func instructionListOf(p *persona.Persona, r *http.Request) (*instructionList, error) {
	present, removed, err := p.InstructionTallies()
	list := &instructionList{Words: strings.TrimSpace(r.URL.Query().Get("q")), Kinds: instructionKinds()}
	matches := instructionSearch(present, list.Words)
	var rows []instructionRow
	for _, e := range present {
		if kind, whose := instructionKindOf(e.Source, e.Tally.Hers); matches(e.Name, e.Description) {
			rows = append(rows, instructionRow{instructionAddress(e.Entry), e.Intention, e.Description, kind, whose, instructionWithheld(e.Withheld), e.Tally})
		}
	}
	for _, tally := range removed {
		if tally.Trial = ""; matches(tally.Name, "") {
			rows = append(rows, instructionRow{Address: tally.Name, Intention: tally.Intention, Kind: "removed", Whose: "Removed", Tally: tally})
		}
	}
	of := func(kind instructionKind, row *instructionRow) bool {
		return row.Kind == kind.Name || kind.Name == "" && row.Kind != "removed"
	}
	for i, kind := range list.Kinds {
		for j := range rows {
			if of(kind, &rows[j]) {
				list.Kinds[i].Count++
			}
		}
		if i == 0 || kind.Name == r.URL.Query().Get("kind") {
			list.Kind = list.Kinds[i]
		}
	}
	rows = slices.DeleteFunc(rows, func(row instructionRow) bool { return !of(list.Kind, &row) })
	list.leaf = leafOf(r, "page", leafRows, rows, itself)
	return list, err
}

// instructionSearch matches what holds every word as it was typed, and what she would find by those words herself.
func instructionSearch(present []persona.Tallied, words string) func(name, description string) bool {
	entries, found := make([]meanings.Entry, len(present)), map[string]bool{}
	for i, e := range present {
		entries[i] = e.Entry
	}
	for _, e := range meanings.Search(entries, words, len(entries)) {
		found[e.Name] = true
	}
	typed := strings.Split(cmp.Or(meanings.Name(words), words), "-")
	return func(name, description string) bool {
		return found[name] || !slices.ContainsFunc(typed, func(word string) bool {
			return !strings.Contains(name, word) && !strings.Contains(strings.ToLower(description), word)
		})
	}
}

// Link is the list of a kind, with the same search.
func (l instructionList) Link(kind string) string {
	query := url.Values{"kind": {kind}}
	if l.Words != "" {
		query.Set("q", l.Words)
	}
	return "?" + query.Encode()
}
