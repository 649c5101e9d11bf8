package persona_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/hometest"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

// errandUnderWay is one that runs beside the test.
type errandUnderWay struct {
	cancel  context.CancelFunc
	waiting chan string
	done    chan struct{}
	result  persona.Result
	err     error
}

func errandOf(text string) persona.Errand {
	return persona.Errand{Kind: life.ForClient, From: "the assistant Kit", Text: text}
}

func errandBegin(w *personatest.World, e persona.Errand) *errandUnderWay {
	ctx, cancel := context.WithCancel(w.T.Context())
	u, p := &errandUnderWay{cancel: cancel, waiting: make(chan string, 10), done: make(chan struct{})}, w.Persona
	e.Waiting = func(question string) { u.waiting <- question }
	go func() {
		defer close(u.done)
		u.result, u.err = p.Errand(ctx, e)
	}()
	return u
}

func (u *errandUnderWay) end() error {
	<-u.done
	return u.err
}

func wantKind(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("the error is %v, want one of the kind %q", err, kind)
	}
}

func TestAnErrandGivesHerLastWordsAndWhatTheyCost(t *testing.T) {
	w := personatest.New(t, model.InOrder())
	w.Say("hello")
	prefix := w.LastRequest().System
	_, before := spentToday(w)
	writes := model.Call("write_file", model.Args("path", "a.txt", "content", "x"))
	writes.Text = "Let me see."
	w.Model.Follow(model.InOrder(writes, model.Say("It is written.")))
	e, types := errandOf("write a.txt"), map[string]int{}
	e.Standing, e.Events = "Answer in one line.", func(event cycle.Event) { types[event.Type]++ }
	got, err := w.Errand(t.Context(), e)
	must(t, err)
	want(t, "reply, calls, model and mark", []any{got.Reply, got.ToolCalls, got.Model, got.Outside}, []any{"It is written.", 1, model.Name, false})
	_, spent := spentToday(w)
	want(t, "tokens", []int{got.Input, got.Output}, []int{spent.Input - before.Input, spent.Output - before.Output})
	want(t, "ends of calls", types[cycle.ToolEnd], 1)
	standing, kept := strings.CutPrefix(w.LastRequest().System, prefix)
	want(t, "her prefix is in front", kept, true)
	wantIn(t, standing, "the assistant Kit", "Answer in one line.")
	want(t, "unread", w.Unread().Messages, 0)
	said, err := w.Conversation(got.Thread, 0, 10)
	must(t, err)
	want(t, "messages that her person can read", len(said), 3)
}

func TestAnErrandIsNotHerPersonsWords(t *testing.T) {
	w := personatest.New(t, diligent)
	w.Say("My heron is called Quillon.")
	got, err := w.Errand(t.Context(), errandOf("Quillon the heron eats marzipan"))
	must(t, err)
	wantOut(t, w.LastRequest().Text(), "is called Quillon")
	_, err = w.Errand(t.Context(), errandOf("Stop"))
	must(t, err)
	wantOut(t, w.LastRequest().Text(), "said Stop")
	_, err = w.Hear(persona.Words{Text: "go on", Thread: got.Thread})
	wantKind(t, err, persona.ErrInvalid)
	_, err = w.Hear(persona.Words{Text: "Stop", Thread: got.Thread})
	wantKind(t, err, persona.ErrConflict)
	w.Model.Forget()
	w.Night()
	wantIn(t, w.LastRequest().Text(), "Quillon")
	wantOut(t, w.LastRequest().Text()+recalledText(w, "marzipan"), "marzipan")
}

func TestAnErrandWaitsThroughApprovals(t *testing.T) {
	for answer, reply := range map[string]string{persona.Once: "precious words", persona.No: "said no"} {
		_, file := outside(t)
		w := personatest.New(t, func(h model.Heard) model.Answer {
			if len(h.Messages) == 1 {
				return model.Call("read_file", model.Args("path", file))
			}
			return model.Say(h.Last().Text)
		})
		u := errandBegin(w, errandOf("read it"))
		want(t, "question", <-u.waiting, "read "+file)
		w.Events(w.Answer(questions(w)[0], answer))
		must(t, u.end())
		wantIn(t, u.result.Reply, reply)
		want(t, "question at the end", <-u.waiting, "")
		want(t, "outside", u.result.Outside, answer == persona.Once)
	}
}

