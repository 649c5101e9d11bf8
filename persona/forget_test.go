package persona_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/home/sqlite"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

// forgetSpelled finds "Quixlón" however it is cased, accented, escaped or stemmed.
var forgetSpelled = regexp.MustCompile(`(?i)quixl`)

// forgetGrep returns the files of her whole folder whose names or bytes hold the word.
func forgetGrep(w *personatest.World) (holding []string) {
	w.T.Helper()
	must(w.T, filepath.WalkDir(string(w.Home.Base), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		name, _ := filepath.Rel(string(w.Home.Base), path)
		if forgetSpelled.Match(data) || forgetSpelled.MatchString(name) {
			holding = append(holding, filepath.ToSlash(name))
		}
		return err
	}))
	return holding
}

func forgetWantUnheard(w *personatest.World) {
	w.T.Helper()
	if len(w.Model.Heard()) == 0 {
		w.T.Fatal("her Mind was never asked")
	}
	for _, heard := range w.Model.Heard() {
		if all := fmt.Sprintf("%s %s", heard.System, heard.Messages); forgetSpelled.MatchString(all) {
			w.T.Errorf("a request holds it: %.3000s", all)
		}
	}
}

// forgetEverywhere puts the word into every place that can hold it, mostly by living.
func forgetEverywhere(t *testing.T) *personatest.World {
	w := personatest.New(t, model.InOrder(
		model.Call("remember", `{"text":"Sees Dr. Quixl\u00f3n on Fridays"}`, "remember", `{"text":"Keeps bees"}`), model.Say("I will ask after QUIXLON. Anything else?"),
		model.Say(`{"edits":[],"digest":"We spoke of bees. Quixlón came up.","unfinished":"Call Quixlón. Buy jars."}`),
		model.Call("load_instruction", `{"intention":"write to Quixlón"}`), model.Say("Be brief."), model.Say("Greet him."),
		model.Call("read_file", `{"path":"../home/person.md"}`, "http_request", `{"url":"https://example.com/quixlon","method":"POST","body":"hi"}`), model.Say("I have asked."),
	))
	w.Say("My doctor is Quixlón. The hive is blue.")
	want(t, "the night's warning", w.Night(), "")
	w.Events(w.Talk(persona.Words{Text: "please write to quixlon", Thread: "cli:quixlon"}))
	w.Events(w.Talk(persona.Words{Text: "read this", Thread: "long", Attached: strings.Repeat("Filler words here.\n", 3000) + "Signed, Quixlón"}))
	must(t, w.Home.Files.Write("meanings/tea.md", []byte("# Make tea\n1. Boil water.\n2. Offer Quixlón a cup.\n3. Pour.\n")))
	must(t, w.Home.Files.Write("life.db.before-1", []byte("Quixlón")))
	must(t, w.Home.Life.Write(func(tx *life.Tx) error {
		thought := life.Detail{Name: "Quixlón", Reasoning: organs.Seal(organs.Config{}, "he means Quixlón")}
		_, err := tx.Add(&life.Message{Thread: "old", Seq: life.Aside, Role: life.Assistant, Origin: life.FromPersona, Text: "Yes.", Detail: thought})
		return errors.Join(err, tx.Plan(life.Entry{Kind: "reminder", Text: "Call Quixlón", Created: time.Now()}))
	}))
	w.Home.Life.Rest()
	_, err := w.Recall(t.Context(), "quixlon", 4000)
	must(t, err)
	return w
}

