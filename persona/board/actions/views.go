package actions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"eternego/home/prose"
	"eternego/persona/board"
)

const (
	maxPage   = 200
	longestIn = 2000 // characters of a text that can be had whole elsewhere
)

type object = map[string]any

// paging is the arguments of each list.
type paging struct {
	Offset int `json:"offset,omitempty" jsonschema:"next_offset of the page before"`
	Limit  int `json:"limit,omitempty" jsonschema:"at most 200"`
}

func (p paging) bounds(c *Call) (offset, limit int) {
	return max(p.Offset, 0), min(cmp.Or(max(p.Limit, 0), c.Page), maxPage)
}

// list returns a page of all, under name.
func list[T, V any](c *Call, name string, all []T, p paging, view func(T) V) object {
	offset, limit := p.bounds(c)
	offset = min(offset, len(all))
	return page(c, name, all[offset:min(offset+limit, len(all))], offset, len(all), view)
}

// page shows as many of items as there is room for, one at least. They begin at offset, among total.
func page[T, V any](c *Call, name string, items []T, offset, total int, view func(T) V) object {
	shown, size := []V{}, 0
	for _, item := range items {
		each := view(item)
		data, _ := json.Marshal(each) // a view encodes
		if size += len(data); size > c.Room && len(shown) > 0 {
			break
		}
		shown = append(shown, each)
	}
	result := object{name: shown, "total": total}
	if next := offset + len(shown); next < total {
		result["next_offset"] = next
	}
	return result
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// signature names a writer to AI, for whom "you" is not the person.
func (c *Call) signature(by board.Actor) string {
	c.saw(by)
	switch by.Kind {
	case board.ByPerson, board.BySystem:
		return string(by.Kind)
	case board.ByRun:
		return fmt.Sprintf("%s (run %d)", by.Name, by.Run)
	default:
		return fmt.Sprintf("%s (%s)", by.Name, by.Kind)
	}
}

type projectView struct {
	ID          int64          `json:"id"`
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	AutoRun     bool           `json:"auto_run"`
	Archived    bool           `json:"archived,omitempty"`
	Labels      []string       `json:"labels,omitempty"`
	Lanes       []laneName     `json:"lanes"`
	Todos       map[string]int `json:"todos,omitempty"` // by state
}

type laneName struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

func (c *Call) projectView(p board.Project) projectView {
	c.saw(p.Writers["name"], p.Writers["description"], p.Writers["lanes"])
	view := projectView{p.ID, p.Name, prose.Clip(p.Description, longestIn), p.AutoRun, p.Archived, p.Labels, nil, tally(p.Counts)}
	for _, lane := range p.Lanes {
		view.Lanes = append(view.Lanes, laneName{lane.ID, lane.Name})
	}
	return view
}

func tally(n board.Counts) map[string]int {
	counts := map[string]int{}
	for state, count := range map[board.State]int{
		board.Queued: n.Queued, board.Running: n.Running, board.Waiting: n.Waiting, board.Blocked: n.Blocked,
		board.Parked: n.Parked, board.HandedBack: n.HandedBack, board.Done: n.Done,
	} {
		if count > 0 {
			counts[string(state)] = count
		}
	}
	return counts
}

type laneView struct {
	laneName
	Done             bool           `json:"done,omitempty"`
	NewTodos         bool           `json:"new_todos,omitempty"`
	Persona          string         `json:"persona,omitempty"`
	Team             string         `json:"team,omitempty"`
	Success          string         `json:"success,omitempty"`
	Failure          string         `json:"failure,omitempty"`
	ArchiveOnSuccess bool           `json:"archive_on_success,omitempty"`
	WIPLimit         int            `json:"wip_limit"`
	MaxAttempts      int            `json:"max_attempts"`
	Todos            map[string]int `json:"todos,omitempty"`
}

func laneViews(p board.Project) (views []laneView) {
	names := map[int64]string{}
	for _, lane := range p.Lanes {
		names[lane.ID] = lane.Name
	}
	for _, l := range p.Lanes {
		views = append(views, laneView{
			laneName{l.ID, l.Name}, l.Done, l.ID == landing(p).ID, l.PersonaName, l.Team, names[l.Success], names[l.Failure],
			l.ArchiveOnSuccess, l.WIPLimit, l.MaxAttempts, tally(l.Counts),
		})
	}
	return views
}

// landing returns the new-todo lane.
func landing(p board.Project) (first board.Lane) {
	for _, lane := range p.Lanes {
		switch {
		case lane.Done:
		case lane.ID == p.NewTodoLane:
			return lane
		case first.ID == 0:
			first = lane
		}
	}
	return first
}

type cardView struct {
	ID        int64       `json:"id"`
	Title     string      `json:"title"`
	Project   int64       `json:"project"`
	Lane      string      `json:"lane"`
	State     board.State `json:"state"`
	Reason    string      `json:"reason,omitempty"`
	Due       string      `json:"due,omitempty"`
	Labels    []string    `json:"labels,omitempty"`
	Parent    int64       `json:"parent,omitempty"`
	DependsOn []int64     `json:"depends_on,omitempty"`
	Attempts  int         `json:"attempts,omitempty"`
	Run       int64       `json:"run,omitempty"`
}

func (c *Call) cardView(t board.Card) cardView {
	c.sawCard(t)
	return cardView{t.ID, t.Title, t.Project, t.Lane, t.State, prose.Clip(t.Reason, 300), t.Due, t.Labels, t.Parent, t.DependsOn, t.Attempts, t.Run}
}

// sawCard is saw for a todo's title, lane and labels, and the reason for its state, which quotes a run once it is handed back.
func (c *Call) sawCard(card board.Card) {
	if c.Outside = c.Outside || card.Outside || card.State == board.HandedBack; c.Outside || c.Self == "" {
		return
	}
	todo, err := c.Board.Todo(c.Actor, card.ID)
	var history []board.HistoryEvent
	if err == nil && len(card.Labels) > 0 {
		history, err = c.Board.History(c.Actor, card.ID)
	}
	c.Outside = err != nil
	c.saw(todo.Writers["title"])
	for _, event := range history {
		if event.Kind == "create" || slices.Contains(event.Fields, "labels") {
			c.saw(event.By)
		}
	}
	c.sawLanes(card.Project)
}

// sawLanes is saw for the names of a project's lanes.
func (c *Call) sawLanes(id int64) {
	if id != c.lanesSeen {
		project, err := c.Board.Project(c.Actor, id)
		c.Outside, c.lanesSeen = c.Outside || err != nil, id
		c.saw(project.Writers["lanes"])
	}
}

// changed is the result of a change to a todo.
func (c *Call) changed(todo board.Todo, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return c.cardView(todo.Card), nil
}

// cardViews shows the first of many. The rest can be listed with todos.
func (c *Call) cardViews(cards []board.Card) []cardView {
	views := []cardView{}
	for _, card := range cards[:min(len(cards), c.Page)] {
		views = append(views, c.cardView(card))
	}
	return views
}

type remarkView struct {
	ID     int64            `json:"id"`
	Kind   board.RemarkKind `json:"kind"`
	By     string           `json:"by"`
	Time   string           `json:"time"`
	Text   string           `json:"text"`
	Edited bool             `json:"edited,omitempty"`
}

func (c *Call) remarkView(r board.Remark) remarkView {
	return remarkView{r.ID, r.Kind, c.signature(r.By), stamp(r.Time), r.Text, r.Edited}
}

type artifactView struct {
	ID int64 `json:"id"`
	board.ArtifactDraft
	Source string `json:"source"`
	By     string `json:"by"`
	Time   string `json:"time"`
}

func (c *Call) artifactView(a board.Artifact) artifactView {
	draft := board.ArtifactDraft{Location: a.Location, Title: a.Title, MediaType: a.MediaType, Size: a.Size, Action: a.Action}
	return artifactView{a.ID, draft, a.Source, c.signature(a.By), stamp(a.Time)}
}
