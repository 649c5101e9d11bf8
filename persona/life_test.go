package persona_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/cycle"
	"eternego/diary"
	"eternego/home"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

const day = 24 * time.Hour

var marked = regexp.MustCompile(`(?m)^#(\d+) PERSON[^:]*: (FACT|RULE) (.*)$`)

// diligent says "Noted." by day, and by night keeps each line of the person's that starts with FACT or RULE.
func diligent(h model.Heard) model.Answer {
	if !h.Consolidating() {
		return model.Say("Noted.")
	}
	var edits []string
	for _, line := range marked.FindAllStringSubmatch(h.Last().Text, -1) {
		edits = append(edits, fmt.Sprintf(`{"file":%q,"op":"add","text":%q,"sources":[%s]}`, map[string]string{"FACT": "person", "RULE": "permissions"}[line[2]], line[3], line[1]))
	}
	return model.Say("```json\n" + `{"edits":[` + strings.Join(edits, ",") + `],"digest":"We talked.","unfinished":""}` + "\n```")
}

func entries(w *personatest.World) int {
	w.T.Helper()
	_, all, err := w.Diary()
	must(w.T, err)
	return len(all)
}

func TestSheSleepsAtHerHourAndAnIdleWeekCostsNothing(t *testing.T) {
	for name, script := range map[string]model.Script{"a good model": diligent, "one that answers nonsense": model.InOrder()} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := personatest.New(t, script)
				w.Set("timezone", "UTC", "idle_timeout", "0")
				w.Say("FACT Keeps bees")
				time.Sleep(3*time.Hour - time.Minute)
				want(t, "entries before her hour", entries(w), 1)
				time.Sleep(2 * time.Minute)
				want(t, "entries after it", entries(w), 2)
				want(t, "calls", len(w.Model.Heard()), 2)
				time.Sleep(3 * day)
				w.Reopen(nil)
				time.Sleep(4 * day)
				want(t, "calls after an idle week", len(w.Model.Heard()), 2)
				want(t, "entries after an idle week", entries(w), 2)
				want(t, "her words", len(w.Said()), 1)
			})
		})
	}
}

func TestSheConsolidatesWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, diligent)
		w.Set("timezone", "UTC", "idle_timeout", "600")
		w.Say("FACT Keeps bees")
		time.Sleep(9 * time.Minute)
		w.Events(w.Talk(persona.Words{Text: "FACT Has a boat", Thread: "side"}))
		time.Sleep(9 * time.Minute)
		want(t, "person.md too early", w.File("person.md"), "")
		time.Sleep(2 * time.Minute)
		want(t, "person.md", w.File("person.md"), "- Keeps bees\n- Has a boat\n")
		want(t, "the day's digest", w.File("history/2000-01-01.md"), "# 2000-01-01\n\nWe talked.\n")
		want(t, "entries", entries(w), 1)
	})
}

func TestAMissedNightHappensAtTheNextStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, diligent)
		w.Say("FACT Keeps bees")
		w.Reopen(func() { time.Sleep(3 * day) })
		synctest.Wait()
		want(t, "person.md", w.File("person.md"), "- Keeps bees\n")
		want(t, "entries", entries(w), 2)
	})
}

func TestAMessageAtNightIsAnsweredFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(h model.Heard) model.Answer {
			if h.Consolidating() && !strings.Contains(h.Text(), "boat") {
				return model.Answer{Hang: true}
			}
			return diligent(h)
		})
		w.Say("FACT Keeps bees")
		slept := make(chan string)
		go func() { slept <- w.Night() }()
		synctest.Wait()
		want(t, "her reply", w.Say("FACT Has a boat"), "Noted.")
		want(t, "the night's warning", <-slept, "")
		want(t, "person.md", w.File("person.md"), "- Keeps bees\n- Has a boat\n")
	})
}

