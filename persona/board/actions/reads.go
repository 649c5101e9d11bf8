package actions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"eternego/home/prose"
	"eternego/persona/board"
)

const withheld = "(withheld, since you may not ask her)"

// aList is the arguments of a list that belongs to one todo.
type aList struct {
	aTodo
	paging
}

func reads() []*Action {
	return []*Action{
		read("projects", "List projects", "The projects that have AI on, with their lanes and how many todos are in each state.", projects),
		read("lanes", "See a project's lanes", "A project's standing context, and its lanes with their personas, routes and limits.", onProject(lanes)),
		read("todos", "List todos", "Summaries of todos in board order, each with its state and the reason for it.", todos),
		read("request", "Read a todo", "One todo in full, with its pieces and the latest word on its thread.", onTodo(request)),
		read("todo_notes", "Read a todo's thread", "A todo's notes, reports and verdicts, oldest first.", onTodo(todoNotes)),
		read("todo_history", "Read a todo's history", "Every change to a todo, with who made it and why, oldest first.", onTodo(todoHistory)),
		read("blockers", "See dependencies", "The todos that a todo waits on, and those that wait on it.", onTodo(blockers)),
		read("runs", "List a todo's runs", "Each go that a persona had at a todo, newest first.", onTodo(runs)),
		read("run_events", "Read a run's log", "What a run said and called, and what came of it, oldest first.", runEvents),
		read("artifacts", "List artifacts", "The files and links made for a todo. Those of the source client are unverified.", onTodo(artifacts)),
		read("agents", "See who works where", "The personas who work lanes, and their lanes.", agents),
		read("spend", "See what runs have cost", "Runs and tokens since a time, by project and persona.", spend),
		read("board_templates", "List board templates", "The sets of lanes that a project can start with. Routes are indexes into lanes.", boardTemplates),
		read("changes", "Follow changes", "The projects and todos that changed after a cursor, and those that are gone. Apply gone first, and ask again while more is true.", changes),
	}
}

func projects(c *Call, a paging) (any, error) {
	all, err := c.Board.Projects(c.Actor)
	return list(c, "projects", all, a, c.projectView), err
}

func lanes(c *Call, p board.Project, _ aProject) (any, error) {
	c.saw(p.Writers["description"], p.Writers["context"])
	return object{"project": p.ID, "name": p.Name, "description": p.Description, "context": p.Context, "auto_run": p.AutoRun, "lanes": laneViews(p)}, nil
}

type todosArgs struct {
	Project ref    `json:"project,omitempty" jsonschema:"its name or id; all projects if left out"`
	Lane    ref    `json:"lane,omitempty" jsonschema:"its name or id"`
	State   string `json:"state,omitempty" jsonschema:"open, queued, running, waiting, blocked, parked, handed back, done or archived"`
	Search  string `json:"search,omitempty" jsonschema:"words that are all in its texts"`
	Label   string `json:"label,omitempty"`
	Parent  ref    `json:"parent,omitempty" jsonschema:"only the pieces of this todo"`
	DueBy   string `json:"due_by,omitempty" jsonschema:"a day, as 2030-05-01"`
	paging
}

func todos(c *Call, a todosArgs) (any, error) {
	filter := board.Filter{Search: a.Search, Label: a.Label, DueBy: a.DueBy}
	filter.Offset, filter.Limit = a.bounds(c)
	switch state := board.State(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(a.State)), "_", " ")); state {
	case "", "all":
	case "open":
		filter.Open = true
	case board.Archived:
		filter.Archived = true
	case board.Queued, board.Running, board.Waiting, board.Blocked, board.Parked, board.HandedBack, board.Done:
		filter.State = state
	default:
		return nil, errors.New("a state is " + c.action.Schema().Properties["state"].Description)
	}
	if a.Project != "" || a.Lane != "" {
		project, err := c.project(a.Project)
		if err != nil {
			return nil, err
		}
		filter.Project = project.ID
		if filter.Lane, err = laneID(project, a.Lane); err != nil {
			return nil, err
		}
	}
	parent, err := c.todoIDs(a.Parent)
	if err != nil {
		return nil, err
	}
	filter.Parent = parent[0]
	found, err := c.Board.Todos(c.Actor, filter)
	return page(c, "todos", found.Todos, filter.Offset, found.Total, c.cardView), err
}

