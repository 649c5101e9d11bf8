package board

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/home/sqlite"
)

const twoPieces = "```todos\n[{\"title\": \"Dig\"}, {\"title\": \"Sow\", \"dependsOn\": [\"Dig\", \"Sow\", \"Rain\"]}]\n```"

func TestATodoIsSplitWorkedSentBackAndDone(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		p := r.staffed("plan-work-review")
		r.replies(func(job Job) string {
			switch {
			case job.Persona == "cy":
				return twoPieces
			case job.Persona == "ada" && strings.Contains(job.Message, "too shallow"):
				return "Dug deeper."
			case job.Persona == "ada":
				return "Did it."
			case job.Title == "Dig" && !strings.Contains(job.Message, "deeper"):
				return "**FAIL**: too shallow"
			}
			return "PASS"
		})
		whole := r.is(r.add(p, "Plant beans"), Done, "")
		var order []string
		for _, job := range r.jobs {
			order = append(order, job.Persona+" "+job.Title)
		}
		equal(t, "runs", strings.Join(order, ", "), "cy Plant beans, ada Dig, bo Dig, ada Dig, bo Dig, ada Sow, bo Sow")
		equal(t, "its lane", whole.Lane, "Done")
		var kinds []string
		for _, remark := range must(r.Thread(Person(), whole.Pieces[0].ID)) {
			kinds = append(kinds, fmt.Sprint(remark.Kind, " ", remark.By.Name, " ", remark.Pass))
		}
		equal(t, "the thread", strings.Join(kinds, ", "), "report Ada false, verdict Bo false, report Ada false, verdict Bo true")
		equal(t, "hand-backs", r.handBacks(), 0)
		equal(t, "Ada's runs", must(r.Spend(Person(), time.Time{}))[0].Runs, 3)
	})
}

func TestASplitSaysWhichDependencyWouldMakeACycle(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		r.replies(func(job Job) string {
			return cmp.Or(map[string]string{"cy": strings.Replace(twoPieces, `"Dig"}`, `"Dig", "dependsOn": ["Sow"]}`, 1)}[job.Persona], "PASS")
		})
		whole := r.is(r.add(r.staffed("plan-work-review"), "Plant beans"), Done, "")
		equal(t, "the report", must(r.Thread(Person(), whole.ID))[0].Text, "Split into 2 pieces:\n- #2 Dig\n- #3 Sow\n- #3 does not wait on #2, since that would make a cycle.")
	})
}

func TestWhatCannotMoveOnIsHandedBackWithItsReason(t *testing.T) {
	for name, each := range map[string]struct {
		work, review, reason string
		runs                 int
	}{
		"the reviewer is never content": {"Did it.", "FAIL no tests", "Gave up after 4 failed runs. FAIL no tests", 8},
		"a block is no JSON":            {"```todos\nDig, sow\n```", "", "broke the format: its todos block", 4},
		"both blocks":                   {twoPieces + "\n```refine\n{}\n```", "", "both a refine block and a todos block", 4},
		"the worker admits failure":     {"FAIL the shed is locked", "", "Work has nowhere to send it. FAIL the shed is locked", 1},
	} {
		t.Run(name, func(t *testing.T) {
			serving(t, func(t *testing.T, r *rig) {
				r.replies(func(job Job) string { return map[string]string{"ada": each.work, "bo": each.review}[job.Persona] })
				id := r.add(r.staffed("work-review"), "Weed")
				r.is(id, HandedBack, each.reason)
				equal(t, "runs", r.worked(), each.runs)
				if r.handBacks() != 1 || !strings.Contains(r.told[0].Reason, each.reason) {
					t.Errorf("told %+v", r.told)
				}
				equal(t, "the list", must(r.HandedBack(Person(), 0, 0)).Total, 1)
				r.replies(func(Job) string { return "PASS" })
				must(r.Retry(Person(), id, ""))
				r.is(id, Done, "")
			})
		})
	}
}

