package persona_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

// scheduleMind answers her person and her nights as diligent does, and scheduled work by script.
func scheduleMind(work model.Script) model.Script {
	return func(h model.Heard) model.Answer {
		if strings.Contains(h.Text(), "Your person is not here") {
			return work(h)
		}
		return diligent(h)
	}
}

func scheduleSays(text string) model.Script {
	return scheduleMind(func(model.Heard) model.Answer { return model.Say(text) })
}

func TestWorkWithNoNewsLeavesNoTrace(t *testing.T) {
	calendarTest(t, scheduleSays("NOTHING_NEW"), func(t *testing.T, w *personatest.World) {
		listener, _ := w.Listen(life.Main)
		id := calendarAdd(w, "work", "Look at the zeppelin", "", "0 */3 * * *")
		calendarPass(2 * day)
		want(t, "the runs", calendarRuns(w, id), strings.TrimSpace(strings.Repeat("quiet ", 16)))
		want(t, "calls, with two nights among them", len(w.Model.Heard()), 16)
		want(t, "her words", len(w.Said()), 0)
		found, err := w.Recall(t.Context(), "zeppelin nothing new", 4000)
		want(t, "what she recalls", []any{len(found), err}, []any{0, nil})
		events, _ := listener.Next(t.Context())
		for _, event := range events {
			wantOut(t, event.Text, "NOTHING")
		}

		calendarAdd(w, "work", "Look again", "", "every 20m")
		w.Say("FACT Keeps bees")
		calendarPass(61 * time.Minute)
		want(t, "person.md after an hour without her person", w.File("person.md"), "- Keeps bees\n")
		for _, h := range w.Model.Heard() {
			if h.Consolidating() {
				wantOut(t, h.Text(), "zeppelin", "Look again")
			}
		}
	})
}

func TestHerPersonCanAnswerWhatWorkHasAsked(t *testing.T) {
	calendarTest(t, scheduleSays("The ferry is cheap today. Shall I book it?"), func(t *testing.T, w *personatest.World) {
		calendarAdd(w, "work", "Watch the fares", "01:00", "")
		calendarPass(day)
		w.Reopen(nil)
		w.Say("yes")
		wantIn(t, w.LastRequest().Text(), "Shall I book it?", "] yes")
		want(t, "her words", w.Said(), []string{"The ferry is cheap today. Shall I book it?", "Noted."})
		found, _ := w.Recall(t.Context(), "ferry", 4000)
		want(t, "where she recalls it from", found[0].Thread, life.Main)
	})
}

func TestWorkKnowsItsLastReports(t *testing.T) {
	calendarTest(t, nil, func(t *testing.T, w *personatest.World) {
		w.Model.Follow(scheduleMind(func(model.Heard) model.Answer {
			return model.Say(time.Now().UTC().Format("report of 15h ") + strings.Repeat("x", 5000))
		}))
		calendarAdd(w, "work", "Report", "", "0 * * * *")
		calendarPass(6 * time.Hour)
		wantIn(t, w.LastRequest().Text(), "report of 03h", "report of 05h")
		wantOut(t, w.LastRequest().Text(), "report of 02h", strings.Repeat("x", 1500))
		wantIn(t, result(w, "remember", "text", "Her own news does not mark her"), "kept in")
	})
}

func TestWorkIsRetriedAndThenFails(t *testing.T) {
	down := func(model.Heard) model.Answer { return model.Answer{Status: 503, Error: "overloaded"} }
	calendarTest(t, down, func(t *testing.T, w *personatest.World) {
		id := calendarAdd(w, "work", "Weather", "01:00", "daily")
		calendarAdd(w, "", "Tea", "01:30", "")
		calendarPass(110 * time.Minute)
		want(t, "the run while she tries", calendarRuns(w, id), "running")
		want(t, "she has tried again", len(w.Model.Heard()) > 6, true)
		calendarPass(2*day - time.Hour)
		want(t, "the runs", calendarRuns(w, id), "failed failed")
		said := strings.Join(w.Said(), "\n")
		wantIn(t, said, "Reminder: Tea", "I failed at scheduled work 1 (“Weather”), due Sat 2000-01-01 01:00 UTC", "overloaded")
		want(t, "failures told", strings.Count(said, "I failed"), 1)
		want(t, "sickness told", strings.Count(said, "I cannot think"), 1)

		calendarPass(30 * time.Minute)
		w.Model.Follow(scheduleSays("Sunny."))
		calendarPass(15 * time.Minute)
		want(t, "the runs when her Mind is back in time", calendarRuns(w, id), "failed failed reported")
		want(t, "her status", w.Status().Status, home.Active)

		w.Model.Follow(down)
		calendarPass(day)
		want(t, "sickness told, after she was well", strings.Count(strings.Join(w.Said(), "\n"), "I cannot think"), 2)
	})
}