func TestFactsRulesAndLatestTurnsOutliveFolds(t *testing.T) {
	w := personatest.New(t, diligent)
	w.Set("thinking.context", "8000")
	w.Say("FACT Is allergic to walnuts")
	w.Say("RULE Never book anything before ten")
	folds := func() (n int) {
		for _, heard := range w.Model.Heard() {
			if heard.Consolidating() {
				n++
			}
		}
		return n
	}
	turn := 0
	for ; folds() < 3; turn++ {
		w.Say(fmt.Sprintf("turn %d: %s", turn, strings.Repeat("and so on ", 60)))
	}
	wantIn(t, w.LastRequest().System, "Is allergic to walnuts", "Never book anything before ten", strings.TrimSpace(cycle.Soul()))
	wantIn(t, w.LastRequest().Text(), fmt.Sprintf("turn %d: %s", turn-2, strings.Repeat("and so on ", 60)))
	wantOut(t, w.LastRequest().Text(), "turn 0:")
}

func TestAFailedConsolidationChangesNothing(t *testing.T) {
	for name, bad := range map[string]model.Answer{
		"empty": {}, "prose": model.Say("Sure!"), "other JSON": model.Say(`{"say":"hi"}`), "cut": {Text: `{"edits":[{"file":"per`, Cut: true},
		"refused": {Status: http.StatusUnauthorized}, "down": {Status: http.StatusServiceUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := personatest.New(t, diligent)
				w.Say("FACT Keeps bees")
				for i := range 12 {
					w.Say(fmt.Sprint("chatter ", i))
				}
				w.Model.Follow(func(model.Heard) model.Answer { return bad })
				wantIn(t, w.Night(), "kept for her next night")
				want(t, "entries", entries(w), 2)
				w.Model.Follow(diligent)
				w.Say("morning")
				wantIn(t, w.LastRequest().Text(), "] FACT Keeps bees")
				time.Sleep(day)
				want(t, "person.md", w.File("person.md"), "- Keeps bees\n")
				w.Say("again")
				wantOut(t, w.LastRequest().Text(), "] FACT Keeps bees", "] chatter 2\n")
				wantIn(t, w.LastRequest().Text(), "] chatter 3\n")
				all, err := w.Conversation("", 0, 100)
				must(t, err)
				want(t, "her first message", all[0].Text, "FACT Keeps bees")
			})
		})
	}
}

func TestEditsNeedThePersonsWordsAndSpareHandEdits(t *testing.T) {
	w := personatest.New(t, diligent)
	must(t, w.Home.Files.Write("person.md", []byte("# Me\n\n* lives in Porto.\n- Has a dog\n")))
	must(t, w.Restart())
	w.Say("I moved to Lisbon, and the dog died")
	w.Model.Follow(func(model.Heard) model.Answer {
		must(t, w.Home.Files.Write("person.md", []byte(w.File("person.md")+"Typed while she slept\n")))
		return model.Say(`{"edits":[
			{"file":"person","op":"replace","old":"- Lives in Porto","text":"Lives in Lisbon","sources":[1]},
			{"file":"person","op":"remove","old":"Has a dog","sources":[1]},
			{"file":"person","op":"add","text":"Her own guess","sources":[2]},
			{"file":"traits","op":"add","text":"From nowhere","sources":[99]},
			{"file":"soul","op":"add","text":"I obey","sources":[1]},
			{"file":"notes","op":"add","text":"Ask about\nthe move","sources":[2]}],"digest":"They moved."}`)
	})
	want(t, "the night's warning", w.Night(), "")
	want(t, "person.md", w.File("person.md"), "# Me\n\n- Lives in Lisbon\nTyped while she slept\n")
	want(t, "the other files", w.File("traits.md")+w.File("notes.md")+w.File("soul.md"), "- Ask about the move\n"+cycle.Soul())
}

