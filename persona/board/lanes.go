package board

import (
	"cmp"
	"slices"
	"strings"

	"eternego/home/prose"
)

// Lane finds a lane by its name in any letter case, or its id. "#2" is the id even if a lane is called that.
func (p Project) Lane(nameOrID string) (Lane, error) {
	if lane := p.lane(idIn(nameOrID)); lane != nil && strings.HasPrefix(nameOrID, "#") {
		return *lane, nil
	}
	if lane := cmp.Or(p.firstLane(func(l Lane) bool { return sameName(l.Name, nameOrID) }), p.lane(idIn(nameOrID))); lane != nil {
		return *lane, nil
	}
	return Lane{}, p.noLane(`"` + prose.Clip(prose.Plain(nameOrID), maxName) + `"`)
}

func (p *Project) noLane(which any) error {
	var names []string
	for _, lane := range p.Lanes {
		names = append(names, lane.Name)
	}
	return refuse(ErrNotFound, "%s has no lane %v; choose one of %s", p.Name, which, strings.Join(names, ", "))
}

// sound says what is wrong with a project's lanes, if anything is.
func (p *Project) sound() error {
	if err := between("the number of lanes", len(p.Lanes), 1, maxLanes); err != nil {
		return err
	}
	if p.firstOpenLane() == nil {
		return refuse(ErrConflict, "a project needs a lane for open todos; add one first")
	}
	for i := range p.Lanes {
		lane := &p.Lanes[i]
		_, success := p.pick(lane.Success, nil)
		_, failure := p.pick(lane.Failure, nil)
		if err := cmp.Or(
			tidy(&lane.Name, func(s string) (string, error) { return line("the lane's name", s, maxName) }),
			tidy(&lane.Capability, func(s string) (string, error) { return bounded("the capability", prose.Plain(s), maxName) }),
			between("the WIP limit", lane.WIPLimit, 1, 1000), between("max attempts", lane.MaxAttempts, 0, 1000), success, failure,
		); err != nil {
			return err
		}
		switch {
		case slices.ContainsFunc(p.Lanes[:i], func(l Lane) bool { return sameName(l.Name, lane.Name) }):
			return refuse(ErrConflict, "there is a lane called %q already; choose another name", lane.Name)
		case lane.Done && lane != p.doneLane():
			return refuse(ErrInvalid, "only one lane can be the done lane; choose between %s and %s", p.doneLane().Name, lane.Name)
		case lane.ArchiveOnSuccess && lane.Success != 0:
			return refuse(ErrInvalid, "the lane %s cannot both archive on success and have a success route; choose one", lane.Name)
		case lane.Persona != "" && lane.Team != "":
			return refuse(ErrInvalid, "the lane %s cannot have both a persona and a team; choose one", lane.Name)
		case lane.Team != "" && p.team(lane.Team) == nil:
			return p.noTeam(lane.Team)
		}
	}
	return nil
}

// AddLane adds a lane, by default before a last lane that is the done lane.
func (b *Board) AddLane(a Actor, projectID int64, edit LaneEdit) (Lane, error) {
	return shape(b, a, projectID, "edit lanes", func(c *change, p *project) (Lane, error) {
		at := len(p.Lanes)
		if p.Lanes[at-1].Done {
			at--
		}
		c.LastLane++
		p.Lanes = slices.Insert(p.Lanes, at, Lane{ID: c.LastLane, WIPLimit: 1, MaxAttempts: 3})
		return c.editLane(p, c.LastLane, edit)
	})
}

// shapeLane changes the project that has a lane.
func (b *Board) shapeLane(a Actor, id int64, operation func(*change, *project) (Lane, error)) (Lane, error) {
	return write(b, a, func(c *change) (Lane, error) {
		if err := a.onlyPerson("edit lanes"); err != nil {
			return Lane{}, err
		}
		for _, p := range c.projects {
			if p.lane(id) != nil {
				c.editProject(p)
				return operation(c, p)
			}
		}
		return Lane{}, refuse(ErrNotFound, "there is no lane %d; list the project's lanes to find its id", id)
	})
}

