package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"eternego/cycle/plugins/pluginstest"
	"eternego/home"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/persona"
	"eternego/persona/board"
	"eternego/persona/dashboards"
)

const errandTask = "Have the kit say it back."

// colleague works a todo by delegating it, and does what was delegated with a plugin's tool. All else is as worker does.
func colleague(h model.Heard) model.Answer {
	switch last := h.Last(); {
	case h.Consolidating() || !strings.Contains(h.Text(), "todo-") && !strings.Contains(h.Text(), errandTask):
		return worker(h)
	case last.Role == organs.Result:
		return model.Say("Got " + last.Text)
	case strings.Contains(last.Text, errandTask):
		return model.Call("kit_echo", model.Args("text", "an echo"))
	}
	return model.Call("delegate", model.Args("to", "Bo", "task", errandTask))
}

// staff gives the rig a project whose todos Ada passes to Bo, who has a plugin.
func (r *rig) staff() {
	r.t.Helper()
	r.mind.Follow(colleague)
	r.create("Bo")
	r.post("/api/plugins", persona.PluginWish{Name: "kit", Command: pluginstest.Command(), Personas: []string{"Bo"}}, nil)
	r.post(ada("/grant"), home.Grant{Kind: home.GrantDelegate, Target: "Bo"}, nil)
	r.post("/api/board/templates", board.Layout{Name: "one-step", Lanes: []board.LayoutLane{{Name: "Work", Worked: true, Success: new(1)}, {Name: "Done", Done: true}}}, nil)
	r.post("/api/board/projects", board.ProjectDraft{Name: "Many", Template: "one-step", Persona: "Ada"}, nil)
	r.post("/api/board/projects/Many/lanes/Work", board.LaneEdit{MaxAttempts: new(100)}, nil) // each kill costs a todo an attempt
}

// file adds a todo and a dashboard, and remembers those that are acknowledged.
func (r *rig) file() error {
	r.titles++
	title := fmt.Sprintf("todo-%d;", r.titles)
	err := r.try("/api/board/projects/Many/todos", board.TodoDraft{Title: title})
	if err == nil {
		r.todos = append(r.todos, title)
	}
	design := dashboards.Design{DashboardSetup: dashboards.DashboardSetup{Title: title}, Panels: []dashboards.PanelDesign{{Kind: "static", Text: title}}}
	if len(r.dashboards) < 50 && r.try("/api/dashboards", api.NewDashboard{Design: design}) == nil {
		r.dashboards = append(r.dashboards, title)
	}
	return err
}

type exportedTodo struct {
	Title string
	Done  bool
	Runs  []board.Run
}

// exported returns every todo, and how many runs a kill has cut off. With no daemon there is none.
func (r *rig) exported() (todos []exportedTodo, cut int) {
	var all struct {
		Projects []struct{ Todos []exportedTodo }
	}
	_ = r.Get(r.t.Context(), "/api/board/export", &all)
	for _, project := range all.Projects {
		todos = append(todos, project.Todos...)
	}
	for _, todo := range todos {
		for _, run := range todo.Runs {
			if strings.Contains(run.Error, "ended in the middle") {
				cut++
			}
		}
	}
	return todos, cut
}

func (r *rig) boardBusy() bool {
	var p board.Project
	return r.Get(r.t.Context(), "/api/board/projects/Many", &p) != nil || p.Counts.Done < len(r.todos)
}

// checkBoard holds that each acknowledged todo is there and done by exactly one run that went all the way, and each dashboard is there.
func (r *rig) checkBoard() {
	r.t.Helper()
	r.await("the end of the board's work", func() bool {
		todos, _ := r.exported()
		return !slices.ContainsFunc(todos, func(todo exportedTodo) bool { return !todo.Done })
	})
	todos, _ := r.exported()
	var listed []dashboards.Listed
	r.get("/api/dashboards", &listed)
	for _, title := range r.todos {
		at := slices.IndexFunc(todos, func(todo exportedTodo) bool { return todo.Title == title })
		if at < 0 {
			r.t.Fatalf("%s is lost", title)
		}
		if whole := slices.DeleteFunc(todos[at].Runs, func(run board.Run) bool { return run.Status != board.RunOK }); len(whole) != 1 {
			r.t.Fatalf("%s was done %d times", title, len(whole))
		} else {
			r.wantIn(whole[0].Reply, "an echo")
		}
	}
	for _, title := range r.dashboards {
		if !slices.ContainsFunc(listed, func(d dashboards.Listed) bool { return d.Title == title && d.Panels == 1 }) {
			r.t.Errorf("the dashboard %s is lost", title)
		}
	}
}

func TestKilledInARunThatDelegatesToAPlugin(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.staff()
	cut := 0
	r.killDuring(100, func(strike func()) landing {
		r.whileAlive(r.boardBusy)
		r.mind.Forget()
		strike()
		filed := r.file() == nil
		r.whileAlive(r.boardBusy)
		r.kill()
		r.start()
		before := cut
		_, cut = r.exported()
		return landed(cut > before, filed && cut == before && len(r.mind.Heard()) >= 4)
	})
	if r.checkBoard(); len(r.dashboards) == 0 {
		t.Error("no dashboard was acknowledged")
	}
	r.check()
}