func TestAnErrandThatWaitsEndsWithItsQuestion(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(*personatest.World, *errandUnderWay)
		kind error
	}{
		"its asker leaves": {func(_ *personatest.World, u *errandUnderWay) { u.cancel() }, persona.ErrStopped},
		"a day passes":     {func(*personatest.World, *errandUnderWay) { time.Sleep(25 * time.Hour) }, persona.ErrStuck},
		"she hibernates":   {func(w *personatest.World, _ *errandUnderWay) { must(w.T, w.SetStatus(home.Hibernate)) }, persona.ErrHibernating},
		"her person says Stop": {func(w *personatest.World, _ *errandUnderWay) {
			open, _ := w.Questions()
			w.Events(w.Talk(persona.Words{Text: "stop", Thread: open[0].Thread}))
		}, persona.ErrStopped},
	} {
		t.Run(name, func(t *testing.T) {
			_, file := outside(t)
			calendarTest(t, model.InOrder(model.Call("read_file", model.Args("path", file))), func(t *testing.T, w *personatest.World) {
				u := errandBegin(w, errandOf("read it"))
				synctest.Wait()
				c.end(w, u)
				wantKind(t, u.end(), c.kind)
				want(t, "open questions", len(questions(w)), 0)
				for _, heard := range w.Model.Heard() {
					wantOut(t, heard.Text(), "precious words")
				}
			})
		})
	}
}

func TestAnErrandIsNotResumedAfterACrash(t *testing.T) {
	calendarTest(t, model.InOrder(), func(t *testing.T, w *personatest.World) {
		w.Reopen(func() {
			must(t, w.Home.Life.Write(func(tx *life.Tx) error {
				_, err := tx.Deliver(&life.Message{Thread: "errand:board:a", Role: life.Person, Origin: life.FromPersona, Text: "work"})
				return errors.Join(err, tx.Begin("errand:board:b"), tx.Ask(&life.Approval{Thread: "errand:board:b", Tool: "shell", Args: []byte("{}")}))
			}))
			w.Home.Life.Rest()
		})
		synctest.Wait()
		owed, err := w.Home.Life.Owed()
		must(t, err)
		want(t, "questions, owed turns and model calls", []int{len(questions(w)), len(owed), len(w.Model.Heard())}, []int{0, 0, 0})
	})
}

func TestAnErrandFailsWithItsCause(t *testing.T) {
	fails := func(w *personatest.World, script model.Script, kind error) {
		t.Helper()
		w.Model.Follow(script)
		e := errandOf("work")
		e.Background = true
		_, err := w.Errand(t.Context(), e)
		wantKind(t, err, kind)
		wantKind(t, err, persona.ErrConflict)
	}
	w := personatest.New(t, nil)
	fails(w, func(h model.Heard) model.Answer {
		if h.SpeakOnly {
			return model.Say("There is no such file.")
		}
		return model.Call("read_file", model.Args("path", "nothing"))
	}, persona.ErrStuck)
	fails(w, func(model.Heard) model.Answer { return model.Answer{Status: 401, Error: "bad key"} }, persona.ErrSick)
	fails(w, model.InOrder(), persona.ErrSick)
	w.Model.Forget()
	must(t, w.SetStatus(home.Active))
	w.Say("hello")
	want(t, "calls to her Mind once she is woken", len(w.Model.Heard()), 1)
	w.Set("budget", "20000", "thinking.price.input", "1")
	fails(w, runaway(), persona.ErrBudget)
	must(t, w.SetStatus(home.Hibernate))
	fails(w, model.InOrder(), persona.ErrHibernating)
}

func TestTheEndOfAnErrandKillsItsCommand(t *testing.T) {
	needSandbox(t)
	w := personatest.New(t, model.InOrder(model.Call("shell", model.Args("command", "echo $$ > new; mv new pid; exec sleep 1000"))))
	u := errandBegin(w, errandOf("wait"))
	hometest.Eventually(t, "it begins", func() bool { return exists(w.Home.Workspace.Path("pid")) })
	u.cancel()
	wantKind(t, u.end(), context.Canceled)
	pid, _ := w.Home.Workspace.ReadText("pid")
	want(t, "its process is there", exists("/proc/"+strings.TrimSpace(pid)+"/cwd"), false)
	want(t, "calls to her Mind", len(w.Model.Heard()), 1)
}

