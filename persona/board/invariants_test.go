package board

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"eternego/home/refusal"
	"eternego/home/sqlite"
)

// picture is the board at one moment, as the person reads it.
type picture struct {
	Switches  Switches
	Projects  map[int64]Project
	Todos     map[int64]Todo
	Threads   map[int64][]Remark
	Histories map[int64][]HistoryEvent
	Runs      map[int64][]Run
	Artifacts []Artifact
	Cursor    int64
}

func (w *walk) look() picture {
	you := Person()
	p := picture{
		Switches: must(w.Switches(you)), Artifacts: must(w.ProjectArtifacts(you, 0, 0, 0)), Cursor: w.world.Seq,
		Projects: map[int64]Project{}, Todos: map[int64]Todo{}, Threads: map[int64][]Remark{}, Histories: map[int64][]HistoryEvent{}, Runs: map[int64][]Run{},
	}
	for _, project := range must(w.Projects(you)) {
		p.Projects[project.ID] = project
	}
	for id := range w.world.todos {
		p.Todos[id], p.Threads[id], p.Histories[id], p.Runs[id] = must(w.Todo(you, id)), must(w.Thread(you, id)), must(w.History(you, id)), must(w.Runs(you, id))
	}
	return p
}

func (p picture) lane(t Todo) Lane { return must(p.Projects[t.Project].Lane(fmt.Sprint(t.LaneID))) }

func (p picture) on(t Todo) bool {
	return p.Switches.Installation && p.Switches.Account && p.Projects[t.Project].AI && !p.Projects[t.Project].Archived
}

func (p picture) handsOff(t Todo) bool {
	return t.HandsOff || t.Parent != 0 && p.handsOff(p.Todos[t.Parent])
}

// live counts the runs that are live in a lane, or for 0 in all.
func (p picture) live(lane int64) (n int) {
	for _, runs := range p.Runs {
		if len(runs) > 0 && runs[0].Status == RunLive && (lane == 0 || runs[0].LaneID == lane) {
			n++
		}
	}
	return n
}

func anyOpen(cards []Card) bool {
	return slices.ContainsFunc(cards, func(c Card) bool { return !c.Done && !c.Archived })
}

func (w *walk) require(invariant int, holds bool, format string, args ...any) {
	if !holds {
		w.t.Fatalf("invariant %d: %s\nafter:\n%s", invariant, fmt.Sprintf(format, args...), strings.Join(w.story[max(len(w.story)-15, 0):], "\n"))
	}
}

func (w *walk) hold(before picture, did deed, after picture) {
	if did.err != nil && !refusal.Is(did.err) {
		w.t.Fatalf("%s: %v", did.what, did.err)
	}
	if did.err != nil || did.idle || did.what == "late finish" {
		w.tally["refused"]++
		w.require(15, sqlite.JSON(before) == sqlite.JSON(after), "a refused operation changed something")
	}
	disk := must(readWorld(w.store))
	w.require(15, sqlite.JSON([]any{disk.head, disk.projects, disk.todos}) == sqlite.JSON([]any{w.world.head, w.world.projects, w.world.todos}), "memory and the file differ")
	if len(w.world.live) == 0 {
		var want outlook
		for _, p := range after.Projects {
			want = outlook{want.Queued + p.Counts.Queued, want.HandedBack + p.Counts.HandedBack}
		}
		skimmed := rules{world: must(skimWorld(w.store)), member: w.member, posts: map[int64]*post{}}
		w.require(7, skimmed.outlookNow() == want, "a new process would see %v, want %v", skimmed.outlookNow(), want)
	}
	for _, p := range after.Projects {
		w.holdLanes(p)
	}
	for _, id := range slices.Sorted(maps.Keys(after.Todos)) {
		w.holdGraph(before, after, after.Todos[id])
		w.holdState(after, after.Todos[id])
		w.holdRecord(before, after, after.Todos[id])
	}
	for _, a := range before.Artifacts {
		if _, kept := after.Todos[a.Todo]; !kept {
			w.require(17, slices.ContainsFunc(after.Artifacts, func(b Artifact) bool { return b.ID == a.ID && b.Todo == 0 && b.TodoTitle == a.TodoTitle }), "artifact %d went with its todo", a.ID)
		}
	}
	switch {
	case did.claimed != nil || did.idle:
		w.holdClaim(before, did.claimed, after)
	case did.finished != nil:
		w.holdFinish(before, did.finished, after)
	case did.crashed:
		w.require(14, after.live(0) == 0, "a run outlived the crash")
	}
	if len(w.story)%5 == 0 {
		w.holdSecrets(after)
	}
}

