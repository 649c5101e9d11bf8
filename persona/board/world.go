package board

import (
	"cmp"
	"slices"
	"time"
)

// world is all that the rules look at.
type world struct {
	head
	stored     bool // board.db exists
	skimmed    bool // its todos have not been read
	projects   map[int64]*project
	todos      map[int64]*todo
	listed     []*todo // the same, since a slice is many times quicker to go through; see all
	thinned    bool    // listed may hold a todo that is gone, or one twice
	pieces     links
	dependents links
	live       map[int64]*Progress // by todo
	lastRun    map[string]int64    // by persona, since the start
}

// head is what belongs to no project.
type head struct {
	Switches    Switches  `json:"switches"`
	Labels      []Label   `json:"labels,omitempty"`
	Seq         int64     `json:"seq"` // the newest cursor
	LastProject int64     `json:"last_project"`
	LastLane    int64     `json:"last_lane"`
	LastTodo    int64     `json:"last_todo"`
	LastPlace   float64   `json:"last_place"`
	Created     time.Time `json:"created"`
	Changed     time.Time `json:"changed"`

	Outlooks map[int64]outlook `json:"outlooks"` // by lane; nil if they are not known
}

// project is a Project as it is kept: with no counts, and a Folder under the root as a relative path.
type project struct {
	Project
	Seq int64 `json:"seq,omitempty"`
}

// todo is what the rules know of a todo. Its slices are replaced, never changed.
type todo struct {
	ID        int64    `json:"id"`
	Project   int64    `json:"project"`
	Lane      int64    `json:"lane"`
	Place     float64  `json:"place"`
	Title     string   `json:"title"`
	Due       string   `json:"due,omitempty"`
	Labels    []string `json:"labels,omitempty"`
	Parent    int64    `json:"parent,omitempty"`
	DependsOn []int64  `json:"depends_on,omitempty"`
	Done      bool     `json:"done,omitempty"`
	Archived  bool     `json:"archived,omitempty"`
	Umbrella  bool     `json:"umbrella,omitempty"`
	HandsOff  bool     `json:"hands_off,omitempty"`
	Hidden    bool     `json:"hidden,omitempty"` // it, or a todo above it, is hands off
	Requested bool     `json:"requested,omitempty"`
	Outside   bool     `json:"outside,omitempty"` // one of its texts is outside text
	Seq       int64    `json:"seq,omitempty"`

	// A run notes these two when it starts, and so knows at its end whether either happened meanwhile.
	Touches  int `json:"touches,omitempty"`
	Arrivals int `json:"arrivals,omitempty"`

	// Since the last touch.
	Attempts int    `json:"attempts,omitempty"`
	Failure  string `json:"failure,omitempty"` // the last one
	Judged   bool   `json:"judged,omitempty"`  // that was a FAIL, and no error
	Passes   int    `json:"passes,omitempty"`  // in a row
	Cuts     int    `json:"cuts,omitempty"`    // runs that ended with Later
	Unbegun  int    `json:"unbegun,omitempty"` // those that spent nothing, which are counted apart
	Halt     string `json:"halt,omitempty"`    // why a guard on spend handed it back

	Finished   string `json:"finished,omitempty"`    // since its arrival: why it stayed after a run that was ok
	RunOutside bool   `json:"run_outside,omitempty"` // Failure or Finished quotes outside text
	LastRun    int64  `json:"last_run,omitempty"`    // Unix milliseconds

	// Of a todo that a run made.
	Maker      int64 `json:"maker,omitempty"`  // that run's todo
	Origin     int64 `json:"origin,omitempty"` // the first of the makers, which no run made
	Generation int   `json:"generation,omitempty"`
}

// texts is the rest of a todo.
type texts struct {
	Description string    `json:"description,omitempty"`
	Acceptance  string    `json:"acceptance,omitempty"`
	Writers     Writers   `json:"writers"`
	Created     time.Time `json:"created"`
}

func newWorld() *world {
	return &world{
		head:     head{Switches: Switches{Installation: true, Account: true, MaxRuns: 8}},
		projects: map[int64]*project{}, todos: map[int64]*todo{}, pieces: links{}, dependents: links{},
		live: map[int64]*Progress{}, lastRun: map[string]int64{},
	}
}

// links holds, for the id of a todo, the todos that point to it.
type links map[int64]map[*todo]bool

func (l links) add(to int64, from *todo) {
	if l[to] == nil {
		l[to] = map[*todo]bool{}
	}
	l[to][from] = true
}

func (l links) drop(to int64, from *todo) {
	if delete(l[to], from); len(l[to]) == 0 {
		delete(l, to)
	}
}

// of lists them oldest first.
func (l links) of(to int64) []*todo {
	var all []*todo
	for t := range l[to] {
		all = append(all, t)
	}
	slices.SortFunc(all, byID)
	return all
}

// put enters a todo and its edges. Its Parent and DependsOn change only between take and put.
func (w *world) put(t *todo) {
	w.todos[t.ID], w.listed = t, append(w.listed, t)
	if t.Parent != 0 {
		w.pieces.add(t.Parent, t)
	}
	for _, id := range t.DependsOn {
		w.dependents.add(id, t)
	}
}

func (w *world) take(t *todo) {
	delete(w.todos, t.ID)
	w.thinned = true
	w.pieces.drop(t.Parent, t)
	for _, id := range t.DependsOn {
		w.dependents.drop(id, t)
	}
}

// all returns every todo, mostly by place, so that sorting some of them is quick. It is good until one is put or taken.
func (w *world) all() []*todo {
	if w.thinned {
		w.listed = slices.DeleteFunc(w.listed, func(t *todo) bool { return w.todos[t.ID] != t })
		slices.SortFunc(w.listed, byPlace)
		w.listed, w.thinned = slices.Compact(w.listed), false
	}
	return w.listed
}

// where lists the todos that match, by place.
func (w *world) where(match func(*todo) bool) []*todo {
	var all []*todo
	for _, t := range w.all() {
		if match(t) {
			all = append(all, t)
		}
	}
	slices.SortFunc(all, byPlace)
	return all
}

func (w *world) todosOf(p *project) []*todo {
	return w.where(func(t *todo) bool { return t.Project == p.ID })
}

func byID(a, b *todo) int { return cmp.Compare(a.ID, b.ID) }

func byPlace(a, b *todo) int { return cmp.Or(cmp.Compare(a.Place, b.Place), byID(a, b)) }

func (t *todo) open() bool { return !t.Done && !t.Archived }

func (p *Project) lane(id int64) *Lane {
	return p.firstLane(func(l Lane) bool { return l.ID == id })
}

func (p *Project) doneLane() *Lane { return p.firstLane(func(l Lane) bool { return l.Done }) }

func (p *Project) firstOpenLane() *Lane { return p.firstLane(func(l Lane) bool { return !l.Done }) }

func (p *Project) newTodoLane() *Lane {
	if l := p.lane(p.NewTodoLane); l != nil && !l.Done {
		return l
	}
	return p.firstOpenLane()
}

func (p *Project) firstLane(match func(Lane) bool) *Lane {
	if i := slices.IndexFunc(p.Lanes, match); i >= 0 {
		return &p.Lanes[i]
	}
	return nil
}

func (l *Lane) worked() bool { return l.Persona != "" || l.Team != "" }