func TestAnErrandsFoldersAreItsAlone(t *testing.T) {
	w := personatest.New(t, nil)
	projects := w.Roster.Root.Projects()
	must(t, errors.Join(projects.Write("1/plan.txt", []byte("our plan")), projects.Write("2/plan.txt", []byte("their plan"))))
	granted, file := outside(t)
	e := errandOf("work")
	e.Folder, e.Grants, e.Unattended = projects.Path("1"), []home.Grant{{Kind: home.GrantRead, Target: granted}}, true
	in := func(tool string, args ...any) string {
		t.Helper()
		w.Model.Follow(model.InOrder(model.Call(tool, model.Args(args...))))
		_, err := w.Errand(t.Context(), e)
		must(t, err)
		return w.LastRequest().Last().Text
	}
	wantIn(t, in("read_file", "path", "plan.txt"), "our plan")
	wantIn(t, in("read_file", "path", file), "precious words")
	wantIn(t, in("read_file", "path", "../home/soul.md"), strings.TrimSpace(w.File("soul.md")))
	wantIn(t, in("read_file", "path", "../2/plan.txt"), "never allowed")
	wantIn(t, in("write_file", "path", file, "content", "x"), "nobody is here to ask")
	wantIn(t, result(w, "read_file", "path", projects.Path("1", "plan.txt")), "never allowed")
	wantIn(t, result(w, "read_file", "path", file), "waiting for approval")

	for _, folder := range []string{string(projects), string(w.Roster.Root.Folder), string(w.Home.Files)} {
		wrong := errandOf("work")
		wrong.Folder = folder
		_, err := w.Errand(t.Context(), wrong)
		wantKind(t, err, persona.ErrInvalid)
	}

	needSandbox(t)
	linked := errandOf("work")
	linked.Folder = filepath.Join(e.Folder, "link")
	must(t, os.Symlink(projects.Path("2"), linked.Folder))
	_, err := w.Errand(t.Context(), linked)
	wantIn(t, fmt.Sprint(err), "has become a link")
	wantIn(t, in("read_file", "path", "link/plan.txt"), "never allowed")
	for name, to := range map[string]string{"granted": file, "home": w.Home.Files.Path("soul.md"), "workspace": string(w.Home.Workspace), "near": "plan.txt"} {
		must(t, os.Symlink(to, projects.Path("1", name)))
	}
	wantIn(t, in("read_file", "path", "granted"), "leaves the project's folder")
	wantIn(t, in("read_file", "path", "home"), "leaves the project's folder")
	wantIn(t, in("write_file", "path", "workspace/note", "content", "x"), "leaves the project's folder")
	wantIn(t, in("read_file", "path", "near"), "our plan")
	w.Model.Follow(model.InOrder(model.Call("shell", model.Args("command", "cat "+projects.Path("1", "plan.txt"), "folder", string(w.Home.Workspace)))))
	got, err := w.Errand(t.Context(), e)
	want(t, "the mark of a command that reads there from her workspace", []any{got.Outside, err}, []any{true, nil})
	seen := in("shell", "command", "cp plan.txt copy.txt; cat copy.txt ../2/plan.txt link/plan.txt")
	wantIn(t, seen, "our plan")
	wantOut(t, seen, "their plan")
	want(t, "the copy is in the project's folder", exists(projects.Path("1", "copy.txt")), true)
}

func TestALongErrandKeepsWhatWasAskedInView(t *testing.T) {
	var beats atomic.Int64
	w := personatest.New(t, func(model.Heard) model.Answer {
		if n := beats.Add(1); n < 25 {
			return model.Call("write_file", model.Args("path", fmt.Sprint(n), "content", strings.Repeat("words ", 300)))
		}
		return model.Say("Done.")
	})
	w.Set("thinking.context", "6000")
	_, err := w.Errand(t.Context(), errandOf("Paint the fence green."))
	must(t, err)
	wantIn(t, w.LastRequest().Text(), "out of view", "worked a long time", "Paint the fence green.")
}

func TestSheLearnsAndRevisesInstructionsOnAnErrand(t *testing.T) {
	schooled(t, func(t *testing.T, s *school) {
		for _, outside := range []bool{false, true} {
			s.work = model.InOrder(loading(fmt.Sprint("Filing ", outside)), goodCall, badCall)
			e := errandOf("file it")
			e.Outside = outside
			_, err := s.Errand(t.Context(), e)
			must(t, err)
			synctest.Wait()
		}
		want(t, "its history", s.history("filing false"), []string{"learned 1", "revised on probation 0"})
		want(t, "what she learned beside outside text is only proposed", len(s.waiting()), 1)
	})
}

func TestAnErrandThatNobodyWaitsForSchedulesNoWork(t *testing.T) {
	w := personatest.New(t, model.InOrder(model.Call("calendar", model.Args("kind", "work", "text", "More of this.", "when", "in 1h"))))
	_, err := w.Errand(t.Context(), persona.Errand{Kind: life.ForDashboard, From: "the dashboard Garden", Text: "refresh", Background: true})
	must(t, err)
	wantIn(t, w.LastRequest().Last().Text, "can only set single reminders")
}
