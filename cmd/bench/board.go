package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"eternego/organs/organstest"
	"eternego/persona/board"
)

const manyTodos = 10_000

// backlog is the export of a project whose todos lie in a backlog or are done, some with labels, due dates and dependencies.
func backlog(persona string) ([]byte, error) {
	say := babble(1)
	todos := make([]map[string]any, manyTodos)
	for i := range todos {
		todos[i] = map[string]any{"id": i + 1, "place": i, "lane": 1 + 2*(i%2), "title": say(6), "description": say(60), "acceptance": say(15)}
		if i%10 == 8 {
			todos[i]["depends_on"], todos[i]["labels"], todos[i]["due"] = []int{i - 1}, []string{"soon"}, "2090-01-01"
		}
	}
	return json.Marshal(map[string]any{"format": "eternego board", "version": 1, "projects": []any{map[string]any{
		"name": "Big", "ai": true, "folder": "projects/big", "todos": todos,
		"lanes": []board.Lane{{ID: 1, Name: "Backlog"}, {ID: 2, Name: "Work", Persona: persona, Success: 3}, {ID: 3, Name: "Done", Done: true}},
	}}})
}

func (b *bench) board() error {
	return b.withRig(func(r *rig) error {
		asked := make(chan time.Time, 1)
		mind := organstest.New(func(organstest.Heard) organstest.Answer {
			asked <- time.Now()
			return organstest.Say("Did it.")
		})
		r.server = mind.Serve()
		defer r.server.Close()
		her, err := r.create("Ada", compatible)
		file, failed := backlog(her.ID)
		if err = errors.Join(err, failed, r.root.Write("big.json", file), r.command("board", "import", r.root.Path("big.json")).Run(),
			r.Post(r.ctx, "/api/board/projects/Big", board.ProjectEdit{AutoRun: new(true)}, nil)); err != nil {
			return err
		}
		fetch := func(path string) func(int) error {
			return func(int) error { _, err := r.page(path); return err }
		}
		list := func(flags ...string) func(int) error {
			return func(int) error {
				return r.command(append([]string{"board", "list", "--project", "Big"}, flags...)...).Run()
			}
		}
		measure := func(name string, target float64, work func(int) error) {
			f := figure{name: "10,000 todos: " + name, unit: "ms", target: target}
			if err == nil {
				f.value, err = median(11, work)
				b.report(f)
			}
		}
		measure("the page", 100, fetch("/board/projects/1"))
		measure("all of them through the API", 100, fetch("/api/board/todos?project=Big"))
		measure("a search", 0, fetch("/api/board/todos?project=Big&search=nowhere"))
		measure("board list --json", 100, list("--json"))
		measure("board list", 100, list())

		starts := make([]time.Duration, 21)
		for i := 0; i < len(starts) && err == nil; i++ {
			starts[i], err = r.startTodo(asked)
		}
		if err != nil {
			return err
		}
		b.report(figure{name: "10,000 todos: from filing one to her model's request", unit: "ms", value: middle(starts), target: 20})

		err = r.stop()
		measure("board list --json, with no daemon", 0, list("--json"))
		return errors.Join(err, r.start())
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