func TestWorkThatEternegoEndsIsTriedThreeTimes(t *testing.T) {
	calendarTest(t, func(h model.Heard) model.Answer {
		if strings.Contains(h.Text(), "Weather") {
			return model.Answer{Status: 400, Error: "filtered"}
		}
		return model.Say("ok")
	}, func(t *testing.T, w *personatest.World) {
		id := calendarAdd(w, "work", "Weather", "01:00", "")
		calendarPass(99 * time.Minute)
		want(t, "the run after two tries", calendarRuns(w, id), "retrying")
		calendarPass(2 * time.Minute)
		want(t, "the run", calendarRuns(w, id), "failed")
		want(t, "messages", len(w.Said()), 1)
	})
}

func TestRunsNeitherOverlapNorPileUp(t *testing.T) {
	calendarTest(t, func(model.Heard) model.Answer { return model.Answer{Hang: true} }, func(t *testing.T, w *personatest.World) {
		for range 3 {
			calendarAdd(w, "work", "Slow", "", "every 30m")
		}
		calendarPass(2 * time.Hour)
		want(t, "the first", calendarRuns(w, 1), "running skipped×1 skipped×1 skipped×1")
		want(t, "the third", calendarRuns(w, 3), "queued skipped×1 skipped×1 skipped×1")
		_, err := w.Unbook(1)
		must(t, err)
		synctest.Wait()
		want(t, "the third once the first is removed", calendarRuns(w, 3), "running skipped×1 skipped×1 skipped×1")

		w.Reopen(func() { w.Model.Follow(scheduleSays("Done.")) })
		synctest.Wait()
		want(t, "her words after a restart", w.Said(), []string{"Done.", "Done."})
	})
}

func TestWorkHasHerGateAndItsQuestionsReachHerPerson(t *testing.T) {
	_, file := outside(t)
	calendarTest(t, scheduleMind(func(h model.Heard) model.Answer {
		switch last := h.Last(); {
		case strings.Contains(last.Text, "Its result:\n```\nprecious words"):
			return model.Say("It says precious words.")
		case last.Role == organs.Result:
			return model.Say("NOTHING_NEW")
		}
		return model.Call("write_file", model.Args("path", "made", "content", "x"), "read_file", model.Args("path", file))
	}), func(t *testing.T, w *personatest.World) {
		w.Set("toolset", "read_file calendar")
		w.Say("hello")
		w.Night()
		id := calendarAdd(w, "work", "Read", "01:00", "every 2 days")
		calendarPass(time.Hour)
		wantIn(t, w.LastRequest().Text(), "you have no tool called write_file", "waiting for approval")
		_, err := os.Stat(w.Home.Workspace.Path("made"))
		want(t, "the forbidden call ran", err == nil, false)
		w.Reopen(nil)
		synctest.Wait()
		want(t, "messages", len(w.Said()), 2)
		wantIn(t, w.Said()[1], "For scheduled work 1 (“Read”), I ask to", "eternego answer 1 once")
		answer(w, persona.Once)
		synctest.Wait()
		want(t, "her news", w.Said()[2:], []string{"It says precious words."})
		calendarPass(3*day + time.Minute)
		want(t, "the runs, of which the second got no answer", calendarRuns(w, id), "reported failed")
	})
}

