package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/persona/templates"
)

const (
	draftTool       = "draft_persona"
	maxDescription  = 200
	maxCapabilities = 10
)

// design is a persona as an architect drafts her.
type design struct {
	Name         string   `json:"name,omitempty"`
	Description  string   `json:"description,omitempty" jsonschema:"one line on what she is for"`
	Soul         string   `json:"soul,omitempty" jsonschema:"who she is, in the first person"`
	Toolset      []string `json:"toolset,omitempty" jsonschema:"the fewest tools that her work needs"`
	Capabilities []string `json:"capabilities,omitempty" jsonschema:"a word for each kind of work that she may be given"`
}

// draftPersona is the architect's tool. It is in no toolset but one that names it.
func (r *Roster) draftPersona() *cycle.Tool {
	const description = "Show your person the draft of a new persona, who is created if they approve. With args {} it lists the tools and personas that there are."
	return cycle.NewTool(draftTool, description, cycle.Writes, func(ctx context.Context, s *cycle.Scope, d design) (string, error) {
		if d.Name == "" && d.Soul == "" {
			return r.palette() + r.takenNames(s), nil
		}
		if err := r.checkDesign(&d); err != nil {
			return "", err
		}
		if err := approvedAs(s, draftTool, d.question()); err != nil {
			return "", err
		}
		_, news, err := r.bringForth(ctx, s, d, nil)
		return news, err
	}).Rare("{name, description, soul, toolset}: draft a new persona; {} lists tools").
		If(func(config *home.Config) bool { return slices.Contains(config.Toolset, draftTool) })
}

// approvedAs asks a question, unless the call is the one that its answer let run.
// No grant stands for a draft, so no answer to one question can let another through.
func approvedAs(s *cycle.Scope, tool, question string) error {
	approvals, err := s.Home.Life.Approvals(s.Thread.Name)
	if slices.ContainsFunc(approvals, func(a life.Approval) bool { return a.State == life.Running && a.Tool == tool && a.Question == question }) {
		return nil
	}
	return cmp.Or[error](err, &gate.Question{Text: question})
}

// drafts reports whether a tool is an architect's, which no draft may have.
func drafts(tool string) bool { return tool == draftTool || tool == teamTool }

func (r *Roster) palette() string {
	lines := []string{"Tools for a toolset:"}
	for _, tool := range r.tools {
		if !drafts(tool.Name) {
			lines = append(lines, "- "+tool.Name+": "+tool.Description)
		}
	}
	return strings.Join(lines, "\n")
}

// takenNames is a line to follow the palette. A guest is not told who lives here.
func (r *Roster) takenNames(s *cycle.Scope) string {
	if s.Gate.Guest() {
		return ""
	}
	var names []string
	for _, p := range r.All() {
		names = append(names, p.Name())
	}
	return "\nNames that are taken: " + strings.Join(names, ", ")
}

// unseen reports whether a character would be in a draft without showing in its question.
func unseen(r rune) bool {
	const joiner, nonJoiner = '\u200d', '\u200c' // scripts and emoji need them
	return !unicode.IsGraphic(r) && !slices.Contains([]rune{'\n', '\t', joiner, nonJoiner}, r)
}

// plainWords reports whether text is one line of 1 to that many characters, all of which show.
func plainWords(text string, chars int) bool {
	return text != "" && text == home.Line(text) && utf8.RuneCountInString(text) <= chars && !strings.ContainsFunc(text, unseen)
}

// checkDesign tidies a draft, and refuses one that could not be made, before anyone is asked.
func (r *Roster) checkDesign(d *design) error {
	d.Name, d.Description, d.Soul = strings.TrimSpace(d.Name), home.Line(d.Description), strings.TrimSpace(strings.ReplaceAll(d.Soul, "\r\n", "\n"))
	soul, _ := home.FindIdentityFile("soul")
	known, unknown := r.sortTools(d.Toolset)
	switch {
	case d.Soul == "" || utf8.RuneCountInString(d.Soul) > soul.Size:
		return fmt.Errorf("give her a soul of up to %d characters", soul.Size)
	case d.Description == "" || utf8.RuneCountInString(d.Description) > maxDescription:
		return fmt.Errorf("give her a description of up to %d characters", maxDescription)
	case strings.ContainsFunc(d.Name+d.Description+d.Soul, unseen):
		return errors.New("the draft holds characters that your person could not see; write it in plain text")
	case len(d.Capabilities) > maxCapabilities || slices.ContainsFunc(d.Capabilities, func(word string) bool { return !plainWords(word, home.MaxName) }):
		return fmt.Errorf("give her up to %d capabilities, each a plain word or two", maxCapabilities)
	case d.Toolset == nil || len(unknown) > 0 || slices.ContainsFunc(known, drafts):
		return errors.New("give her a toolset, as a list of some of these names:\n" + r.palette())
	}
	d.Toolset = known
	return cmp.Or(home.CheckName(d.Name), r.nameIsFree(d.Name))
}

// question shows all of a draft. Her soul comes last, so that nothing in it can pass for another part.
func (d design) question() string {
	return "create a new persona, who thinks with the same model and key and has no grants\n\n" + d.traits() + "\nSoul:\n" + d.Soul
}

func (d design) traits() string {
	text := fmt.Sprintf("Name: %s\nDescription: %s\nTools: %s", d.Name, d.Description, cmp.Or(strings.Join(d.Toolset, ", "), "none"))
	if len(d.Capabilities) > 0 {
		text += "\nCapabilities: " + strings.Join(d.Capabilities, ", ")
	}
	return text
}

// bringForth creates an approved draft, with the instructions of base if there is one. Whatever this
// returned or showed would pass through a model or a record, so she is given no recovery phrase,
// and the person is told how to get one.
func (r *Roster) bringForth(ctx context.Context, s *cycle.Scope, d design, base *templates.Template) (her *Persona, said string, err error) {
	from := &templates.Template{Traits: templates.Traits{Description: d.Description, Toolset: d.Toolset, Capabilities: d.Capabilities}, Files: map[string][]byte{}}
	if base != nil {
		maps.Copy(from.Files, base.Files)
	}
	from.Files[templates.Soul] = []byte(d.Soul + "\n")
	birth := Birth{Name: d.Name, from: from, phraseless: true}
	if err := birth.takeAfter(s.Home, s.Config); err != nil {
		return nil, "", err
	}
	born, err := r.Create(ctx, birth)
	if err != nil {
		return nil, "", err
	}
	news := fmt.Sprintf("%s is born, and has no diary until you run `eternego diary new-phrase %s`, which shows her 24 words to you alone.", d.Name, born.typed())
	s.Progress(cycle.User, news)
	born.tell(life.Main, news)
	if p := r.byID(s.Home.ID); p != nil {
		p.tell(s.Thread.Name, news)
	}
	return born.Persona, "Your person has been told: " + news + " Never ask for those words.", nil
}
