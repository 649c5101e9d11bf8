package persona

import (
	"cmp"
	"errors"
	"slices"

	"eternego/home"
	"eternego/home/life"
	"eternego/home/refusal"
)

// Sourced is a change to an identity file, with the messages behind it.
type Sourced struct {
	life.Change
	Said []life.Message
}

// Changes returns the newest limit changes to her identity files before that id, oldest first; 0 is the present.
func (p *Persona) Changes(before int64, limit int) ([]Sourced, error) {
	changes, err := p.home.Life.Changes(before, limit)
	if err != nil {
		return nil, err
	}
	var ids []int64
	for _, change := range changes {
		ids = append(ids, change.Sources...)
	}
	messages, err := p.home.Life.Messages(ids)
	all := make([]Sourced, len(changes))
	for i, change := range changes {
		all[i].Change = change
		for _, id := range slices.Compact(slices.Sorted(slices.Values(change.Sources))) {
			if at, found := slices.BinarySearchFunc(messages, id, func(m life.Message, id int64) int { return cmp.Compare(m.ID, id) }); found {
				m := messages[at]
				if life.Work(m.Thread) { // its opening is not her person's words
					m.Role = life.System
				}
				all[i].Said = append(all[i].Said, m)
			}
		}
	}
	return all, err
}

// Undo takes one change back and leaves the rest of its file as it is now. It returns the change by which it did.
func (p *Persona) Undo(id int64) (life.Change, error) {
	p.home.Changing.Lock()
	defer p.home.Changing.Unlock()
	change, err := p.home.Life.Change(id)
	switch {
	case err != nil:
	case change.ID == 0:
		err = refuse(ErrNotFound, "there is no change %d; `eternego memory changes` lists them", id)
	default:
		err = p.home.Undo(change)
	}
	if errors.Is(err, home.ErrOvertaken) {
		err = refusal.Of(ErrConflict, err)
	}
	if err != nil {
		return life.Change{}, err
	}
	p.strikeForAll(change)
	return p.home.Life.UndoOf(id)
}