func (w *walk) holdLanes(p Project) {
	ids, done := []int64{0}, 0
	for _, l := range p.Lanes {
		if ids = append(ids, l.ID); l.Done {
			done++
		}
	}
	w.require(1, len(p.Lanes) > 0 && done <= 1, "%s has %d lanes, %d done", p.Name, len(p.Lanes), done)
	for _, l := range p.Lanes {
		w.require(2, !l.ArchiveOnSuccess || l.Success == 0, "lane %d has both", l.ID)
		w.require(2, slices.Contains(ids, l.Success) && slices.Contains(ids, l.Failure) && slices.Contains(ids, p.NewTodoLane), "a route of lane %d leaves its project", l.ID)
	}
}

func (w *walk) holdGraph(before, after picture, t Todo) {
	if slices.ContainsFunc(after.Projects[t.Project].Lanes, func(l Lane) bool { return l.Done }) {
		w.require(1, t.Done == after.lane(t).Done, "#%d is in %s, and done is %v", t.ID, t.Lane, t.Done)
	}
	w.require(2, t.Parent == 0 || after.Todos[t.Parent].Project == t.Project, "the parent of #%d is elsewhere", t.ID)
	for _, next := range []func(Todo) []int64{func(t Todo) []int64 { return t.DependsOn }, func(t Todo) []int64 { return without([]int64{t.Parent}, 0) }} {
		for reached, seen := next(t), map[int64]bool{}; len(reached) > 0; reached = reached[1:] {
			if w.require(3, reached[0] != t.ID, "#%d leads to itself", t.ID); !seen[reached[0]] {
				seen[reached[0]], reached = true, slices.Concat(reached, next(after.Todos[reached[0]]))
			}
		}
	}
	blocked, unfinished := anyOpen(t.WaitsOn), t.Umbrella && anyOpen(t.Pieces)
	if t.Umbrella && blocked && !unfinished && !t.Done {
		w.tally["umbrella blocked"]++
	}
	if t.Done && !before.Todos[t.ID].Done {
		w.require(4, !blocked && !unfinished, "#%d was completed too soon", t.ID)
	}
	if t.Umbrella && !t.Archived && !blocked {
		if w.require(5, t.Done != unfinished, "the umbrella #%d has done %v", t.ID, t.Done); t.Done {
			w.tally["umbrella done"]++
		}
	}
}

// holdState works out attempts and state afresh from the history and the runs, by their definitions.
func (w *walk) holdState(p picture, t Todo) {
	var touch, arrival time.Time
	for _, e := range p.Histories[t.ID] {
		if e.By.Kind == ByPerson || e.Kind == "retry" || e.Kind == "run" {
			touch = e.Time
		}
		if e.Kind != "edit" {
			arrival = e.Time
		}
	}
	attempts, finished, live := 0, 0, 0
	for _, run := range p.Runs[t.ID] {
		if run.Started.After(touch) && (run.Status == RunError || run.Verdict == "FAIL") {
			attempts++
		}
		if run.Started.After(arrival) && run.Status == RunOK {
			finished++
		}
		if run.Status == RunLive {
			live++
		}
	}
	w.require(6, live <= 1, "#%d has %d live runs", t.ID, live)
	w.require(9, t.Attempts == attempts && attempts <= 3+1, "#%d has %d attempts, and its runs say %d", t.ID, t.Attempts, attempts) // no lane of a walk allows more than 3
	w.require(10, finished <= 1, "#%d was finished %d times in one arrival", t.ID, finished)
	lane, want := p.lane(t), Queued
	switch {
	case t.Archived:
		want = Archived
	case t.Done:
		want = Done
	case live > 0:
		want = Running
	case t.Umbrella:
		want = Waiting
	case p.handsOff(t) || lane.Persona == "" || !p.on(t):
		want = Parked
	case attempts > lane.MaxAttempts || finished > 0 || w.world.todos[t.ID].Halt != "":
		want = HandedBack
		w.tally["handed back"]++
	case anyOpen(t.WaitsOn):
		want = Blocked
	case !p.Projects[t.Project].AutoRun && !t.Requested:
		want = Parked
	}
	w.require(7, t.State == want && (t.Reason != "" || t.Done || t.Archived), "#%d is %s (%s), want %s", t.ID, t.State, t.Reason, want)
}