func TestForgetLeavesNoByteAndNoWordForHerMind(t *testing.T) {
	w := forgetEverywhere(t)
	before := forgetGrep(w)
	wantIn(t, strings.Join(before, " "), "cache/index.db", "home/history/", "home/lessons/", "home/meanings/write-to", "home/person.md", "workspace/.results/outside/")
	shown, err := w.Traces(t.Context(), "quixlon")
	must(t, err)
	for _, kind := range []string{life.InMessage, life.InFile, life.InChange, life.InDigest, life.InVersion, life.InApproval, life.InContext, life.InOutcome, life.InCalendar} {
		if shown.Counts[kind] == 0 {
			t.Errorf("no %s is shown in %v", kind, shown.Counts)
		}
	}
	want(t, "files that hold it after a look", forgetGrep(w), before)

	removed, err := w.Forget(t.Context(), "quixlon")
	must(t, err)
	want(t, "what was removed", removed.Counts, shown.Counts)
	want(t, "files that hold it", forgetGrep(w), nil)
	want(t, "person.md", w.File("person.md"), "- Keeps bees\n")
	want(t, "tea.md", w.File("meanings/tea.md"), "# Make tea\n1. Boil water.\n3. Pour.\n")
	want(t, "her first words", w.Said()[0], "[…] Anything else?")
	questions, err := w.Questions()
	must(t, err)
	want(t, "open questions", len(questions), 0)
	found, err := w.Recall(t.Context(), "hive", 30)
	must(t, err)
	want(t, "the rest of the message", found[0].Text, "[…] The hive is blue.")

	w.Model.Forget()
	w.Model.Follow(func(heard model.Heard) model.Answer {
		if heard.Consolidating() {
			return model.Say(`{"edits":[],"digest":"Quiet.","unfinished":""}`)
		}
		if heard.Last().Role == organs.User {
			return model.Call("recall", `{"query":"doctor Fridays bees write"}`)
		}
		return model.Say("I do not know.")
	})
	threads, err := w.Home.Life.Uncleared()
	must(t, err)
	want(t, "side threads", len(threads), 2)
	for _, thread := range append(threads, life.Main) {
		w.Events(w.Talk(persona.Words{Text: "who is my doctor?", Thread: thread}))
	}
	wantIn(t, w.LastRequest().Text(), "Buy jars.", "Keeps bees")
	want(t, "the night's warning", w.Night(), "")
	forgetWantUnheard(w)
	want(t, "files that hold it a night later", forgetGrep(w), nil)
}

func TestForgetTakesAnInstructionAboutItWhereverItLies(t *testing.T) {
	w := personatest.New(t, model.InOrder())
	for name, text := range map[string]string{
		"meanings/quixlon-visits/SKILL.md": "Bring cake.", "meanings/quixlon-visits/recipe.md": "Flour.", "meanings/quixlon-visits/tools/bake.sh": "true",
		"meanings/health/see_quixlon.md": "Go early.", "meanings/health/skill.notes.md": "# Quixlón\nAsk.", "meanings/health/a.md": "---\nname: Paying Quixlón\n---\nUse the card.",
		"meanings/b.md": "---\ntags: [x]\n---\n# Phoning Quixlón\nDial.", "meanings/health/walk.md": "# Walking\nGo out. Wave to Quixlón.\n",
	} {
		must(t, w.Home.Files.Write(name, []byte(text)))
	}
	sent, _, err := w.Home.KeepMedia("Quixlón notes.txt", strings.NewReader("Rest."))
	must(t, err)
	w.Reopen(nil)
	wantIn(t, nextPrompt(w), "quixlon-visits", "Paying Quixlón")
	removed, err := w.Forget(t.Context(), "quixlon")
	must(t, err)
	want(t, "elsewhere", removed.Elsewhere, []string{w.Home.Media().Path(sent)})
	want(t, "files that hold it", forgetGrep(w), []string{"home/media/" + sent})
	left, _ := fs.Glob(os.DirFS(w.Home.Files.Path("meanings")), "*")
	want(t, "what is left", left, []string{"health"})
	want(t, "an instruction that only mentions it", strings.TrimSpace(w.File("meanings/health/walk.md")), "# Walking\nGo out.")
	w.Model.Forget()
	wantOut(t, nextPrompt(w), "recipe")
	forgetWantUnheard(w)
}

func TestHerIndexIsBuiltAnewAfterForgettingWithNoRecallAsked(t *testing.T) {
	calendarTest(t, model.InOrder(model.Say("Noted.")), func(t *testing.T, w *personatest.World) {
		w.Say("My doctor is Quixlón. The hive is blue.")
		_, err := w.Forget(t.Context(), "quixlon")
		must(t, err)
		calendarPass(time.Second)
		index := sqlite.Open(w.Home.Cache.Path("index.db"))
		defer index.Close() //nolint:errcheck // it only read
		for term, lines := range map[string]int{"hive": 1, "quixl*": 0} {
			found, err := sqlite.One(index, sqlite.Value[int], "SELECT count(*) FROM terms WHERE terms MATCH ?", term)
			must(t, err)
			want(t, "lines with "+term, found, lines)
		}
	})
}

func TestForgetLeavesNothingInFreePages(t *testing.T) {
	w := personatest.New(t, model.InOrder())
	must(t, w.Home.Life.Write(func(tx *life.Tx) (err error) {
		for i := 0; i < 2500 && err == nil; i++ {
			text := strings.Repeat("Padding. ", i%97*(1+i%7*2))
			if i%3 == 0 {
				text += "Then Quixlón came."
			}
			m := life.Message{Thread: "old", Seq: life.Aside, Role: life.Person, Origin: life.FromPerson, Text: text}
			if _, err = tx.Add(&m); i%5 == 0 { // growing a row moves its neighbours
				m.Beside = strings.Repeat("x", 900)
				err = errors.Join(err, tx.Place(&m))
			}
		}
		return err
	}))
	removed, err := w.Forget(t.Context(), "QUIXLÓN")
	must(t, err)
	want(t, "counted and listed", []int{removed.Counts[life.InMessage], len(removed.Listed)}, []int{834, 200})
	want(t, "files that hold it", forgetGrep(w), nil)
}