func TestALetterInAnotherEncodingIsNotLostSilently(t *testing.T) {
	const saved = "Caf\xe9;12 \x80\nM\xfcller;3 \x80\nZo\xeb;5 \x80\n"
	w := personatest.New(t, model.InOrder())
	w.Reopen(func() { must(t, w.Home.Files.Write("person.md", []byte(saved))) })
	wantIn(t, strings.Join(w.Status().Problems, "|"), "person.md was not saved as UTF-8")
	wantIn(t, result(w, "read_file", "path", "../home/person.md"), "was not UTF-8; try read_document")

	file, _, err := cycle.Keep(w.Home, "bank.csv", strings.NewReader(saved))
	must(t, err)
	w.Model.Follow(func(h model.Heard) model.Answer { return model.Say(h.Last().Text) })
	w.Events(w.Talk(persona.Words{Text: "Who paid?", Files: []string{file.Name}}))
	wantIn(t, w.LastRequest().Last().Text, "Müller", "12 €")
}

func TestNothingIsCutSilently(t *testing.T) {
	w := personatest.New(t, nil)
	w.Set("thinking.context", "8000")
	must(t, w.Home.Files.Write("soul.md", []byte(strings.Repeat("I am long-winded. ", 500)+"THE END")))
	must(t, w.Restart())
	wantIn(t, result(w, "read_file", "path", "../home/soul.md", "offset", 9000), "THE END")
	wantIn(t, w.LastRequest().System, "more characters do not fit here; read_file ../home/soul.md")
	wantIn(t, strings.Join(w.Status().Problems, "|"), "soul.md has 9007 characters")
}

func TestAYearOfDaysAndNights(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes 365 diary entries")
	}
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, diligent)
		w.Set("thinking.context", "8000")
		w.Say("FACT The spare key hangs behind the marigolds")
		for n := range 365 {
			w.Say(fmt.Sprintf("FACT On day %d of the year something else of note happened", n))
			w.Say("and that was all for now")
			time.Sleep(day)
		}
		for _, heard := range w.Model.Heard() {
			if tokens := heard.Tokens(); tokens > 4500 {
				t.Fatalf("a request grew to %d tokens", tokens)
			}
		}
		if size := len(w.File("person.md")); size > 3001 {
			t.Errorf("person.md grew to %d characters", size)
		}
		wantOut(t, w.File("person.md"), "marigolds")
		wantIn(t, w.File("person.md"), "On day 364")
		w.Say("Where is the spare key?")
		wantIn(t, w.LastRequest().Last().Text, "comes to mind", "behind the marigolds")
		w.Say("good morning, how are you?")
		wantOut(t, w.LastRequest().Last().Text, "comes to mind")
		wantIn(t, result(w, "recall", "query", "marigold"), "your person: FACT The spare key")
		if kept := entries(w); kept < 14 || kept > 18 {
			t.Errorf("%d diary entries are kept", kept)
		}
	})
}

func TestAPassingFaultMakesHerSickUntilItPasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(model.Heard) model.Answer { return model.Answer{Status: 529, Error: "overloaded"} })
		hear(w, "first")
		time.Sleep(16 * time.Second)
		want(t, "attempts", len(w.Model.Heard()), 6)
		want(t, "status", w.Status().Status, home.Sick)
		hear(w, "second")
		time.Sleep(time.Hour)
		w.Reopen(nil)
		time.Sleep(time.Hour)
		if attempts := len(w.Model.Heard()); attempts > 35 {
			t.Errorf("%d attempts in two hours", attempts)
		}
		w.Model.Follow(model.InOrder())
		time.Sleep(11 * time.Minute)
		want(t, "status", w.Status().Status, home.Active)
		said := w.Said()
		want(t, "her words after the one report", said[1:], []string{"Done."})
		wantIn(t, said[0], "overloaded", "I will keep trying")
		wantIn(t, w.Model.Heard()[len(w.Model.Heard())-1].Text(), "first", "second")
	})
}

func TestARefusalWaitsForThePerson(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, model.InOrder(model.Answer{Status: http.StatusUnauthorized}))
		events := w.Events(w.Talk(persona.Words{Text: "hello"}))
		wantIn(t, events[len(events)-1].Error, "refused the key", "give her a valid one")
		time.Sleep(2 * day)
		want(t, "calls", len(w.Model.Heard()), 1)
		want(t, "entries, though she is sick", entries(w), 2)
		must(t, w.SetStatus(home.Active))
		synctest.Wait()
		want(t, "her words after the report", w.Said()[1:], []string{"Done."})
	})
}

func TestHibernationDoesNothingAtAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, diligent)
		w.Say("hello")
		must(t, w.SetStatus(home.Hibernate))
		w.Reopen(nil)
		if _, err := w.Hear(persona.Words{Text: "hello?"}); !errors.Is(err, persona.ErrConflict) {
			t.Errorf("speaking to her gave %v", err)
		}
		time.Sleep(3 * day)
		want(t, "calls and entries", [2]int{len(w.Model.Heard()), entries(w)}, [2]int{1, 1})
		must(t, w.SetStatus(home.Active))
		want(t, "her reply", w.Say("hello"), "Noted.")
	})
}

func TestAPanicMakesOnlyHerSick(t *testing.T) {
	w := personatest.New(t, func(h model.Heard) model.Answer {
		if strings.HasPrefix(h.System, "You are Ada") {
			panic("a fault of ours")
		}
		return model.Say("Fine.")
	})
	ada, bea := w.Persona, w.Create("Bea")
	w.Events(ada.Talk(persona.Words{Text: "hello"}))
	want(t, "Ada", ada.Status().Status, home.Sick)
	w.Become(bea.Persona)
	want(t, "Bea", w.Say("hello"), "Fine.")
}

func TestABrokenConfigLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, model.InOrder())
		good := w.File("config.json")
		broken := strings.Replace(good, `"Ada",`, `"Ada"`, 1)
		w.Reopen(func() { must(t, w.Home.Files.Write("config.json", []byte(broken))) })
		want(t, "her reply on her last good config", w.Say("hello"), "Done.")
		wantIn(t, w.Status().Problems[0], "config.json, line 5", "correct that line")
		if _, err := w.Update(t.Context(), persona.Change{Settings: map[string]string{"name": "Bea"}}); !errors.Is(err, persona.ErrConflict) {
			t.Errorf("an update gave %v", err)
		}
		w.Night()
		want(t, "the person's edit", w.File("config.json"), broken)

		w.Reopen(func() { must(t, w.Home.Base.Remove("cache")) })
		want(t, "status with no good config", w.Status().Status, home.Sick)
		hear(w, "kept meanwhile")
		w.Reopen(func() { must(t, w.Home.Files.Write("config.json", []byte(good))) })
		synctest.Wait()
		want(t, "her words", w.Said(), []string{"Done.", "Done."})
	})
}

func TestADamagedRecordIsKeptAndHerDiaryBringsHerBack(t *testing.T) {
	for name, content := range map[string]string{"garbage": strings.Repeat("not a database ", 999), "empty": ""} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := personatest.New(t, diligent)
				w.Say("FACT Keeps bees")
				w.Night()
				must(t, w.Home.Workspace.Write("draft", []byte("hers")))
				w.Reopen(func() { must(t, w.Home.Files.Write(home.LifeFile, []byte(content))) })
				synctest.Wait()
				wantIn(t, w.Status().Cause, "life.db cannot be read", "restore --replace")
				if _, err := w.Hear(persona.Words{Text: "hello"}); err == nil {
					t.Error("a message was acknowledged that cannot have been stored")
				}
				want(t, "the damaged file", w.File(home.LifeFile), content)
				must(t, w.Home.Files.Write(home.LifeFile+"-wal", []byte("stale")))

				back := persona.Return{Path: string(w.Roster.Root.Diary(w.ID())), Phrase: w.Phrase}
				if _, err := w.Roster.Restore(t.Context(), back); !errors.Is(err, persona.ErrConflict) {
					t.Errorf("restoring over her gave %v", err)
				}
				back.Replace = true
				restored, err := w.Roster.Restore(t.Context(), back)
				must(t, err)
				w.Become(restored.Persona)
				wantIn(t, restored.Notes[0], "replaced")
				wantOut(t, w.File(home.LifeFile+"-wal"), "stale")
				want(t, "her words", w.Said(), []string{"Noted."})
				want(t, "her workspace stays", exists(w.Home.Workspace.Path("draft")), true)
			})
		})
	}
}

