package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/board"
)

// backlog is the export of a project whose todos lie in a backlog or are done, some with labels and due dates.
// A tenth are one chain of dependencies, and the first has a thousand long notes.
func backlog(worker string, size int) ([]byte, error) {
	say := babble(1)
	todos := make([]map[string]any, size)
	for i := range todos {
		todos[i] = map[string]any{"id": i + 1, "place": i, "lane": 1 + 2*(i%2), "title": say(6), "description": say(60), "acceptance": say(15)}
		if i%10 == 8 {
			todos[i]["depends_on"], todos[i]["labels"], todos[i]["due"] = []int{max(1, i-9)}, []string{"soon"}, "2090-01-01"
		}
	}
	notes := make([]board.Remark, 1000)
	for i := range notes {
		notes[i] = board.Remark{Text: say(400), By: board.Person()}
	}
	todos[0]["thread"] = notes
	return json.Marshal(map[string]any{"format": "eternego board", "version": 1, "projects": []any{map[string]any{
		"name": "Big", "ai": true, "folder": "projects/big", "todos": todos,
		"lanes": []board.Lane{{ID: 1, Name: "Backlog"}, {ID: 2, Name: "Work", Persona: worker, Success: 3}, {ID: 3, Name: "Done", Done: true}},
	}}})
}

func (b *bench) board(size int) error {
	label := humanize.Comma(int64(size)) + " todos"
	return b.withRig(func(r *rig) error {
		asked := make(chan time.Time, 1)
		mind := organstest.New(func(organstest.Heard) organstest.Answer {
			asked <- time.Now()
			return organstest.Say("Did it.")
		})
		r.server = mind.Serve()
		defer r.server.Close()
		her, err := r.create("Ada", compatible)
		file, failed := backlog(her.ID, size)
		if err = errors.Join(err, failed, r.root.Write("big.json", file)); err != nil {
			return err
		}
		tools, err := r.calling(persona.KeySwitches{}, `projects {}`, `lanes {"project":"Big"}`, `todos {"project":"Big"}`, `todos {"search":"nowhere"}`,
			`request {"todo":1}`, `todo_notes {"todo":1}`, fmt.Sprintf(`blockers {"todo":%d}`, size-1), `changes {}`, `create_todo {"project":"Big","lane":"Backlog","title":"Weed"}`)
		if err = cmp.Or(err, b.timeEach(label, 1, r.running("board import big.json", "board export -o again.json")),
			r.Post(r.ctx, "/api/board/projects/Big", board.ProjectEdit{AutoRun: new(true)}, nil)); err != nil {
			return err
		}
		list := r.running("board list --project Big", "board list --project Big --json", "board show 1", "board add Weed --project Big")
		err = cmp.Or(b.slowest(label+": page", 100, r.fetching("/board", "/board/projects/1", "/board/projects/1/list", "/board/todos/1", fmt.Sprint("/board/todos/", size-1))),
			b.slowest(label+": route", 100, r.fetching("/api/board/todos?project=Big", "/api/board/todos?project=Big&search=nowhere", "/api/board/todos/1/thread")),
			b.slowest(label+": MCP tool", 100, tools), b.slowest(label+": command", 100, list))

		starts := make([]time.Duration, 21)
		for i := 0; i < len(starts) && err == nil; i++ {
			starts[i], err = r.startTodo(asked)
		}
		if err != nil {
			return err
		}
		b.report(figure{name: label + ": from filing one to her model's request", unit: "ms", value: middle(starts), target: 20})
		return r.without(func() error { return b.slowest(label+": command, no daemon", 0, list) })
	})
}

// startTodo files a todo in the lane Work, times it until the model is asked, and waits for it to be done.
func (r *rig) startTodo(asked <-chan time.Time) (took time.Duration, err error) {
	var todo board.Todo
	began := time.Now()
	if err := r.Post(r.ctx, "/api/board/projects/Big/todos", board.TodoDraft{Title: "Weed", Lane: 2}, &todo); err != nil {
		return 0, err
	}
	select {
	case at := <-asked:
		took = at.Sub(began)
	case <-time.After(time.Minute):
		return 0, fmt.Errorf("the todo never started: %s", todo.Reason)
	}
	for !todo.Done && err == nil {
		time.Sleep(20 * time.Millisecond)
		err = r.Get(r.ctx, fmt.Sprint("/api/board/todos/", todo.ID), &todo)
	}
	return took, err
}
