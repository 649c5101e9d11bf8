package meanings

import (
	"slices"

	"eternego/home/life"
	"eternego/home/refusal"
)

// maxOpen is how many proposals may wait. Beyond that she makes no more.
const maxOpen = 50

// Standing is what has been proposed about one intention.
type Standing struct {
	Open     life.Proposal // zero if none waits
	Rejected life.Proposal // the newest that was; zero if none
	Full     bool          // no other proposal may be made, about anything
}

// Standing returns what has been proposed about an intention or its near-duplicates.
func (c *Catalogue) Standing(intention string) (s Standing, err error) {
	all, err := c.home.Life.Proposals(life.Proposed, life.Rejected)
	open := 0
	for _, p := range all {
		if p.State == life.Proposed {
			open++
		}
		if !Same(p.Intention, intention) {
			continue
		}
		if p.State == life.Proposed {
			s.Open = p
		} else {
			s.Rejected = p
		}
	}
	s.Full = open >= maxOpen
	return s, err
}

// Propose queues p, and calls also in the same transaction. It leaves p without
// an ID if one about that intention waits already, or the instruction has changed.
func (c *Catalogue) Propose(p *life.Proposal, also func(*life.Tx) error) error {
	standing, err := c.Standing(p.Intention)
	if err != nil || standing.Open.ID != 0 || standing.Full {
		return err
	}
	p.Name = Name(p.Intention)
	if latest, err := c.home.Life.LatestEdition(p.Name); err != nil || p.Base != 0 && p.Base != latest.ID {
		return err
	}
	return c.home.Life.Write(func(tx *life.Tx) error {
		if err := tx.Propose(p); err != nil {
			return err
		}
		return also(tx)
	})
}

// Proposal returns the one with that id.
func (c *Catalogue) Proposal(id int64) (life.Proposal, error) {
	p, err := c.home.Life.Proposal(id)
	if err == nil && p.ID == 0 {
		err = refusal.New(refusal.ErrNotFound, "there is no proposal %d; `eternego instructions proposals` lists them", id)
	}
	return p, err
}

func (c *Catalogue) waiting(id int64) (life.Proposal, error) {
	p, err := c.Proposal(id)
	switch {
	case err != nil || p.State == life.Proposed:
	case p.State == life.Overtaken:
		err = overtaken(p)
	default:
		err = refusal.New(refusal.ErrConflict, "proposal %d was %s already; `eternego instructions show %s` has the instruction as it is", id, p.State, p.Name)
	}
	return p, err
}

func overtaken(p life.Proposal) error {
	return refusal.New(refusal.ErrConflict, "the instruction has changed since proposal %d was made, so that is closed; take what you want of it with `eternego instructions edit %s`", p.ID, p.Name)
}

// Reject closes a proposal, which she will not make again.
func (c *Catalogue) Reject(id int64) error {
	if _, err := c.waiting(id); err != nil {
		return err
	}
	return c.home.Life.Write(func(tx *life.Tx) error { return tx.CloseProposal(id, life.Rejected) })
}

// Accept makes the change that a proposal holds, unless it would overwrite one made since. A revision goes on probation.
func (v View) Accept(id int64) error {
	p, err := v.waiting(id)
	if err != nil {
		return err
	}
	closing := func(state string) func(*life.Tx) error {
		return func(tx *life.Tx) error { return tx.CloseProposal(id, state) }
	}
	ch := change{Edition: life.Edition{Text: p.Text, Cause: p.Cause, Hers: true}, lesson: p.Lesson, also: closing(life.Accepted)}
	stale := p.Base == 0 && v.Covers(p.Intention)
	if p.Base != 0 {
		var now Current
		if e, known := v.Find(p.Name); known && e.Name == p.Name {
			if now, err = v.Open(e); err != nil {
				return err
			}
		}
		stale, ch.over, ch.Hers = now.Edition.ID != p.Base, now.Entry, now.Edition.Hers
		if slices.Contains([]string{Revised, Evolved}, p.Cause) {
			ch.Trial = OnProbation
		}
	}
	if stale {
		if err := v.home.Life.Write(closing(life.Overtaken)); err != nil {
			return err
		}
		return overtaken(p)
	}
	_, err = v.write(ch)
	return err
}

// MayPropose reports whether a change to an instruction may be put to her person:
// none waits, and since they last said no it has had a probation's worth of uses.
func (c *Catalogue) MayPropose(now Current) (bool, error) {
	standing, err := c.Standing(now.Intention)
	if err != nil || standing.Open.ID != 0 || standing.Full {
		return false, err
	}
	if standing.Rejected.Base != now.Edition.ID {
		return true, nil
	}
	uses, err := c.home.Life.UsesOf(now.Edition.ID)
	since := slices.DeleteFunc(uses, func(u life.Use) bool { return !u.Time.After(standing.Rejected.Time) })
	return len(since) >= Probation, err
}
