package board

import (
	"cmp"
	"slices"

	"eternego/home/prose"
)

// alter changes one todo that the actor may change, and returns it as it then is.
func (b *Board) alter(a Actor, id int64, operation func(*change, *todo) error) (Todo, error) {
	return write(b, a, func(c *change) (Todo, error) {
		t, err := c.writable(id)
		if err == nil {
			err = operation(c, t)
		}
		if err != nil {
			return Todo{}, err
		}
		c.settle()
		return c.full(t)
	})
}

// AddTodo files a todo.
func (b *Board) AddTodo(a Actor, project int64, draft TodoDraft) (Todo, error) {
	return write(b, a, func(c *change) (Todo, error) {
		t, err := c.addTodo(project, draft)
		if err != nil {
			return Todo{}, err
		}
		c.settle()
		return c.full(t)
	})
}

func (c *change) addTodo(project int64, draft TodoDraft) (*todo, error) {
	p, err := c.project(project)
	if err != nil {
		return nil, err
	}
	if c.own != nil && c.own.Project != p.ID {
		return nil, refuse(ErrForbidden, "a run may file todos only in its own project")
	}
	if c.own != nil {
		if why := c.runaway(c.own, 1); why != "" {
			return nil, refuse(ErrConflict, "this run may file no more todos, since %s; say in your reply what is left to do", why)
		}
	}
	if draft.HandsOff && c.forAI {
		return nil, c.by.onlyPerson("file a todo that is hands off")
	}
	lane, err := p.pick(draft.Lane, p.newTodoLane())
	if err = cmp.Or(err, c.tidy(TodoEdit{&draft.Title, &draft.Description, &draft.Acceptance, &draft.Due, &draft.Labels, nil}), c.fitParent(p.ID, draft.Parent)); err != nil {
		return nil, err
	}
	t := c.file(p, lane, draft, c.by, c.own, "")
	if err := c.depend(t, draft.DependsOn); err != nil {
		return nil, err
	}
	if t.Done {
		return t, c.completable(t)
	}
	return t, nil
}

// pick finds a lane by its id, or gives the usual one for 0.
func (p *Project) pick(id int64, usual *Lane) (*Lane, error) {
	if id == 0 {
		return usual, nil
	}
	if lane := p.lane(id); lane != nil {
		return lane, nil
	}
	return nil, p.noLane(id)
}

// tidy checks what an edit points to, and puts it into its stored form there.
func (c *change) tidy(edit TodoEdit) error {
	return cmp.Or(
		tidy(edit.Title, func(s string) (string, error) { return line("the todo's title", s, maxTitle) }),
		tidy(edit.Description, func(s string) (string, error) { return bounded("the description", s, maxText) }),
		tidy(edit.Acceptance, func(s string) (string, error) { return bounded("the acceptance", s, maxText) }),
		tidy(edit.Due, day),
		tidy(edit.Labels, c.labelled),
	)
}

func tidy[T any](field *T, check func(T) (T, error)) (err error) {
	if field != nil {
		*field, err = check(*field)
	}
	return err
}

// own copies what a field points to, so that tidying leaves the caller's alone.
func own[T any](field *T) *T {
	if field == nil {
		return nil
	}
	return new(*field)
}

// fitParent says why a todo of the project may not be filed under parent, if it may not.
func (c *change) fitParent(project, parent int64) error {
	if parent == 0 {
		return nil
	}
	above, err := c.within(parent)
	if err == nil && above.Project != project {
		return refuse(ErrInvalid, "%s is in another project; a piece stays in the project of its parent", number(parent))
	}
	return err
}

// EditTodo changes texts, due date, labels and parent.
func (b *Board) EditTodo(a Actor, id int64, edit TodoEdit) (Todo, error) {
	edit = TodoEdit{own(edit.Title), own(edit.Description), own(edit.Acceptance), own(edit.Due), own(edit.Labels), edit.Parent}
	return b.alter(a, id, func(c *change, t *todo) error {
		if err := c.tidy(edit); err != nil {
			return err
		}
		if edit.Due != nil && *edit.Due != t.Due {
			c.log(t, "edit", c.by, "", "due")
			t.Due = *edit.Due
		}
		if edit.Labels != nil && !slices.Equal(*edit.Labels, t.Labels) {
			c.log(t, "edit", c.by, "", "labels")
			t.Labels = *edit.Labels
		}
		if edit.Parent != nil && *edit.Parent != t.Parent {
			if err := c.refile(t, *edit.Parent); err != nil {
				return err
			}
		}
		return c.reword(t, edit, c.by)
	})
}

