package persona_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/cycle"
	"eternego/cycle/sandbox"
	"eternego/home/hometest"
	"eternego/home/life"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

var must = personatest.Must

var wantIn = hometest.Holds

func wantOut(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}

func want[T any](t *testing.T, what string, got, expected T) {
	t.Helper()
	if !reflect.DeepEqual(got, expected) {
		t.Errorf("%s = %v, want %v", what, got, expected)
	}
}

func needSandbox(t *testing.T) {
	t.Helper()
	if !sandbox.Available() {
		t.Skip("this machine has no sandbox")
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func hear(w *personatest.World, text string) {
	w.T.Helper()
	_, err := w.Hear(persona.Words{Text: text})
	must(w.T, err)
}

func results(heard model.Heard) (all []string) {
	for _, m := range heard.Messages {
		if m.Role == organs.Result {
			all = append(all, m.Text)
		}
	}
	return all
}

func TestSmallTalkIsOneCall(t *testing.T) {
	w := personatest.New(t, model.InOrder(model.Answer{Chunks: []string{"Hel", "lo."}}))
	var types []string
	for _, event := range w.Events(w.Talk(persona.Words{Text: "hello"})) {
		types = append(types, strings.TrimSpace(event.Type+" "+event.Stage+event.Text))
	}
	want(t, "events", types, []string{"stage realize", "stage understand", "stage recognize", "text_delta Hel", "text_delta lo.", "usage", "done Hello."})
	want(t, "calls", len(w.Model.Heard()), 1)
}

func TestAJobWithFilesAndTheShell(t *testing.T) {
	needSandbox(t)
	first := model.Call("write_file", `{"path":"notes/a.txt","content":"one\ntwo\n"}`, "shell", `{"command":"wc -l < notes/a.txt"}`)
	first.Text = "On it."
	w := personatest.New(t, model.InOrder(first,
		model.Call("edit_file", `{"path":"notes/a.txt","old":"two","new":"three"}`, "read_file", `{"path":"notes/a.txt"}`, "search_files", `{"pattern":"thr.e"}`),
		model.Say("It has two lines.")))
	want(t, "her words", w.Say("count them"), "On it.\n\nIt has two lines.")
	got := results(w.LastRequest())
	want(t, "wc", strings.TrimSpace(got[1]), "2")
	want(t, "the rest", got[3:], []string{"one\nthree\n", "notes/a.txt:2: three"})
}

func TestCommandsOfOneReplyRunTogether(t *testing.T) {
	needSandbox(t)
	meet := func(mine, other string) string {
		return model.Args("command", fmt.Sprintf("touch %s; until [ -e %s ]; do sleep 0.01; done; echo met", mine, other), "timeout", 30)
	}
	w := personatest.New(t, model.InOrder(model.Call("shell", meet("a", "b"), "shell", meet("b", "a"))))
	w.Say("go")
	want(t, "results", results(w.LastRequest()), []string{"met\n", "met\n"})
}

func TestLargeResultsAreClippedAndKept(t *testing.T) {
	needSandbox(t)
	flood := func(letter string) string {
		return model.Args("command", "head -c 5000000 /dev/zero | tr '\\0' "+letter+"; echo the-end")
	}
	w := personatest.New(t, model.InOrder(model.Call("shell", flood("a"), "shell", flood("b"), "shell", flood("c"))))
	w.Set("thinking.context", "200000")
	w.Say("go")
	got := results(w.LastRequest())
	if total := len([]rune(strings.Join(got, ""))); total > 80_000 || total < 70_000 {
		t.Errorf("the results hold %d characters, want nearly 80,000", total)
	}
	wantIn(t, got[0], "[truncated — 5000008 chars total; all of it is in .results/", "the-end")
	_, name, _ := strings.Cut(got[0], "all of it is in ")
	name, _, _ = strings.Cut(name, "]")
	w.Model.Follow(model.InOrder(model.Call("read_file", model.Args("path", name, "offset", 4_999_998))))
	w.Say("the end of it?")
	want(t, "the end of the kept file", w.LastRequest().Last().Text, "aathe-end\n")
}

func TestAnOverflowIsFoldedAndTriedAgain(t *testing.T) {
	for name, fold := range map[string]model.Answer{
		"folded":        model.Say(`{"edits":[],"digest":"We talked.","unfinished":"counting sheep"}`),
		"folding fails": model.Say("I would rather not"),
	} {
		t.Run(name, func(t *testing.T) {
			w := personatest.New(t, func(h model.Heard) model.Answer {
				if h.Consolidating() {
					return fold
				}
				return model.Say("Noted.")
			})
			w.Model.Window = 4000 // far less than she believes
			for i := range 30 {
				want(t, "her reply", w.Say(fmt.Sprintf("sheep %d %s", i, strings.Repeat("baa ", 300))), "Noted.")
			}
			wantIn(t, w.LastRequest().Text(), "sheep 28 ", "sheep 29 ")
			all, err := w.Conversation("", 0, 1000)
			must(t, err)
			want(t, "messages in her record", len(all), 60)
		})
	}
}

func TestALongJobOutgrowsHerContext(t *testing.T) {
	beats := 0
	w := personatest.New(t, func(h model.Heard) model.Answer {
		if h.Consolidating() {
			return model.Say(`{"edits":[],"digest":"","unfinished":"reading the pages in order"}`)
		}
		if beats++; beats > 12 {
			return model.Say("Read.")
		}
		return model.Call("read_file", model.Args("path", "book", "offset", beats*5000))
	})
	w.Set("thinking.context", "8000")
	must(t, w.Home.Workspace.Write("book", []byte(strings.Repeat("all work and no play ", 10_000))))
	want(t, "her words", w.Say("read the book"), "Read.")
	wantIn(t, w.LastRequest().Text(), "read the book", "reading the pages in order")
	for _, heard := range w.Model.Heard() {
		if heard.Tokens() > 8000 {
			t.Errorf("a request of %d tokens was sent to a model of 8,000", heard.Tokens())
		}
	}
}

func TestABrokenHistoryIsRepaired(t *testing.T) {
	w := personatest.New(t, model.InOrder())
	call := func(id string) life.Call {
		return life.Call{ID: id, Name: "write_file", Args: []byte(`{"path":"x","content":"x"}`)}
	}
	w.Reopen(func() {
		must(t, w.Home.Life.Write(func(tx *life.Tx) error {
			for i, m := range []life.Message{
				{Role: life.Tool, Text: "orphan", Detail: life.Detail{Call: new(call("gone"))}},
				{Role: life.Assistant, Detail: life.Detail{Calls: []life.Call{call("a"), call("b")}}},
				{Role: life.Tool, Text: "result of b", Detail: life.Detail{Call: new(call("b"))}},
				{Role: life.Person, Text: "and?"},
				{Role: life.Assistant, Detail: life.Detail{Calls: []life.Call{call("c")}}},
			} {
				m.Thread, m.Seq = life.Main, int64(i+1)
				_, err := tx.Add(&m)
				must(t, err)
			}
			return nil
		}))
	})
	w.Say("hello")
	got := results(w.LastRequest())
	want(t, "results", len(got), 3)
	wantIn(t, got[0], "interrupted, outcome unknown")
	wantIn(t, got[2], "interrupted, outcome unknown")
	want(t, "a call was run again", exists(w.Home.Workspace.Path("x")), false)
}

func TestCutArgumentsDoNotRun(t *testing.T) {
	for _, args := range []string{`{"path":"x","content":"half a sen`, ``} {
		cut := model.Call("write_file", args)
		cut.Cut = true
		w := personatest.New(t, model.InOrder(cut))
		w.Say("write")
		wantIn(t, w.LastRequest().Last().Text, "not run", "output limit")
		want(t, "the file exists", exists(w.Home.Workspace.Path("x")), false)
	}
}

func TestLoopsAreWarnedOfAndEnded(t *testing.T) {
	for name, calls := range map[string][]string{"one call": {"."}, "two in turn": {".", "../home/soul.md"}} {
		t.Run(name, func(t *testing.T) {
			n := 0
			w := personatest.New(t, func(model.Heard) model.Answer { // it calls even when it may only speak
				n++
				return model.Call("read_file", model.Args("path", calls[n%len(calls)]))
			})
			wantIn(t, w.Say("look"), "going in circles", "Done: `read_file")
			want(t, "calls", n, 5*len(calls)+1)
			want(t, "warnings", strings.Count(w.LastRequest().Text(), "You are repeating calls"), 1)
			want(t, "she could only speak", w.LastRequest().SpeakOnly, true)
		})
	}
}

func TestATurnTellsThatStopHasClosedItsQuestion(t *testing.T) {
	outside := model.Call("read_file", model.Args("path", t.TempDir()))
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, model.InOrder(outside, model.Answer{Hang: true}))
		turn, err := w.Talk(persona.Words{Text: "read it"})
		synctest.Wait()
		_, unheard := w.Hear(persona.Words{Text: "Stop"})
		must(t, unheard)
		var open []bool
		for _, event := range w.Events(turn, err) {
			if event.Type == cycle.Approval {
				open = append(open, event.Approval.State == life.Asked)
			}
		}
		want(t, "whether the question is open", open, []bool{true, false})
	})
}

func TestStopEndsAModelCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, model.InOrder(model.Answer{Text: "Once upon", Hang: true}, model.Say("Stopped there.")))
		hear(w, "a story")
		synctest.Wait()
		hear(w, "  sTOP\n")
		synctest.Wait()
		want(t, "her words", w.Said(), []string{"Once upon", "Stopped there."})
		want(t, "she could only speak", w.LastRequest().SpeakOnly, true)
	})
}

func TestSheRestsEvenIfSheCannotSpeak(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(model.Heard) model.Answer { return model.Answer{Hang: true} })
		hear(w, "hello")
		synctest.Wait()
		want(t, "her words", w.Say("Stop"), "Stopped.")
	})
}

func TestStopKillsTheWholeProcessTree(t *testing.T) {
	needSandbox(t)
	const ticking = "while :; do echo >> ticks; sleep 0.02; done"
	command := fmt.Sprintf(`(%[1]s) & (setsid sh -c '%[1]s' &) ; timeout 100 sh -c '%[1]s' & sleep 0.2; touch started; wait`, ticking)
	for name, timeout := range map[string]int{"Stop": 100, "timeout": 1} {
		t.Run(name, func(t *testing.T) {
			w := personatest.New(t, model.InOrder(model.Call("shell", model.Args("command", command, "timeout", timeout))))
			turn, err := w.Talk(persona.Words{Text: "go"})
			for name == "Stop" && !exists(w.Home.Workspace.Path("started")) {
				time.Sleep(10 * time.Millisecond)
			}
			if name == "Stop" {
				hear(w, "Stop")
			}
			w.Events(turn, err)
			wantIn(t, results(w.LastRequest())[0], map[string]string{"Stop": "stopped by your person", "timeout": "timeout of 1s"}[name])
			time.Sleep(100 * time.Millisecond)
			must(t, w.Home.Workspace.Remove("ticks"))
			time.Sleep(200 * time.Millisecond)
			want(t, "something still ticks", exists(w.Home.Workspace.Path("ticks")), false)
			want(t, "her next reply", w.Say("hello"), "Done.")
		})
	}
}

