package persona_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/home"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/board"
	"eternego/persona/dashboards"
	"eternego/persona/personatest"
)

const (
	aDay  = 24 * time.Hour
	aYear = 365 * aDay
)

// machine is a root whose clock is set between one start and the next. Each start is a bubble of time of its own.
type machine struct {
	t      *testing.T
	root   home.Root
	phrase string
}

// noon is the true time, as a distance from a bubble's first moment. It leaves years to go back by.
const noon = 10*aYear + 12*time.Hour

func newMachine(t *testing.T, first func(*personatest.World)) *machine {
	root, err := home.OpenRoot(t.TempDir())
	must(t, err)
	m := &machine{t: t, root: root}
	m.at(0, first)
	return m
}

// at runs her with the clock that far from the true noon.
func (m *machine) at(wrong time.Duration, live func(*personatest.World)) {
	synctest.Test(m.t, func(t *testing.T) {
		time.Sleep(noon + wrong)
		w := personatest.Empty(t, scheduleSays("Paid."), func(o *persona.Options) { o.Root = m.root })
		if m.phrase == "" {
			born := w.Create("Ada")
			w.Become(born.Persona)
			w.Set("timezone", "UTC")
			m.phrase = string(born.Phrase)
		}
		p, err := w.Roster.Find("Ada")
		must(t, err)
		w.Become(p)
		calendarPass(time.Second)
		live(w)
	})
}

func timesSaid(w *personatest.World, text string) int {
	return strings.Count(strings.Join(w.Said(), "\n"), text)
}

// eachJump runs a test with a clock that is wrong for a while, and then right again.
func eachJump(t *testing.T, test func(t *testing.T, wrong time.Duration)) {
	for name, wrong := range map[string]time.Duration{"hours ahead": 5 * time.Hour, "hours behind": -5 * time.Hour, "years ahead": 3 * aYear, "years behind": -3 * aYear} {
		t.Run(name, func(t *testing.T) { test(t, wrong) })
	}
}

func TestNightsAndHerDiaryGoOnWhateverTheClockSays(t *testing.T) {
	eachJump(t, func(t *testing.T, wrong time.Duration) {
		day := func(fact string) func(*personatest.World) {
			return func(w *personatest.World) {
				before := entries(w)
				w.Say("FACT " + fact)
				calendarPass(aDay)
				want(w.T, "entries after the night of "+fact, entries(w), before+1) // none is pruned for its age
				wantIn(w.T, w.File("person.md"), fact)
			}
		}
		m := newMachine(t, day("Keeps bees"))
		m.at(aDay+wrong, day("Has a boat"))
		m.at(2*aDay, day("Plays the oboe"))
		m.at(3*aDay, func(w *personatest.World) {
			restored, err := w.Roster.Restore(w.T.Context(), persona.Return{Path: string(m.root.Diary(w.ID())), Phrase: m.phrase, Replace: true})
			must(w.T, err)
			w.Become(restored.Persona)
			wantIn(w.T, w.File("person.md"), "Keeps bees", "Has a boat", "Plays the oboe")
		})
	})
}

func TestHerCalendarKeepsItsTrueTimes(t *testing.T) {
	eachJump(t, func(t *testing.T, wrong time.Duration) {
		m := newMachine(t, func(w *personatest.World) {
			calendarAdd(w, life.Reminder, "Feed the bees", "09:00", "daily")
			calendarAdd(w, life.Reminder, "See the dentist", "in 3 days", "")
			calendarAdd(w, life.Schedule, "Pay the rent", "10:00", "daily")
			calendarPass(aDay)
			want(w.T, "payments", timesSaid(w, "Paid."), 1)
		})
		m.at(aDay+wrong, func(w *personatest.World) { calendarPass(time.Minute) })
		m.at(aDay+time.Hour, func(w *personatest.World) {
			want(w.T, "payments once the clock is right", timesSaid(w, "Paid."), 1)
			calendarPass(3 * aDay)
			want(w.T, "payments three days on", timesSaid(w, "Paid."), 4)
			want(w.T, "daily reminders on time", timesSaid(w, "Reminder: Feed the bees"), 4)
			want(w.T, "the one reminder on time", timesSaid(w, "Reminder: See the dentist"), 1)
		})
	})
}

