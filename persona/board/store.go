package board

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"eternego/home/prose"
	"eternego/home/sqlite"
)

const fileName = "board.db"

//go:embed schema/1.sql
var schema1 string

func openStore(path string) *sqlite.Store {
	return sqlite.OpenStore(path, sqlite.Format{
		Steps: []string{schema1},
		Cure:  "`eternego board recover` goes back to the newest nightly snapshot",
	})
}

// load skims the world at the first use. The runs that were live belonged to a process that is gone, so their leases lapse.
func (b *Board) load() error {
	if b.world != nil {
		return nil
	}
	if _, err := os.Lstat(b.store.Path); errors.Is(err, fs.ErrNotExist) {
		b.world = newWorld()
		return nil
	}
	if err := b.store.Check(); err != nil {
		return err
	}
	w, err := skimWorld(b.store)
	lapsed, unread := sqlite.All(b.store, scanClaim, "SELECT id, doc FROM runs WHERE live")
	if err = cmp.Or(err, unread); err == nil && (len(lapsed) > 0 || w.Outlooks == nil) {
		err = w.readTodos(b.store)
	}
	if err != nil {
		return b.store.Unusable(err)
	}
	if b.world = w; len(lapsed) > 0 {
		v, _ := b.viewFor(System()) // which is never refused
		if _, err = b.transact(v, func(c *change) error { return c.lapse(lapsed) }); err != nil {
			b.world = nil
		}
	}
	return err
}

// loadTodos completes a world that was skimmed.
func (b *Board) loadTodos() error {
	if !b.world.skimmed {
		return nil
	}
	if err := b.world.readTodos(b.store); err != nil {
		b.world = nil
		return b.store.Unusable(err)
	}
	return nil
}

func readWorld(q sqlite.Querier) (*world, error) {
	w, err := skimWorld(q)
	if err != nil {
		return nil, err
	}
	return w, w.readTodos(q)
}

func skimWorld(q sqlite.Querier) (*world, error) {
	w := newWorld()
	w.stored, w.skimmed = true, true
	heads, err1 := sqlite.All(q, scanDoc[head], "SELECT doc FROM head")
	projects, err2 := sqlite.All(q, scanDoc[project], "SELECT doc FROM projects")
	for _, h := range heads {
		w.head = *h
	}
	for _, p := range projects {
		w.projects[p.ID] = p
	}
	return w, cmp.Or(err1, err2)
}

func (w *world) readTodos(q sqlite.Querier) error {
	todos, err := sqlite.All(q, scanDoc[todo], "SELECT doc FROM todos")
	if err != nil {
		return err
	}
	w.todos, w.skimmed = make(map[int64]*todo, len(todos)), false
	for _, t := range todos {
		w.put(t)
	}
	return w.whole(todos)
}

// whole says which of the todos points to something that is not there.
func (w *world) whole(todos []*todo) error {
	for _, t := range todos {
		p, parent := w.projects[t.Project], w.todos[t.Parent]
		sound := p != nil && p.lane(t.Lane) != nil && (t.Parent == 0 || parent != nil && parent.Project == t.Project)
		for _, id := range t.DependsOn {
			sound = sound && w.todos[id] != nil
		}
		if !sound {
			return fmt.Errorf("the todo %q belongs to a project, a lane or a todo that is missing", prose.Clip(t.Title, 40))
		}
	}
	return nil
}

func scanDoc[T any](row sqlite.Row) (*T, error) {
	var doc []byte
	if err := row.Scan(&doc); err != nil {
		return nil, err
	}
	v := new(T)
	return v, json.Unmarshal(doc, v)
}

// scanNumbered reads an id and a doc into v, whose field id is.
func scanNumbered(row sqlite.Row, v any, id *int64) error {
	var doc []byte
	var number int64
	if err := row.Scan(&number, &doc); err != nil {
		return err
	}
	defer func() { *id = number }()
	return json.Unmarshal(doc, v)
}

func scanRemark(row sqlite.Row) (r Remark, err error) {
	err = scanNumbered(row, &r, &r.ID)
	return r, err
}

func scanHistory(row sqlite.Row) (e HistoryEvent, err error) {
	err = scanNumbered(row, &e, &e.ID)
	return e, err
}

func scanClaim(row sqlite.Row) (c claim, err error) {
	err = scanNumbered(row, &c, &c.ID)
	return c, err
}

func scanArtifact(row sqlite.Row) (a Artifact, err error) {
	err = scanNumbered(row, &a, &a.ID)
	return a, err
}

func scanValue[T any](row sqlite.Row) (T, error) {
	v, err := scanDoc[T](row)
	if err != nil {
		return *new(T), err
	}
	return *v, nil
}

// rows reads from board.db, which may not exist yet. The answer is never nil.
func rows[T any](v *view, scan func(sqlite.Row) (T, error), query string, args ...any) (all []T, err error) {
	if v.stored {
		all, err = sqlite.All(v.db, scan, query, args...)
	}
	if all == nil {
		all = []T{}
	}
	return all, err
}

// row is the first of rows, or the zero value.
func row[T any](v *view, scan func(sqlite.Row) (T, error), query string, args ...any) (first T, err error) {
	if !v.stored {
		return first, nil
	}
	return sqlite.One(v.db, scan, query, args...)
}

func (v *view) textsOf(t *todo) (texts, error) {
	return row(v, scanValue[texts], "SELECT doc FROM texts WHERE todo = ?", t.ID)
}
