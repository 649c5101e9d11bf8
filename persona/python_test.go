package persona_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/diary"
	"eternego/home"
	"eternego/home/python/pythontest"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

// leftByPython puts a Python Eternego home in the root before it is opened.
func leftByPython(t *testing.T, id string, old pythontest.Files) func(*persona.Options) {
	return func(options *persona.Options) { old.Write(t, options.Root.Path("personas", id, "home")) }
}

func becomeMira(w *personatest.World) {
	p, err := w.Roster.Find("míra")
	must(w.T, err)
	w.Become(p)
}

func TestAPythonPersonaGoesOnWhereSheWas(t *testing.T) {
	original := "../../../python/" + pythontest.ID + "/home/config.json"
	w := personatest.Empty(t, model.InOrder(
		model.Call("read_file", model.Args("path", original), "load_instruction", model.Args("intention", "Quoting a repair")),
	), leftByPython(t, pythontest.ID, pythontest.Home()), func(options *persona.Options) { options.Brief = true })
	becomeMira(w)
	want(t, "status", w.Status().Status, home.Active)
	wantIn(t, w.Status().Problems[0], "come from the Python Eternego", "keys in clear")
	want(t, "her other problems", w.Status().Problems[1:], []string{diary.ErrNoPhrase.Error()})

	w.Say("Where were we?")
	want(t, "requests", len(w.Model.Heard()), 2)
	asked := w.LastRequest().Text()
	wantIn(t, asked, "Repairs accordions", "The bellows are half done.", "Is this reed cracked?", "Only rusty.", "Closing the shop", "Count the reeds", "is private")
	wantOut(t, asked, "Trieste", "Any time.", "TOOL_RESULT", pythontest.MindKey, pythontest.Token)

	_, _, err := w.NewPhrase(t.Context())
	must(t, err)
	said := w.Said()
	w.Reopen(nil)
	want(t, "problems with a phrase", w.Status().Problems, []string{})
	want(t, "her words after a second start", w.Said(), said)
}

func TestOnlyAPythonPersonasLiveTalkIsConsolidated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 5, 5, 12, 0, 0, 0, time.UTC))) // her weekly work is on Mondays
		script := func(model.Heard) model.Answer {
			return model.Say(`{"edits": [], "digest": "A reed.", "unfinished": ""}`)
		}
		w := personatest.Empty(t, script, leftByPython(t, pythontest.ID, pythontest.Home()))
		becomeMira(w)
		time.Sleep(72 * time.Hour)
		synctest.Wait()
		want(t, "requests in three days", len(w.Model.Heard()), 1)
		want(t, "consolidating", w.LastRequest().Consolidating(), true)
		wantIn(t, w.LastRequest().Text(), "Only rusty.")
		wantOut(t, w.LastRequest().Text(), "Trieste", "Any time.")
		wantIn(t, w.File("history/2026-04-03.md"), "A reed.")
	})
}

func TestAPythonPersonaWhoCannotBeConvertedWaitsUntouched(t *testing.T) {
	const brokenID = "00000000-0000-4000-8000-000000000000"
	broken := pythontest.Home()
	broken["config.json"], broken["memory.json"] = strings.Replace(broken["config.json"], `M\u00edra`, "Noor", 1), "[{"
	w := personatest.Empty(t, model.InOrder(), leftByPython(t, brokenID, broken), leftByPython(t, pythontest.ID, pythontest.Home()),
		func(options *persona.Options) { options.Brief = true })
	becomeMira(w)
	want(t, "the other's answer", w.Say("Hello"), "Done.")

	p, err := w.Roster.Find(brokenID)
	must(t, err)
	must(t, p.SetStatus(home.Active))
	want(t, "status", p.Status().Status, home.Sick)
	wantIn(t, p.Status().Cause, "Python Eternego", "memory.json is broken at line 1", "start eternego again")
	base := w.Roster.Root.Personas().Sub(brokenID)
	want(t, "her home", pythontest.Read(t, base.Path("home")), broken)
	want(t, "files in her folder", len(pythontest.Read(t, string(base))), len(broken))

	w.Reopen(func() { must(t, base.Remove("home/memory.json")) })
	p, err = w.Roster.Find("Noor")
	must(t, err)
	want(t, "status once mended", p.Status().Status, home.Active)
}

