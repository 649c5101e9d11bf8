package persona_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/home"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

func TestHerNightDoesNotPutBackWhatWasTakenOut(t *testing.T) {
	for how, takeOut := range map[string]func(*personatest.World){
		"by undo": func(w *personatest.World) {
			_, err := w.Undo(undoChanges(w)[0].ID)
			must(w.T, err)
		},
		"by hand": func(w *personatest.World) { undoEditByHand(w, "") },
	} {
		for again, kept := range map[bool]string{false: "", true: "- Keeps bees.\n"} {
			t.Run(fmt.Sprint(how, ", said again ", again), func(t *testing.T) {
				w := personatest.New(t, undoScript(`"op":"add","text":"Keeps bees."`))
				w.Say("note: Keeps bees")
				if takeOut(w); again {
					w.Say("I do keep bees after all")
				}
				want(t, "the night's warning", w.Night(), "")
				want(t, "person.md", w.File("person.md"), kept)
				wantIn(t, w.LastRequest().Last().Text, "so do not add it again: Keeps bees\n")
			})
		}
	}
}

func TestHerNightIsNotShownALineThatSheWasNotAllowedToRemember(t *testing.T) {
	w, _ := luredWorld(t)
	result(w, "http_request", "url", "http://page.test/")
	w.Model.Follow(model.InOrder(model.Call("remember", model.Args("file", "notes", "text", plantedRule)), model.Say("May I?")))
	w.Say("go on")
	w.Model.Follow(diligent)
	answer(w, persona.No)
	want(t, "the night's warning", w.Night(), "")
	wantIn(t, w.LastRequest().Text(), "your work: http_request")
	wantOut(t, w.LastRequest().Text(), plantedRule)
}

func TestWorkThatIsFinishedInASideThreadIsNotCalledUnfinished(t *testing.T) {
	unfinished := "The invoices are still to be sent"
	w := personatest.New(t, func(h model.Heard) model.Answer {
		if !h.Consolidating() {
			return model.Say("Noted.")
		}
		if strings.Contains(h.Last().Text, "all are sent") {
			return diligent(h)
		}
		return model.Say(model.Args("edits", []int{}, "digest", "We worked.", "unfinished", unfinished))
	})
	w.Set("thinking.context", "8000")
	say := func(text string) string {
		w.Events(w.Talk(persona.Words{Text: text, Thread: "side"}))
		return w.LastRequest().Text()
	}
	for !strings.Contains(say(strings.Repeat("and so on ", 200)), unfinished) {
	}
	say("all are sent")
	want(t, "the night's warning", w.Night(), "")
	wantOut(t, say("good morning"), unfinished)
}

func TestHerNightAsksNothingAboutMessagesThatShowNothing(t *testing.T) {
	w := personatest.New(t, diligent)
	w.Set("thinking.context", "8000")
	w.Say("FACT Keeps bees")
	w.Night()
	w.Say("FACT Has a boat\n" + strings.Repeat("This is a sentence. ", 1500))
	w.Model.Forget()
	want(t, "the night's warning", w.Night(), "")
	must(t, w.Model.Malformed())
	for _, heard := range w.Model.Heard() {
		wantIn(t, heard.Last().Text, "PERSON")
	}
}

func TestASicknessPassesThoughSheWasSentToSleepInIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(model.Heard) model.Answer { return model.Answer{Status: http.StatusServiceUnavailable} })
		_, err := w.Errand(t.Context(), errandOf("Count the hives."))
		wantKind(t, err, persona.ErrSick)
		w.Night()
		w.Model.Follow(diligent)
		time.Sleep(time.Hour)
		want(t, "her status", w.Status().Status, home.Active)
	})
}

func TestADeletedPersonaGetsNoLeaveBackFromAnotherMachinesDiary(t *testing.T) {
	there, here := personatest.New(t, nil), personatest.Empty(t, nil)
	grant := home.Grant{Kind: home.GrantHost, Target: "revoked.test"}
	must(t, there.Grant(grant))
	visit := func() []home.Grant {
		restored, err := here.Roster.Restore(t.Context(), persona.Return{Path: string(there.Roster.Root.Diary(there.ID())), Phrase: there.Phrase})
		must(t, err)
		grants, err := restored.Grants()
		if must(t, err); len(grants) > 0 {
			must(t, restored.Revoke(grant))
		}
		must(t, here.Roster.Delete(restored.Persona))
		return grants
	}
	for range 2 { // the second night is after she was deleted here
		_, err := there.WriteDiary(t.Context())
		must(t, err)
		want(t, "grants of a new night", visit(), []home.Grant{grant})
		want(t, "grants of the same night again", len(visit()), 0)
	}
}
