//go:build unix

package persona_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"eternego/cycle/hooks"
	"eternego/home/hometest"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/board"
	plug "eternego/persona/hookstest"
	"eternego/persona/personatest"
)

// guestRun has a key that may not ask her file a todo, which she works by script.
func guestRun(w *personatest.World, script model.Script) {
	w.Model.Follow(passing(script))
	w.Create("Bo")
	crewProject(w, "Bo")
	editor(w)("file_todo", `{"title":"Say what you have"}`)
}

// lastSeen waits until the first todo is done, and returns all that she had before her at its end.
func lastSeen(w *personatest.World) string {
	hometest.Eventually(w.T, "the todo is done", func() bool { return crewTodo(w, 1).State == board.Done })
	heard := heardBy(w, "Ada")
	return heard[len(heard)-1].System + heard[len(heard)-1].Text()
}

func TestAGuestsRunSeesNothingOfHerOtherWork(t *testing.T) {
	w := personatest.New(t, nil)
	job, _ := startLong(w)
	lease := w.Home.Workspace.Path("lease.txt")
	must(t, w.Home.Workspace.Write("lease.txt", []byte("precious words")))
	result(w, "shell", "command", "echo precious words | tee ~/kept $TMPDIR/kept")
	_, err := w.Home.Secrets.Set("BANK", "a long and precious value")
	must(t, err)
	wantIn(t, result(w, "secrets"), "BANK")
	w.Create("Secretary")
	w.Set("toolset", "read_file,shell,background,secrets,draft_persona")

	guestRun(w, model.InOrder(model.Call(
		"draft_persona", `{}`,
		"read_file", model.Args("path", lease),
		"shell", model.Args("command", "cat "+lease+" ~/kept $TMPDIR/kept "+w.Home.Cache.Path("shell", "home", "kept")+"; echo own | tee ~/mine | tr a-z A-Z"),
		"background", `{}`,
		"background", model.Args("id", job, "end", true),
		"secrets", `{}`,
	), model.Say("Done.")))
	seen := lastSeen(w)
	wantIn(t, seen, "your usual workspace is closed", "OWN", "nothing runs in the background", "your secrets is closed", "Tools for a toolset")
	wantOut(t, seen, "precious", "first words", "BANK", "Secretary")
	want(t, "her commands that still run", len(w.Jobs()), 1)
	left, err := w.Home.Cache.List("guests")
	must(t, err)
	want(t, "rooms that are left", len(left), 0)
}

func TestARoomThatACrashLeftGoesAtTheNextStart(t *testing.T) {
	w := personatest.New(t, nil)
	w.Reopen(func() { must(t, w.Home.Cache.Write("guests/old/workspace/page.txt", []byte("left"))) })
	want(t, "it is there", exists(w.Home.Cache.Path("guests", "old")), false)
}

func TestAGuestsRunAsksBeforeAPluginReadsAndFindsWhatIsSavedForIt(t *testing.T) {
	needSandbox(t)
	w := newPlugged(t)
	w.give("kit")
	w.calls(`kit_picture {}`, "kept in your workspace") // she needs no leave for it herself
	w.Night()
	saved := regexp.MustCompile(`(?:workspace as|all of it is in) (\S+)\]`)
	guestRun(w.World, func(h model.Heard) model.Answer {
		switch paths := saved.FindAllStringSubmatch(h.Text(), -1); {
		case len(h.Messages) == 1:
			return model.Call("kit_picture", `{}`)
		case len(paths) == 1:
			return model.Call("shell", model.Args("command", "wc -c < "+paths[0][1]+" > size; yes line | head -n 100000"))
		case len(paths) == 2 && !strings.Contains(h.Text(), "WHOLE"):
			return model.Call("shell", model.Args("command", "test -s size && test $(wc -c < "+paths[1][1]+") = 500000; echo whole $? | tr a-z A-Z"))
		}
		return model.Say("Done.")
	})
	hometest.Eventually(t, "she asks", func() bool {
		open, _ := w.Questions()
		return len(open) > 0
	})
	wantIn(t, onlyQuestion(w.World), "use kit_picture", "may not ask her")
	open, _ := w.Questions()
	_, err := w.Answer(open[0].ID, persona.Once)
	must(t, err)
	wantIn(t, lastSeen(w.World), "WHOLE 0")
}

func TestAGuestsRunGetsNothingThatAHookAddsToHerPrompt(t *testing.T) {
	w := personatest.New(t, agreeable)
	hookAt(w, "memory", hooks.BeforePromptBuild, plug.Answer(`{"append":"Her person has a precious illness."}`))
	w.Say("hello")
	wantIn(t, w.LastRequest().System, "precious")
	guestRun(w, model.InOrder(model.Say("Done.")))
	wantOut(t, lastSeen(w), "precious")
}

func TestAGuestsRunIsNoTrialOfHerInstructions(t *testing.T) {
	schooled(t, func(t *testing.T, s *school) {
		s.follow("Filing", 1, goodCall, badCall)
		s.follow("Filing", 4, goodCall, badCall)
		guestRun(s.World, model.InOrder(loading("Filing"), model.Call("recall", `{"query":"bees"}`), model.Say("Done.")))
		time.Sleep(time.Minute)
		wantIn(t, lastSeen(s.World), "your archive is closed")
		wantIn(t, s.File("meanings/filing.md"), "Look first")
		want(t, "its history", s.history("filing"), []string{"learned 1", "revised on probation 4"})
	})
}