func TestRunawaySpendEndsInAHandBack(t *testing.T) {
	t.Run("a planner splits for ever", func(t *testing.T) {
		serving(t, func(t *testing.T, r *rig) {
			r.replies(func(Job) string { return strings.Replace(twoPieces, `"Dig", "Sow", `, "", 1) })
			r.is(r.add(r.staffed("work-review"), "Everything"), Waiting, "0 of 2")
			equal(t, "runs", r.worked(), 1+2+4+8)
			back := must(r.HandedBack(Person(), 0, 0))
			equal(t, "handed back", back.Total, 8)
			r.is(back.Todos[0].ID, HandedBack, "3 rounds of splitting")
		})
	})
	t.Run("a planner splits too wide", func(t *testing.T) {
		serving(t, func(t *testing.T, r *rig) {
			r.replies(func(Job) string { return "```todos\n[" + strings.Repeat(`{"title": "Bit"},`, 101) + "]\n```" })
			r.is(r.add(r.staffed("work-review"), "Everything"), HandedBack, "more than 100 todos")
		})
	})
	t.Run("each run files another todo", func(t *testing.T) {
		serving(t, func(t *testing.T, r *rig) {
			r.crew.work = func(_ context.Context, job Job, _ *Progress) (Result, error) {
				_, err := r.AddTodo(InRun(job.Run, false), job.Project, TodoDraft{Title: "More"})
				return Result{Reply: "Filed."}, err
			}
			p := r.staffed("work-review")
			r.is(r.add(p, "Start"), Done, "")
			equal(t, "todos", must(r.Project(Person(), p.ID)).Counts.Total, 1+2+4+8)
		})
	})
	t.Run("success routes loop", func(t *testing.T) {
		serving(t, func(t *testing.T, r *rig) {
			r.replies(func(Job) string { return "PASS" })
			p := r.staffed("work-review")
			must(r.EditLane(Person(), p.Lanes[1].ID, LaneEdit{Success: &p.Lanes[0].ID}))
			r.is(r.add(p, "Round"), HandedBack, "go in a circle")
			equal(t, "runs", r.worked(), 4)
			equal(t, "told", r.handBacks(), 1)
		})
	})
}

func TestASpentBudgetCostsNoAttempts(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		r.crew.work = func(context.Context, Job, *Progress) (Result, error) {
			return Result{}, &Later{Reason: "Ada has spent her budget.", Until: time.Now().Add(24 * time.Hour)}
		}
		id := r.add(r.staffed("work-review"), "Weed")
		equal(t, "attempts", r.is(id, Parked, "spent her budget").Attempts, 0)
		time.Sleep(25 * time.Hour)
		equal(t, "runs after a day", len(must(r.Runs(Person(), id))), 2)
		r.Resume("ada")
		r.is(id, Parked, "spent her budget")
		equal(t, "runs once it is lifted", r.worked(), 3)
		time.Sleep(2*24*time.Hour + time.Hour) // her budget is spent still, which must not hide the hand-back
		r.is(id, HandedBack, "cut short 5 times")
		equal(t, "told", r.handBacks(), 1)
	})
}

func TestAPersonaWhoCannotWorkParksHerLane(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		r.replies(func(Job) string { return "Did it." })
		p := r.staffed("work-review")
		r.set(func() {
			r.members[0].Unable, r.members = "Ada is hibernating; wake her.", slices.Delete(r.members, 1, 2)
		})
		id := r.add(p, "Weed")
		r.is(id, Parked, "Ada is hibernating")
		equal(t, "what a client is told", must(r.Todo(Key("k", "Editor"), id)).Reason, "Ada cannot work now.")
		r.set(func() { r.members[0].Unable = "" })
		r.Wake()
		r.is(id, Parked, "Bo, who worked the lane Review, was deleted")
	})
}

