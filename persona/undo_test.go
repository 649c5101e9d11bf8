package persona_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"eternego/home/life"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

// undoScript remembers what follows "note: ", and at night makes edit, citing the last thing that the person said.
func undoScript(edit string) model.Script {
	return func(heard model.Heard) model.Answer {
		if heard.Consolidating() {
			cited := regexp.MustCompile(`#(\d+) PERSON`).FindAllStringSubmatch(heard.Text(), -1)
			return model.Say(fmt.Sprintf(`{"edits":[{"file":"person",%s,"sources":[%s]}],"digest":"","unfinished":""}`, edit, cited[len(cited)-1][1]))
		}
		if _, fact, ok := strings.Cut(heard.Last().Text, "note: "); ok && heard.Last().Role == organs.User {
			fact, _, _ = strings.Cut(fact, "\n")
			return model.Call("remember", model.Args("text", fact))
		}
		return model.Say("Noted.")
	}
}

func undoChanges(w *personatest.World) []persona.Sourced {
	w.T.Helper()
	changes, err := w.Changes(0, 1000)
	must(w.T, err)
	return changes
}

func undoEditByHand(w *personatest.World, text string) {
	w.T.Helper()
	must(w.T, os.WriteFile(w.Home.Files.Path("person.md"), []byte(text), 0o600))
	must(w.T, w.Restart())
}

func TestWritersAtOnceBothSurviveAndEachCanBeUndone(t *testing.T) {
	w := personatest.New(t, nil)
	arrived, both := make(chan struct{}, 2), make(chan struct{})
	w.Model.Follow(func(heard model.Heard) model.Answer {
		if heard.Last().Role == organs.User {
			arrived <- struct{}{}
			<-both
		}
		return undoScript("")(heard)
	})
	chat, err := w.Talk(persona.Words{Text: "note: Keeps bees"})
	must(t, err)
	job, err := w.Talk(persona.Words{Text: "note: Pays rent on the 3rd", Thread: "job"})
	must(t, err)
	<-arrived
	<-arrived
	close(both)
	w.Events(chat, nil)
	w.Events(job, nil)
	wantIn(t, w.File("person.md"), "- Keeps bees\n", "- Pays rent on the 3rd\n")

	changes := undoChanges(w)
	want(t, "changes", len(changes), 2)
	for _, change := range changes {
		want(t, "source", change.Said[0].Text, "note: "+change.New)
	}
	undoEditByHand(w, "# Mine\n"+w.File("person.md")+"Written by hand.\n")
	undo, err := w.Undo(changes[0].ID)
	must(t, err)
	want(t, "file", w.File("person.md"), "# Mine\n- "+changes[1].New+"\nWritten by hand.\n")
	after := undoChanges(w)
	want(t, "the undo as listed", after[2].Change, undo)
	want(t, "its cause, aim and aim's state", []any{undo.Cause, undo.Undoes, after[0].State}, []any{life.Undo, changes[0].ID, life.Undone})
}

func TestUndoOfAReplacementAndOfThatUndo(t *testing.T) {
	w := personatest.New(t, undoScript(`"op":"replace","old":"Lives in Porto","text":"Resides in Tallinn"`))
	w.Say("note: Lives in Porto")
	w.Say("we moved")
	w.Night()
	changes := undoChanges(w)
	want(t, "the source", changes[1].Said[0].Text, "we moved")
	if _, err := w.Undo(changes[0].ID); !errors.Is(err, persona.ErrConflict) {
		t.Errorf("undoing a line that was replaced since = %v, want a conflict", err)
	}

	undo, err := w.Undo(changes[1].ID)
	must(t, err)
	want(t, "file", w.File("person.md"), "- Lives in Porto\n")
	found, err := w.Recall(t.Context(), "Tallinn", 4000)
	must(t, err)
	want(t, "what recall finds of the struck line", len(found), 0)
	w.Say("where do I live?")
	wantIn(t, w.LastRequest().System, "Lives in Porto")
	if _, err := w.Undo(changes[1].ID); !errors.Is(err, persona.ErrConflict) {
		t.Errorf("undoing twice = %v, want a conflict", err)
	}
	if _, err := w.Undo(99); !errors.Is(err, persona.ErrNotFound) {
		t.Errorf("undoing no change = %v, want not found", err)
	}

	_, err = w.Undo(undo.ID)
	must(t, err)
	want(t, "file", w.File("person.md"), "- Resides in Tallinn\n")
	found, err = w.Recall(t.Context(), "Tallinn", 4000)
	must(t, err)
	want(t, "what recall finds of it now", len(found), 1)
}

func TestUndoOfAMergeSparesTheLineThatWasThere(t *testing.T) {
	w := personatest.New(t, undoScript(`"op":"replace","old":"Likes honey","text":"Keeps bees"`))
	undoEditByHand(w, "Keeps bees\n")
	w.Say("note: Likes honey")
	w.Night()
	want(t, "file", w.File("person.md"), "Keeps bees\n")
	_, err := w.Undo(undoChanges(w)[1].ID)
	must(t, err)
	want(t, "file", w.File("person.md"), "Keeps bees\n- Likes honey\n")
}

func TestUndoThatACrashCutOffIsAppliedOnce(t *testing.T) {
	w := personatest.New(t, undoScript(""))
	w.Say("note: Keeps bees")
	w.Say("note: Has a boat")
	first := undoChanges(w)[0].Change
	w.Reopen(func() { must(t, w.Home.Life.Write(func(tx *life.Tx) error { return tx.Undo(first) })) })
	w.Say("hello")
	want(t, "file", w.File("person.md"), "- Has a boat\n")
	want(t, "changes", len(undoChanges(w)), 3)
}

func TestRememberingAHandWrittenLineLeavesNothingToUndo(t *testing.T) {
	w := personatest.New(t, undoScript(""))
	undoEditByHand(w, "keeps bees.\n")
	w.Say("note: Keeps bees")
	want(t, "changes", len(undoChanges(w)), 0)
	want(t, "file", w.File("person.md"), "keeps bees.\n")
}

func TestALinePutBackByUndoIsNotSqueezedOutAgain(t *testing.T) {
	w := personatest.New(t, undoScript(""))
	fill := func(from, to int) {
		for i := from; i < to; i++ {
			w.Say(fmt.Sprintf("note: Fact %d %s", i, strings.Repeat("x", 380)))
		}
	}
	fill(0, 7)
	want(t, "what she is told while there is room", w.LastRequest().Last().Text, "kept in person.md")
	fill(7, 8)
	wantIn(t, w.LastRequest().Last().Text, "To make room, this left person.md, and recall still finds it: Fact 0 ")
	changes := undoChanges(w)
	squeezed := changes[len(changes)-1]
	want(t, "cause", squeezed.Cause, life.Squeezed)
	_, err := w.Undo(squeezed.ID)
	must(t, err)
	fill(8, 17)
	wantIn(t, w.File("person.md"), "Fact 0 ", "Fact 16 ")
	wantOut(t, w.File("person.md"), "Fact 8 ")
}