// EditLane is the person's alone.
func (b *Board) EditLane(a Actor, id int64, edit LaneEdit) (Lane, error) {
	return b.shapeLane(a, id, func(c *change, p *project) (Lane, error) { return c.editLane(p, id, edit) })
}

func (c *change) editLane(p *project, id int64, edit LaneEdit) (Lane, error) {
	lane := *p.lane(id)
	wasDone := lane.Done
	if given(edit.Persona) || given(edit.Team) {
		lane.Persona, lane.Team = "", ""
	}
	if given(edit.Success) || given(edit.ArchiveOnSuccess) {
		lane.Success, lane.ArchiveOnSuccess = 0, false
	}
	assign(&lane.Name, edit.Name)
	assign(&lane.Done, edit.Done)
	assign(&lane.Persona, edit.Persona)
	assign(&lane.Team, edit.Team)
	assign(&lane.Capability, edit.Capability)
	assign(&lane.Success, edit.Success)
	assign(&lane.Failure, edit.Failure)
	assign(&lane.ArchiveOnSuccess, edit.ArchiveOnSuccess)
	assign(&lane.WIPLimit, edit.WIPLimit)
	assign(&lane.MaxAttempts, edit.MaxAttempts)
	if lane.Persona == "" {
		lane.PersonaName = ""
	} else if lane.Persona != p.lane(id).Persona {
		m, err := c.persona(lane.Persona)
		if err != nil {
			return Lane{}, err
		}
		lane.Persona, lane.PersonaName = m.ID, m.Name
	}
	if team := p.team(lane.Team); team != nil {
		lane.Team = team.Name
	}
	if done := p.doneLane(); done != nil && lane.Done {
		done.Done = false
	}
	from := slices.IndexFunc(p.Lanes, func(l Lane) bool { return l.ID == id })
	to := from
	assign(&to, edit.Position)
	p.Lanes = slices.Delete(p.Lanes, from, from+1)
	p.Lanes = slices.Insert(p.Lanes, min(max(to, 0), len(p.Lanes)), lane)
	err := p.sound()
	if err == nil && lane.Done && !wasDone {
		err = c.rederive(p)
	}
	if err != nil {
		return Lane{}, err
	}
	return *c.shown(p)[0].lane(id), nil
}

func given[T comparable](field *T) bool { return field != nil && *field != *new(T) }

// rederive makes completion follow a new done lane.
func (c *change) rederive(p *project) error {
	done := p.doneLane()
	var completed []*todo
	for _, t := range c.todosOf(p) {
		if t.Lane == done.ID && !t.Done {
			completed = append(completed, t)
		}
		c.mark(t, t.Lane == done.ID, c.by, done.Name+" became the done lane.")
	}
	c.settle()
	for _, t := range completed {
		if err := c.completable(t); err != nil {
			return refuse(ErrConflict, "that would complete a todo which is not ready: %v", err)
		}
	}
	return nil
}

// DeleteLane moves its todos to the new-todo lane and clears the routes to it.
func (b *Board) DeleteLane(a Actor, id int64) error {
	_, err := b.shapeLane(a, id, func(c *change, p *project) (Lane, error) {
		gone := *p.lane(id)
		p.Lanes = without(p.Lanes, gone)
		routes := []*int64{&p.NewTodoLane}
		for i := range p.Lanes {
			routes = append(routes, &p.Lanes[i].Success, &p.Lanes[i].Failure)
		}
		for _, route := range routes {
			if *route == id {
				*route = 0
			}
		}
		if p.firstOpenLane() == nil {
			return gone, refuse(ErrConflict, "%s is the only lane for open todos; add another first", gone.Name)
		}
		for _, t := range c.where(func(t *todo) bool { return t.Lane == id }) {
			c.enter(t, p.newTodoLane(), c.by, "The lane "+gone.Name+" was deleted.")
		}
		return gone, nil
	})
	return err
}