func TestNoClockKeepsAQuestionOpen(t *testing.T) {
	eachJump(t, func(t *testing.T, wrong time.Duration) {
		_, file := outside(t)
		m := newMachine(t, func(w *personatest.World) { result(w, "read_file", "path", file) })
		m.at(wrong, func(w *personatest.World) {
			want(w.T, "it is open", len(questions(w)) == 1, wrong.Abs() < aDay)
			calendarPass(aDay + 5*time.Hour)
			want(w.T, "times that it lapsed", timesSaid(w, "With no answer, I have not"), 1)
		})
		m.at(0, func(w *personatest.World) { want(w.T, "open questions", len(questions(w)), 0) })
	})
}

func TestEachDayKeepsItsOwnBudget(t *testing.T) {
	eachJump(t, func(t *testing.T, wrong time.Duration) {
		m := newMachine(t, func(w *personatest.World) {
			w.Set("budget", "100k")
			today := time.Now().UTC().Format(time.DateOnly)
			w.Home.Life.Spend(life.Usage{Day: today, Calls: 1, Counted: 100_000}, 0)
		})
		spent := func(expected bool) func(*personatest.World) {
			return func(w *personatest.World) {
				want(w.T, "she is refused", ending(w, persona.Words{Text: "hello"}).Code == "budget", expected)
			}
		}
		m.at(wrong, spent(wrong.Abs() < aDay))
		m.at(time.Hour, spent(true))
		m.at(aDay, spent(false))
	})
}

func TestTheBoardAndDashboardsGoOnWhateverTheClockSays(t *testing.T) {
	eachJump(t, func(t *testing.T, wrong time.Duration) {
		var project board.Project
		var cut int64
		m := newMachine(t, func(w *personatest.World) {
			w.Model.Follow(func(model.Heard) model.Answer { return model.Answer{Hang: true} })
			project = crewProject(w, "Ada")
			cut = crewFile(w, project, "Cut off")
			calendarPass(time.Minute)
		})
		day := func(w *personatest.World, title string) int64 {
			w.Model.Follow(func(h model.Heard) model.Answer {
				if h.Consolidating() {
					return diligent(h)
				}
				return model.Say("PASS")
			})
			id := crewFile(w, project, title)
			calendarPass(2 * aDay)
			want(w.T, title+" is done", crewTodo(w, id).Done, true)
			return id
		}
		var dashboard string
		m.at(wrong, func(w *personatest.World) {
			var err error
			dashboard, err = w.Roster.Dashboards.Create(dashboards.Design{
				DashboardSetup: dashboards.DashboardSetup{Title: "News", Schedule: "daily"}, Panels: []dashboards.PanelDesign{{Kind: "prompt", Prompt: "Any news?"}},
			})
			must(w.T, err)
			day(w, "By the wrong clock")
			want(w.T, "a run that was cut off waits for no lease", slices.ContainsFunc(crewRuns(w, cut), func(r board.Run) bool { return r.Status == board.RunLive }), false)
		})
		m.at(3*aDay, func(w *personatest.World) {
			last := day(w, "By the right clock")
			shown, err := w.Roster.Dashboards.Get(dashboard)
			must(w.T, err)
			want(w.T, "the dashboard is fresh", time.Since(shown.Panels[0].Refreshed).Abs() <= aDay, true)
			_, err = w.Roster.Board().Recover(board.Person(), "")
			must(w.T, err)
			want(w.T, "the newest snapshot has the newest todo", crewTodo(w, last).Done, true)
		})
	})
}
