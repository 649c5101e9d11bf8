package board

import (
	"cmp"
	"slices"
	"strings"

	"eternego/home/prose"
)

// Switches answers any actor, even while they are off.
func (b *Board) Switches(a Actor) (Switches, error) {
	return skim(b, a, func(v *view) (Switches, error) { return v.Switches, nil })
}

// SetSwitches is the person's alone.
func (b *Board) SetSwitches(a Actor, edit SwitchesEdit) (Switches, error) {
	return write(b, a, func(c *change) (Switches, error) {
		assign(&c.Switches.Installation, edit.Installation)
		assign(&c.Switches.Account, edit.Account)
		assign(&c.Switches.MaxRuns, edit.MaxRuns)
		c.stirAll()
		return c.Switches, cmp.Or(a.onlyPerson("set the switches"), between("the number of runs at once", c.Switches.MaxRuns, 1, 1000))
	})
}

func between(what string, n, least, most int) error {
	if n < least || n > most {
		return refuse(ErrInvalid, "%s is %d; give a number from %d to %d", what, n, least, most)
	}
	return nil
}

// allProjects lists those that the actor sees by name, archived ones last.
func (v *view) allProjects() []*project {
	var active, archived []*project
	for _, p := range v.projects {
		if v.showsProject(p) && p.Archived {
			archived = append(archived, p)
		} else if v.showsProject(p) {
			active = append(active, p)
		}
	}
	for _, some := range [][]*project{active, archived} {
		slices.SortFunc(some, func(a, b *project) int { return cmp.Or(byName(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	}
	return append(active, archived...)
}

// shown returns projects as callers get them, with counts and the personas' present names.
func (v *view) shown(projects ...*project) []Project {
	all := make([]Project, len(projects))
	counts := map[int64][2]*Counts{} // by lane: its own, and its project's
	for i, p := range projects {
		all[i] = p.clone()
		all[i].Folder = v.folderOf(p)
		for j := range all[i].Lanes {
			lane := &all[i].Lanes[j]
			counts[lane.ID] = [2]*Counts{&lane.Counts, &all[i].Counts}
			if lane.Persona != "" {
				m, _ := v.member(lane.Persona)
				lane.PersonaName = cmp.Or(m.Name, lane.PersonaName)
			}
		}
	}
	for _, t := range v.all() {
		if both, ok := counts[t.Lane]; ok && v.shows(t) {
			state, _ := v.state(t)
			both[0].add(state)
			both[1].add(state)
		}
	}
	return all
}

// Projects lists projects by name, archived ones last, with their lanes and counts.
func (b *Board) Projects(a Actor) ([]Project, error) {
	return read(b, a, func(v *view) ([]Project, error) { return v.shown(v.allProjects()...), nil })
}

// Project returns one, with its lanes and counts.
func (b *Board) Project(a Actor, id int64) (Project, error) {
	return read(b, a, func(v *view) (Project, error) {
		p, err := v.project(id)
		if err != nil {
			return Project{}, err
		}
		return v.shown(p)[0], nil
	})
}

// FindProject takes a name in any letter case, or an id; "" is a run's own project, or the only one.
func (b *Board) FindProject(a Actor, nameOrID string) (Project, error) {
	return read(b, a, func(v *view) (Project, error) {
		all := v.allProjects()
		var names []string
		var found []*project
		for _, p := range all {
			names = append(names, p.Name)
			if sameName(p.Name, nameOrID) || nameOrID == "" && (v.own == nil && !p.Archived || v.own != nil && v.own.Project == p.ID) {
				found = append(found, p)
			}
		}
		if p, err := v.project(idIn(nameOrID)); err == nil {
			found = []*project{p}
		}
		there := prose.Clip(strings.Join(names, ", "), maxTitle)
		switch {
		case len(found) == 1:
			return v.shown(found...)[0], nil
		case len(all) == 0:
			return Project{}, refuse(ErrNotFound, "there is no project yet; make one first")
		case nameOrID == "":
			return Project{}, refuse(ErrInvalid, "say which project you mean: %s", there)
		case len(found) == 0:
			return Project{}, refuse(ErrNotFound, "there is no project called %q; choose one of %s", prose.Clip(nameOrID, maxName), there)
		}
		return Project{}, refuse(ErrConflict, "several projects are called %q; give the id of one, such as %d", found[0].Name, found[0].ID)
	})
}

// CreateProject makes a project and its folder.
func (b *Board) CreateProject(a Actor, draft ProjectDraft) (Project, error) {
	return write(b, a, func(c *change) (Project, error) {
		if err := c.mayShape("make a project"); err != nil {
			return Project{}, err
		}
		if draft.Folder != "" && c.forAI {
			return Project{}, a.onlyPerson("choose a project's folder")
		}
		p := &project{Project: Project{ID: c.projectID(), Created: c.now}}
		c.editProject(p)
		c.projects[p.ID] = p
		err := cmp.Or(
			c.describe(p, ProjectEdit{Name: &draft.Name, Description: &draft.Description, Context: &draft.Context, Labels: &draft.Labels}),
			c.apply(p, cmp.Or(draft.Template, "plain"), Staffing{draft.Persona, draft.Personas}),
		)
		if err == nil {
			err = c.setFolder(p, draft.Folder)
		}
		if err != nil {
			return Project{}, err
		}
		staffed := slices.ContainsFunc(p.Lanes, func(l Lane) bool { return l.worked() })
		p.AI, p.AutoRun = staffed || c.forAI, staffed && !c.forAI
		return c.shown(p)[0], nil
	})
}

// projectID gives the next id that is no project's name.
func (c *change) projectID() int64 {
	c.LastProject++
	for _, p := range c.projects {
		if idIn(p.Name) == c.LastProject {
			return c.projectID()
		}
	}
	return c.LastProject
}

// describe sets the texts and the labels that an edit names.
func (c *change) describe(p *project, edit ProjectEdit) error {
	name, description, context, labels := own(edit.Name), own(edit.Description), own(edit.Context), own(edit.Labels)
	if err := cmp.Or(
		tidy(name, func(s string) (string, error) { return c.projectName(p, s) }),
		tidy(description, func(s string) (string, error) { return bounded("the description", s, maxText) }),
		tidy(context, func(s string) (string, error) { return bounded("the context", s, maxText) }),
		tidy(labels, c.labelled),
	); err != nil {
		return err
	}
	p.Writers.set("name", &p.Name, name, c.by)
	p.Writers.set("description", &p.Description, description, c.by)
	p.Writers.set("context", &p.Context, context, c.by)
	p.Outside = p.Writers.outside()
	assign(&p.Labels, labels)
	return nil
}

// projectName checks a name against the projects that the actor sees: a refusal must not betray the others.
func (c *change) projectName(p *project, name string) (string, error) {
	name, err := line("the project's name", name, maxName)
	if err != nil || name == p.Name {
		return name, err
	}
	if slices.ContainsFunc(c.allProjects(), func(other *project) bool { return other != p && sameName(other.Name, name) }) {
		return "", refuse(ErrConflict, "there is a project called %q already; rename one of the two", name)
	}
	if c.projects[idIn(name)] != nil && idIn(name) != p.ID {
		return "", refuse(ErrInvalid, "%q would be taken for the id of a project; add a word to the name", name)
	}
	return name, nil
}

// shape changes one project for the person.
func shape[T any](b *Board, a Actor, id int64, what string, operation func(*change, *project) (T, error)) (T, error) {
	return write(b, a, func(c *change) (none T, err error) {
		p, err := c.project(id)
		if err = cmp.Or(err, a.onlyPerson(what)); err != nil {
			return none, err
		}
		c.editProject(p)
		return operation(c, p)
	})
}

// EditProject also switches and archives.
func (b *Board) EditProject(a Actor, id int64, edit ProjectEdit) (Project, error) {
	return write(b, a, func(c *change) (Project, error) {
		p, err := c.project(id)
		if err = cmp.Or(err, c.mayShape("change a project")); err != nil {
			return Project{}, err
		}
		if c.forAI && edit != (ProjectEdit{Name: edit.Name, Description: edit.Description, Context: edit.Context}) {
			return Project{}, a.onlyPerson("change more of a project than its name, description and context")
		}
		c.editProject(p)
		assign(&p.AI, edit.AI)
		assign(&p.AutoRun, edit.AutoRun)
		assign(&p.Archived, edit.Archived)
		assign(&p.NewTodoLane, edit.NewTodoLane)
		_, err = p.pick(p.NewTodoLane, nil)
		if err = cmp.Or(err, c.describe(p, edit)); err == nil && edit.Folder != nil {
			err = c.setFolder(p, *edit.Folder)
		}
		if !p.AI {
			c.dropRequests(id, "AI was switched off for the project.")
		}
		return c.shown(p)[0], err
	})
}

// dropRequests clears the run requests of a project, or for 0 of all.
func (c *change) dropRequests(project int64, reason string) {
	for _, t := range c.where(func(t *todo) bool { return t.Requested && (project == 0 || t.Project == project) }) {
		c.log(t, "edit", System(), reason, "requested")
		t.Requested = false
	}
}

// DeleteProject deletes it and its todos for good. Its folder stays.
func (b *Board) DeleteProject(a Actor, id int64) error {
	_, err := shape(b, a, id, "delete a project", func(c *change, p *project) (struct{}, error) {
		c.erase(c.todosOf(p)...)
		delete(c.projects, id)
		return struct{}{}, nil
	})
	return err
}
