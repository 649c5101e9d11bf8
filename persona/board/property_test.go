package board

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var walks = flag.Uint64("walks", 8, "how many seeds TestTheInvariantsHold tries")

// walk does random things to a board, a second apart. It claims and finishes runs itself, in place of the runner, so a seed always tells one story.
type walk struct {
	*rig
	*rand.Rand
	story   []string
	stale   []*Progress // runs that are over
	written int
	tally   map[string]int
}

// TestTheInvariantsHold checks the invariants, as docs/board.md numbers them, after each of many random operations and crashes.
func TestTheInvariantsHold(t *testing.T) {
	seeds, tally := *walks, map[string]int{}
	if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := &walk{rig: newRig(t), Rand: rand.New(rand.NewPCG(seed, 8)), tally: tally}
				w.newProject()
				for before := w.look(); len(w.story) < 250; {
					time.Sleep(time.Second)
					did := w.step()
					w.story = append(w.story, fmt.Sprint(did.what, ": ", did.err))
					after := w.look()
					w.hold(before, did, after)
					before = after
				}
				w.exportAndImport()
			})
		})
	}
	for _, what := range []string{"finished blocked", "umbrella blocked", "split", "refine", "FAIL", "error", "stopped", "lapsed", "late finish", "handed back", "umbrella done", "refused", "hidden", "moved meanwhile"} {
		if tally[what] == 0 && !testing.Short() && len(tally) > 0 && !t.Failed() {
			t.Errorf("no walk came upon the case %q, so nothing was shown about it", what)
		}
	}
}

// deed is one step of a walk.
type deed struct {
	what     string
	err      error
	claimed  *Progress
	finished *Progress
	crashed  bool
	idle     bool // a claim found nothing
}

func oneOf[T any](w *walk, all ...T) T { return all[w.IntN(len(all))] }

// word is a text that stands nowhere else on the board.
func (w *walk) word() string {
	w.written++
	return fmt.Sprintf("word%dx", w.written)
}

func (w *walk) anyProject() *project {
	return w.world.projects[oneOf(w, slices.Sorted(maps.Keys(w.world.projects))...)]
}

// anyTodo prefers those that are open or running, and is sometimes none.
func (w *walk) anyTodo() int64 {
	ids := []int64{w.Int64N(w.world.LastTodo + 2)}
	if open := w.world.where((*todo).open); len(open) > 0 {
		ids = append(ids, oneOf(w, open...).ID)
	}
	if run := w.anyRun(); run != nil {
		ids = append(ids, run.claim.Todo)
	}
	return oneOf(w, ids...)
}

func (w *walk) anyRun() *Progress {
	if len(w.world.live) == 0 {
		return nil
	}
	return w.world.live[oneOf(w, slices.Sorted(maps.Keys(w.world.live))...)]
}

func (w *walk) anyActor() Actor {
	actors := []Actor{Person(), Person(), Person(), Key("k", "Editor"), Persona("cy", "Cy", false)}
	if run := w.anyRun(); run != nil {
		actors = append(actors, InRun(run.claim.ID, false))
	}
	return oneOf(w, actors...)
}

func (w *walk) newProject() {
	p := must(w.CreateProject(Person(), ProjectDraft{Name: w.word(), Template: oneOf(w, "work-review", "plan-work-review"), Persona: "ada"}))
	for _, lane := range p.Lanes {
		must(w.EditLane(Person(), lane.ID, LaneEdit{WIPLimit: new(1 + w.IntN(3)), MaxAttempts: new(w.IntN(3)), ArchiveOnSuccess: new(w.IntN(4) == 0)}))
	}
}

func (w *walk) step() deed {
	switch n := w.IntN(100); {
	case n < 24:
		if len(w.world.live) == 0 && w.IntN(3) == 0 {
			return w.revive()
		}
		run, _, err := w.claim(context.Background())
		return deed{what: "claim", err: err, claimed: run, idle: run == nil}
	case n < 42 && w.anyRun() != nil:
		return w.finishOne()
	case n < 44 && len(w.stale) > 0:
		w.tally["late finish"]++
		return deed{what: "late finish", err: w.end(oneOf(w, w.stale...), ending{Result: Result{Reply: "PASS"}})}
	case n == 44 || n == 45:
		for _, id := range slices.Sorted(maps.Keys(w.world.live)) {
			w.stale = append(w.stale, w.world.live[id])
			w.tally["lapsed"]++
		}
		w.reopen()
		return deed{what: "crash", crashed: true, err: failure(w.Projects(Person()))}
	case n < 64:
		return w.meddle()
	case n < 91:
		return w.changeTodo()
	}
	return w.changeProject()
}