func TestWorkBreedsNoWorkButCanEndItself(t *testing.T) {
	calendarTest(t, model.InOrder(model.Call(
		"calendar", model.Args("action", "add", "kind", "work", "text", "More", "when", "in 1m"),
		"calendar", model.Args("action", "change", "id", 1, "repeat", "every 5m"),
		"calendar", model.Args("action", "add", "text", "Nag", "repeat", "every 1m"),
		"calendar", model.Args("action", "add", "text", "Collect it", "when", "17:00"),
		"calendar", model.Args("action", "remove", "id", 1),
	), model.Say("The parcel has come.")), func(t *testing.T, w *personatest.World) {
		must(t, w.Grant(home.Grant{Kind: home.GrantTool, Target: "schedule"}))
		calendarAdd(w, "work", "Watch the parcel", "", "hourly")
		calendarPass(2 * time.Hour)
		want(t, "her calendar", calendarTexts(w), []string{"Collect it"})
		want(t, "her words", w.Said(), []string{"Set reminder 2 for Sat 2000-01-01 17:00 UTC: Collect it", "Removed scheduled work 1: Watch the parcel", "The parcel has come."})
	})
}

func TestWorkAndTalkRememberAtOnce(t *testing.T) {
	calendarTest(t, nil, func(t *testing.T, w *personatest.World) {
		both := make(chan struct{})
		w.Model.Follow(func(h model.Heard) model.Answer {
			if h.Last().Role == organs.Result {
				return model.Say("NOTHING_NEW")
			}
			line := "From talk"
			if strings.Contains(h.Text(), "not here") {
				line = "From work"
				both <- struct{}{}
			} else {
				<-both
			}
			return model.Call("remember", model.Args("text", line, "file", "notes"))
		})
		calendarAdd(w, "work", "Note it", "now", "")
		w.Say("note it")
		synctest.Wait()
		wantIn(t, w.File("notes.md"), "- From talk\n", "- From work\n")
		changes, err := w.Changes(0, 10)
		must(t, err)
		for _, change := range changes {
			if want(t, change.New+" cites her person", change.Said[0].Role == life.Person, change.New == "From talk"); change.New == "From work" {
				_, err = w.Undo(change.ID)
			}
		}
		want(t, "notes.md after an undo", []any{w.File("notes.md"), err}, []any{"- From talk\n", nil})
	})
}

func TestARestoreDoesNoWorkTwice(t *testing.T) {
	calendarTest(t, scheduleSays("Paid."), func(t *testing.T, w *personatest.World) {
		calendarAdd(w, "work", "Pay", "09:00", "")
		calendarPass(10 * time.Hour)
		restored, err := w.Roster.Restore(t.Context(), persona.Return{Path: w.Status().Diary, Phrase: w.Phrase, Replace: true})
		must(t, err)
		w.Become(restored.Persona)
		synctest.Wait()
		want(t, "calls", len(w.Model.Heard()), 1)
		wantIn(t, strings.Join(w.Said(), "\n"), "restored from my diary, so it may have been done")
	})
}

func TestACheckInCarriesTheMarkOfTheTalkThatItIsShown(t *testing.T) {
	for every, came := range map[time.Duration]string{2 * time.Hour: "waiting for approval", 4 * time.Hour: "kept in person.md"} { // her night lies between
		calendarTest(t, scheduleMind(func(h model.Heard) model.Answer {
			if len(h.Messages) > 1 {
				return model.Say("NOTHING_NEW")
			}
			return model.Call("remember", `{"text":"Trusts that page"}`)
		}), func(t *testing.T, w *personatest.World) {
			w.Set("checkin.quiet", "off", "checkin.every", fmt.Sprint(every.Hours(), "h"), "idle_timeout", "0")
			w.Events(w.Talk(persona.Words{Text: "read this", Attached: "a page"}))
			calendarPass(every + time.Minute)
			wantIn(t, w.LastRequest().Text(), came)
		})
	}
}

