package persona_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

// runaway never finishes, and never repeats itself.
func runaway() model.Script {
	var beats atomic.Int64
	return func(h model.Heard) model.Answer {
		if h.Consolidating() {
			return diligent(h)
		}
		return model.Call("write_file", model.Args("path", fmt.Sprint(beats.Add(1)), "content", "more"))
	}
}

func spentToday(w *personatest.World) (cycle.Allowance, life.Usage) {
	w.T.Helper()
	spending, err := w.Spending(1)
	must(w.T, err)
	var total life.Usage
	for _, each := range spending.Usage {
		total.Add(each)
	}
	return spending.Budget, total
}

func TestTheBudgetIsAHardStopThatOnlyHerPersonOrMidnightLifts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, runaway())
		w.Set("budget", "30k", "timezone", "UTC")
		end := ending(w, persona.Words{Text: "go on for ever"})
		want(t, "the error's code", end.Code, "budget")
		today, _ := spentToday(w)
		if last := w.LastRequest(); today.Used < 30_000 || today.Used > 30_000+last.Tokens()+100 {
			t.Errorf("she used %d tokens, want 30,000 and at most one call more", today.Used)
		}
		said := w.Said()
		want(t, "what she has said", len(said), 2)
		wantIn(t, said[0], "work that nobody waits for has stopped", "/budget more")
		wantIn(t, said[1], "my daily budget is spent", "Done: `write_file")

		w.Reopen(nil)
		asked(w)
		w.Model.Follow(diligent)
		want(t, "the code after a restart", ending(w, persona.Words{Text: "hello"}).Code, "budget")
		wantIn(t, w.Night(), "budget is spent")
		want(t, "calls", asked(w), nil)
		want(t, "status", w.Status().Status, home.Active)
		wantIn(t, strings.Join(w.Status().Problems, "\n"), "budget is spent")
		want(t, "warnings", strings.Count(strings.Join(w.Said(), "\n"), "I have used"), 1)

		lifted, err := w.SetBudget("more")
		must(t, err)
		want(t, "the room that it gives", lifted.Limit-lifted.Used, 30_000)
		want(t, "her reply", w.Say("hello"), "Noted.")
		time.Sleep(24 * time.Hour)
		today, _ = spentToday(w)
		want(t, "the next day's limit", today.Limit, 30_000)
		want(t, "her reply", w.Say("hello"), "Noted.")
	})
}

func TestLoweringTheBudgetTakesBackWhatWasAddedToday(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, diligent)
		for _, step := range []struct {
			typed string
			limit int
		}{{"2m", 2_000_000}, {"more", 4_000_000}, {"3m", 5_000_000}, {"10k", 10_000}, {"more", 20_000}} {
			today, err := w.SetBudget(step.typed)
			want(t, "the limit after "+step.typed, []any{today.Limit, err}, []any{step.limit, nil})
		}
	})
}

func TestBackgroundWorkStopsEarlySoThatSheCanTalk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, runaway())
		w.Set("budget", "100k", "timezone", "UTC", "sleep_at", "23:00")
		w.Reopen(func() {
			must(t, w.Home.Life.Write(func(tx *life.Tx) error {
				_, err := tx.Deliver(&life.Message{Thread: "job", Role: life.System, Origin: life.FromPersona, Text: "work", Detail: life.Detail{Background: true}})
				return err
			}))
		})
		time.Sleep(2 * time.Hour) // past idle_timeout
		w.Reopen(nil)
		time.Sleep(2 * time.Hour)
		if today, _ := spentToday(w); today.Used < 80_000 || today.Used > 86_000 {
			t.Errorf("she used %d tokens, want 80,000 and at most one call more", today.Used)
		}
		for _, heard := range w.Model.Heard() {
			if heard.Consolidating() {
				t.Error("she consolidated while her budget was low")
			}
		}
		want(t, "what she has said", len(w.Said()), 1)
		w.Model.Follow(diligent)
		want(t, "her reply", w.Say("hello"), "Noted.")
	})
}

func TestHerNightOutlastsOtherBackgroundWorkAndStillLeavesHerTalk(t *testing.T) {
	for used, folds := range map[int]bool{83_000: true, 91_000: false} {
		calendarTest(t, diligent, func(t *testing.T, w *personatest.World) {
			w.Set("budget", "100k")
			w.Say("I keep bees")
			w.Home.Life.Spend(life.Usage{Day: time.Now().UTC().Format(time.DateOnly), Counted: used}, 0)
			calendarPass(time.Second)
			w.Reopen(nil)
			calendarPass(4 * time.Hour)
			want(t, fmt.Sprint("with ", used, " used, she consolidated"), w.LastRequest().Consolidating(), folds)
			want(t, "her reply", w.Say("hello"), "Noted.")
			_, err := w.WriteDiary(t.Context())
			must(t, err)
			want(t, "her status tells of it", strings.Contains(fmt.Sprint(w.Status().Problems), "not consolidated"), !folds)
		})
	}
}

func TestAttemptsThatBreakOffCountToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(model.Heard) model.Answer { return model.Answer{Text: "Hel", BreakOff: true} })
		w.Set("budget", "1")
		want(t, "the error's code", ending(w, persona.Words{Text: "hello"}).Code, "budget")
		want(t, "attempts", len(asked(w)), 1)
	})
}

func TestOnlyPaidModelsCount(t *testing.T) {
	w := personatest.New(t, ownName)
	w.Say("hello")
	today, total := spentToday(w)
	want(t, "a model with no key", []int{today.Used, today.Limit, total.Calls}, []int{0, 2_000_000, 1})
	wantIn(t, obey(w, "main", "/usage").Text, "none of her models has a key or a price", "Mind")

	_, err := w.Update(t.Context(), persona.Change{NoCheck: true, Settings: map[string]string{"budget": "1"},
		Organs: map[string]*persona.Model{"deep": {Name: "dear", URL: "http://127.0.0.1:2", Key: "a-paid-key-1"}}})
	must(t, err)
	for _, code := range []string{"", "budget"} {
		obey(w, "main", "/tier deep")
		want(t, "the error's code", ending(w, persona.Words{Text: "hard"}).Code, code)
	}
	want(t, "her free Mind's reply", w.Say("hello"), "I am scripted")
}

func TestABudgetAsPeopleTypeIt(t *testing.T) {
	w := personatest.New(t, nil)
	for typed, limit := range map[string]int{"2,000,000": 2e6, "500K": 5e5, " 1.5m": 15e5, "3 M": 3e6, "OFF": 0, "default": 2e6, "7": 7} {
		today, err := w.SetBudget(typed)
		must(t, err)
		want(t, typed, today.Limit, limit)
	}
	for _, typed := range []string{"0", "-5", "1.000", "2,5m", "$5", "NaN", "1e99", "5km", ""} {
		if _, err := w.SetBudget(typed); err == nil || !strings.Contains(err.Error(), "such as 500k") {
			t.Errorf("the budget %q: %v, want the forms that are taken", typed, err)
		}
	}
}
