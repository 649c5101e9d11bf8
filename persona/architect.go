package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	draftTool      = "draft_persona"
	maxDescription = 200
)

// design is a persona as an architect drafts her.
type design struct {
	Name        string   `json:"name,omitempty"`
	Description string   `json:"description,omitempty" jsonschema:"one line on what she is for"`
	Soul        string   `json:"soul,omitempty" jsonschema:"who she is, in the first person"`
	Toolset     []string `json:"toolset,omitempty" jsonschema:"the fewest tools that her work needs"`
}

// draftPersona is the architect's tool. It is in no toolset but one that names it.
func (r *Roster) draftPersona() *cycle.Tool {
	const description = "Show your person the draft of a new persona, who is created if they approve. With args {} it lists the tools and personas that there are."
	return cycle.NewTool(draftTool, description, cycle.Writes, func(ctx context.Context, s *cycle.Scope, d design) (string, error) {
		if d.Name == "" && d.Soul == "" {
			return r.palette(), nil
		}
		if err := r.checkDesign(&d); err != nil {
			return "", err
		}
		// No grant stands for a draft, so no answer to one question can let another through.
		approvals, err := s.Home.Life.Approvals(s.Thread.Name)
		if !slices.ContainsFunc(approvals, func(a life.Approval) bool {
			return a.State == life.Running && a.Tool == draftTool && a.Question == d.question()
		}) {
			return "", cmp.Or[error](err, &gate.Question{Text: d.question()})
		}
		return r.bringForth(ctx, s, d)
	}).Rare("{name, description, soul, toolset}: draft a new persona; {} lists tools").
		If(func(config *home.Config) bool { return slices.Contains(config.Toolset, draftTool) })
}

func (r *Roster) palette() string {
	lines := []string{"Tools for a toolset:"}
	for _, tool := range r.tools {
		if tool.Name != draftTool {
			lines = append(lines, "- "+tool.Name+": "+tool.Description)
		}
	}
	var names []string
	for _, p := range r.All() {
		names = append(names, p.Name())
	}
	return strings.Join(append(lines, "Names that are taken: "+strings.Join(names, ", ")), "\n")
}

// unseen reports whether a character would be in a draft without showing in its question.
func unseen(r rune) bool {
	const joiner, nonJoiner = '\u200d', '\u200c' // scripts and emoji need them
	return !unicode.IsGraphic(r) && !slices.Contains([]rune{'\n', '\t', joiner, nonJoiner}, r)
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
	case d.Toolset == nil || len(unknown) > 0 || slices.Contains(known, draftTool):
		return errors.New("give her a toolset, as a list of some of these names:\n" + r.palette())
	}
	d.Toolset = known
	return cmp.Or(home.CheckName(d.Name), r.nameIsFree(d.Name))
}

// question shows all of a draft. Her soul comes last, so that nothing in it can pass for another part.
func (d design) question() string {
	return fmt.Sprintf("create a new persona, who thinks with the same model and key and has no grants\n\nName: %s\nDescription: %s\nTools: %s\nSoul:\n%s",
		d.Name, d.Description, cmp.Or(strings.Join(d.Toolset, ", "), "none"), d.Soul)
}

// bringForth creates an approved draft. Whatever this returned or showed would pass through a model
// or a record, so she is given no recovery phrase, and the person is told how to get one.
func (r *Roster) bringForth(ctx context.Context, s *cycle.Scope, d design) (string, error) {
	mind := s.Config.Thinking
	key, err := s.Home.Secrets.Resolve(mind.APIKey)
	if err != nil {
		return "", err
	}
	born, err := r.Create(ctx, Birth{
		Name: d.Name, Thinking: Model{Provider: mind.Provider, Name: mind.Model, URL: mind.URL, Key: key}, NoCheck: true, phraseless: true,
		from: &templates.Template{Traits: templates.Traits{Description: d.Description, Toolset: d.Toolset}, Files: map[string][]byte{templates.Soul: []byte(d.Soul + "\n")}},
		finish: func(config *home.Config) {
			mind.APIKey = config.Thinking.APIKey // her own copy
			config.Thinking, config.Timezone = mind, s.Config.Timezone
		},
	})
	if err != nil {
		return "", err
	}
	news := fmt.Sprintf("%s is born, and has no diary until you run `eternego diary new-phrase %s`, which shows her 24 words to you alone.", d.Name, born.typed())
	s.Progress(cycle.User, news)
	born.tell(life.Main, news)
	if p := r.byID(s.Home.ID); p != nil {
		p.tell(s.Thread.Name, news)
	}
	return "Your person has been told: " + news + " Never ask for those words.", nil
}