// content is what a person would call the todo itself.
func content(t Todo) string {
	return fmt.Sprint(t.Title, t.Description, t.Acceptance, t.Due, t.Labels, t.Parent, t.DependsOn, t.HandsOff, t.Umbrella)
}

func whereabouts(t Todo) string { return fmt.Sprint(t.LaneID, t.Done, t.Archived) }

func (w *walk) holdRecord(before, after picture, t Todo) {
	was, old, now := before.Todos[t.ID], before.Histories[t.ID], after.Histories[t.ID]
	w.require(15, len(now) >= len(old) && len(now) <= len(old)+1 && slices.EqualFunc(old, now[:len(old)], sameJSON), "the history of #%d was rewritten", t.ID)
	if content(was)+whereabouts(was) != content(t)+whereabouts(t) {
		w.require(15, len(now) > len(old) && now[len(old)].By.Kind != "", "#%d changed without an event", t.ID)
	}
	for _, r := range before.Threads[t.ID] {
		w.require(15, r.Kind == Note || slices.ContainsFunc(after.Threads[t.ID], func(o Remark) bool { return sameJSON(r, o) }), "the %s %d changed", r.Kind, r.ID)
	}
	for _, run := range before.Runs[t.ID] {
		w.require(11, run.Status == RunLive || slices.ContainsFunc(after.Runs[t.ID], func(o Run) bool { return sameJSON(run, o) }), "run %d ended twice", run.ID)
	}
	if last := w.story[len(w.story)-1]; strings.HasPrefix(last, "archive") || strings.HasPrefix(last, "restore") {
		w.require(17, content(was) == content(t) && sameJSON(before.Threads[t.ID], after.Threads[t.ID]), "#%d lost something", t.ID)
	}
}

func sameJSON[T any](a, b T) bool { return sqlite.JSON(a) == sqlite.JSON(b) }

func (w *walk) holdClaim(before picture, run *Progress, after picture) {
	claimable := func(t Todo) bool {
		return t.State == Queued && before.live(t.LaneID) < before.lane(t).WIPLimit && before.live(0) < before.Switches.MaxRuns
	}
	if run == nil {
		orphans := len(w.world.live) > before.live(0) // the run of a deleted todo takes room until it has ended
		w.require(7, orphans || !slices.ContainsFunc(slices.Collect(maps.Values(before.Todos)), claimable), "a ready todo was not claimed")
		return
	}
	t := before.Todos[run.claim.Todo]
	w.require(6, after.live(t.LaneID) <= after.lane(t).WIPLimit, "lane %d is past its limit", t.LaneID)
	w.require(7, claimable(t), "#%d was claimed, but was %s", t.ID, t.State)
	w.require(8, before.on(t) && (before.Projects[t.Project].AutoRun || t.Requested) && !after.Todos[t.ID].Requested, "#%d ran unasked, or would run again", t.ID)
	w.require(9, t.Attempts <= before.lane(t).MaxAttempts, "#%d ran after it was given up", t.ID)
}