func TestAClientIsNotToldHerProvidersAddress(t *testing.T) {
	const cause = "nothing answers at http://10.1.2.3:11434"
	for _, fault := range []error{errors.New(cause), &Later{Reason: cause}} {
		serving(t, func(t *testing.T, r *rig) {
			r.crew.work = func(_ context.Context, _ Job, progress *Progress) (Result, error) {
				progress.Event(RunEvent{Kind: EventError, Text: cause})
				return Result{}, fault
			}
			p := r.staffed("work-review")
			id := must(r.AddTodo(Person(), p.ID, TodoDraft{Title: "Weed", Lane: p.Lanes[1].ID})).ID
			for _, wait := range []time.Duration{time.Second, time.Hour} {
				time.Sleep(wait)
				for _, a := range []Actor{Person(), Key("k", "Editor")} {
					read := sqlite.JSON([]any{must(r.Todo(a, id)), must(r.History(a, id)), must(r.Runs(a, id)), must(r.RunEvents(a, 1, 0)), must(r.Hands(a))})
					equal(t, fmt.Sprintf("whether %s is told in %s", a, read), strings.Contains(read, "10.1.2.3"), !a.AI())
				}
			}
			r.is(id, HandedBack, cause)
		})
	}
}

func TestAStartReadsNoTodoUntilOneCanRun(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		r.replies(func(Job) string { return "FAIL" })
		p := r.staffed("work-review")
		r.is(r.add(p, "Weed"), HandedBack, "")
		r.set(func() { r.members[1].Unable = "Bo is hibernating; wake her." })
		waits := must(r.AddTodo(Person(), p.ID, TodoDraft{Title: "Look", Lane: p.Lanes[1].ID})).ID
		r.reopen()
		r.serve()
		time.Sleep(48 * time.Hour)
		equal(t, "handed back", must(r.CountHandedBack()), 1)
		equal(t, "snapshots", len(must(r.Snapshots(Person()))), 1)
		equal(t, "todos in memory", len(r.world.todos), 0)

		r.replies(func(Job) string { return "PASS" })
		r.set(func() { r.members[1].Unable = "" })
		r.Wake()
		synctest.Wait()
		equal(t, "runs", r.worked(), 2)
		r.is(waits, Done, "")
		equal(t, "handed back once the todos are read", must(r.CountHandedBack()), 1)
	})
}

func TestATeamGivesEachTodoToItsLeastBusyCapableMember(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		p := r.staffed("work-review")
		must(r.SetTeam(Person(), p.ID, Team{"Diggers", []string{"Ada", "Bo", "Cy"}}))
		must(r.EditLane(Person(), p.Lanes[0].ID, LaneEdit{Team: new("diggers"), Capability: new("GO"), WIPLimit: new(4)}))
		var workers []string
		for range 4 {
			workers = append(workers, r.is(r.add(p, "Dig"), Running, "is working").Worker)
		}
		equal(t, "workers", strings.Join(workers, " "), "Ada Bo Ada Bo")
		fifth := r.add(p, "Dig")
		r.is(fifth, Queued, "Diggers will start")
		must(r.SetSwitches(Person(), SwitchesEdit{MaxRuns: new(4)}))
		must(r.EditLane(Person(), p.Lanes[0].ID, LaneEdit{WIPLimit: new(9)}))
		r.is(fifth, Queued, "")
		must(r.EditLane(Person(), p.Lanes[0].ID, LaneEdit{Capability: new("Rust")}))
		r.is(fifth, Parked, `has the capability "Rust"`)
	})
}

