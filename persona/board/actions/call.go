package actions

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"eternego/home/prose"
	"eternego/persona/board"
)

// Call is one use of an action.
type Call struct {
	Board *board.Board
	Actor board.Actor
	Self  string // the id of the persona who calls, if one does
	Page  int    // items in a list whose limit is left out
	Room  int    // bytes at which a list ends early

	// Allow, if set, can refuse a change that would set personas to work or cannot be taken back. Nothing has happened yet.
	Allow func(wish string) error
	// Reach refuses personas, by id or name, whom the caller may not ask for work directly. It changes nothing.
	Reach func(who ...string) error

	// Outside is set if the result or the error holds text that another AI, or anyone from outside, wrote.
	Outside bool

	action    *Action
	args      map[string]json.RawMessage
	lanesSeen int64 // the project of the last todo shown
}

// Do runs an action. Its result is an object in JSON.
func (c *Call) Do(action *Action, raw json.RawMessage) (result any, err error) {
	c.action = action
	if c.args, err = action.tidy(raw); err != nil {
		return nil, err
	}
	for _, name := range action.Schema().Required {
		if c.args[name] == nil && name == "todo" && c.Actor.Kind == board.ByRun {
			run, err := c.Board.Run(c.Actor, c.Actor.Run)
			if err != nil {
				return nil, err
			}
			c.args[name] = strconv.AppendInt(nil, run.Todo, 10)
		}
		if value := c.args[name]; value == nil || strings.Trim(string(value), `" `) == "" {
			return nil, action.misfit("%s is missing", name)
		}
	}
	data, err := json.Marshal(c.args)
	if err != nil {
		return nil, err
	}
	return action.run(c, data)
}

// allow asks about the whole call, since exactly that call runs once it is approved.
func (c *Call) allow(where string) error {
	if c.Allow == nil {
		return nil
	}
	lines := []string{strings.ToLower(c.action.Title[:1]) + c.action.Title[1:] + " (" + where + ")"}
	for _, name := range c.action.Schema().PropertyOrder {
		if value := c.args[name]; value != nil && name != "todo" && name != "project" {
			text := string(value)
			_ = json.Unmarshal(value, &text) // what is no string stays JSON
			lines = append(lines, name+": "+text)
		}
	}
	return c.Allow(strings.Join(lines, "\n"))
}

// allowOn asks about a change to a todo, unless it can be taken back and nobody works in that project.
func (c *Call) allowOn(todo board.Todo) error {
	if c.Allow == nil {
		return nil
	}
	project, err := c.Board.Project(c.Actor, todo.Project)
	if err != nil || !c.action.Destroys && !slices.ContainsFunc(project.Lanes, worked) {
		return err
	}
	return c.allow(fmt.Sprintf("#%d “%s” in %s", todo.ID, prose.Clip(todo.Title, 80), project.Name))
}

func worked(lane board.Lane) bool { return lane.Persona != "" || lane.Team != "" }

// saw notes who wrote something that the caller is shown. Her own words mark her only if she wrote them beside outside text.
func (c *Call) saw(writers ...board.Actor) {
	for _, by := range writers {
		own := c.Self != "" && by.ID == c.Self && by.Kind != board.ByKey
		c.Outside = c.Outside || by.Outside || by.Kind != "" && by.AI() && !own
	}
}

// ref names something by its id or its name.
type ref string

func (r *ref) UnmarshalJSON(data []byte) error {
	var number json.Number
	if data[0] != '"' && json.Unmarshal(data, &number) == nil { // "2.0" is a name
		*r = ref(strings.TrimSuffix(string(number), ".0"))
		return nil
	}
	err := json.Unmarshal(data, (*string)(r))
	*r = ref(strings.TrimSpace(string(*r)))
	return err
}

func (r ref) id() (int64, bool) {
	id, err := strconv.ParseInt(strings.TrimPrefix(string(r), "#"), 10, 64)
	return id, err == nil
}

