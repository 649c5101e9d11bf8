//go:build unix

package persona_test

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/hometest"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

// untilTold runs until her workspace has a file called go. Its child would run for ever.
const untilTold = "sleep 1000 & echo begun >> runs; echo first words; echo $! > pid.new; mv pid.new pid; until [ -e go ]; do sleep 0.02; done; echo last words"

// startLong has her start untilTold, and returns its id and what reports whether its child is dead.
func startLong(w *personatest.World, args ...any) (id int64, dead func() bool) {
	w.T.Helper()
	needSandbox(w.T)
	wantIn(w.T, result(w, "background", append([]any{"command", untilTold}, args...)...), "started with id")
	hometest.Eventually(w.T, "it begins", func() bool { return exists(w.Home.Workspace.Path("pid")) && w.Jobs()[0].Lines() > 0 })
	text, _ := w.Home.Workspace.ReadText("pid")
	child, err := strconv.Atoi(strings.TrimSpace(text))
	must(w.T, err)
	return w.Jobs()[0].ID, func() bool {
		state, _ := disk.Folder("/proc").ReadText(fmt.Sprint(child, "/stat")) // a container may have nothing that reaps it
		return syscall.Kill(child, 0) != nil || strings.Contains(state, ") Z ")
	}
}

// nextTurn waits for a turn that nobody asked for.
func nextTurn(w *personatest.World, begin func()) (thread string) {
	w.T.Helper()
	listener, _ := w.Listen(life.Main)
	defer listener.Close()
	for begin(); ; {
		events, err := listener.Next(w.T.Context())
		must(w.T, err)
		for _, event := range events {
			if event.Type == cycle.Done {
				return event.Thread
			}
		}
	}
}

func TestABackgroundCommandWakesHerWithItsOutcome(t *testing.T) {
	w := personatest.New(t, nil)
	id, dead := startLong(w)
	want(t, "talk goes on", w.Say("hello"), "Done.")
	wantIn(t, result(w, "background"), fmt.Sprint("id ", id), "sleep 1000")
	wantIn(t, result(w, "background", "id", id), "still running", "first words")
	w.Events(w.Talk(persona.Words{Text: "Stop", Thread: "another"}))

	w.Model.Follow(model.InOrder(model.Say("It is finished.")))
	want(t, "the thread", nextTurn(w, func() { must(t, w.Home.Workspace.Write("go", nil)) }), life.Main)
	wantIn(t, w.LastRequest().Last().Text, "SYSTEM", "has finished", "```\nfirst words\nlast words\n")
	wantIn(t, strings.Join(w.Said(), "|"), "It is finished.")
	hometest.Eventually(t, "its child dies", dead)
	wantIn(t, result(w, "background", "id", id), "no running command")
	w.Reopen(nil)
	w.Say("hello")
	wantOut(t, strings.Join(w.Said(), "|"), "interrupted")
}

func TestTheOutcomeOfACommandIsAResultLikeAnyOther(t *testing.T) {
	needSandbox(t)
	w := withSecret(t)
	must(t, w.Grant(home.Grant{Kind: "tool", Target: "shell-network"}))
	w.Model.Follow(model.InOrder(model.Call("background", model.Args("network", true, "command", `until [ -e go ]; do sleep 0.02; done; echo "`+lentRef+`"; seq 9999; exit 3`))))
	w.Events(w.Talk(persona.Words{Text: "go", Thread: "side"}))
	want(t, "commands before the answer", len(w.Jobs()), 0)
	answer(w, persona.Once)
	w.Model.Follow(model.InOrder(model.Call("remember", `{"text":"What it said"}`)))
	want(t, "the thread", nextTurn(w, func() { must(t, w.Home.Workspace.Write("go", nil)) }), "side")
	wantIn(t, w.LastRequest().Text(), "has failed (exit status 3)", "[secret]\n1\n", "9999", "all of it is in .results/outside")
	wantIn(t, w.LastRequest().Last().Text, "waiting for approval")
}

func TestWhatEndsABackgroundCommand(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(w *personatest.World, id int64)
		told string
	}{
		"she":  {func(w *personatest.World, id int64) { result(w, "background", "id", id, "end", true) }, "killed after"},
		"Stop": {func(w *personatest.World, _ int64) { w.Say("stop") }, "Stop has killed `background sleep 1000"},
		"the command": {func(w *personatest.World, _ int64) {
			outcome, err := w.Obey(w.T.Context(), life.Main, "/stop")
			if must(w.T, err); outcome.Text != "She is told to stop." {
				w.T.Fatal(outcome.Text)
			}
		}, "Stop has killed `background sleep 1000"},
		"hibernation": {func(w *personatest.World, _ int64) {
			must(w.T, w.SetStatus(home.Hibernate))
			must(w.T, w.SetStatus(home.Active))
		}, "was interrupted"},
		"shutdown": {func(w *personatest.World, _ int64) { w.Reopen(nil) }, "was interrupted"},
	} {
		t.Run(name, func(t *testing.T) {
			w := personatest.New(t, nil)
			id, dead := startLong(w)
			c.end(w, id)
			hometest.Eventually(t, "its child dies", dead)
			hometest.Eventually(t, "it leaves the list", func() bool { return len(w.Jobs()) == 0 })
			w.Reopen(nil)
			w.Say("hello")
			heard := w.LastRequest().Text()
			want(t, "times that she is told of its end", [2]int{strings.Count(heard, c.told), strings.Count(heard, "`background sleep")}, [2]int{1, map[bool]int{false: 1}[name == "she"]})
			runs, _ := w.Home.Workspace.ReadText("runs")
			want(t, "its runs", runs, "begun\n")
		})
	}
}

func TestTheLimitsOfTheBackground(t *testing.T) {
	needSandbox(t)
	w := personatest.New(t, nil)
	result(w, "background", "command", "sleep 1000", "timeout", 1)
	hometest.Eventually(t, "its timeout", func() bool {
		return strings.Contains(w.LastRequest().Text(), "has failed (killed after its timeout of 1s)")
	})
	w.Say("hello")
	for started := 1; started < 30; started++ {
		if len(w.Jobs()) == 4 {
			wantIn(t, result(w, "background", "command", "sleep 1000"), "4 commands run in the background already")
			w.Say("Stop")
			hometest.Eventually(t, "they leave the list", func() bool { return len(w.Jobs()) == 0 })
		}
		wantIn(t, result(w, "background", "command", "sleep 1000", "timeout", 1<<40), "started")
	}
	want(t, "the longest", w.Jobs()[0].Limit, 24*time.Hour)
	wantIn(t, result(w, "background", "command", "true"), "30 background commands within an hour")
}

func TestWithNoDaemonALongCommandIsAwaited(t *testing.T) {
	needSandbox(t)
	w := personatest.New(t, nil, func(o *persona.Options) { o.Brief = true })
	want(t, "the result", result(w, "background", "command", "echo awaited"), "awaited\n")
}

func TestScheduledWorkAwaitsALongCommand(t *testing.T) {
	needSandbox(t)
	w := personatest.New(t, func(h model.Heard) model.Answer {
		if len(h.Messages) == 1 {
			return model.Call("background", `{"command":"sleep 0.3; echo built $((6*7))"}`)
		}
		return model.Say("I got: " + h.Last().Text)
	})
	calendarAdd(w, "work", "Build it", "now", "")
	hometest.Eventually(t, "she reports", func() bool { return len(w.Said()) > 0 })
	wantIn(t, w.Said()[0], "built 42")
}