func TestWhatStopsARun(t *testing.T) {
	off := new(false)
	for why, stop := range map[string]func(*rig, Project, int64) error{
		"Stopped by you": func(r *rig, _ Project, id int64) error { return r.Stop(Person(), id) },
		"hands off":      func(r *rig, _ Project, id int64) error { return r.SetHandsOff(Key("k", "Editor"), id, true, "Yours.") },
		"archived":       func(r *rig, _ Project, id int64) error { return failure(r.Archive(Person(), id)) },
		"your account": func(r *rig, _ Project, _ int64) error {
			return failure(r.SetSwitches(Person(), SwitchesEdit{Account: off}))
		},
		"this project": func(r *rig, p Project, _ int64) error {
			return failure(r.EditProject(Person(), p.ID, ProjectEdit{AI: off}))
		},
		"shut down": func(r *rig, _ Project, _ int64) error { r.stop(); return nil },
	} {
		t.Run(why, func(t *testing.T) {
			serving(t, func(t *testing.T, r *rig) {
				p := r.staffed("work-review")
				id := r.add(p, "Weed")
				r.is(id, Running, "")
				must(r.EditProject(Person(), p.ID, ProjectEdit{AutoRun: off}))
				time.Sleep(time.Hour)
				r.is(id, Running, "")
				check(stop(r, p, id))
				synctest.Wait()
				if runs := must(r.Runs(Person(), id)); len(runs) != 1 || runs[0].Status != RunStopped || !strings.Contains(runs[0].Error, why) {
					t.Errorf("runs: %+v", runs)
				}
				equal(t, "attempts", must(r.Todo(Person(), id)).Attempts, 0)
			})
		})
	}
}

func TestARunThatIgnoresItsStopLosesItsLease(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		r.crew.work = func(context.Context, Job, *Progress) (Result, error) {
			time.Sleep(time.Hour)
			return Result{Reply: "Did it."}, nil
		}
		id := r.add(r.staffed("work-review"), "Weed")
		r.is(id, Running, "")
		check(r.Stop(Person(), id))
		r.is(id, Running, "is stopping")
		time.Sleep(leaseTime + renewEvery)
		r.is(id, Parked, "hands off")
		time.Sleep(time.Hour)
		equal(t, "remarks after its late reply", len(must(r.Thread(Person(), id))), 0)
	})
}

func TestOnlyAFolderUnderTheRootIsMadeAgain(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		r.replies(func(Job) string { return "PASS" })
		p := r.staffed("work-review")
		check(os.Remove(p.Folder))
		r.is(r.add(p, "Weed"), Done, "")
		p = must(r.EditProject(Person(), p.ID, ProjectEdit{Folder: new(t.TempDir())}))
		check(os.Remove(p.Folder))
		r.is(r.add(p, "Weed"), HandedBack, "folder cannot be used")
	})
}

func TestAPanicFailsOnlyItsRun(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		r.replies(func(Job) string { panic("oops") })
		r.is(r.add(r.staffed("work-review"), "Weed"), HandedBack, "oops")
	})
}

func TestARunReportsAsItGoes(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		approved := make(chan bool)
		r.crew.work = func(_ context.Context, job Job, progress *Progress) (Result, error) {
			progress.Began("board:1", "", "her soul")
			for range 600 {
				progress.Event(RunEvent{Kind: EventTool, Tool: "shell"})
			}
			progress.Event(RunEvent{Kind: EventText, Text: "Hel"})
			progress.Event(RunEvent{Kind: EventText, Text: "lo"})
			progress.Tokens(7, 3)
			progress.Touched("cp a.txt b.txt")
			check(progress.Artifact(ArtifactDraft{Location: "plan.html"}))
			check(progress.Artifact(ArtifactDraft{Location: "plan.html", Action: "updated", Size: 9}))
			must(r.RecordArtifact(InRun(job.Run, false), job.Todo, ArtifactDraft{Location: "b.txt"}))
			refused(t, failure(r.RecordArtifact(InRun(job.Run, false), job.Todo, ArtifactDraft{Location: "c.txt"})), ErrInvalid, "no tool call")
			progress.Waiting("May I?")
			<-approved
			return Result{Reply: "FAIL it rained"}, nil
		}
		stirs := make(chan Stir, 1000)
		defer r.Subscribe(func(s Stir) { stirs <- s })()
		id := r.add(r.staffed("work-review"), "Weed")
		card := r.is(id, Running, "waits for your approval")
		equal(t, "the question", card.Approval, "May I?")
		equal(t, "pages were told", len(stirs) > 600, true)
		for _, when := range []string{"live", "after a restart"} {
			events, run := must(r.RunEvents(Person(), card.Run, 0)), must(r.Run(Person(), card.Run))
			equal(t, when, fmt.Sprint(len(events), events[0].N, events[499].Text, run.ToolCalls, run.TokensIn, run.System, run.Model), "500 102Hello600 7her soulsmall")
			equal(t, "the prompts for AI", must(r.Run(Key("k", "Editor"), card.Run)).Message, "")
			var made []string
			for _, a := range must(r.Artifacts(Person(), id)) {
				made = append(made, fmt.Sprint(a.Location, " ", a.Source, " ", a.Action, " ", a.Size))
			}
			slices.Sort(made)
			equal(t, "artifacts", strings.Join(made, ", "), "b.txt declared created 0, plan.html detected created 9")
			if when == "live" {
				close(approved)
				r.is(id, HandedBack, "it rained")
				r.reopen()
			}
		}
	})
}