func (w *walk) finishOne() deed {
	run := w.anyRun()
	a, b := w.word(), w.word()
	split := fmt.Sprintf("```todos\n[{\"title\": %q, \"dependsOn\": [%q]}, {\"title\": %[2]q, \"dependsOn\": [%[1]q]}]\n```", a, b)
	refine := fmt.Sprintf("```refine\n{\"acceptance\": %q}\n```", w.word())
	end := ending{Result: Result{Reply: oneOf(w, "PASS", "PASS", "Did it.", "", "FAIL no", "FAIL\n"+split, split, split, refine, refine+"\n"+split, "```todos\n?")}}
	end.err = oneOf(w, nil, nil, nil, nil, nil, nil, errors.New("no answer"), error(&Later{Reason: "Spent."}))
	check(run.Artifact(ArtifactDraft{Location: w.word()}))
	run.Event(RunEvent{Kind: EventText, Text: end.Reply})
	w.stale = append(w.stale, run)
	defer w.Resume(run.claim.Persona)
	return deed{what: fmt.Sprintf("finish #%d with %q, %v", run.claim.Todo, end.Reply, end.err), finished: run, err: w.end(run, end)}
}

// revive switches a project on and gives it work, lest most of a walk go by with nothing to run.
func (w *walk) revive() deed {
	p, on := w.anyProject(), new(true)
	must(w.SetSwitches(Person(), SwitchesEdit{Installation: on, Account: on}))
	must(w.EditProject(Person(), p.ID, ProjectEdit{AI: on, AutoRun: on, Archived: new(false)}))
	for _, lane := range p.Lanes {
		must(w.AddTodo(Person(), p.ID, TodoDraft{Title: w.word(), Lane: lane.ID}))
	}
	return deed{what: fmt.Sprint("revive ", p.ID)}
}

// meddle does to an umbrella, or to a todo that is running, what puts the rules to the test and chance alone seldom does.
func (w *walk) meddle() deed {
	all := w.world.where(func(t *todo) bool { return !t.Archived && (t.Umbrella || w.world.live[t.ID] != nil) })
	if len(all) == 0 {
		return w.changeTodo()
	}
	t, you := oneOf(w, all...), Person()
	did := func(what string, err error) deed { return deed{what: fmt.Sprint(what, " #", t.ID), err: err} }
	switch pieces, n := w.world.pieces.of(t.ID), w.IntN(10); {
	case n == 0:
		return did("complete", failure(w.SetDone(you, t.ID, true)))
	case n == 1:
		return did("archive", failure(w.Archive(you, t.ID)))
	case n < 4 || len(pieces) == 0:
		others := w.world.where(func(o *todo) bool { return o.ID == t.ID || o.open() && o.Parent != t.ID })
		return did("block", failure(w.SetDependencies(you, t.ID, []int64{oneOf(w, others...).ID})))
	default:
		piece := pieces[max(0, slices.IndexFunc(pieces, func(p *todo) bool { return p.open() && !w.world.blocked(p) }))]
		return did("complete or reopen a piece of", failure(w.SetDone(you, piece.ID, !piece.Done)))
	}
}

func (w *walk) changeTodo() deed {
	a, id, other, p := w.anyActor(), w.anyTodo(), w.anyTodo(), w.anyProject()
	if t := w.world.todos[id]; t != nil && w.IntN(9) > 0 {
		p = w.world.projects[t.Project]
	}
	lane, yes := oneOf(w, p.Lanes...).ID, w.IntN(2) == 0
	add := func() error {
		return failure(w.AddTodo(a, p.ID, TodoDraft{Title: w.word(), Description: w.word(), Lane: oneOf(w, 0, 0, lane), Parent: oneOf(w, 0, 0, other), DependsOn: oneOf(w, nil, nil, []int64{id})}))
	}
	operations := map[string]func() error{
		"add": add, "add again": add, "add more": add, "add still more": add,
		"edit": func() error {
			return failure(w.EditTodo(a, id, TodoEdit{Title: new(w.word()), Labels: &[]string{w.word()}}))
		},
		"refile": func() error {
			return failure(w.EditTodo(a, id, TodoEdit{Title: new(w.word()), Parent: new(oneOf(w, 0, other, other))}))
		},
		"move":      func() error { return failure(w.Move(a, id, TodoMove{Lane: lane, Position: new(w.IntN(3))})) },
		"move on":   func() error { return failure(w.Move(a, id, TodoMove{Lane: lane})) },
		"done":      func() error { return failure(w.SetDone(a, id, yes)) },
		"depend":    func() error { return failure(w.SetDependencies(a, id, oneOf(w, nil, []int64{other}, []int64{other}))) },
		"hands off": func() error { return w.SetHandsOff(a, id, yes, w.word()) },
		"unsplit":   func() error { return failure(w.Unsplit(a, id)) },
		"retry":     func() error { return failure(w.Retry(a, id, "")) },
		"request":   func() error { return failure(w.RequestRun(a, id, "")) },
		"stop":      func() error { return w.Stop(a, other) },
		"archive":   func() error { return failure(w.Archive(a, id)) },
		"restore":   func() error { return failure(w.Restore(a, id)) },
		"delete":    func() error { return w.DeleteTodo(a, id) },
		"note":      func() error { return failure(w.AddNote(a, id, w.word())) },
		"edit note": func() error { return failure(w.EditNote(a, w.Int64N(20), w.word())) },
		"drop note": func() error { return w.DeleteNote(a, w.Int64N(20)) },
		"point":     func() error { return failure(w.RecordArtifact(a, id, ArtifactDraft{Location: w.word()})) },
	}
	name := oneOf(w, slices.Sorted(maps.Keys(operations))...)
	return deed{what: fmt.Sprint(name, " #", id, " (#", other, ", lane ", lane, ", ", yes, ") by ", a.Kind), err: operations[name]()}
}

