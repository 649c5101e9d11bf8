package persona_test

import (
	"fmt"
	"testing"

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