func TestAHandBackIsToldOnceHoweverLongItTakes(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		r.set(func() { r.cantTell = errors.New("her record is locked") })
		r.replies(func(Job) string { return "FAIL" })
		r.is(r.add(r.staffed("work-review"), "Weed"), HandedBack, "")
		r.reopen()
		r.serve()
		synctest.Wait()
		r.set(func() { r.cantTell = nil })
		time.Sleep(2 * afterFault)
		equal(t, "told", r.handBacks(), 1)
		r.set(func() { r.told = nil })
		r.reopen()
		r.serve()
		synctest.Wait()
		equal(t, "told again", r.handBacks(), 0)
	})
}

func TestOutsideTextMarksTheRunsThatReadIt(t *testing.T) {
	key := Key("k", "Editor")
	for name, each := range map[string]struct {
		write   func(*rig, Project, int64) error
		outside bool
	}{
		"the person's note": {func(r *rig, _ Project, id int64) error { return failure(r.AddNote(Person(), id, "x")) }, false},
		"her note from chat": {func(r *rig, _ Project, id int64) error {
			return failure(r.AddNote(Persona("cy", "Cy", false), id, "x"))
		}, false},
		"after she read a page": {func(r *rig, _ Project, id int64) error {
			return failure(r.AddNote(Persona("cy", "Cy", true), id, "x"))
		}, true},
		"a client's title": {func(r *rig, _ Project, id int64) error {
			return failure(r.EditTodo(key, id, TodoEdit{Title: new("x")}))
		}, true},
		"a client's reason": {func(r *rig, _ Project, id int64) error { return failure(r.Retry(key, id, "x")) }, true},
		"a client's pointer": {func(r *rig, _ Project, id int64) error {
			return failure(r.RecordArtifact(key, id, ArtifactDraft{Location: "x"}))
		}, true},
		"a client's context": {func(r *rig, p Project, _ int64) error {
			return failure(r.EditProject(key, p.ID, ProjectEdit{Context: new("x")}))
		}, true},
		"rewritten by the person": {func(r *rig, _ Project, id int64) error {
			must(r.EditTodo(key, id, TodoEdit{Title: new("x")}))
			return failure(r.EditTodo(Person(), id, TodoEdit{Title: new("y")}))
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t)
				r.replies(func(Job) string { return "PASS" })
				p := r.staffed("work-review")
				id := r.add(p, "Weed")
				check(each.write(r, p, id))
				r.serve()
				r.is(id, Done, "")
				equal(t, "the worker's run is marked", r.jobs[0].Outside, each.outside)
				equal(t, "the reviewer's run is marked", r.jobs[1].Outside, each.outside)
			})
		})
	}
}