func (w *walk) changeProject() deed {
	a, p := oneOf(w, Person(), w.anyActor()), w.anyProject()
	lane, other, mostly := oneOf(w, p.Lanes...).ID, new(oneOf(w, oneOf(w, p, p, w.anyProject()).Lanes...).ID), new(w.IntN(5) > 0)
	operations := map[string]func() error{
		"lane": func() error {
			return failure(w.EditLane(a, lane, oneOf(w, LaneEdit{Done: mostly}, LaneEdit{Success: other}, LaneEdit{Success: new(int64)}, LaneEdit{Failure: other},
				LaneEdit{ArchiveOnSuccess: mostly}, LaneEdit{ArchiveOnSuccess: mostly, Success: other}, LaneEdit{Persona: new("bo")}, LaneEdit{Position: new(w.IntN(4))})))
		},
		"add lane": func() error {
			return failure(w.AddLane(a, p.ID, LaneEdit{Name: new(w.word()), Persona: new("cy"), Success: other}))
		},
		"delete lane": func() error { return w.DeleteLane(a, lane) },
		"project": func() error {
			return failure(w.EditProject(a, p.ID, ProjectEdit{AI: mostly, AutoRun: new(w.IntN(4) > 0), Archived: new(w.IntN(9) == 0), NewTodoLane: oneOf(w, nil, other)}))
		},
		"switches": func() error {
			return failure(w.SetSwitches(a, SwitchesEdit{Installation: new(w.IntN(12) > 0), Account: new(w.IntN(12) > 0), MaxRuns: new(2 + w.IntN(7))}))
		},
		"projects": func() error {
			if len(w.world.projects) > 2 {
				return w.DeleteProject(a, p.ID)
			}
			w.newProject()
			return nil
		},
		"template": func() error { w.saveAndApply(p); return nil },
	}
	name := oneOf(w, slices.Sorted(maps.Keys(operations))...)
	return deed{what: fmt.Sprint(name, " ", p.ID, " (lanes ", lane, " ", *other, ") by ", a.Kind), err: operations[name]()}
}

// saveAndApply is invariant 18.
func (w *walk) saveAndApply(p *project) {
	must(w.SaveAsTemplate(Person(), p.ID, "saved"))
	fresh := must(w.CreateProject(Person(), ProjectDraft{Name: w.word()}))
	fresh = must(w.ApplyTemplate(Person(), fresh.ID, "saved", Staffing{}))
	w.require(18, lanesInWords(fresh) == lanesInWords(p.Project), "%s became %s", lanesInWords(p.Project), lanesInWords(fresh))
	check(w.DeleteProject(Person(), fresh.ID))
}

func lanesInWords(p Project) string {
	name := func(id int64) string {
		lane, _ := p.Lane(fmt.Sprint(id))
		return lane.Name
	}
	words := name(p.NewTodoLane)
	for _, l := range p.Lanes {
		success, failure := name(l.Success), name(l.Failure)
		l.ID, l.Success, l.Failure, l.Counts = 0, 0, 0, Counts{}
		words += fmt.Sprint(l, success, failure)
	}
	return words
}

// exportAndImport checks that whatever the walk has made can be moved to another installation.
func (w *walk) exportAndImport() {
	w.reopen()
	other := newRig(w.t)
	must(other.SetSwitches(Person(), SwitchesEdit{Installation: new(must(w.Switches(Person())).Installation), Account: new(w.world.Switches.Account)}))
	must(other.Import(Person(), must(w.Export(Person(), 0))))
	var told [2]strings.Builder
	for i, r := range []*rig{w.rig, other} {
		for _, p := range must(r.Projects(Person())) {
			must(r.EditProject(Person(), p.ID, ProjectEdit{AutoRun: new(true)}))
			fmt.Fprintln(&told[i], p.Name, lanesInWords(p), len(must(r.ProjectArtifacts(Person(), p.ID, 0, 0))))
			for _, archived := range []bool{false, true} {
				for _, c := range must(r.Todos(Person(), Filter{Project: p.ID, Archived: archived})).Todos {
					fmt.Fprintln(&told[i], c.ID, c.Title, c.Lane, c.State, c.Reason, c.Parent, c.DependsOn, c.Labels, c.Outside, must(r.Todo(Person(), c.ID)).Description,
						len(must(r.Thread(Person(), c.ID))), len(must(r.Runs(Person(), c.ID))), len(must(r.History(Person(), c.ID))))
				}
			}
		}
	}
	equal(w.t, "the imported board", told[1].String(), told[0].String())
}
