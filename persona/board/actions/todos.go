package actions

import (
	"cmp"
	"errors"
	"fmt"

	"eternego/persona/board"
)

// firstProject is what a persona makes when she is asked to file a todo and sees no project.
const firstProject = "Inbox"

func todoWrites() []*Action {
	return []*Action{
		write("file_todo", "File a todo", "Hand work over. It lands in the project's new-todo lane.", fileTodo),
		write("create_todo", "Create a todo in a lane", "Make a todo in the lane that you name.", onProject(createTodo)),
		write("update_todo", "Change a todo", "Replace what you name of a todo. null clears.", steering(updateTodo)).destroys().
			clearing(map[string]string{"description": `""`, "acceptance": `""`, "due": `""`, "parent": `""`, "labels": "[]"}),
		write("move_todo", "Move a todo", "Take a todo to another lane, or reorder it. Moving it into the done lane completes it.", steering(moveTodo)),
		write("retry_todo", "Retry a todo", "Give a todo that was handed back another go in its lane.", steering(func(c *Call, todo board.Todo, a reasoned) (board.Todo, error) {
			return c.Board.Retry(c.Actor, todo.ID, a.Reason)
		})),
		write("run_todo", "Ask for a run", "Ask for one run of a todo, even with auto-run off. It waits for room in its lane.", steering(func(c *Call, todo board.Todo, a reasoned) (board.Todo, error) {
			return c.Board.RequestRun(c.Actor, todo.ID, a.Reason)
		})),
		write("stop_run", "Stop a run", "End a todo's live run. The todo becomes hands off, so you no longer see it.", onTodo(func(c *Call, todo board.Todo, _ aTodo) (any, error) {
			return object{"id": todo.ID, "stopped": true, "hands_off": true}, c.Board.Stop(c.Actor, todo.ID)
		})),
		write("mark_hands_off", "Hand a todo to the person", "Give a todo back to the person. No AI sees it, or anything under it, until they clear that.", onTodo(handsOff)),
		write("set_todo_dependencies", "Set dependencies", "Replace the list of todos that a todo waits on; [] frees it.", steering(setDependencies)).inRun(),
		write("archive_todo", "Archive a todo", "Put a todo away, which stops its run. restore_todo brings it back.", steering(func(c *Call, todo board.Todo, _ aTodo) (board.Todo, error) {
			return c.Board.Archive(c.Actor, todo.ID)
		})),
		write("restore_todo", "Restore a todo", "Return an archived todo to its lane.", steering(func(c *Call, todo board.Todo, _ aTodo) (board.Todo, error) {
			return c.Board.Restore(c.Actor, todo.ID)
		})),
		write("delete_todo", "Delete a todo for good", "Delete a todo with its thread, history and runs. It cannot be undone; archive_todo can.", onTodo(deleteTodo)).destroys(),
	}
}

// steering makes an action of a change that can set personas to work on a todo.
func steering[A interface{ which() ref }](change func(*Call, board.Todo, A) (board.Todo, error)) func(*Call, A) (any, error) {
	return onTodo(func(c *Call, todo board.Todo, a A) (any, error) {
		if err := c.allowOn(todo); err != nil {
			return nil, err
		}
		changed, err := change(c, todo, a)
		if err != nil { // a refusal may quote it, and those around it
			c.sawCard(todo.Card)
			c.cardViews(append(todo.WaitsOn, todo.Pieces...))
		}
		return c.changed(changed, err)
	})
}

type reasoned struct {
	aTodo
	Reason string `json:"reason,omitempty" jsonschema:"its next run is told this"`
}

type fileArgs struct {
	Title       string `json:"title"`
	Description string `json:"description,omitempty" jsonschema:"what to do, and why"`
	Acceptance  string `json:"acceptance,omitempty" jsonschema:"what done means; the work is judged by it"`
	aProject
	Due       string   `json:"due,omitempty" jsonschema:"a day, as 2030-05-01"`
	Labels    []string `json:"labels,omitempty"`
	Parent    ref      `json:"parent,omitempty" jsonschema:"the todo that it is a piece of"`
	DependsOn []ref    `json:"depends_on,omitempty" jsonschema:"the todos that it waits on"`
}

