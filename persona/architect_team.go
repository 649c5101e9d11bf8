package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/cycle"
	"eternego/home"
	"eternego/persona/board"
	"eternego/persona/templates"
)

const (
	teamTool    = "draft_team"
	maxMembers  = 8
	maxWorked   = 8 // lanes
	doneLane    = "Done"
	maxLaneName = 40
)

// teamDesign is a team as its architect drafts it.
type teamDesign struct {
	Project     string         `json:"project,omitempty" jsonschema:"the name of its new project"`
	Description string         `json:"description,omitempty" jsonschema:"one line on what the project is for"`
	Members     []memberDesign `json:"members,omitempty"`
	Lanes       []laneDesign   `json:"lanes,omitempty" jsonschema:"in the order that a todo passes them; Done is added"`
}

type memberDesign struct {
	design
	Template string `json:"template,omitempty" jsonschema:"gives whatever is left out; a persona who exists needs only her name"`

	living *Persona
	from   *templates.Template
}

type laneDesign struct {
	Name   string `json:"name"`
	By     string `json:"by" jsonschema:"a member's name, or a capability for the least busy member who has it"`
	OnFail string `json:"on_fail,omitempty" jsonschema:"the lane that a failed todo goes back to"`
}

// draftTeam is the team architect's tool. It is in no toolset but one that names it.
func (r *Roster) draftTeam() *cycle.Tool {
	const description = "Show your person the draft of a team: its personas, its project and the lanes that they work. All is created if they approve. " +
		"With args {} it lists the templates, tools and personas that there are."
	return cycle.NewTool(teamTool, description, cycle.Writes, func(ctx context.Context, s *cycle.Scope, d teamDesign) (string, error) {
		if d.Project == "" && len(d.Members) == 0 {
			return r.teamPalette(s)
		}
		if err := r.checkTeam(&d); err != nil {
			return "", err
		}
		if err := approvedAs(s, teamTool, d.question()); err != nil {
			return "", err
		}
		return r.foundTeam(ctx, s, &d)
	}).If(func(config *home.Config) bool { return slices.Contains(config.Toolset, teamTool) })
}

func (r *Roster) teamPalette(s *cycle.Scope) (string, error) {
	all, err := r.Templates()
	lines := []string{"Templates for a member, with their capabilities:"}
	for _, t := range all {
		if t.Problem == "" && !slices.ContainsFunc(t.Toolset, drafts) {
			lines = append(lines, fmt.Sprintf("- %s: %s [%s]", t.Name, t.Description, strings.Join(t.Capabilities, ", ")))
		}
	}
	return strings.Join(append(lines, r.colleagues(s), r.palette()+r.takenNames(s)), "\n"), err
}

// checkTeam completes a draft, and refuses one that could not be made, before anyone is asked.
func (r *Roster) checkTeam(d *teamDesign) error {
	d.Project, d.Description = home.Line(d.Project), home.Line(d.Description)
	switch {
	case !plainWords(d.Project, home.MaxName) || !plainWords(d.Description, maxDescription):
		return fmt.Errorf("give the project a name of up to %d characters and a description of up to %d, in plain text", home.MaxName, maxDescription)
	case len(d.Members) == 0 || len(d.Members) > maxMembers || len(d.Lanes) == 0 || len(d.Lanes) > maxWorked:
		return fmt.Errorf("a team has 1 to %d members and 1 to %d lanes", maxMembers, maxWorked)
	}
	if _, err := r.board.FindProject(board.Person(), d.Project); !errors.Is(err, board.ErrNotFound) {
		return cmp.Or(err, fmt.Errorf("the name %s is taken by a project; choose another", d.Project))
	}
	for i := range d.Members {
		m := &d.Members[i]
		if err := r.checkMember(m); err != nil {
			return fmt.Errorf("member %d: %w", i+1, err)
		}
		if d.member(m.Name) != m {
			return fmt.Errorf("%s is among the members twice", m.Name)
		}
	}
	for i := range d.Lanes {
		l := &d.Lanes[i]
		l.Name, l.By, l.OnFail = home.Line(l.Name), home.Line(l.By), home.Line(l.OnFail)
	}
	for i, l := range d.Lanes {
		switch {
		case !plainWords(l.Name, maxLaneName) || sameName(l.Name, doneLane) || d.lane(l.Name) != i:
			return fmt.Errorf("give lane %d a name of its own, of up to %d characters; %s is added for you", i+1, maxLaneName, doneLane)
		case d.member(l.By) == nil && d.having(l.By) == 0:
			return fmt.Errorf("no member is called %q or has that capability; say who works %s", l.By, l.Name)
		case l.OnFail != "" && d.lane(l.OnFail) < 0:
			return fmt.Errorf("there is no lane called %q for %s to fail into", l.OnFail, l.Name)
		}
	}
	return nil
}

// checkMember finds a member who lives already, or completes a new one from her template.
func (r *Roster) checkMember(m *memberDesign) (err error) {
	m.Name = strings.TrimSpace(m.Name)
	if named := r.named(m.Name); len(named) == 1 && m.Template+m.Soul == "" && m.Toolset == nil {
		config, _ := named[0].home.Config() // her status tells of a broken one
		m.living, m.Name, m.Capabilities = named[0], named[0].Name(), config.Capabilities
		return nil
	}
	if m.Template == "" {
		return r.checkDesign(&m.design)
	}
	if m.from, err = r.templateFor(Birth{Template: m.Template}); err != nil {
		return err
	}
	m.Description, m.Soul = cmp.Or(m.Description, m.from.Description), cmp.Or(m.Soul, string(m.from.Files[templates.Soul]))
	if m.Capabilities == nil {
		m.Capabilities = m.from.Capabilities
	}
	if m.Toolset == nil {
		m.Toolset = m.from.Toolset
	}
	if m.Toolset == nil { // her person sees each that she would have
		m.Toolset = slices.DeleteFunc(r.toolNames(), drafts)
	}
	return r.checkDesign(&m.design)
}

