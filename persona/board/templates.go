package board

import (
	"cmp"
	"slices"
	"strings"

	"eternego/home/prose"
	"eternego/home/sqlite"
)

func builtIn() []Layout {
	return []Layout{
		{Name: "plain", BuiltIn: true, Description: "To do, In progress and Done. You move the todos.", Lanes: []LayoutLane{
			{Name: "To do"}, {Name: "In progress", Worked: true, Success: new(2)}, {Name: "Done", Done: true},
		}},
		{Name: "work-review", BuiltIn: true, Description: "Each todo is worked, then reviewed, and goes back if it fails.", Lanes: []LayoutLane{
			{Name: "Work", Worked: true, Success: new(1)},
			{Name: "Review", Worked: true, Success: new(2), Failure: new(0)},
			{Name: "Done", Done: true},
		}},
		{Name: "plan-work-review", BuiltIn: true, Description: "A planner sharpens or splits each todo before it is worked and reviewed.", Lanes: []LayoutLane{
			{Name: "Plan", Worked: true, Success: new(1)},
			{Name: "Work", Worked: true, Success: new(2)},
			{Name: "Review", Worked: true, Success: new(3), Failure: new(1)},
			{Name: "Done", Done: true},
		}},
	}
}

func (v *view) templates() ([]Layout, error) {
	saved, err := rows(v, scanValue[Layout], "SELECT doc FROM templates ORDER BY name")
	return append(builtIn(), saved...), cmp.Or(v.switchedOn(), err)
}