func (w *walk) holdFinish(before picture, ended *Progress, after picture) {
	was, known := before.Todos[ended.claim.Todo]
	if !known {
		return
	}
	t, run := after.Todos[was.ID], after.Runs[was.ID][0]
	w.tally[cmp.Or(strings.TrimPrefix(run.Verdict, "PASS"), run.Outcome, string(run.Status))]++
	if run.Status == RunOK && anyOpen(was.WaitsOn) {
		w.tally["finished blocked"]++
	}
	made, refined := len(after.Todos)-len(before.Todos), t.Acceptance != was.Acceptance
	w.require(11, run.Status != RunLive && (run.Outcome != "") == (run.Status == RunOK), "run %d is %s, with the outcome %q", run.ID, run.Status, run.Outcome)
	w.require(11, refined == (run.Outcome == "refine") && (made == 0 || made >= 2 && run.Outcome == "split" && t.Umbrella), "a %s made %d todos", run.Outcome, made)
	w.require(12, run.Status == RunStopped || before.on(was) && !before.handsOff(was) && !was.Archived, "run %d was not stopped", run.ID)
	if run.Status == RunStopped {
		w.require(12, content(t)+whereabouts(t) == content(was)+whereabouts(was) && t.Attempts == was.Attempts && made == 0 &&
			sameJSON(before.Threads, after.Threads) && sameJSON(before.Artifacts, after.Artifacts), "the stopped run %d changed something", run.ID)
	}
	if slices.ContainsFunc(before.Histories[t.ID], func(e HistoryEvent) bool { return e.To != "" && e.Time.After(run.Started) }) {
		w.tally["moved meanwhile"]++
		w.require(13, t.LaneID == was.LaneID, "run %d undid a move", run.ID)
	}
}

var anyWord = regexp.MustCompile(`word\d+x`)

// holdSecrets has AI read all that it can, and tries each write on what is hidden.
func (w *walk) holdSecrets(p picture) {
	ai := Key("k", "Editor")
	var read, secret []any
	see := func(answer any, err error) { read = append(read, answer, fmt.Sprint(err)) }
	see(w.Projects(ai))
	see(w.Todos(ai, Filter{}))
	see(w.Todos(ai, Filter{Archived: true, Search: "word"}))
	see(w.HandedBack(ai, 0, 0))
	see(w.Changes(ai, 0, 1000))
	see(w.Spend(ai, time.Time{}))
	see(w.Labels(ai))
	see(w.FindProject(ai, "none"))
	see(w.Export(ai, 0))
	for _, a := range p.Artifacts {
		see(w.Artifact(ai, a.ID))
	}
	for _, project := range p.Projects {
		if see(w.Columns(ai, Filter{Project: project.ID})); !project.AI {
			secret = append(secret, project.Name)
		}
	}
	for id, t := range p.Todos {
		shown, err := w.Todo(ai, id)
		see(shown, err)
		see(w.Thread(ai, id))
		see(w.History(ai, id))
		see(w.Artifacts(ai, id))
		see(w.Runs(ai, id))
		for _, run := range p.Runs[id] {
			if run.Outcome == "split" || err != nil { // any other run's words are its own todo's
				see(w.Run(ai, run.ID))
				see(w.RunEvents(ai, run.ID, 0))
			}
		}
		for _, edge := range shown.DependsOn {
			w.require(16, failure(w.Todo(ai, edge)) == nil, "#%d shows its edge to #%d", id, edge)
		}
		hidden := p.handsOff(t) || !p.Projects[t.Project].AI || !p.Switches.Installation || !p.Switches.Account
		if w.require(16, hidden == (err != nil), "AI reads #%d: %v", id, err); !hidden {
			continue
		}
		w.tally["hidden"]++
		secret = append(secret, t.Title, t.Description, t.Labels, slices.DeleteFunc(slices.Clone(p.Threads[id]), func(r Remark) bool { return r.Kind != Note }))
		for _, refused := range []error{err, failure(w.AddNote(ai, id, "x")), failure(w.Archive(ai, id)), w.SetHandsOff(ai, id, false, ""), w.DeleteTodo(ai, id)} {
			w.require(16, errors.Is(refused, ErrNotFound), "AI is told of #%d: %v", id, refused)
		}
	}
	seen := string(must(json.Marshal(read)))
	for _, word := range anyWord.FindAllString(sqlite.JSON(secret), -1) {
		at := strings.Index(seen, word)
		w.require(16, at < 0, "AI reads %s in %s", word, seen[max(at-200, 0):min(at+100, len(seen))])
	}
}
