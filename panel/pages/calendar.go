package pages

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"eternego/home/life"
	"eternego/home/prose"
	"eternego/persona"
	"eternego/persona/calendar"
)

// calendarView has one of its parts, by the tab and the query.
type calendarView struct {
	Now     time.Time
	Month   *calendarMonth
	Form    *calendarForm
	List    *calendarList
	CheckIn *calendarCheckIn
	Hooks   []life.Entry
	Runs    leaf[calendarRun]
	Of      *persona.Coming // whose runs they are, if they are of one entry
	Filter  calendarFilter
}

// calendarFilter narrows a list. Its Last day is part of the range.
type calendarFilter struct{ Words, First, Last string }

type calendarList struct {
	leaf[calendarEntry]
	Count int
}

// calendarAsking is one request for the screen.
type calendarAsking struct {
	*persona.Persona
	r    *http.Request
	view calendarView
}

func calendarScreen() screen {
	return screen{
		Name: "calendar", Label: "Calendar",
		Tabs: []tab{{"month", "Month"}, {"list", "List"}, {"past", "Past"}, {"checkin", "Check-in"}, {"webhooks", "Webhooks"}},
		view: func(p *persona.Persona, data *page, r *http.Request) (_ any, err error) {
			query := r.URL.Query()
			a := &calendarAsking{p, r, calendarView{Now: time.Now().In(data.Zone), Filter: calendarFilter{query.Get("q"), query.Get("first"), query.Get("last")}}}
			switch {
			case data.Tab == "past":
				err = a.past()
			case data.Tab == "checkin":
				err = a.checkIn(data)
			case data.Tab == "webhooks":
				a.view.Hooks, err = p.Webhooks()
			case query.Has("entry") || query.Has("new"):
				err = a.form(data)
			case data.Tab == "list":
				err = a.list()
			default:
				err = a.month()
			}
			return &a.view, err
		},
	}
}

// date reads a day as a date field sends it, as midnight in UTC. An empty one is today.
func (a *calendarAsking) date(text string) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, cmp.Or(text, a.view.Now.Format(time.DateOnly)))
	if err != nil || date.Year() < 1970 || date.Year() > a.view.Now.Year()+100 {
		return date, errors.New("her calendar shows the days from 1970 until a hundred years from now; choose one of those")
	}
	return date, nil
}

func (a *calendarAsking) day(date time.Time) persona.Period {
	return persona.Period{Start: calendar.In(date, a.view.Now.Location()), End: calendar.In(date.AddDate(0, 0, 1), a.view.Now.Location())}
}

func (a *calendarAsking) period() (period persona.Period, err error) {
	first, badFirst := a.date(a.view.Filter.First)
	last, badLast := a.date(a.view.Filter.Last)
	if a.view.Filter.First != "" {
		period.Start = a.day(first).Start
	}
	if a.view.Filter.Last != "" {
		period.End = a.day(last).End
	}
	return period, cmp.Or(badFirst, badLast)
}

// entry returns the one that the query names.
func (a *calendarAsking) entry() (*persona.Coming, error) {
	id, _ := strconv.ParseInt(a.r.URL.Query().Get("entry"), 10, 64) // there is no entry 0
	e, err := a.CalendarEntry(id)
	return &e, err
}

func (a *calendarAsking) list() error {
	period, err := a.period()
	if err != nil {
		return err
	}
	all, err := a.Upcoming(period)
	for _, word := range strings.Fields(strings.ToLower(a.view.Filter.Words)) {
		all = slices.DeleteFunc(all, func(e persona.Coming) bool { return !strings.Contains(strings.ToLower(e.Text), word) })
	}
	a.view.List = &calendarList{leafOf(a.r, "page", leafRows, all, a.shown), len(all)}
	day := ""
	for i, e := range a.view.List.Rows {
		if name := calendarDayName(e.Next, a.view.Now); name != day {
			a.view.List.Rows[i].Heading, day = name, name
		}
	}
	return err
}