func TestHerPythonWordsOpenHerOldDiaryAndHerNewOne(t *testing.T) {
	server := model.New(model.InOrder(model.Say("Still here.")))
	server.Key = pythontest.MindKey
	mind := server.Serve()
	defer mind.Close()
	old := pythontest.Home()
	old["config.json"] = strings.Replace(old["config.json"], "http://127.0.0.1:1", mind.URL+"/v1", 1)
	withProviders := func(options *persona.Options) { options.OpenOrgan, options.Brief = nil, true }

	w := personatest.Empty(t, nil, withProviders)
	back := persona.Return{Path: filepath.Dir(old.Diary(t, pythontest.ID+" (1).diary")), Phrase: strings.ToUpper(pythontest.Phrase) + "\n"}
	restored, err := w.Roster.Restore(t.Context(), back)
	must(t, err)
	w.Become(restored.Persona)
	want(t, "her channel is paired", w.Channels()[0].Paired, true)
	want(t, "problems", w.Status().Problems, []string{})
	want(t, "her answer, through xAI's Responses", w.Say("Are you there?"), "Still here.")
	_, err = w.Roster.Restore(t.Context(), back)
	want(t, "a second restore is a conflict", errors.Is(err, persona.ErrConflict), true)
	_, err = w.WriteDiary(t.Context())
	must(t, err)

	elsewhere := personatest.Empty(t, nil, withProviders)
	again, err := elsewhere.Roster.Restore(t.Context(), persona.Return{Path: w.Status().Diary, Phrase: pythontest.Phrase})
	must(t, err)
	elsewhere.Become(again.Persona)
	want(t, "her words", elsewhere.Said(), w.Said())
	want(t, "her secrets", pythontest.Read(t, string(elsewhere.Home.Secrets.Own)), pythontest.Read(t, string(w.Home.Secrets.Own)))
}

func TestARefusedPythonDiaryLeavesNothing(t *testing.T) {
	named := pythontest.ID + ".diary"
	for cause, back := range map[string]persona.Return{
		"do not open":        {Path: pythontest.Home().Diary(t, named), Phrase: strings.Repeat("zoo ", 24)},
		"her id":             {Path: pythontest.Home().Diary(t, "mira.diary"), Phrase: pythontest.Phrase},
		"no file of":         {Path: pythontest.Files{"../../../escaped": "x"}.Diary(t, named), Phrase: pythontest.Phrase},
		"config.json in her": {Path: pythontest.Files{"person.md": "x"}.Diary(t, named), Phrase: pythontest.Phrase},
	} {
		w := personatest.Empty(t, nil)
		_, err := w.Roster.Restore(t.Context(), back)
		if !errors.Is(err, persona.ErrInvalid) {
			t.Fatalf("error = %v, want a refusal with %q", err, cause)
		}
		wantIn(t, err.Error(), cause)
		personatest.Must(t, w.Roster.Root.Remove("health.jsonl")) // the daemon's own
		want(t, "files in the root", pythontest.Read(t, string(w.Roster.Root.Folder)), pythontest.Files{})
		want(t, "personas", len(w.Roster.All()), 0)
	}
}

// The folder is a root that the Python Eternego wrote, with one persona, her <id>.diary of the same moment, and phrase.txt.
func TestARealPythonPersonaArrivesTheSameByBothWays(t *testing.T) {
	fixture := os.Getenv("ETERNEGO_PYTHON_FIXTURE")
	if fixture == "" {
		t.Skip("ETERNEGO_PYTHON_FIXTURE names no folder")
	}
	real, copied := pythontest.Read(t, fixture), t.TempDir()
	real.Write(t, copied)
	brief := func(options *persona.Options) { options.Brief = true }
	inPlace := personatest.Empty(t, model.InOrder(), brief, func(options *persona.Options) { real.Write(t, string(options.Root.Folder)) })
	p, err := inPlace.Roster.Find(persona.Only)
	must(t, err)
	inPlace.Become(p)
	byDiary := personatest.Empty(t, model.InOrder(), brief)
	restored, err := byDiary.Roster.Restore(t.Context(), persona.Return{Path: copied, Phrase: real["phrase.txt"]})
	must(t, err)
	byDiary.Become(restored.Persona)

	if len(inPlace.Said()) == 0 {
		t.Error("none of her words arrived")
	}
	want(t, "her words", byDiary.Said(), inPlace.Said())
	want(t, "her config", byDiary.File("config.json"), inPlace.File("config.json"))
	want(t, "answers", []string{byDiary.Say("Hello"), inPlace.Say("Hello")}, []string{"Done.", "Done."})
	want(t, "her prompt", byDiary.LastRequest().System, inPlace.LastRequest().System)
	for name, secret := range pythontest.Read(t, string(inPlace.Home.Secrets.Own)) {
		want(t, "files of her home with "+name, pythontest.Read(t, string(inPlace.Home.Files)).Holding(strings.TrimSpace(secret)), []string{})
	}
}

func TestAPythonPersonasDaysAreInHerHistory(t *testing.T) {
	w := personatest.Empty(t, nil, leftByPython(t, pythontest.ID, pythontest.Home()), func(options *persona.Options) { options.Brief = true })
	becomeMira(w)
	w.Set("timezone", "Europe/Rome")
	must(t, w.Home.Files.Write("history/2026-04-02.md", []byte("A quiet day.")))
	var got []string
	for before := ""; ; { // a page for each
		days, err := w.History(before, 1)
		if must(t, err); len(days) == 0 {
			break
		}
		before = days[0].Date.Format(time.DateOnly)
		said, err := w.Home.Life.Conversation("main", days[0].Last-1, days[0].Last+1, 1)
		must(t, err)
		got = append(got, before+" "+days[0].Digest)
		for _, m := range said {
			got = append(got, m.Text[:7])
		}
	}
	want(t, "her days, and the last words of each", got, []string{"2026-04-03 ", "Thanks.", "2026-04-02 A quiet day.", "2026-04-01 ", "Ordered"})
}
