package pages

import (
	"fmt"
	"slices"
	"time"

	"eternego/persona/board"
)

// A lane shows laneStep todos, and as many more at each asking, up to laneMost. The list has the rest.
const laneStep, laneMost = 40, 400

// sieve is the filter as its form has it.
type sieve struct {
	Find, State, Label, Due string
	Lane                    int64
	Lanes                   bool // the form offers them
	Archived                bool
}

// Narrows reports whether any todo may be left out.
func (s sieve) Narrows() bool { return s != sieve{Lanes: s.Lanes, Archived: s.Archived} }

func (p *boardPage) filter() (sieve, board.Filter) {
	query := p.request.URL.Query()
	s := sieve{Find: query.Get("find"), State: query.Get("state"), Label: query.Get("label"), Due: query.Get("due"), Lane: number(query, "lane")}
	filter := board.Filter{Project: p.Project.ID, Lane: s.Lane, State: board.State(s.State), Label: s.Label, Search: s.Find}
	if days, known := map[string]int{"late": -1, "today": 0, "week": 7}[s.Due]; known {
		filter.DueBy = time.Now().In(p.Zone).AddDate(0, 0, days).Format(time.DateOnly)
	}
	return s, filter
}

type lanesView struct {
	Sieve    sieve
	Switches board.Switches
	Lanes    []laneView
	Worked   bool // someone works one of them
}

type laneView struct {
	board.Lane
	Cards      []todoCard
	Total      int   // that the filter lets through
	Next       int64 // the first todo that is not shown
	More, Rest string
	Intake     bool // it is the new-todo lane
}

// Hidden is how many of its todos are not shown.
func (l laneView) Hidden() int { return l.Total - len(l.Cards) }

// Intake is the id of the lane where a new todo lands.
func (p *boardPage) Intake() int64 {
	open := slices.DeleteFunc(slices.Clone(p.Project.Lanes), func(l board.Lane) bool { return l.Done })
	if len(open) == 0 {
		return 0
	}
	return open[max(0, slices.IndexFunc(open, func(l board.Lane) bool { return l.ID == p.Project.NewTodoLane }))].ID
}

func (p *boardPage) lanes() (view any, err error) {
	var v lanesView
	var filter board.Filter
	v.Sieve, filter = p.filter()
	if v.Switches, err = p.board.Switches(p.you); err != nil {
		return nil, err
	}
	query := p.request.URL.Query()
	key := func(lane board.Lane) string { return fmt.Sprint("show", lane.ID) }
	shown := func(lane board.Lane) int { return int(min(max(laneStep, number(query, key(lane))), laneMost)) }
	for _, lane := range p.Project.Lanes {
		filter.Limit = max(filter.Limit, shown(lane)+1)
	}
	columns, err := p.board.Columns(p.you, filter)
	if err != nil {
		return nil, err
	}
	for i, lane := range columns.Project.Lanes {
		todos, most := columns.Lanes[i].Todos, shown(lane)
		each := laneView{Lane: lane, Total: columns.Lanes[i].Total, Intake: lane.ID == p.Intake()}
		if len(todos) > most {
			todos, each.Next = todos[:most], todos[most].ID
			if each.Rest = p.Home() + "/list" + withQuery(p.request.URL.Query(), "lane", int(lane.ID)); most < laneMost {
				each.More = withQuery(p.request.URL.Query(), key(lane), most+laneStep)
			}
		}
		for _, todo := range todos {
			each.Cards = append(each.Cards, p.card(todo))
		}
		v.Lanes, v.Worked = append(v.Lanes, each), v.Worked || lane.Persona != "" || lane.Team != ""
	}
	return v, nil
}

type listView struct {
	Sieve sieve
	Total int
	Todos leaf[todoCard]
}

func (p *boardPage) list(archived bool) (view any, err error) {
	s, filter := p.filter()
	s.Lanes, s.Archived, filter.Archived = true, archived, archived
	v := listView{Sieve: s}
	v.Todos, err = fetchLeaf(p.request, func(offset, limit int) ([]board.Card, error) {
		filter.Offset, filter.Limit = offset, limit
		cards, err := p.board.Todos(p.you, filter)
		v.Total = cards.Total
		return cards.Todos, err
	}, p.card)
	return v, err
}

type handedBackView struct {
	Asking []todoCard // whose runs wait for an answer
	Todos  leaf[todoCard]
}

func (p *boardPage) handedBack() (any, error) {
	projects, err := p.board.Projects(p.you)
	if err != nil {
		return nil, err
	}
	show := func(c board.Card) todoCard {
		card := p.card(c)
		if at := slices.IndexFunc(projects, func(each board.Project) bool { return each.ID == c.Project }); at >= 0 {
			card.Where, card.AutoRun = projects[at].Name, projects[at].AutoRun
		}
		return card
	}
	running, err := p.board.Todos(p.you, board.Filter{State: board.Running})
	if err != nil {
		return nil, err
	}
	var v handedBackView
	for _, todo := range running.Todos {
		if todo.Approval != "" {
			v.Asking = append(v.Asking, show(todo))
		}
	}
	v.Todos, err = fetchLeaf(p.request, func(offset, limit int) ([]board.Card, error) {
		cards, err := p.board.HandedBack(p.you, offset, limit)
		return cards.Todos, err
	}, show)
	return v, err
}

// newTodo returns the todo that the new one is a piece of, which has no id if there is none.
func (p *boardPage) newTodo() (any, error) {
	if parent := number(p.request.URL.Query(), "parent"); parent != 0 {
		return p.board.Todo(p.you, parent)
	}
	return board.Todo{}, nil
}