func TestATurnUnderWayDoesNotWriteItBack(t *testing.T) {
	w := personatest.New(t, nil)
	asked := make(chan struct{})
	w.Model.Follow(func(model.Heard) model.Answer {
		w.Model.Follow(func(model.Heard) model.Answer { return model.Say("What was that?") })
		defer close(asked)
		return model.Answer{Text: "So Quixlón is", Hang: true}
	})
	hear(w, "Tell me of Quixlón. Be brief.")
	<-asked
	w.Model.Forget()
	events, _ := w.Listen(life.Main)
	defer events.Close()
	_, err := w.Forget(t.Context(), "quixlon")
	must(t, err)
	for done := false; !done; {
		more, err := events.Next(t.Context())
		must(t, err)
		done = slices.ContainsFunc(more, func(event cycle.Event) bool { return event.Type == cycle.Done })
	}
	wantIn(t, w.LastRequest().Last().Text, "[…] Be brief.")
	forgetWantUnheard(w)
	want(t, "what she said", w.Said(), []string{"What was that?"})
	want(t, "files that hold it", forgetGrep(w), nil)
}

func TestSheHearsWhileSheForgets(t *testing.T) {
	w := personatest.New(t, model.InOrder())
	w.Say("Quixlón")
	forgot := make(chan error, 1)
	go func() {
		_, err := w.Forget(t.Context(), "quixlon")
		forgot <- err
	}()
	for i := 0; i < 200 && len(forgot) == 0; i++ {
		_, err := w.Hear(persona.Words{Text: "still there?", Thread: "side"})
		must(t, err)
	}
	must(t, <-forgot)
	wantIn(t, w.Say("and now?"), "Done.")
}

func TestForgetNamesWhatItCannotReach(t *testing.T) {
	w := personatest.New(t, model.InOrder(model.Call("remember", `{"text":"Knows Quixlón"}`)))
	must(t, w.Home.Files.Write("history/2020-01-01.md", []byte(strings.Repeat("A long day.\n", 10_000))))
	entry := func() string {
		time.Sleep(2 * time.Millisecond) // her record keeps times in milliseconds
		written, err := w.WriteDiary(t.Context())
		must(t, err)
		time.Sleep(2 * time.Millisecond)
		return written.File
	}
	entries := func(found persona.Forgotten, err error) (files []string) {
		must(t, err)
		for _, each := range found.Entries {
			files = append(files, each.File)
		}
		return files
	}
	must(t, os.WriteFile(w.Home.Files.Path("wishes.md"), []byte("To meet Zanzibelle\n"), 0o600))
	first := entry()
	w.Say("I know Quixlón")
	must(t, w.Home.Workspace.Write("letters/draft.txt", []byte("Dear Quixlón")))
	second := entry()
	wantIn(t, second, "night-of")
	want(t, "entries after her birth's, for a line written by hand", entries(w.Traces(t.Context(), "zanzibelle"))[1:], []string{first, second})
	want(t, "entries for what she never knew", entries(w.Traces(t.Context(), "aardvark")), nil)

	removed, err := w.Forget(t.Context(), "quixlon")
	want(t, "entries", entries(removed, err), []string{second})
	want(t, "elsewhere", removed.Elsewhere, []string{w.Home.Workspace.Path("letters", "draft.txt")})
	want(t, "files that hold it", forgetGrep(w), []string{"workspace/letters/draft.txt"})
	wantIn(t, entry(), "-full-")
}

func TestForgetWorksInHibernationAndRefusesTooLittle(t *testing.T) {
	w := personatest.New(t, model.InOrder())
	w.Say("Quixlón")
	must(t, w.SetStatus("hibernate"))
	for _, words := range []string{"", "a", " .* ", "%%%"} {
		if _, err := w.Forget(t.Context(), words); !errors.Is(err, persona.ErrInvalid) {
			t.Errorf("Forget(%q) = %v, want a refusal", words, err)
		}
	}
	_, err := w.Forget(t.Context(), "quixlon")
	must(t, err)
	want(t, "files that hold it", forgetGrep(w), nil)
	want(t, "running", w.Brief().Running, false)
}
