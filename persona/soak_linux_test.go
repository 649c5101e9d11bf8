package persona_test

import (
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/board"
	"eternego/persona/personatest"
)

type footprint struct{ Goroutines, Descriptors, HeapKiB int }

func measure(t *testing.T) footprint {
	open, err := os.ReadDir("/proc/self/fd")
	must(t, err)
	runtime.GC()
	runtime.GC() // what lies in a sync.Pool outlives one collection
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return footprint{runtime.NumGoroutine(), len(open), int(memory.HeapAlloc >> 10)}
}

// Each day each persona is told a fact in a new thread, writes a file, is reminded and sleeps, and the board has a todo.
func TestAMonthOfManyPersonasLeavesNothingBehind(t *testing.T) {
	crowd, days, settled := 100, 30, 5
	if personatest.Brief() {
		crowd, days, settled = 3, 6, 3
	}
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(h model.Heard) model.Answer {
			switch {
			case h.Consolidating():
				return diligent(h)
			case h.Last().Role == organs.User:
				return model.Call("write_file", model.Args("path", "today", "content", h.Last().Text))
			}
			return model.Say("PASS")
		}, func(o *persona.Options) {
			o.Log = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		})
		for n := 1; n < crowd; n++ {
			w.Create(fmt.Sprint("Bo", n))
		}
		all, project := w.Roster.All(), crewProject(w, "Ada")
		for _, p := range all {
			_, err := p.Book(0, persona.Appointment{Text: "Feed the bees", When: "in 1 hour", Repeat: "daily"})
			must(t, err)
		}
		var early footprint
		for day := 1; day <= days; day++ {
			crewFile(w, project, fmt.Sprint("Todo ", day))
			for _, p := range all {
				w.Events(p.Talk(persona.Words{Text: fmt.Sprintf("FACT Day %d was fine", day), Thread: []string{life.Main, fmt.Sprint(day)}[day%2]}))
			}
			calendarPass(24 * time.Hour)
			if w.Model.Forget(); day == settled {
				early = measure(t)
			}
		}
		late := measure(t)
		t.Logf("after day %d: %+v; after day %d: %+v", settled, early, days, late)
		// What she knows grows by a line a day, and the model remembers each call.
		if late.Goroutines > early.Goroutines+2 || late.Descriptors > early.Descriptors || late.HeapKiB > early.HeapKiB+512+10*crowd {
			t.Error("something grows")
		}
		for _, p := range all {
			w.Become(p)
			status := p.Status()
			if known := strings.Count(w.File("person.md"), "was fine"); known != days || timesSaid(w, "Reminder: Feed") != days ||
				status.Status != home.Active || len(status.Problems) > 0 || time.Since(status.LastDiary) > 24*time.Hour {
				t.Fatalf("%s knows of %d days, was reminded %d times, and is %+v", p.Name(), known, timesSaid(w, "Reminder: Feed"), status)
			}
		}
		project, err := w.Roster.Board().Project(board.Person(), project.ID)
		must(t, err)
		want(t, "todos done", project.Counts.Done, days)
	})
}