func TestThePromptOnlyGrows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, model.InOrder(model.Say("Hi."), model.Call("remember", `{"text":"Has a cat, Miso"}`)))
		w.Set("timezone", "Asia/Tokyo")
		w.Say("hello")
		time.Sleep(10 * time.Minute)
		w.Say("remember my cat")
		w.Reopen(nil)
		w.Say("still there?")
		heard := w.Model.Heard()
		for i, later := range heard[1:] {
			earlier := heard[i]
			want(t, "system prompt", later.System, earlier.System)
			want(t, "tools", later.Tools, earlier.Tools)
			want(t, "older messages", later.Messages[:len(earlier.Messages)], earlier.Messages)
		}
		want(t, "the newest message", heard[1].Last().Text, "[Sat 2000-01-01 09:10 JST] remember my cat")
		want(t, "person.md", w.File("person.md"), "- Has a cat, Miso\n")
		w.Events(w.Talk(persona.Words{Text: "hi", Thread: "side"}))
		wantIn(t, w.LastRequest().System, "Has a cat, Miso")
	})
}

func TestAHandEditReachesHerNextBeat(t *testing.T) {
	w := personatest.New(t, model.InOrder())
	w.Roster.Watch()
	w.Say("hello")
	listener, _ := w.Listen(life.Main)
	defer listener.Close()
	utf16 := []byte{0xff, 0xfe, 'B', 0, 'e', 0, 'e', 0, 's', 0, '\r', 0, '\n', 0}
	must(t, os.WriteFile(filepath.Join(string(w.Home.Files), "person.md"), utf16, 0o600))
	must(t, w.Home.Files.Write("meanings/x.MD", []byte("\uFEFF\r\n## Watering Plants\r\n1. Gently.\r\n")))
	for noticed := false; !noticed; {
		events, err := listener.Next(t.Context())
		must(t, err)
		noticed = slices.ContainsFunc(events, func(e cycle.Event) bool { return e.Type == cycle.Status })
	}
	w.Model.Follow(model.InOrder(model.Call("load_instruction", `{"intention":"watering plants."}`)))
	w.Say("again")
	wantIn(t, w.LastRequest().System, "about your person\nBees\n", "- Watering Plants")
	want(t, "the instruction", w.LastRequest().Last().Text, "# Watering Plants\n1. Gently.")
}

func TestMessagesDuringATurnAreFoldedIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		script := model.InOrder(model.Call("write_file", `{"path":"job","content":"done"}`), model.Say("All three."), model.Say("And four."))
		w := personatest.New(t, func(h model.Heard) model.Answer {
			time.Sleep(time.Minute)
			return script(h)
		})
		hear(w, "first")
		synctest.Wait()
		hear(w, "second")
		hear(w, "third")
		time.Sleep(90 * time.Second)
		want(t, "the reply to a message during her last call", w.Say("fourth"), "And four.")
		want(t, "her words", w.Said(), []string{"All three.", "And four."})
		text := w.Model.Heard()[1].Text()
		if a, b, c := strings.Index(text, "] first"), strings.Index(text, "] second"), strings.Index(text, "] third"); a < 0 || b < a || c < b {
			t.Errorf("the messages are not in order in:\n%s", text)
		}
		want(t, "the first job was done", exists(w.Home.Workspace.Path("job")), true)
	})
}

func TestASideThreadNeverMakesHerDeaf(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(h model.Heard) model.Answer {
			return model.Answer{Text: "Here.", Hang: strings.Contains(h.Text(), "long job")}
		})
		_, err := w.Hear(persona.Words{Text: "a long job", Thread: "work"})
		must(t, err)
		want(t, "main", w.Say("hello"), "Here.")
	})
}

func TestTheSameIDIsOneMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, model.InOrder())
		for range 2 {
			_, err := w.Hear(persona.Words{Text: "hello", Key: "m1"})
			must(t, err)
			synctest.Wait()
			w.Reopen(nil)
		}
		want(t, "her words", w.Said(), []string{"Done."})
	})
}

func TestResumesAreCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(model.Heard) model.Answer { return model.Answer{Hang: true} })
		for range 20 { // restarts between which her person speaks are no sign of that
			hear(w, "are you there?")
			synctest.Wait()
			w.Reopen(nil)
		}
		synctest.Wait()
		want(t, "reports", len(w.Said()), 0)
		w.Model.Forget()
		hear(w, "the message that brings her down")
		for range 20 {
			synctest.Wait()
			w.Reopen(nil)
		}
		synctest.Wait()
		want(t, "attempts", len(w.Model.Heard()), 12)
		wantIn(t, strings.Join(w.Said(), "|"), "went down 13 times")
	})
}

func TestSheLearnsOnceAndReflects(t *testing.T) {
	lessons := 0
	work := model.InOrder(
		model.Call("load_instruction", `{"intention":"Checking a file"}`), model.Call("read_file", `{"path":"missing"}`), model.Say("It is not there."),
		model.Call("load_instruction", `{"intention":"checking a FILE"}`))
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(h model.Heard) model.Answer {
			switch {
			case strings.HasPrefix(h.System, "You teach"):
				lessons++
				return model.Say("Look before you read.")
			case strings.Contains(h.System, "your Teacher's lesson"):
				return model.Say("1. Read it.")
			case strings.Contains(h.System, "You have just followed"):
				return model.Say(`{"revise":true,"steps":"1. List the folder.\n2. Read it."}`)
			}
			return work(h)
		})
		want(t, "her words", w.Say("check it"), "It is not there.")
		synctest.Wait()
		w.Say("again")
		want(t, "lessons", lessons, 1)
		want(t, "the lesson", w.File("lessons/checking-a-file.md"), "# Checking a file\n\nLook before you read.\n")
		want(t, "what loaded", results(w.LastRequest())[0], "# Checking a file\n1. Read it.")
		want(t, "what loaded next time", results(w.LastRequest())[2], "# Checking a file\n1. List the folder.\n2. Read it.")
		uses, err := w.Home.Life.Uses("Checking a file")
		must(t, err)
		want(t, "failures in each use", []int{uses[0].Failures, uses[1].Failures}, []int{1, 0})
		versions, err := w.Home.Life.Versions("meanings/checking-a-file.md")
		must(t, err)
		wantIn(t, string(versions[0]), "1. Read it.")
	})
}
