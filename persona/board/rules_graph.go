package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"eternego/home/prose"
)

// The guards on spend. Past one, a todo is handed back.
const (
	maxGenerations = 3   // of todos that runs make from one todo
	maxOffspring   = 100 // all of those together
	maxCuts        = 5   // runs of one todo that are cut short
	maxUnbegun     = 100 // and that end before her Mind has answered: a night's outage, unless the todo is the cause
)

func (w *world) blocked(t *todo) bool {
	return slices.ContainsFunc(t.DependsOn, func(id int64) bool { return w.todos[id].open() })
}

func (w *world) hasOpenPiece(t *todo) bool {
	for piece := range w.pieces[t.ID] {
		if piece.open() {
			return true
		}
	}
	return false
}

// under reports whether t is a piece of the todo above, or a piece of a piece.
func (w *world) under(t *todo, above int64) bool {
	for ; t.Parent != 0; t = w.todos[t.Parent] {
		if t.Parent == above {
			return true
		}
	}
	return false
}

// awaited lists what must be done before t can be: its blockers and, of an umbrella, its pieces.
func (w *world) awaited(t *todo) []*todo {
	var all []*todo
	if t.Umbrella {
		all = w.pieces.of(t.ID)
	}
	for _, id := range t.DependsOn {
		all = append(all, w.todos[id])
	}
	return all
}

// loop returns a circle along next that can be reached from one of starts, with its first todo last again.
func loop(next func(*todo) []*todo, starts ...*todo) []*todo {
	var path []*todo
	onPath := map[*todo]bool{} // false once all beyond it is known to be sound
	var walk func(*todo) []*todo
	walk = func(t *todo) []*todo {
		if on, seen := onPath[t]; on {
			return append(path[slices.Index(path, t):], t)
		} else if seen {
			return nil
		}
		onPath[t], path = true, append(path, t)
		for _, further := range next(t) {
			if found := walk(further); found != nil {
				return found
			}
		}
		onPath[t], path = false, path[:len(path)-1]
		return nil
	}
	for _, t := range starts {
		if found := walk(t); found != nil {
			return found
		}
	}
	return nil
}

// noLoop refuses todos that would wait for ever, and names the loop.
func (r *rules) noLoop(starts ...*todo) error {
	var names []string
	for _, t := range loop(r.awaited, starts...) {
		if r.forAI && r.shows(t) {
			names = append(names, number(t.ID))
		} else if !r.forAI {
			names = append(names, fmt.Sprintf("%s %q", number(t.ID), prose.Clip(t.Title, 40)))
		}
	}
	if len(names) > 12 {
		names = slices.Replace(names, 6, len(names)-5, "…")
	}
	if names == nil {
		return nil
	}
	return refuse(ErrConflict, "that would make a cycle, in which each todo waits on the next: %s; leave out one of these dependencies", strings.Join(names, " → "))
}

// completable says why a todo may not be completed, if it may not.
func (r *rules) completable(t *todo) error {
	switch {
	case r.blocked(t):
		return r.blockedError(t)
	case t.Umbrella && r.hasOpenPiece(t):
		return refuse(ErrConflict, "%s has open pieces and completes when they do; finish them, or unsplit it", number(t.ID))
	}
	return nil
}

func (r *rules) blockedError(t *todo) error {
	return refuse(ErrConflict, "%s waits on %s; finish that first, or remove the dependency", number(t.ID), r.blockers(t))
}

// runaway says why a run of maker may not make so many more todos, if it may not.
func (w *world) runaway(maker *todo, more int) string {
	if maker.Generation >= maxGenerations {
		return fmt.Sprintf("it comes from %d rounds of splitting already", maxGenerations)
	}
	origin := cmp.Or(maker.Origin, maker.ID)
	for _, t := range w.todos {
		if t.Origin == origin {
			more++
		}
	}
	if more > maxOffspring {
		return fmt.Sprintf("that would make more than %d todos out of one", maxOffspring)
	}
	return ""
}

// circling reports whether a todo has passed more often in a row than a way through the lanes could need.
func circling(t *todo, p *project) bool { return t.Passes > len(p.Lanes) }

// piecesLane is where the pieces of a todo go that was split in the lane from.
func piecesLane(p *project, from int64) *Lane {
	lane := p.newTodoLane()
	if next := p.lane(lane.Success); lane.ID == from && next != nil && !next.Done {
		return next
	}
	return lane
}