func TestSnapshotsAreNightlyPrunedAndAWayBack(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		time.Sleep(48 * time.Hour)
		equal(t, "files of a board that was never used", len(must(os.ReadDir(string(r.root)))), 0)
		refused(t, failure(r.Recover(Person(), "")), ErrNotFound, "no sound snapshot")
		p := must(r.CreateProject(Person(), ProjectDraft{Name: "Garden"}))
		for day := range 10 {
			r.add(p, fmt.Sprint("Day ", day))
			time.Sleep(24 * time.Hour)
		}
		r.add(p, "The last")
		time.Sleep(48 * time.Hour)
		taken := must(r.Snapshots(Person()))
		equal(t, "snapshots", len(taken), snapshotsKept)
		time.Sleep(48 * time.Hour)
		equal(t, "the newest after quiet nights", must(r.Snapshots(Person()))[0], taken[0])

		r.reopen()
		check(r.root.Write(fileName, []byte(strings.Repeat("rubbish ", 999))))
		check(r.root.Sub(snapshotsFolder).Write(taken[0].Name, []byte(strings.Repeat("rubbish ", 999))))
		if _, err := r.Projects(Person()); err == nil || !strings.Contains(err.Error(), "eternego board recover") {
			t.Fatalf("a damaged board says %v", err)
		}
		equal(t, "the snapshot used", must(r.Recover(Person(), "")).Name, taken[1].Name)
		equal(t, "todos", must(r.Todos(Person(), Filter{})).Total >= 9, true)
		r.add(p, "Life goes on")
	})
}

func TestGoingBackToASnapshotRepeatsNoWorkUnasked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.replies(func(Job) string { return "PASS" })
		p, quiet := r.staffed("work-review"), must(r.CreateProject(Person(), ProjectDraft{Name: "Shed", Persona: "ada"}))
		id := r.add(p, "Order the seeds")
		must(r.RequestRun(Person(), r.add(p, "Pay for them"), ""))
		must(r.TakeSnapshot(Person()))
		r.serve()
		r.is(id, Done, "")
		must(r.Recover(Person(), ""))
		r.is(id, Parked, "Auto-run is off")
		equal(t, "runs", r.worked(), 4)
		equal(t, "auto-run where nothing was queued", must(r.Project(Person(), quiet.ID)).AutoRun, true)
	})
}

func TestARefineLeavesWhatWasWrittenWhileItRan(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		r.crew.work = func(ctx context.Context, job Job, progress *Progress) (Result, error) {
			if job.Persona != "cy" {
				return untilStopped(ctx, job, progress)
			}
			time.Sleep(time.Minute)
			return Result{Reply: "```refine\n{\"title\": \"Weed the beds\", \"description\": \"All of them\", \"acceptance\": \"No weeds\"}\n```"}, nil
		}
		id := r.add(r.staffed("plan-work-review"), "Weed")
		r.is(id, Running, "Cy")
		must(r.EditTodo(Person(), id, TodoEdit{Description: new("Spare the poppies")}))
		time.Sleep(2 * time.Minute)
		got := r.is(id, Running, "Ada")
		equal(t, "its texts", got.Title+"|"+got.Description+"|"+got.Acceptance, "Weed the beds|Spare the poppies|No weeds")
	})
}

func TestATodoThatIsNeverBegunLetsItsLaneGoOnInTheEnd(t *testing.T) {
	serving(t, func(t *testing.T, r *rig) {
		r.crew.work = func(_ context.Context, job Job, _ *Progress) (Result, error) {
			if job.Title == "Too long" {
				return Result{}, &Later{Reason: "Ada cannot think.", Unbegun: true}
			}
			return Result{Reply: "PASS"}, nil
		}
		p := r.staffed("work-review")
		first, second := r.add(p, "Too long"), r.add(p, "Weed")
		time.Sleep((maxUnbegun + 1) * leastHold)
		r.is(first, HandedBack, "100 of its runs ended before they began")
		r.is(second, Done, "")
		equal(t, "told", r.handBacks(), 1)
	})
}