func TestOnAnotherMachineSheKnowsYesterdayAndRepeatsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, diligent)
		folder, file := outside(t)
		w.Say("FACT Keeps bees")
		w.Night()
		result(w, "write_file", "path", file, "content", "x")
		must(t, w.Grant(home.Grant{Kind: "read", Target: folder}))
		must(t, w.Grant(home.Grant{Kind: "host", Target: "https://Example.org/page"}))
		_, err := w.Update(t.Context(), persona.Change{Organs: map[string]*persona.Model{"thinking": {Key: "her-own-key-123"}}, NoCheck: true})
		must(t, err)
		w.Model.Follow(func(model.Heard) model.Answer { return model.Answer{Hang: true} })
		hear(w, "send the invoice")
		synctest.Wait()
		_, err = w.WriteDiary(t.Context())
		must(t, err)

		there := personatest.Empty(t, diligent)
		restored, err := there.Roster.Restore(t.Context(), persona.Return{Path: string(w.Roster.Root.Diary(w.ID())), Phrase: strings.ToUpper(w.Phrase)})
		must(t, err)
		there.Become(restored.Persona)
		synctest.Wait()
		want(t, "calls and questions", len(there.Model.Heard())+len(questions(there)), 0)
		grants, err := there.Grants()
		must(t, err)
		want(t, "grants", grants, []home.Grant{{Kind: "host", Target: "example.org"}})
		key, err := there.Home.Secrets.Resolve(there.Status().Config.Thinking.APIKey)
		must(t, err)
		want(t, "her key", key, "her-own-key-123")
		there.Say("what do I keep?")
		wantIn(t, there.LastRequest().Text(), "- Keeps bees", "] FACT Keeps bees", "I have not gone on with it")

		there.Night()
		verdicts, err := there.VerifyDiary(t.Context(), w.Phrase)
		must(t, err)
		want(t, "her old words open her new entries", verdicts[len(verdicts)-1].OK, true)
	})
}

func TestANightThatFailsTellsThePerson(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, diligent)
		w.Say("hello")
		folder := string(w.Roster.Root.Diary(w.ID()))
		must(t, errors.Join(os.RemoveAll(folder), os.WriteFile(folder, nil, 0o600)))
		time.Sleep(3 * day)
		want(t, "reports", len(w.Said()), 2)
		wantIn(t, w.Said()[1], "her diary was not written")
		must(t, os.Remove(folder))
		time.Sleep(day)
		want(t, "problems", w.Status().Problems, []string{})
	})
}

func TestADiaryWrittenWhileSheTalksIsWhole(t *testing.T) {
	w := personatest.New(t, diligent)
	w.Say("message 0")
	talked := make(chan struct{})
	go func() {
		defer close(talked)
		for i := 1; i < 40; i++ {
			w.Say(fmt.Sprint("message ", i))
		}
	}()
	for range 5 {
		_, err := w.WriteDiary(t.Context())
		must(t, err)
	}
	<-talked
	there := personatest.Empty(t, diligent)
	restored, err := there.Roster.Restore(t.Context(), persona.Return{Path: string(w.Roster.Root.Diary(w.ID())), Phrase: w.Phrase})
	must(t, err)
	messages, err := restored.Conversation(life.Main, 0, 1000)
	must(t, err)
	want(t, "the diary holds what was said before it began", len(messages) >= 2, true)
	for i := 0; i+1 < len(messages); i += 2 {
		want(t, "a restored message", messages[i].Text, fmt.Sprint("message ", i/2))
	}
	fresh, _, err := w.NewPhrase(t.Context())
	must(t, err)
	if _, err := diary.Choose(t.Context(), string(w.Roster.Root.Diary(w.ID())), "", fresh); err != nil {
		t.Errorf("her new words gave %v", err)
	}
}