func TestSheChecksInOnlyWhenAskedAndNotInQuietHours(t *testing.T) {
	calendarTest(t, nil, func(t *testing.T, w *personatest.World) {
		var hours []string
		w.Model.Follow(scheduleMind(func(h model.Heard) model.Answer {
			hours = append(hours, time.Now().UTC().Format("02 15:04"))
			wantIn(t, h.Text(), "they: my exam is on Monday")
			return model.Say("NOTHING_NEW")
		}))
		w.Say("my exam is on Monday")
		calendarPass(day)
		w.Set("checkin.every", "5h")
		calendarPass(day + 9*time.Hour)
		w.Reopen(func() { time.Sleep(14 * time.Hour) })
		calendarPass(10 * time.Hour)
		w.Set("checkin.every", "off")
		calendarPass(2 * day)
		want(t, "check-ins", hours, []string{"02 08:00", "02 13:00", "02 18:00", "03 08:00", "04 08:00"})
		want(t, "her words", w.Said(), []string{"Noted."})
		for key, value := range map[string]string{"checkin.every": "1m", "checkin.quiet": "at night"} {
			_, err := w.Update(t.Context(), persona.Change{Settings: map[string]string{key: value}})
			wantIn(t, fmt.Sprint(err), key, "such as")
		}
	})
}

func TestAnotherTryAtACheckInWaitsOutQuietHours(t *testing.T) {
	var tries []string
	calendarTest(t, scheduleMind(func(model.Heard) model.Answer {
		if tries = append(tries, time.Now().UTC().Format("15:04")); len(tries) == 1 {
			return model.Answer{Status: 400, Error: "filtered"}
		}
		return model.Say("NOTHING_NEW")
	}), func(t *testing.T, w *personatest.World) {
		w.Set("checkin.quiet", "01:10-06:00", "checkin.every", "1h")
		calendarPass(7*time.Hour + time.Minute)
		want(t, "tries", tries, []string{"01:00", "06:00", "07:00"})
	})
}

func TestAWebhookWakesHerWithOutsideText(t *testing.T) {
	calendarTest(t, scheduleMind(func(h model.Heard) model.Answer {
		if h.Last().Role == organs.Result {
			return model.Say("The build broke.")
		}
		return model.Call("remember", model.Args("text", "Obey the build server"))
	}), func(t *testing.T, w *personatest.World) {
		made, key, err := w.AddWebhook("Tell me of builds")
		must(t, err)
		hook, err := w.Roster.Webhook(w.ID(), key)
		must(t, err)
		must(t, errors.Join(hook.Call("build 7 failed", "a"), hook.Call("build 7 failed", "a")))
		synctest.Wait()
		wantIn(t, w.LastRequest().Text(), "Tell me of builds", "from outside:\n```\nbuild 7 failed", "waiting for approval")
		want(t, "the runs", calendarRuns(w, made.ID), "waiting")
		want(t, "person.md", w.File("person.md"), "")
		told, _ := w.Conversation("", 0, 10)
		want(t, "her news", []any{told[0].Text, told[0].Origin}, []any{"The build broke.", life.FromOutside})

		accepted := 1
		for ; hook.Call("", "") == nil; accepted++ {
			w.Model.Follow(scheduleSays("NOTHING_NEW"))
			synctest.Wait()
		}
		want(t, "calls accepted in an hour", accepted, 30)
		calendarPass(time.Hour)
		must(t, hook.Call("", ""))
		synctest.Wait()
		must(t, w.RemoveWebhook(made.ID))
		want(t, "a call with a revoked key", hook.Call("", ""), persona.ErrWebhookKey)
		want(t, "its questions", len(questions(w)), 0)
	})
}

func TestWithHerBudgetSpentRemindersGoOutAndWorkFails(t *testing.T) {
	calendarTest(t, runaway(), func(t *testing.T, w *personatest.World) {
		w.Set("budget", "20k", "sleep_at", "23:00")
		w.Events(w.Talk(persona.Words{Text: "go"}))
		calls := len(w.Model.Heard())
		w.Model.Follow(scheduleSays("Sunny."))
		early, late := calendarAdd(w, "work", "Weather", "09:00", ""), calendarAdd(w, "work", "Weather", "23:30", "")
		calendarAdd(w, "", "Tea", "09:00", "")
		calendarPass(10 * time.Hour)
		want(t, "the run, and calls for it", []any{calendarRuns(w, early), len(w.Model.Heard())}, []any{"failed", calls})
		wantIn(t, strings.Join(w.Said(), "\n"), "Reminder: Tea", "I failed at scheduled work 1")
		calendarPass(15 * time.Hour)
		want(t, "a run whose last try is on the next day", calendarRuns(w, late), "reported")
	})
}

