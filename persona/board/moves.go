package board

import (
	"cmp"
	"slices"
	"strings"
)

// Move reorders a todo or takes it to another lane.
func (b *Board) Move(a Actor, id int64, move TodoMove) (Todo, error) {
	return b.alter(a, id, func(c *change, t *todo) error {
		p := c.projects[t.Project]
		lane, err := p.pick(move.Lane, p.lane(t.Lane))
		if err = cmp.Or(err, unarchived(t)); err != nil {
			return err
		}
		if lane.ID == t.Lane {
			c.log(t, "edit", c.by, move.Reason, "position") // no arrival, so that tidying a lane repeats no work
			return c.place(t, move)
		}
		switch {
		case !t.Done && c.blocked(t):
			return c.blockedError(t)
		case lane.Done:
			err = c.completable(t)
		case t.Done && p.doneLane() != nil:
			err = c.reopenable(t)
		}
		if err != nil {
			return err
		}
		c.enter(t, lane, c.by, move.Reason)
		return c.place(t, move)
	})
}

// place gives a todo its position in the lane that it is in.
func (c *change) place(t *todo, move TodoMove) error {
	if move.Before == t.ID {
		return nil
	}
	others := c.where(func(o *todo) bool { return o.Lane == t.Lane && o != t && !o.Archived && c.shows(o) })
	at := len(others)
	if move.Before != 0 {
		if at = slices.IndexFunc(others, func(o *todo) bool { return o.ID == move.Before }); at < 0 {
			return refuse(ErrConflict, "%s is not in that lane; name a todo that is", number(move.Before))
		}
	} else if move.Position != nil {
		at = min(max(*move.Position, 0), at)
	}
	switch at {
	case len(others):
		t.Place = c.lastPlace()
	case 0:
		t.Place = others[0].Place - 1
	default:
		above, below := others[at-1].Place, others[at].Place
		if t.Place = (above + below) / 2; t.Place > above && t.Place < below {
			break
		}
		for _, o := range slices.Insert(others, at, t) { // there is no number left between the two
			c.edit(o)
			o.Place = c.lastPlace()
		}
	}
	return nil
}

func unarchived(t *todo) error {
	if t.Archived {
		return refuse(ErrConflict, "%s is archived; restore it first", number(t.ID))
	}
	return nil
}

func (r *rules) reopenable(t *todo) error {
	if t.Umbrella && !r.blocked(t) && !r.hasOpenPiece(t) {
		return refuse(ErrConflict, "%s is done because its pieces are; reopen one of them, or unsplit it", number(t.ID))
	}
	return nil
}

// SetDone completes or reopens a todo.
func (b *Board) SetDone(a Actor, id int64, done bool) (Todo, error) {
	return b.alter(a, id, func(c *change, t *todo) error {
		if t.Done == done {
			return nil
		}
		check := c.reopenable
		if done {
			check = c.completable
		}
		err := cmp.Or(unarchived(t), check(t))
		if err == nil {
			c.setDone(t, done, c.by, "")
		}
		return err
	})
}

// restartable says why a todo can have no new go, if it cannot.
func (r *rules) restartable(t *todo) error {
	switch {
	case r.live[t.ID] != nil:
		return refuse(ErrConflict, "%s is running; wait for the run to end, or stop it", number(t.ID))
	case t.Done:
		return refuse(ErrConflict, "%s is done; reopen it first", number(t.ID))
	}
	return unarchived(t)
}

// Retry gives its lane another go.
func (b *Board) Retry(a Actor, id int64, reason string) (Todo, error) {
	return b.alter(a, id, func(c *change, t *todo) error {
		err := c.restartable(t)
		if err == nil {
			c.log(t, "retry", c.by, reason)
		}
		return err
	})
}

// RequestRun asks for one run, even with auto-run off.
func (b *Board) RequestRun(a Actor, id int64, reason string) (Todo, error) {
	return b.alter(a, id, func(c *change, t *todo) error {
		if err := c.restartable(t); err != nil {
			return err
		}
		at := c.postOf(t)
		switch off := c.off(at.project); {
		case off != "":
			return refuse(ErrConflict, "%s; change that before you ask for a run", strings.TrimSuffix(off, "."))
		case !at.lane.worked():
			return refuse(ErrConflict, "no persona works the lane %s; give it one, or move %s to a lane that has one", at.lane.Name, number(id))
		case t.Hidden:
			return refuse(ErrConflict, "%s is hands off, or under a todo that is; clear that first", number(id))
		case t.Umbrella:
			return refuse(ErrConflict, "%s is an umbrella, which is never run; run its pieces, or unsplit it", number(id))
		case c.blocked(t):
			return c.blockedError(t)
		}
		c.log(t, "run", c.by, reason)
		t.Requested = true
		return nil
	})
}

// Stop ends the todo's live run and sets hands off, so that it does not start again.
func (b *Board) Stop(a Actor, todo int64) error {
	return b.do(a, func(c *change) error {
		t, err := c.writable(todo)
		if err != nil {
			return err
		}
		run := c.live[t.ID]
		if run == nil {
			return refuse(ErrConflict, "%s is not running, so there is nothing to stop", number(todo))
		}
		c.handsOff(t, true, "Its run was stopped.")
		c.committed = append(c.committed, func() { run.stop("Stopped by " + c.by.String() + ".") })
		return nil
	})
}