// Templates lists the built-in board templates, then the saved ones.
func (b *Board) Templates(a Actor) ([]Layout, error) {
	all, err := read(b, a, (*view).templates)
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Laid returns a project as a template alone would lay it out, with those of its personas who are here.
func (b *Board) Laid(a Actor, template string) (Project, error) {
	return read(b, a, func(v *view) (Project, error) {
		p := Project{Name: "The template"}
		layout, err := v.template(template)
		if err == nil {
			err = v.lay(&p, layout, 1)
		}
		return p, err
	})
}

func (v *view) template(name string) (Layout, error) {
	all, err := v.templates()
	var names []string
	for _, layout := range all {
		if names = append(names, layout.Name); sameName(layout.Name, name) {
			return layout, err
		}
	}
	return Layout{}, cmp.Or(err, refuse(ErrNotFound, "there is no board template called %q; choose one of %s", prose.Clip(name, maxName), strings.Join(names, ", ")))
}

// lay gives p a template's lanes, with ids from first on. A persona who is missing leaves a plain lane.
func (v *view) lay(p *Project, layout Layout, first int64) (err error) {
	if err := between("the number of lanes", len(layout.Lanes), 1, maxLanes); err != nil {
		return err
	}
	if p.Teams, err = present(layout.Teams, v.member); err != nil {
		return err
	}
	route := func(index *int) int64 {
		if index == nil {
			return 0
		}
		err = cmp.Or(err, between("the index of a lane in a route", *index, 0, len(layout.Lanes)-1))
		return first + int64(*index)
	}
	p.Lanes, p.NewTodoLane = nil, route(layout.NewTodoLane)
	for i, l := range layout.Lanes {
		lane := Lane{
			ID: first + int64(i), Name: l.Name, Done: l.Done, Team: l.Team, Capability: l.Capability, Success: route(l.Success), Failure: route(l.Failure),
			ArchiveOnSuccess: l.ArchiveOnSuccess, WIPLimit: cmp.Or(l.WIPLimit, 1), MaxAttempts: 3,
		}
		assign(&lane.MaxAttempts, l.MaxAttempts)
		if l.Persona != "" {
			m, _ := v.member(l.Persona)
			lane.Persona, lane.PersonaName = m.ID, m.Name
		}
		p.Lanes = append(p.Lanes, lane)
	}
	return cmp.Or(err, p.sound())
}

func (c *change) apply(p *project, name string, staff Staffing) error {
	layout, err := c.template(name)
	if err != nil {
		return err
	}
	for _, team := range p.Teams { // the project's own teams stay as they are
		layout.Teams = append(slices.DeleteFunc(layout.Teams, func(t Team) bool { return sameName(t.Name, team.Name) }), team)
	}
	if err := c.lay(&p.Project, layout, c.LastLane+1); err != nil {
		return err
	}
	c.LastLane += int64(len(p.Lanes))
	if delete(p.Writers, "lanes"); c.forAI && !layout.BuiltIn { // AI may have chosen their names
		p.Writers.set("lanes", new(""), &layout.Name, c.by)
	}
	who := map[int64]string{}
	for i, l := range layout.Lanes {
		if l.Worked || l.Persona != "" || l.Team != "" {
			who[p.Lanes[i].ID] = staff.Persona
		}
	}
	if staff.Persona != "" && len(who) == 0 {
		return refuse(ErrInvalid, "the template %s has no lane for a persona; choose another, or give her a lane afterwards", layout.Name)
	}
	for name, persona := range staff.Personas {
		lane, err := p.Lane(name)
		if err != nil {
			return err
		}
		who[lane.ID] = cmp.Or(persona, who[lane.ID])
	}
	for id, persona := range who {
		if persona == "" {
			continue
		}
		m, err := c.persona(persona)
		if err != nil {
			return err
		}
		lane := p.lane(id)
		lane.Persona, lane.PersonaName, lane.Team = m.ID, m.Name, ""
	}
	return nil
}

// ApplyTemplate replaces the lanes of a project that has no todos.
func (b *Board) ApplyTemplate(a Actor, projectID int64, name string, staff Staffing) (Project, error) {
	return write(b, a, func(c *change) (Project, error) {
		p, err := c.project(projectID)
		if err = cmp.Or(err, c.mayShape("apply a template")); err != nil {
			return Project{}, err
		}
		if len(c.todosOf(p)) > 0 {
			return Project{}, refuse(ErrConflict, "a template applies only to a project with no todos, archived ones included; make a new project with it")
		}
		c.editProject(p)
		if err := c.apply(p, name, staff); err != nil {
			return Project{}, err
		}
		return c.shown(p)[0], nil
	})
}

// SaveTemplate replaces a saved one of the same name.
func (b *Board) SaveTemplate(a Actor, layout Layout) (Layout, error) {
	return write(b, a, func(c *change) (Layout, error) { return c.saveTemplate(layout) })
}

func (c *change) saveTemplate(layout Layout) (Layout, error) {
	layout.BuiltIn = false
	if err := cmp.Or(
		c.mayShape("save a template"),
		tidy(&layout.Name, func(s string) (string, error) { return line("the template's name", s, maxName) }),
		tidy(&layout.Description, func(s string) (string, error) { return bounded("the description", prose.Plain(s), maxReason) }),
		c.lay(&Project{Name: "The template"}, layout, 1),
	); err != nil {
		return layout, err
	}
	if slices.ContainsFunc(builtIn(), func(l Layout) bool { return sameName(l.Name, layout.Name) }) {
		return layout, refuse(ErrConflict, "%s is a built-in template; choose another name", layout.Name)
	}
	c.exec("INSERT OR REPLACE INTO templates VALUES (?, ?)", strings.ToLower(layout.Name), sqlite.JSON(layout))
	c.stirAll()
	return layout, nil
}

// SaveAsTemplate saves a project's lanes.
func (b *Board) SaveAsTemplate(a Actor, projectID int64, name string) (Layout, error) {
	return write(b, a, func(c *change) (Layout, error) {
		p, err := c.project(projectID)
		if err != nil {
			return Layout{}, err
		}
		layout := p.layout()
		layout.Name = name
		return c.saveTemplate(layout)
	})
}

func (p *Project) layout() Layout {
	index := func(id int64) *int {
		if i := slices.IndexFunc(p.Lanes, func(l Lane) bool { return l.ID == id }); i >= 0 {
			return &i
		}
		return nil
	}
	layout := Layout{NewTodoLane: index(p.NewTodoLane), Teams: p.clone().Teams}
	for _, l := range p.Lanes {
		layout.Lanes = append(layout.Lanes, LayoutLane{
			Name: l.Name, Done: l.Done, Worked: l.worked(), Persona: l.Persona, Team: l.Team, Capability: l.Capability,
			Success: index(l.Success), Failure: index(l.Failure), ArchiveOnSuccess: l.ArchiveOnSuccess, WIPLimit: l.WIPLimit, MaxAttempts: &l.MaxAttempts,
		})
	}
	return layout
}

// DeleteTemplate deletes a saved one.
func (b *Board) DeleteTemplate(a Actor, name string) error {
	return b.do(a, func(c *change) error {
		layout, err := c.template(name)
		if err = cmp.Or(a.onlyPerson("delete a template"), err); err != nil {
			return err
		}
		if layout.BuiltIn {
			return refuse(ErrConflict, "%s is a built-in template, which cannot be deleted", layout.Name)
		}
		c.exec("DELETE FROM templates WHERE name = ?", strings.ToLower(layout.Name))
		c.stirAll()
		return nil
	})
}
