package board

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"eternego/home/prose"
	"eternego/home/sqlite"
)

func (v *view) card(t *todo) Card {
	card := Card{
		ID: t.ID, Title: t.Title, Project: t.Project, Lane: v.postOf(t).lane.Name, LaneID: t.Lane, Done: t.Done, Archived: t.Archived,
		Due: t.Due, Labels: slices.Clone(t.Labels), Parent: t.Parent, Umbrella: t.Umbrella, HandsOff: t.HandsOff,
		Requested: t.Requested, Attempts: t.Attempts,
	}
	card.State, card.Reason = v.state(t)
	card.Reason = v.discreet(card.Reason)
	card.Outside = t.Outside || card.State == HandedBack && t.RunOutside
	for _, id := range t.DependsOn {
		if v.sees(id) {
			card.DependsOn = append(card.DependsOn, id)
		}
	}
	if t.LastRun != 0 {
		card.LastRun = time.UnixMilli(t.LastRun)
	}
	if live := v.live[t.ID]; live != nil {
		run := live.now()
		card.Run, card.Worker, card.Approval = run.ID, run.PersonaName, run.Approval
		card.Outside = card.Outside || v.forAI && run.Approval != "" // it may quote a page that she read
	}
	return card
}

// cards makes cards of the todos that the actor sees.
func (v *view) cards(todos []*todo) []Card {
	cards := make([]Card, 0, len(todos))
	for _, t := range todos {
		if v.shows(t) {
			cards = append(cards, v.card(t))
		}
	}
	return cards
}

func (v *view) paged(todos []*todo, offset, limit int) Cards {
	return Cards{Todos: v.cards(page(todos, offset, limit)), Total: len(todos)}
}

func (v *view) full(t *todo) (Todo, error) {
	words, err := v.textsOf(t)
	var blockers []*todo
	for _, id := range t.DependsOn {
		blockers = append(blockers, v.todos[id])
	}
	return Todo{
		Card: v.card(t), ProjectName: v.projects[t.Project].Name,
		Description: words.Description, Acceptance: words.Acceptance, Writers: words.Writers, Created: words.Created,
		Pieces: v.cards(v.pieces.of(t.ID)), WaitsOn: v.cards(blockers), Blocks: v.cards(v.dependents.of(t.ID)),
	}, err
}

// Todo returns one in full, with its pieces and its edges both ways.
func (b *Board) Todo(a Actor, id int64) (Todo, error) { return about(b, a, id, (*view).full) }

// Todos lists in board order: project, lane, position.
func (b *Board) Todos(a Actor, filter Filter) (Cards, error) {
	return read(b, a, func(v *view) (Cards, error) {
		byLane, err := v.filtered(filter)
		var all []*todo
		for _, p := range v.allProjects() {
			for _, lane := range p.Lanes {
				all = append(all, byLane[lane.ID]...)
			}
		}
		return v.paged(all, filter.Offset, filter.Limit), err
	})
}

// Columns is filter.Project by lane. Offset and Limit count in each lane, and the done lane has its newest first.
func (b *Board) Columns(a Actor, filter Filter) (Columns, error) {
	return read(b, a, func(v *view) (Columns, error) {
		p, err := v.project(filter.Project)
		if err != nil {
			return Columns{}, err
		}
		byLane, err := v.filtered(filter)
		columns := Columns{Project: v.shown(p)[0]}
		for _, lane := range p.Lanes {
			if lane.Done {
				slices.Reverse(byLane[lane.ID])
			}
			columns.Lanes = append(columns.Lanes, v.paged(byLane[lane.ID], filter.Offset, filter.Limit))
		}
		return columns, err
	})
}

// HandedBack lists what waits for the person in every project, latest run first.
func (b *Board) HandedBack(a Actor, offset, limit int) (Cards, error) {
	return read(b, a, func(v *view) (Cards, error) {
		all := v.handedBack()
		slices.SortStableFunc(all, func(a, b *todo) int { return cmp.Compare(b.LastRun, a.LastRun) })
		return v.paged(all, offset, limit), nil
	})
}

func (r *rules) handedBack() []*todo {
	return r.where(func(t *todo) bool { return t.LastRun != 0 && r.shows(t) && r.in(t, HandedBack) })
}

func (r *rules) in(t *todo, state State) bool {
	is, _ := r.state(t)
	return is == state
}