// laneID is 0 for no lane.
func laneID(project board.Project, which ref) (int64, error) {
	if which == "" {
		return 0, nil
	}
	lane, err := project.Lane(string(which))
	return lane.ID, err
}

func request(c *Call, todo board.Todo, _ aTodo) (any, error) {
	project, err := c.Board.Project(c.Actor, todo.Project)
	if err != nil {
		return nil, err
	}
	thread, err := c.Board.Thread(c.Actor, todo.ID)
	if err != nil {
		return nil, err
	}
	c.saw(project.Writers["name"], todo.Writers["description"], todo.Writers["acceptance"])
	view := struct {
		cardView
		ProjectName string      `json:"project_name"`
		Description string      `json:"description,omitempty"`
		Acceptance  string      `json:"acceptance,omitempty"`
		Created     string      `json:"created"`
		PiecesTotal int         `json:"pieces_total,omitempty"`
		Pieces      []cardView  `json:"pieces,omitempty"`
		NotesTotal  int         `json:"notes_total,omitempty"`
		Latest      *remarkView `json:"latest,omitempty"`
	}{c.cardView(todo.Card), project.Name, todo.Description, todo.Acceptance, stamp(todo.Created), len(todo.Pieces), c.cardViews(todo.Pieces), len(thread), nil}
	if len(thread) > 0 {
		view.Latest = new(c.remarkView(thread[len(thread)-1]))
		view.Latest.Text = prose.Clip(view.Latest.Text, longestIn)
	}
	return view, nil
}

func todoNotes(c *Call, todo board.Todo, a aList) (any, error) {
	thread, err := c.Board.Thread(c.Actor, todo.ID)
	return list(c, "notes", thread, a.paging, c.remarkView), err
}

func todoHistory(c *Call, todo board.Todo, a aList) (any, error) {
	type view struct {
		Kind   string   `json:"kind"`
		From   string   `json:"from,omitempty"`
		To     string   `json:"to,omitempty"`
		Fields []string `json:"fields,omitempty"`
		By     string   `json:"by"`
		Reason string   `json:"reason,omitempty"`
		Time   string   `json:"time"`
	}
	history, err := c.Board.History(c.Actor, todo.ID)
	return list(c, "events", history, a.paging, func(e board.HistoryEvent) view {
		return view{e.Kind, e.From, e.To, e.Fields, c.signature(e.By), prose.Clip(e.Reason, longestIn), stamp(e.Time)}
	}), err
}

func blockers(c *Call, todo board.Todo, a aList) (any, error) {
	return object{"waits_on": list(c, "todos", todo.WaitsOn, a.paging, c.cardView), "blocks": list(c, "todos", todo.Blocks, a.paging, c.cardView)}, nil
}

func runs(c *Call, todo board.Todo, a aList) (any, error) {
	type view struct {
		ID        int64           `json:"id"`
		Lane      string          `json:"lane"`
		Persona   string          `json:"persona"`
		Model     string          `json:"model,omitempty"`
		Status    board.RunStatus `json:"status"`
		Outcome   string          `json:"outcome,omitempty"`
		Verdict   string          `json:"verdict,omitempty"`
		Reply     string          `json:"reply,omitempty"`
		Error     string          `json:"error,omitempty"`
		Approval  string          `json:"waits_for_approval,omitempty"`
		TokensIn  int64           `json:"tokens_in"`
		TokensOut int64           `json:"tokens_out"`
		ToolCalls int             `json:"tool_calls"`
		Started   string          `json:"started"`
		Ended     string          `json:"ended,omitempty"`
	}
	all, err := c.Board.Runs(c.Actor, todo.ID)
	return list(c, "runs", all, a.paging, func(r board.Run) view {
		c.Outside = c.Outside || r.Reply+r.Error+r.Approval != ""
		if r.Approval != "" && c.Reach(r.Persona) != nil { // it quotes her call
			r.Approval = withheld
		}
		return view{
			r.ID, r.Lane, r.PersonaName, r.Model, r.Status, r.Outcome, r.Verdict, prose.Clip(r.Reply, longestIn), prose.Clip(r.Error, longestIn), prose.Clip(r.Approval, longestIn),
			r.TokensIn, r.TokensOut, r.ToolCalls, stamp(r.Started), stamp(r.Ended),
		}
	}), err
}