func (c *change) refile(t *todo, parent int64) error {
	if err := c.fitParent(t.Project, parent); err != nil {
		return err
	}
	if parent == t.ID || parent != 0 && c.under(c.todos[parent], t.ID) {
		return refuse(ErrConflict, "%s cannot be a piece of itself or of one of its own pieces; choose another parent", number(t.ID))
	}
	c.log(t, "edit", c.by, "", "parent")
	c.relink(t, parent, t.DependsOn)
	c.veil(t)
	if above := c.todos[parent]; above != nil && above.Umbrella && slices.Contains(above.DependsOn, t.ID) {
		c.log(above, "edit", System(), "A todo that it waited on became its piece.", "depends_on")
		c.relink(above, above.Parent, without(above.DependsOn, t.ID))
	}
	return c.noLoop(t)
}

// SetDependencies replaces the list of todos that it waits on. Those that the actor cannot see stay.
func (b *Board) SetDependencies(a Actor, id int64, on []int64) (Todo, error) {
	return b.alter(a, id, func(c *change, t *todo) error { return c.depend(t, on) })
}

func (c *change) depend(t *todo, on []int64) error {
	if len(on) > maxDependencies {
		return refuse(ErrInvalid, "a todo can wait on at most %d others; file them under one todo and wait on that", maxDependencies)
	}
	for _, id := range on {
		blocker, err := c.todo(id)
		if err != nil {
			return err
		}
		if t.Umbrella && blocker.Parent == t.ID {
			return refuse(ErrInvalid, "%s is a piece of %s, which waits for its pieces anyway; leave it out", number(id), number(t.ID))
		}
	}
	all := append(slices.DeleteFunc(slices.Clone(t.DependsOn), c.sees), on...)
	slices.Sort(all)
	if all = slices.Compact(all); slices.Equal(all, t.DependsOn) {
		return nil
	}
	c.log(t, "edit", c.by, "", "depends_on")
	c.relink(t, t.Parent, all)
	return c.noLoop(t)
}

// SetHandsOff hides a todo from AI. AI needs a reason, and only the person clears it.
// A run may so give its own todo back to the person, who is told.
func (b *Board) SetHandsOff(a Actor, id int64, on bool, reason string) error {
	return b.do(a, func(c *change) error {
		t, err := c.within(id)
		if err = cmp.Or(err, tidy(&reason, func(s string) (string, error) { return bounded("the reason", s, maxText) })); err != nil {
			return err
		}
		switch {
		case c.forAI && !on:
			return c.by.onlyPerson("clear hands off")
		case c.forAI && reason == "":
			return refuse(ErrInvalid, "hands off needs a reason; say why the person should take this todo")
		case t == c.own:
			c.tell(t, c.by.ID, "It is yours now: "+prose.Clip(prose.Plain(reason), maxReason), c.by.Outside)
		}
		if reason != "" {
			c.remark(t, Remark{Kind: Note, Text: reason, By: c.by})
		}
		c.handsOff(t, on, reason)
		return nil
	})
}

func (c *change) handsOff(t *todo, on bool, reason string) {
	if t.HandsOff != on {
		c.log(t, "edit", c.by, reason, "hands_off")
		t.HandsOff = on
		c.veil(t)
	}
}

// Unsplit makes an umbrella an ordinary todo.
func (b *Board) Unsplit(a Actor, id int64) (Todo, error) {
	return b.alter(a, id, func(c *change, t *todo) error {
		if err := a.onlyPerson("unsplit a todo"); err != nil {
			return err
		}
		if !t.Umbrella {
			return refuse(ErrConflict, "%s is not an umbrella, so there is nothing to unsplit", number(id))
		}
		c.log(t, "edit", c.by, "", "umbrella")
		t.Umbrella = false
		return nil
	})
}

// Archive puts a todo away and stops its run.
func (b *Board) Archive(a Actor, id int64) (Todo, error) {
	return b.alter(a, id, func(c *change, t *todo) error {
		if !t.Archived {
			c.archive(t, c.by, "")
		}
		return nil
	})
}

// Restore returns it to its lane.
func (b *Board) Restore(a Actor, id int64) (Todo, error) {
	return b.alter(a, id, func(c *change, t *todo) error {
		if t.Archived {
			c.log(t, "restore", c.by, "")
			t.Archived = false
		}
		return nil
	})
}

// DeleteTodo deletes for good, with thread, history and runs. Artifacts stay.
func (b *Board) DeleteTodo(a Actor, id int64) error {
	return b.do(a, func(c *change) error {
		t, err := c.writable(id)
		if err == nil {
			c.erase(t)
		}
		return err
	})
}