func (a *calendarAsking) past() (err error) {
	period, err := a.period()
	if err != nil || !a.r.URL.Query().Has("entry") {
		return cmp.Or(err, a.runs(0, period))
	}
	if a.view.Of, err = a.entry(); err != nil {
		return err
	}
	return a.runs(a.view.Of.ID, period)
}

// runs finds a page of them, newest first.
func (a *calendarAsking) runs(entry int64, period persona.Period) error {
	all, err := a.CalendarRuns(entry, period, leafNumber(a.r, "runs")*leafRows+1)
	slices.Reverse(all)
	a.view.Runs = leafOf(a.r, "runs", leafRows, all, func(run life.Past) calendarRun {
		run.Due = run.Due.In(a.view.Now.Location())
		return calendarRun{run, "/persona/" + a.ID(), entry != 0}
	})
	return err
}

func calendarDayName(t, now time.Time) string {
	switch t.Format(time.DateOnly) {
	case now.Format(time.DateOnly):
		return t.Format("Today, 2 January")
	case now.AddDate(0, 0, 1).Format(time.DateOnly):
		return t.Format("Tomorrow, 2 January")
	}
	return strings.TrimSuffix(t.Format("Monday, 2 January 2006"), now.Format(" 2006"))
}

func calendarKind(kind string) string {
	return map[string]string{life.Reminder: "Reminder", life.Schedule: "Work for her", life.CheckIn: "Check-in", life.Webhook: "Webhook"}[kind]
}

// calendarEntry is an entry in a list.
type calendarEntry struct {
	persona.Coming
	Path    string // of her pages
	Heading string // its day, if it is the first of that
	Overdue bool
}

func (a *calendarAsking) shown(e persona.Coming) calendarEntry {
	return calendarEntry{Coming: e, Path: "/persona/" + a.ID(), Overdue: a.view.Now.Sub(e.Next) > 2*time.Minute}
}

func (e calendarEntry) Brief() string { return prose.Brief(e.Text, 160) }

// Sort says what it is and how it repeats.
func (e calendarEntry) Sort() string {
	if e.Recurrence == "" || e.Kind == life.CheckIn {
		return calendarKind(e.Kind)
	}
	return calendarKind(e.Kind) + ", " + cmp.Or(e.Repeats(), "by a rule of its own")
}

func (e calendarEntry) Outcome() calendarOutcome { return calendarOutcomeOf(e.Last) }

// calendarOutcome is the state of a run in plain words, with the class of its tag.
type calendarOutcome struct{ Words, Class string }

func calendarOutcomeOf(state life.RunState) calendarOutcome {
	return map[life.RunState]calendarOutcome{
		life.RunQueued: {"about to start", ""}, life.RunRunning: {"under way", ""}, life.RunWaiting: {"waits for you", "bad"}, life.RunRetrying: {"will be tried again", ""},
		life.RunSent: {"sent", ""}, life.RunReported: {"had news", "good"}, life.RunQuiet: {"no news", ""},
		life.RunFailed: {"failed", "bad"}, life.RunSkipped: {"skipped", ""}, life.RunCancelled: {"cancelled", ""},
	}[state]
}

// calendarRun is a run in a list.
type calendarRun struct {
	life.Past
	Path  string // of her pages
	Alone bool   // the list is of its entry only
}

func (r calendarRun) Brief() string { return prose.Brief(r.Text, 160) }
func (r calendarRun) Sort() string  { return calendarKind(r.Kind) }

func (r calendarRun) Outcome() calendarOutcome {
	if r.Skipped > 1 {
		return calendarOutcome{Words: fmt.Sprintf("skipped %d times", r.Skipped)}
	}
	return calendarOutcomeOf(r.State)
}

// Told is the start of what she said of it; a reminder says nothing but its own text.
func (r calendarRun) Told() string {
	if r.State == life.RunSent {
		return ""
	}
	return prose.Clip(r.Result, 4000)
}