func (c *Call) project(which ref) (board.Project, error) {
	project, err := c.Board.FindProject(c.Actor, string(which))
	if err == nil {
		c.saw(project.Writers["name"], project.Writers["lanes"])
		return project, nil
	}
	all, unlisted := c.Board.Projects(c.Actor)
	if unlisted != nil {
		return project, err
	}
	var names []string
	for _, each := range all[:min(len(all), 20)] {
		c.saw(each.Writers["name"])
		names = append(names, strconv.Quote(each.Name))
	}
	problem, cure := fmt.Sprintf("the project %q is not found", prose.Clip(string(which), 80)), "name one of "+strings.Join(names, ", ")
	if which == "" {
		problem = "no project is named"
	}
	if len(names) == 0 {
		cure = "create_project makes one"
	}
	return project, fmt.Errorf("%s; %s (AI sees only projects that have AI on)", problem, cure)
}

// todo takes an id or a whole title. A part of a title only gets suggestions, since a guess could change the wrong todo.
func (c *Call) todo(which ref) (board.Todo, error) {
	if id, ok := which.id(); ok {
		return c.Board.Todo(c.Actor, id)
	}
	var like, same []board.Card
	for _, archived := range []bool{false, true} {
		if len(same) > 0 || which == "" {
			break
		}
		found, err := c.Board.Todos(c.Actor, board.Filter{Search: prose.Clip(string(which), 500), Archived: archived})
		if err != nil {
			return board.Todo{}, err
		}
		for _, card := range found.Todos {
			if strings.EqualFold(card.Title, string(which)) {
				same = append(same, card)
			}
		}
		like = append(like, found.Todos[:min(len(found.Todos), 5)]...)
	}
	problem := fmt.Sprintf("a todo titled %q is not found", prose.Clip(string(which), 80))
	switch {
	case len(same) == 1:
		return c.Board.Todo(c.Actor, same[0].ID)
	case len(same) > 1:
		problem, like = fmt.Sprintf("%d todos have that title", len(same)), same
	case len(like) == 0:
		return board.Todo{}, fmt.Errorf("%s; todos lists them", problem)
	}
	var offers []string
	for _, card := range like[:min(len(like), 5)] {
		c.sawCard(card)
		offers = append(offers, fmt.Sprintf("%d (%q, %s)", card.ID, prose.Clip(card.Title, 80), card.State))
	}
	return board.Todo{}, fmt.Errorf("%s; give an id, such as %s", problem, strings.Join(offers, ", "))
}

// todoIDs resolves what a todo waits on or stands under.
func (c *Call) todoIDs(all ...ref) ([]int64, error) {
	if len(all) > maxPage {
		return nil, fmt.Errorf("a call can name %d todos; name fewer", maxPage)
	}
	ids := make([]int64, len(all))
	for i, which := range all {
		id, known := which.id()
		if !known && which != "" {
			todo, err := c.todo(which)
			if err != nil {
				return nil, err
			}
			id = todo.ID
		}
		ids[i] = id
	}
	return ids, nil
}

// aTodo is the argument of each action on one todo.
type aTodo struct {
	Todo ref `json:"todo" jsonschema:"its id, or its whole title"`
}

func (a aTodo) which() ref { return a.Todo }

// onTodo makes an action of one that is given its todo.
func onTodo[A interface{ which() ref }](run func(*Call, board.Todo, A) (any, error)) func(*Call, A) (any, error) {
	return func(c *Call, a A) (any, error) {
		todo, err := c.todo(a.which())
		if err != nil {
			return nil, err
		}
		if c.action.Reads && c.Self != "" { // its history and runs name them
			c.sawLanes(todo.Project)
		}
		return run(c, todo, a)
	}
}

// aProject is the argument of each action on one project.
type aProject struct {
	Project ref `json:"project,omitempty" jsonschema:"its name or id; not needed when there is only one"`
}

func (a aProject) where() ref { return a.Project }

// onProject makes an action of one that is given its project.
func onProject[A interface{ where() ref }](run func(*Call, board.Project, A) (any, error)) func(*Call, A) (any, error) {
	return func(c *Call, a A) (any, error) {
		project, err := c.project(a.where())
		if err != nil {
			return nil, err
		}
		return run(c, project, a)
	}
}
