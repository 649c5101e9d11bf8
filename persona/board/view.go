package board

import (
	"strings"
	"time"

	"eternego/home/disk"
	"eternego/home/prose"
	"eternego/home/sqlite"
)

// view is the board as one actor sees it during one operation. All access goes through its lookups.
type view struct {
	rules
	by   Actor
	own  *todo // of a run
	db   sqlite.Querier
	root disk.Folder
	now  time.Time

	overheard bool // what is read may reach an MCP client
}

func (b *Board) viewFor(a Actor) (*view, error) {
	v := &view{
		rules: rules{world: b.world, member: b.member, forAI: a.AI(), posts: map[int64]*post{}},
		by:    a, db: b.store, root: b.root, now: time.Now(),
	}
	if v.overheard = a.Overheard || a.Kind == ByKey; v.overheard {
		v.member = func(idOrName string) (Member, bool) {
			m, ok := b.member(idOrName)
			if m.Unable != "" { // the cause may name her model's address
				m.Unable = m.Name + " cannot work now."
			}
			return m, ok
		}
	}
	switch a.Kind {
	case ByPerson, ByPersona, BySystem:
		return v, nil
	case ByKey:
		v.by.Outside = true
		return v, nil
	case ByRun:
		if run := v.liveRun(a.Run); run != nil && run.stopped() == "" {
			v.own, v.by = v.todos[run.claim.Todo], run.claim.actor(a.Outside)
			return v, nil
		}
		return nil, refuse(ErrForbidden, "this run is over, and can no longer use the board")
	}
	return nil, refuse(ErrForbidden, "the board does not know who is asking")
}

// discreet keeps from an MCP client why a run failed or was cut short.
func (v *view) discreet(text string) string {
	if !v.overheard {
		return text
	}
	for _, lead := range []string{runFailed, runCut} {
		if before, _, found := strings.Cut(text, lead); found {
			text = before + lead + "the person can see why."
		}
	}
	return text
}

func (w *world) liveRun(id int64) *Progress {
	for _, run := range w.live {
		if run.claim.ID == id {
			return run
		}
	}
	return nil
}

// onlyPerson refuses AI what is the person's alone, such as "edit lanes".
func (a Actor) onlyPerson(what string) error {
	if a.AI() {
		return refuse(ErrForbidden, "only the person may %s; ask them", what)
	}
	return nil
}

// switchedOn refuses AI what belongs to no project while a switch above the projects is off.
func (v *view) switchedOn() error {
	if v.forAI && (!v.Switches.Installation || !v.Switches.Account) {
		return refuse(ErrForbidden, "AI is switched off on the board; only the person can switch it on")
	}
	return nil
}

// mayShape refuses a run what reaches beyond todos.
func (v *view) mayShape(what string) error {
	if v.own != nil {
		return refuse(ErrForbidden, "a run may not %s; say in your reply what is needed", what)
	}
	return v.switchedOn()
}

func (v *view) project(id int64) (*project, error) {
	if p := v.projects[id]; p != nil && v.showsProject(p) {
		return p, nil
	}
	return nil, refuse(ErrNotFound, "there is no project %d; list the projects to find its id", id)
}

func (v *view) todo(id int64) (*todo, error) {
	if t := v.todos[id]; t != nil && v.shows(t) {
		return t, nil
	}
	return nil, refuse(ErrNotFound, "there is no todo %s; list the todos to find its id", number(id))
}

// sees reports whether there is such a todo for the actor.
func (v *view) sees(id int64) bool { return v.todos[id] != nil && v.shows(v.todos[id]) }

// writable finds a todo that the actor may change.
func (v *view) writable(id int64) (*todo, error) {
	t, err := v.within(id)
	if err == nil && t == v.own {
		return nil, refuse(ErrForbidden, "a run changes its own todo only by its reply")
	}
	return t, err
}

// within finds a todo that the actor may change, or that is the run's own.
func (v *view) within(id int64) (*todo, error) {
	t, err := v.todo(id)
	if err == nil && v.own != nil && t != v.own && t.Maker != v.own.ID && !v.under(t, v.own.ID) {
		return nil, refuse(ErrForbidden, "a run may change only the todos under its own and those that it made, and %s is neither", number(id))
	}
	return t, err
}

// about answers a question about one todo that the actor may see.
func about[T any](b *Board, a Actor, id int64, answer func(*view, *todo) (T, error)) (T, error) {
	return read(b, a, func(v *view) (none T, err error) {
		t, err := v.todo(id)
		if err != nil {
			return none, err
		}
		return answer(v, t)
	})
}

// persona finds whom the person or a template names.
func (v *view) persona(idOrName string) (Member, error) {
	m, ok := v.member(prose.Plain(idOrName))
	if !ok {
		return m, refuse(ErrInvalid, "there is no persona called %q; `eternego list` shows who there is", prose.Clip(idOrName, maxName))
	}
	return m, nil
}
