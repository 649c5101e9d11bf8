package api

import (
	"net/http"

	"eternego/persona/board"
)

// OnBoard names a todo, a note, a run or an artifact in a path.
type OnBoard struct {
	Number int64 `path:"number" minimum:"1" doc:"Its id."`
}

type withNumber[T any] struct {
	OnBoard
	Body T
}

// TodoFilter picks todos. Each part that is given narrows it.
type TodoFilter struct {
	Paged
	Lane     string `query:"lane" doc:"Its id or name; it needs a project."`
	Parent   int64  `query:"parent"`
	State    string `query:"state" enum:"queued,running,waiting,blocked,parked,handed back,done,archived"`
	Label    string `query:"label"`
	Search   string `query:"search" doc:"Words that are all in its title, description or acceptance; or #id."`
	DueBy    string `query:"due_by" doc:"Open, and due on this day or sooner."`
	Open     bool   `query:"open" doc:"Not done."`
	Archived bool   `query:"archived" doc:"The archived ones, in place of the others."`
}

func (in TodoFilter) within(project board.Project) (filter board.Filter, err error) {
	var lane board.Lane
	if in.Lane != "" && project.ID == 0 {
		err = &Problem{"a lane belongs to a project; name the project too", http.StatusBadRequest}
	} else if in.Lane != "" {
		lane, err = project.Lane(in.Lane)
	}
	return board.Filter{
		Project: project.ID, Lane: lane.ID, Parent: in.Parent, State: board.State(in.State), Label: in.Label, Search: in.Search,
		DueBy: in.DueBy, Open: in.Open, Archived: in.Archived, Offset: in.Offset, Limit: in.Limit,
	}, err
}

// TodoReason says why, for the todo's history and its next run.
type TodoReason struct {
	Reason string `json:"reason,omitempty"`
}

// TodoHandsOff sets or clears hands off.
type TodoHandsOff struct {
	On     bool   `json:"on"`
	Reason string `json:"reason,omitempty"`
}

// TodoDependencies is all that a todo waits on.
type TodoDependencies struct {
	On []int64 `json:"on"`
}

func (r *routes) boardLists() {
	you := board.Person()
	type anywhere struct {
		AnyProject
		TodoFilter
	}
	onBoard(r, "GET /todos", "Todos in board order", func(b *board.Board, in *anywhere) (board.Cards, error) {
		project, err := in.find(b)
		if err != nil {
			return board.Cards{}, err
		}
		filter, err := in.within(project)
		if err != nil {
			return board.Cards{}, err
		}
		return b.Todos(you, filter)
	})
	type here struct {
		OfProject
		TodoFilter
	}
	inProject(r, "GET", "/columns", "A project's todos by lane; offset and limit count in each", func(b *board.Board, p board.Project, in *here) (board.Columns, error) {
		filter, err := in.within(p)
		if err != nil {
			return board.Columns{}, err
		}
		return b.Columns(you, filter)
	})
	onBoard(r, "GET /handed-back", "All that was handed back, latest run first", func(b *board.Board, in *Paged) (board.Cards, error) {
		return b.HandedBack(you, in.Offset, in.Limit)
	})
}

func (r *routes) boardTodos() {
	you := board.Person()
	inProject(r, "POST", "/todos", "File a todo", func(b *board.Board, p board.Project, in *withProject[board.TodoDraft]) (board.Todo, error) {
		return b.AddTodo(you, p.ID, in.Body)
	})
	plain := func(route, summary string, run func(*board.Board, board.Actor, int64) (board.Todo, error)) {
		onBoard(r, route, summary, func(b *board.Board, in *OnBoard) (board.Todo, error) { return run(b, you, in.Number) })
	}
	plain("GET /todos/{number}", "A todo in full", (*board.Board).Todo)
	plain("POST /todos/{number}/unsplit", "Make an umbrella an ordinary todo", (*board.Board).Unsplit)
	plain("POST /todos/{number}/archive", "Put a todo away, and stop its run", (*board.Board).Archive)
	plain("POST /todos/{number}/restore", "Return an archived todo to its lane", (*board.Board).Restore)
	onBoard(r, "POST /todos/{number}", "Change a todo's texts, due date, labels or parent", func(b *board.Board, in *withNumber[board.TodoEdit]) (board.Todo, error) {
		return b.EditTodo(you, in.Number, in.Body)
	})
	onBoard(r, "DELETE /todos/{number}", "Delete a todo for good; its artifacts stay", func(b *board.Board, in *OnBoard) (Done, error) {
		return Done{"deleted"}, b.DeleteTodo(you, in.Number)
	})
	onBoard(r, "POST /todos/{number}/move", "Reorder a todo, or take it to another lane", func(b *board.Board, in *withNumber[board.TodoMove]) (board.Todo, error) {
		return b.Move(you, in.Number, in.Body)
	})
	onBoard(r, "POST /todos/{number}/complete", "Complete a todo", func(b *board.Board, in *OnBoard) (board.Todo, error) {
		return b.SetDone(you, in.Number, true)
	})
	onBoard(r, "POST /todos/{number}/reopen", "Reopen a todo", func(b *board.Board, in *OnBoard) (board.Todo, error) {
		return b.SetDone(you, in.Number, false)
	})
	onBoard(r, "POST /todos/{number}/dependencies", "Replace the list of todos that one waits on", func(b *board.Board, in *withNumber[TodoDependencies]) (board.Todo, error) {
		return b.SetDependencies(you, in.Number, in.Body.On)
	})
	onBoard(r, "POST /todos/{number}/hands-off", "Hide a todo from AI, or show it again", func(b *board.Board, in *withNumber[TodoHandsOff]) (board.Todo, error) {
		if err := b.SetHandsOff(you, in.Number, in.Body.On, in.Body.Reason); err != nil {
			return board.Todo{}, err
		}
		return b.Todo(you, in.Number)
	})
	onBoard(r, "POST /todos/{number}/retry", "Give a todo's lane another go at it", func(b *board.Board, in *withNumber[TodoReason]) (board.Todo, error) {
		return b.Retry(you, in.Number, in.Body.Reason)
	})
	onBoard(r, "POST /todos/{number}/run", "Ask for one run, even with auto-run off", func(b *board.Board, in *withNumber[TodoReason]) (board.Todo, error) {
		return b.RequestRun(you, in.Number, in.Body.Reason)
	})
	onBoard(r, "POST /todos/{number}/stop", "End a todo's live run, and set hands off", func(b *board.Board, in *OnBoard) (board.Todo, error) {
		if err := b.Stop(you, in.Number); err != nil {
			return board.Todo{}, err
		}
		return b.Todo(you, in.Number)
	})
}
