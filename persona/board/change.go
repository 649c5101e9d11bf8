package board

import (
	"cmp"
	"maps"
	"slices"

	"eternego/home/sqlite"
)

// change is one transaction. It alters the world in place and remembers what was there,
// so that a refusal or a failed commit puts everything back.
type change struct {
	*view
	tx  *sqlite.Tx
	err error // of the first statement that failed

	oldHead     head
	oldProjects map[int64]*project // nil for a new one
	oldTodos    map[int64]*todo    // the same
	edited      []*todo
	events      map[int64]*HistoryEvent
	stirs       []Stir
	untold      bool
	committed   []func()
}

func (b *Board) transact(v *view, operation func(*change) error) ([]Stir, error) {
	if !v.stored {
		if err := b.store.Create(); err != nil {
			return nil, err
		}
		v.stored, v.Created = true, v.now
	}
	c := &change{view: v, oldHead: v.head, oldProjects: map[int64]*project{}, oldTodos: map[int64]*todo{}, events: map[int64]*HistoryEvent{}}
	kept := false
	defer func() {
		if !kept {
			c.undo()
		}
	}()
	err := b.store.Write(func(tx *sqlite.Tx) error {
		c.tx, c.db = tx, tx
		if err := operation(c); err != nil {
			return cmp.Or(c.err, err)
		}
		c.settle()
		c.save()
		return c.err
	})
	if err != nil {
		return nil, err
	}
	kept = true
	for _, then := range c.committed {
		then()
	}
	for id, run := range c.live {
		if why := c.mustStop(c.todos[id]); why != "" {
			run.stop(why)
		}
	}
	if c.untold {
		b.toTell.Ring()
	}
	b.changed.Ring()
	b.toCopy.Ring()
	return c.stirs, nil
}

// insert runs a statement and returns the id of its row. A failure fails the transaction.
func (c *change) insert(query string, args ...any) (id int64) {
	if c.err == nil {
		id, c.err = c.tx.Insert(query, args...)
	}
	return id
}

func (c *change) exec(query string, args ...any) { c.insert(query, args...) }

// edit is called before a todo is changed, and before a new one is put.
func (c *change) edit(t *todo) {
	if _, known := c.oldTodos[t.ID]; known {
		return
	}
	c.oldTodos[t.ID], c.edited = nil, append(c.edited, t)
	if c.todos[t.ID] != nil {
		c.oldTodos[t.ID] = new(*t)
	}
}

// editProject is edit for a project.
func (c *change) editProject(p *project) {
	clear(c.posts)
	if _, known := c.oldProjects[p.ID]; known {
		return
	}
	if c.oldProjects[p.ID] = nil; c.projects[p.ID] != nil {
		c.oldProjects[p.ID] = &project{p.clone(), p.Seq}
	}
}

func (p Project) clone() Project {
	p.Labels, p.Lanes, p.Teams, p.Writers = slices.Clone(p.Labels), slices.Clone(p.Lanes), slices.Clone(p.Teams), maps.Clone(p.Writers)
	for i := range p.Teams {
		p.Teams[i].Members = slices.Clone(p.Teams[i].Members)
	}
	return p
}

// relink changes a todo's edges.
func (c *change) relink(t *todo, parent int64, dependsOn []int64) {
	c.edit(t)
	c.take(t)
	t.Parent, t.DependsOn = parent, dependsOn
	c.put(t)
}

func (c *change) undo() {
	c.head = c.oldHead
	for id, old := range c.oldProjects {
		if c.projects[id] = old; old == nil {
			delete(c.projects, id)
		}
	}
	for _, t := range c.edited {
		c.take(t)
		if old := c.oldTodos[t.ID]; old != nil {
			*t = *old
			c.put(t)
		}
	}
}

// stir has live pages look at a todo whose own row did not change.
func (c *change) stir(t *todo) {
	i := slices.IndexFunc(c.stirs, func(s Stir) bool { return s.Project == t.Project })
	if i < 0 {
		i, c.stirs = len(c.stirs), append(c.stirs, Stir{Project: t.Project})
	}
	c.stirs[i].Todos = append(c.stirs[i].Todos, t.ID)
}

// stirAll has them look at everything.
func (c *change) stirAll() { c.stirs = append(c.stirs, Stir{}) }

// save writes what was edited, each with a cursor of its own.
func (c *change) save() {
	for _, id := range slices.Sorted(maps.Keys(c.oldProjects)) {
		c.saveProject(id)
	}
	for _, t := range slices.Clone(c.edited) {
		c.spread(t)
	}
	for _, t := range c.edited {
		c.saveTodo(t)
	}
	c.Changed, c.Outlooks = c.now, c.outlooks()
	c.exec("INSERT OR REPLACE INTO head VALUES (1, ?)", sqlite.JSON(c.head))
}

func (c *change) saveProject(id int64) {
	p, old := c.projects[id], c.oldProjects[id]
	c.stirs = append(c.stirs, Stir{Project: id})
	seen := old != nil && old.AI
	c.bury("project", id, p == nil, seen && (p == nil || !p.AI))
	if p == nil {
		c.exec("DELETE FROM projects WHERE id = ?", id)
		return
	}
	c.Seq++
	p.Seq = c.Seq
	c.exec("INSERT OR REPLACE INTO projects VALUES (?, ?)", id, sqlite.JSON(p))
	if p.AI && !seen {
		for _, t := range c.todosOf(p) {
			c.edit(t) // all are news to AI
		}
	}
}

// spread counts as changed the todos whose state or edges follow from t.
func (c *change) spread(t *todo) {
	if old := c.oldTodos[t.ID]; old == nil || old.open() != t.open() || old.Hidden != t.Hidden {
		for _, dependent := range c.dependents.of(t.ID) {
			c.edit(dependent)
		}
		if parent := c.todos[t.Parent]; parent != nil && parent.Umbrella {
			c.edit(parent)
		}
	}
}

func (c *change) saveTodo(t *todo) {
	c.stir(t)
	old, gone := c.oldTodos[t.ID], c.todos[t.ID] == nil
	if p := c.projects[t.Project]; p != nil && old != nil {
		c.bury("todo", t.ID, gone, p.AI && !old.Hidden && (gone || t.Hidden))
	}
	if gone {
		c.exec("DELETE FROM todos WHERE id = ?", t.ID)
		return
	}
	c.Seq++
	t.Seq = c.Seq
	c.exec("INSERT OR REPLACE INTO todos VALUES (?, ?)", t.ID, sqlite.JSON(t))
	if event := c.events[t.ID]; event != nil {
		if old == nil || old.Lane != t.Lane {
			event.To = c.projects[t.Project].lane(t.Lane).Name
		}
		if old != nil && old.Lane != t.Lane {
			event.From = cmp.Or(c.oldProjects[t.Project], c.projects[t.Project]).lane(old.Lane).Name
		}
		c.exec("INSERT INTO history (todo, doc) VALUES (?, ?)", t.ID, sqlite.JSON(event))
	}
}

func (c *change) bury(kind string, id int64, forPerson, forAI bool) {
	if forPerson || forAI {
		c.Seq++
		c.exec("INSERT INTO tombstones VALUES (?, ?, ?, ?, ?)", c.Seq, kind, id, forPerson, forAI)
	}
}