func (d *teamDesign) member(name string) *memberDesign {
	if at := slices.IndexFunc(d.Members, func(m memberDesign) bool { return sameName(m.Name, name) }); at >= 0 {
		return &d.Members[at]
	}
	return nil
}

func (d *teamDesign) lane(name string) int {
	return slices.IndexFunc(d.Lanes, func(l laneDesign) bool { return sameName(l.Name, name) })
}

func (d *teamDesign) having(capability string) (members int) {
	for _, m := range d.Members {
		if slices.ContainsFunc(m.Capabilities, func(word string) bool { return sameName(word, capability) }) {
			members++
		}
	}
	return members
}

// question shows all of a draft. Each line of a soul is quoted, so that nothing in it can pass for another part.
func (d *teamDesign) question() string {
	var out strings.Builder
	fmt.Fprintf(&out, "create a team, which works any todo of its project by itself. Its new personas think with the same model and key, and have no grants\n\nProject: %s\nDescription: %s\n\nLanes:\n", d.Project, d.Description)
	for i, l := range d.Lanes {
		by := "the least busy member with the capability " + l.By
		if m := d.member(l.By); m != nil {
			by = m.Name
		}
		if fmt.Fprintf(&out, "%d. %s, worked by %s", i+1, l.Name, by); l.OnFail != "" {
			out.WriteString("; what fails goes to " + l.OnFail)
		}
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "%d. %s", len(d.Lanes)+1, doneLane)
	for _, m := range d.Members {
		if m.living != nil {
			fmt.Fprintf(&out, "\n\nName: %s, who lives here already and keeps all that she has", m.Name)
			continue
		}
		if out.WriteString("\n\n" + m.traits()); m.from != nil {
			out.WriteString("\nInstructions: those of the template " + m.from.Name)
		}
		out.WriteString("\nSoul:\n> " + strings.ReplaceAll(m.Soul, "\n", "\n> "))
	}
	return out.String()
}

// foundTeam creates an approved draft. If it fails on the way, the result names who was born.
func (r *Roster) foundTeam(ctx context.Context, s *cycle.Scope, d *teamDesign) (string, error) {
	var said []string
	for i := range d.Members {
		m := &d.Members[i]
		if m.living != nil {
			continue
		}
		born, news, err := r.bringForth(ctx, s, m.design, m.from)
		if err != nil {
			return strings.Join(said, "\n"), fmt.Errorf("%s could not be made, so there is no project yet: %w", m.Name, err)
		}
		m.living, said = born, append(said, news)
	}
	project, err := r.board.CreateProject(board.Person(), board.ProjectDraft{Name: d.Project, Description: d.Description})
	if err == nil {
		if err = d.staff(r.board, &project); err != nil {
			err = errors.Join(err, r.board.DeleteProject(board.Person(), project.ID))
		}
	}
	if err != nil {
		return strings.Join(said, "\n"), fmt.Errorf("the personas live, but the project could not be made: %w", err)
	}
	return strings.Join(append(said, fmt.Sprintf("The project %s is on the board, and the team starts on any todo that is filed there.", d.Project)), "\n"), nil
}

// staff gives a new project its team and lanes, and then switches it on.
func (d *teamDesign) staff(b *board.Board, project *board.Project) error {
	person, team := board.Person(), board.Team{Name: d.Project}
	for _, m := range d.Members {
		team.Members = append(team.Members, m.living.ID())
	}
	_, err := b.SetTeam(person, project.ID, team)
	ids := make([]int64, len(d.Lanes)+1)
	for i, plain := range project.Lanes {
		if plain.Done {
			ids[len(d.Lanes)] = plain.ID
		} else if err == nil { // its name may be wanted, and a project is never without an open lane
			_, err = b.EditLane(person, plain.ID, board.LaneEdit{Name: new(fmt.Sprint("\u2026", i))})
		}
	}
	for i := 0; err == nil && i < len(d.Lanes); i++ {
		l := &d.Lanes[i]
		edit := board.LaneEdit{Name: &l.Name, Team: &team.Name, Capability: &l.By, WIPLimit: new(d.having(l.By))}
		if m := d.member(l.By); m != nil {
			edit = board.LaneEdit{Name: &l.Name, Persona: new(m.living.ID())}
		}
		var lane board.Lane
		lane, err = b.AddLane(person, project.ID, edit)
		ids[i] = lane.ID
	}
	for i := 0; err == nil && i < len(d.Lanes); i++ {
		routes := board.LaneEdit{Success: &ids[i+1]}
		if back := d.lane(d.Lanes[i].OnFail); back >= 0 {
			routes.Failure = &ids[back]
		}
		_, err = b.EditLane(person, ids[i], routes)
	}
	for _, plain := range project.Lanes {
		if err == nil && !plain.Done {
			err = b.DeleteLane(person, plain.ID)
		}
	}
	if err == nil {
		_, err = b.EditProject(person, project.ID, board.ProjectEdit{AI: new(true), AutoRun: new(true)})
	}
	return err
}