type runEventsArgs struct {
	Run  int64 `json:"run" jsonschema:"its id, from runs"`
	From int   `json:"from,omitempty" jsonschema:"the n of the first event wanted"`
	paging
}

func runEvents(c *Call, a runEventsArgs) (any, error) {
	run, err := c.Board.Run(c.Actor, a.Run)
	if err != nil {
		return nil, err
	}
	private := c.Reach(run.Persona) != nil // her calls and their results hold her memory, and the files that she alone is granted
	events, err := c.Board.RunEvents(c.Actor, a.Run, a.From)
	return list(c, "events", events, a.paging, func(e board.RunEvent) board.RunEvent {
		if private && e.Kind != board.EventText && e.Kind != board.EventError {
			e.Text = withheld
		}
		c.Outside, e.Time = true, e.Time.UTC().Truncate(time.Second)
		return e
	}), err
}

func artifacts(c *Call, todo board.Todo, a aList) (any, error) {
	all, err := c.Board.Artifacts(c.Actor, todo.ID)
	return list(c, "artifacts", all, a.paging, c.artifactView), err
}

func agents(c *Call, a paging) (any, error) {
	type place struct {
		Project string `json:"project"`
		Lane    string `json:"lane"`
	}
	type view struct {
		Name         string   `json:"name"`
		Capabilities []string `json:"capabilities,omitempty"`
		Available    bool     `json:"available"` // and not why, which may quote her provider's address
		Running      int      `json:"running"`
		Lanes        []place  `json:"lanes"`
	}
	all, err := c.Board.Projects(c.Actor)
	if err != nil {
		return nil, err
	}
	hands, err := c.Board.Hands(c.Actor)
	return list(c, "agents", hands, a, func(h board.Hand) view {
		her := view{h.Name, h.Capabilities, h.Unable == "", h.Running, []place{}}
		for _, project := range all {
			for _, lane := range project.Lanes {
				if slices.Contains(h.Lanes, lane.ID) && len(her.Lanes) < maxPage {
					c.saw(project.Writers["name"], project.Writers["lanes"])
					her.Lanes = append(her.Lanes, place{project.Name, lane.Name})
				}
			}
		}
		return her
	}), err
}

type spendArgs struct {
	Since string `json:"since,omitempty" jsonschema:"as 2030-05-01 or 2030-05-01T09:00:00Z; all time if left out"`
	paging
}

func spend(c *Call, a spendArgs) (any, error) {
	since, err := time.Parse(time.RFC3339, a.Since)
	if err != nil && a.Since != "" {
		if since, err = time.ParseInLocation(time.DateOnly, a.Since, time.Local); err != nil {
			return nil, fmt.Errorf("%q is not a time; write it like 2030-05-01 or 2030-05-01T09:00:00Z", prose.Clip(a.Since, 40))
		}
	}
	all, err := c.Board.Spend(c.Actor, since)
	return list(c, "spend", all, a.paging, func(s board.Spending) board.Spending {
		project, err := c.Board.Project(c.Actor, s.Project)
		c.Outside = c.Outside || err != nil
		c.saw(project.Writers["name"])
		return s
	}), err
}

func boardTemplates(c *Call, a paging) (any, error) {
	all, err := c.Board.Templates(c.Actor)
	return list(c, "templates", all, a, func(layout board.Layout) board.Layout {
		c.Outside = c.Outside || !layout.BuiltIn // a saved one is not signed
		return layout
	}), err
}

type changesArgs struct {
	Cursor int64 `json:"cursor,omitempty" jsonschema:"from the last answer; leave out at first"`
	Limit  int   `json:"limit,omitempty" jsonschema:"200 if left out, at most 1000"`
}

func changes(c *Call, a changesArgs) (any, error) {
	delta, err := c.Board.Changes(c.Actor, a.Cursor, a.Limit)
	projects, todos := []projectView{}, []cardView{}
	for _, project := range delta.Projects {
		projects = append(projects, c.projectView(project))
	}
	for _, card := range delta.Todos {
		todos = append(todos, c.cardView(card))
	}
	return object{"projects": projects, "todos": todos, "gone": append([]board.Tombstone{}, delta.Gone...), "cursor": delta.Cursor, "more": delta.More}, err
}