func fileTodo(c *Call, a fileArgs) (any, error) {
	if a.Project == "" && c.Actor.Kind == board.ByPersona {
		all, err := c.Board.Projects(c.Actor)
		if err == nil && len(all) == 0 {
			_, err = c.Board.CreateProject(c.Actor, board.ProjectDraft{Name: firstProject})
		}
		if err != nil {
			return nil, err
		}
	}
	project, err := c.project(a.Project)
	if err != nil {
		return nil, err
	}
	return createTodo(c, project, createArgs{fileArgs: a})
}

type createArgs struct {
	Lane ref `json:"lane" jsonschema:"its name or id"`
	fileArgs
}

func createTodo(c *Call, project board.Project, a createArgs) (any, error) {
	related, err := c.todoIDs(append([]ref{a.Parent}, a.DependsOn...)...)
	if err != nil {
		return nil, err
	}
	draft := board.TodoDraft{Title: a.Title, Description: a.Description, Acceptance: a.Acceptance, Due: a.Due, Labels: a.Labels, Parent: related[0], DependsOn: related[1:]}
	lane := landing(project)
	if a.Lane != "" {
		lane, err = project.Lane(string(a.Lane))
		draft.Lane = lane.ID
	}
	if err == nil && worked(lane) {
		err = c.allow(fmt.Sprintf("in %s, for %s", project.Name, cmp.Or(lane.PersonaName, lane.Team, lane.Name)))
	}
	if err != nil {
		return nil, err
	}
	todo, err := c.Board.AddTodo(c.Actor, project.ID, draft)
	if err != nil {
		return nil, err
	}
	return struct {
		cardView
		ProjectName string `json:"project_name"`
	}{c.cardView(todo.Card), project.Name}, nil
}

type updateArgs struct {
	aTodo
	Title       *string   `json:"title,omitempty"`
	Description *string   `json:"description,omitempty"`
	Acceptance  *string   `json:"acceptance,omitempty"`
	Due         *string   `json:"due,omitempty" jsonschema:"a day, as 2030-05-01"`
	Labels      *[]string `json:"labels,omitempty"`
	Parent      *ref      `json:"parent,omitempty"`
}

func updateTodo(c *Call, todo board.Todo, a updateArgs) (board.Todo, error) {
	edit := board.TodoEdit{Title: a.Title, Description: a.Description, Acceptance: a.Acceptance, Due: a.Due, Labels: a.Labels}
	if a.Parent != nil {
		parent, err := c.todoIDs(*a.Parent)
		if err != nil {
			return todo, err
		}
		edit.Parent = &parent[0]
	}
	return c.Board.EditTodo(c.Actor, todo.ID, edit)
}

type moveArgs struct {
	aTodo
	Lane     ref    `json:"lane,omitempty" jsonschema:"its name or id; its own if left out"`
	Position *int   `json:"position,omitempty" jsonschema:"in that lane, from 0; last if left out"`
	Reason   string `json:"reason,omitempty" jsonschema:"its next run is told this"`
}

func moveTodo(c *Call, todo board.Todo, a moveArgs) (board.Todo, error) {
	project, err := c.Board.Project(c.Actor, todo.Project)
	if err != nil {
		return todo, err
	}
	lane, err := laneID(project, a.Lane)
	if err != nil {
		return todo, err
	}
	return c.Board.Move(c.Actor, todo.ID, board.TodoMove{Lane: lane, Position: a.Position, Reason: a.Reason})
}

type handsOffArgs struct {
	aTodo
	Reason string `json:"reason" jsonschema:"why it needs the person; it goes on the todo's thread"`
}

func handsOff(c *Call, todo board.Todo, a handsOffArgs) (any, error) {
	return object{"id": todo.ID, "hands_off": true}, c.Board.SetHandsOff(c.Actor, todo.ID, true, a.Reason)
}

type dependenciesArgs struct {
	aTodo
	DependsOn []ref `json:"depends_on" jsonschema:"ids or whole titles"`
}

func setDependencies(c *Call, todo board.Todo, a dependenciesArgs) (board.Todo, error) {
	on, err := c.todoIDs(a.DependsOn...)
	if err != nil {
		return todo, err
	}
	todo, err = c.Board.SetDependencies(c.Actor, todo.ID, on)
	c.Outside = c.Outside || errors.Is(err, board.ErrConflict) // a loop is named, whoever wrote its titles
	return todo, err
}

func deleteTodo(c *Call, todo board.Todo, _ aTodo) (any, error) {
	if err := c.allowOn(todo); err != nil {
		return nil, err
	}
	return object{"id": todo.ID, "deleted": true}, c.Board.DeleteTodo(c.Actor, todo.ID)
}