// filtered returns the todos that match, by lane and place.
func (v *view) filtered(f Filter) (map[int64][]*todo, error) {
	if _, err := v.project(f.Project); err != nil && f.Project != 0 {
		return nil, err
	}
	f.State = State(strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(prose.Plain(string(f.State)))))
	if f.State != "" && !slices.Contains(States(), f.State) {
		return nil, refuse(ErrInvalid, "%q is not a state; use queued, running, waiting, blocked, parked, handed back, done or archived", prose.Clip(string(f.State), 40))
	}
	f.Archived, f.Label = f.Archived || f.State == Archived, prose.Plain(f.Label)
	if err := tidy(&f.DueBy, day); err != nil {
		return nil, err
	}
	found, err := v.search(f.Search)
	if err != nil {
		return nil, err
	}
	byLane := map[int64][]*todo{}
	for _, t := range v.all() {
		if v.matches(t, f) && (found == nil || found[t.ID]) {
			byLane[t.Lane] = append(byLane[t.Lane], t)
		}
	}
	for _, todos := range byLane {
		slices.SortFunc(todos, byPlace)
	}
	return byLane, nil
}

func (v *view) matches(t *todo, f Filter) bool {
	return (t.Project == f.Project || f.Project == 0 && !v.projects[t.Project].Archived) &&
		t.Archived == f.Archived && v.shows(t) &&
		(f.Lane == 0 || t.Lane == f.Lane) &&
		(f.Parent == 0 || t.Parent == f.Parent) &&
		(!f.Open || !t.Done) &&
		(f.Label == "" || hasName(t.Labels, f.Label)) &&
		(f.DueBy == "" || !t.Done && t.Due != "" && t.Due <= f.DueBy) &&
		(f.State == "" || v.in(t, f.State))
}

// search returns the ids of the todos that hold every word, in any letter case, or nil if there are no words.
func (v *view) search(query string) (map[int64]bool, error) {
	query, err := bounded("the search", query, maxTitle)
	words := strings.Fields(strings.ToLower(query))
	if len(words) == 0 {
		return nil, err
	}
	found := map[int64]bool{idIn(query): true}
	_, err = rows(v, func(row sqlite.Row) (none struct{}, err error) {
		var id int64
		var doc string
		if err = row.Scan(&id, &doc); err != nil || v.todos[id] == nil {
			return none, err
		}
		text := strings.ToLower(v.todos[id].Title + "\n" + gjson.Get(doc, "description").Str + "\n" + gjson.Get(doc, "acceptance").Str)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			found[id] = true
		}
		return none, err
	}, "SELECT todo, doc FROM texts")
	return found, err
}

// Changes pages through what changed after cursor: 200 by default, 1,000 at most.
func (b *Board) Changes(a Actor, cursor int64, limit int) (Delta, error) {
	limit = min(cmp.Or(max(limit, 0), 200), 1000)
	return read(b, a, func(v *view) (Delta, error) {
		if err := v.switchedOn(); err != nil {
			return Delta{}, err
		}
		if cursor > v.Seq {
			return Delta{}, refuse(ErrInvalid, "that cursor is ahead of the board, which may have gone back to a snapshot; start again from 0")
		}
		type entry struct {
			seq     int64
			project *project
			todo    *todo
			gone    Tombstone
		}
		all, err := rows(v, func(row sqlite.Row) (e entry, err error) {
			err = row.Scan(&e.seq, &e.gone.Kind, &e.gone.ID)
			return e, err
		}, "SELECT seq, kind, id FROM tombstones WHERE ?1 > 0 AND seq > ?1 AND iif(?2, for_ai, for_person) ORDER BY seq LIMIT ?3", cursor, v.forAI, limit+1)
		for _, p := range v.allProjects() {
			if p.Seq > cursor {
				all = append(all, entry{seq: p.Seq, project: p})
			}
		}
		for _, t := range v.all() {
			if t.Seq > cursor && v.shows(t) {
				all = append(all, entry{seq: t.Seq, todo: t})
			}
		}
		slices.SortFunc(all, func(a, b entry) int { return cmp.Compare(a.seq, b.seq) })
		delta := Delta{Todos: []Card{}, Gone: []Tombstone{}, Cursor: v.Seq, More: len(all) > limit}
		if delta.More {
			delta.Cursor = all[limit-1].seq
		}
		var projects []*project
		for _, e := range page(all, 0, limit) {
			switch {
			case e.project != nil:
				projects = append(projects, e.project)
			case e.todo != nil:
				delta.Todos = append(delta.Todos, v.card(e.todo))
			default:
				delta.Gone = append(delta.Gone, e.gone)
			}
		}
		delta.Projects = v.shown(projects...)
		return delta, err
	})
}

// States returns every state that a list can be filtered by.
func States() []State {
	return []State{Queued, Running, Waiting, Blocked, Parked, HandedBack, Done, Archived}
}