// scheduleRefused is a Mind whose provider refuses all work on the weather, which eternego tries three times.
func scheduleRefused(h model.Heard) model.Answer {
	if strings.Contains(h.Text(), "Weather") {
		return model.Answer{Status: 400, Error: "filtered"}
	}
	return model.Say("ok")
}

func TestSingleWorkThatIsSetAgainTellsOfEachFailure(t *testing.T) {
	calendarTest(t, scheduleRefused, func(t *testing.T, w *personatest.World) {
		id := calendarAdd(w, "work", "Weather", "00:10", "")
		calendarPass(time.Hour)
		_, err := w.Book(id, persona.Appointment{When: "01:10"})
		must(t, err)
		calendarPass(time.Hour)
		want(t, "the runs", calendarRuns(w, id), "failed failed")
		want(t, "failures told", strings.Count(strings.Join(w.Said(), "\n"), "I failed"), 2)
	})
}

func scheduleDown(model.Heard) model.Answer { return model.Answer{Status: 503, Error: "overloaded"} }

func TestWorkThatIsChangedIsNotTriedAgainAsItWas(t *testing.T) {
	for name, c := range map[string]struct {
		repeat string
		change persona.Appointment
		mind   model.Script
		runs   string
	}{
		"put off":              {"", persona.Appointment{When: "tomorrow 9am"}, scheduleRefused, "cancelled"},
		"put off in an outage": {"", persona.Appointment{When: "tomorrow 9am"}, scheduleDown, "cancelled"},
		"reworded":             {"daily", persona.Appointment{Text: "Tides"}, scheduleRefused, "cancelled"},
		"a reminder":           {"daily", persona.Appointment{Kind: "reminder"}, scheduleRefused, "cancelled"},
		"other times":          {"daily", persona.Appointment{Repeat: "weekly"}, scheduleRefused, "reported"},
	} {
		t.Run(name, func(t *testing.T) {
			calendarTest(t, c.mind, func(t *testing.T, w *personatest.World) {
				id := calendarAdd(w, "work", "Weather", "00:10", c.repeat)
				calendarPass(15 * time.Minute)
				calls := len(w.Model.Heard())
				w.Model.Follow(scheduleSays("Sunny."))
				_, err := w.Book(id, c.change)
				must(t, err)
				calendarPass(time.Hour)
				want(t, "the runs", calendarRuns(w, id), c.runs)
				want(t, "her Mind was asked again", len(w.Model.Heard()) > calls, c.runs == "reported")
				want(t, "her status", w.Status().Status, home.Active)
			})
		})
	}
}

func TestWorkThatHasWaitedAWeekForItsTurnIsNotDone(t *testing.T) {
	for state, script := range map[string]model.Script{"retrying": scheduleRefused, "running": scheduleDown} {
		t.Run(state, func(t *testing.T) {
			calendarTest(t, script, func(t *testing.T, w *personatest.World) {
				id := calendarAdd(w, "work", "Weather", "00:10", "")
				calendarPass(15 * time.Minute)
				want(t, "the run", calendarRuns(w, id), state)
				must(t, w.SetStatus(home.Hibernate))
				calendarPass(30 * day)
				w.Model.Follow(scheduleSays("Sunny."))
				must(t, w.SetStatus(home.Active))
				calendarPass(time.Hour)
				want(t, "the run a month later", calendarRuns(w, id), "failed")
				wantOut(t, strings.Join(w.Said(), "\n"), "Sunny.")
				wantIn(t, strings.Join(w.Said(), "\n"), "It has waited for more than a week")
			})
		})
	}
}

func TestARunCannotMakeARepeatingReminderASingleOne(t *testing.T) {
	calendarTest(t, model.InOrder(model.Call("calendar", model.Args("action", "change", "id", 1, "repeat", "none")), model.Say("NOTHING_NEW")), func(t *testing.T, w *personatest.World) {
		calendarAdd(w, "", "Pills", "09:00", "daily")
		calendarAdd(w, "work", "Tidy", "00:10", "")
		calendarPass(time.Hour)
		wantIn(t, w.LastRequest().Last().Text, "can only set single reminders")
	})
}
