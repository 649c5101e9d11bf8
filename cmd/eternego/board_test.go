package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	model "eternego/organs/organstest"
	"eternego/persona/board"
)

// untilPrinted is "until PATTERN ARGS..." in a script: it repeats a command of eternego until its output matches.
func untilPrinted(ts *testscript.TestScript, _ bool, args []string) {
	for range 600 {
		if ts.Exec("eternego", args[1:]...) == nil && regexp.MustCompile(args[0]).MatchString(ts.ReadFile("stdout")) {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	ts.Fatalf("%s was never printed", args[0])
}

// workOrReview reports on a todo that has no report, and passes one that has. It sends every tenth back once.
func workOrReview(h model.Heard) model.Answer {
	switch todo := h.Last().Text; {
	case h.Consolidating():
		return model.Say(`{"edits":[],"digest":"Todos."}`)
	case !strings.Contains(todo, "goes on to Review"):
		return model.Say("Did it.")
	case strings.Contains(todo, "0;") && !strings.Contains(todo, "Latest verdict"):
		return model.Say("FAIL once more")
	}
	return model.Say("PASS")
}

func TestTodosAreWorkedToTheEndThroughKills(t *testing.T) {
	todos, limits := 1000, map[string]int{"Work": 3, "Review": 2}
	if testing.Short() {
		todos = 60
	}
	t.Parallel()
	r := newRig(t)
	r.mind.Follow(workOrReview)
	r.create("Bo")
	post := func(path string, in any) { r.post(path, in, nil) }
	get := func(path string, out any) { r.get("/api/board"+path, out) }
	post("/api/board/projects", board.ProjectDraft{Name: "Many", Template: "work-review", Personas: map[string]string{"Work": "Ada", "Review": "Bo"}})
	post("/api/board/projects/Many", board.ProjectEdit{AutoRun: new(false)})
	for lane, limit := range limits { // each kill costs the todos that it catches an attempt
		post("/api/board/projects/Many/lanes/"+lane, board.LaneEdit{WIPLimit: &limit, MaxAttempts: new(100)})
	}
	for n := 1; n <= todos; n++ {
		draft := board.TodoDraft{Title: fmt.Sprintf("job-%d;", n)}
		if n%7 == 0 {
			draft.DependsOn = []int64{int64(n - 1)}
		}
		post("/api/board/projects/Many/todos", draft)
	}
	post("/api/board/projects/Many", board.ProjectEdit{AutoRun: new(true)})

	// Each daemon lives until a few more todos are done, however slow the machine is, and dies in the middle of the next ones.
	random, kills := r.random, 0
	var p board.Project
	for deadline := time.Now().Add(8 * time.Minute); p.Counts.Done < todos; kills++ {
		for goal := min(p.Counts.Done+1+random.IntN(todos/20+5), todos); p.Counts.Done < goal; {
			time.Sleep(time.Duration(random.Int64N(int64(20 * time.Millisecond))))
			if get("/projects/Many", &p); p.Counts.HandedBack+p.Counts.Parked > 0 || time.Now().After(deadline) {
				t.Fatalf("after %d kills the work has stalled: %+v", kills, p.Counts)
			}
		}
		r.kill()
		r.must(r.mind.Malformed())
		r.mind.Forget()
		r.start()
	}

	var all struct {
		Projects []struct {
			Todos []struct {
				Title   string
				Done    bool
				Runs    []board.Run
				Thread  []board.Remark
				History []board.HistoryEvent
			}
		}
	}
	get("/export", &all)
	var runs []board.Run
	cut := 0
	for _, todo := range all.Projects[0].Todos {
		var story []string
		for _, run := range todo.Runs {
			if run.Status == board.RunOK {
				story = append(story, run.Lane+run.Verdict)
			} else if cut++; !strings.Contains(run.Error, "ended in the middle") {
				t.Errorf("a run of %s is %s: %s", todo.Title, run.Status, run.Error)
			}
		}
		completions := len(slices.DeleteFunc(todo.History, func(e board.HistoryEvent) bool { return e.Kind != "complete" }))
		if told := strings.Join(story, " "); !todo.Done || completions != 1 || len(todo.Thread) != len(story) || strings.Count(told, "PASS") != 1 || !strings.HasSuffix(told, "Work ReviewPASS") {
			t.Errorf("%s: done %v, completed %d times, %d remarks, runs %s", todo.Title, todo.Done, completions, len(todo.Thread), told)
		}
		runs = append(runs, todo.Runs...)
	}
	busiest := map[string]int{}
	for _, run := range runs {
		live := 0
		for _, other := range runs {
			if other.Lane == run.Lane && !other.Started.After(run.Started) && other.Ended.After(run.Started) {
				live++
			}
		}
		busiest[run.Lane] = max(busiest[run.Lane], live)
	}
	t.Logf("%d kills cut off %d of %d runs; the most at once: %v", kills, cut, len(runs), busiest)
	if found := len(all.Projects[0].Todos); found != todos || busiest["Work"] != limits["Work"] || busiest["Review"] > limits["Review"] {
		t.Errorf("%d of %d todos are left, and the most runs at once were %v under the limits %v", found, todos, busiest, limits)
	}
	if cut == 0 {
		t.Error("no kill fell during a run, so this shows nothing")
	}
}
