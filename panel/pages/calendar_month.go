package pages

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"eternego/home/prose"
	"eternego/persona"
)

const calendarLines = 3 // entries named in a day of the grid

// calendarMonth is the weeks of a month, from Monday, with one day opened.
type calendarMonth struct {
	Date           time.Time // of the opened day, as midnight in UTC
	Name           string    // of that day
	Over           bool      // it has ended
	Previous, Next string    // the days that the months beside it open on
	Weeks          [][]calendarCell
	Coming         leaf[calendarEntry]
	Digest         string
}

type calendarCell struct {
	Date                  time.Time
	Beside, Today, Opened bool
	Lines                 []calendarEntry
	More, Count           string
}

func (a *calendarAsking) month() error {
	date, err := a.date(a.r.URL.Query().Get("day"))
	if err != nil {
		return err
	}
	now, first := a.view.Now, date.AddDate(0, 0, 1-date.Day())
	var cells []calendarCell
	var days []persona.Period
	for each := first.AddDate(0, 0, -(int(first.Weekday())+6)%7); each.Before(first.AddDate(0, 1, 0)) || len(cells)%7 != 0; each = each.AddDate(0, 0, 1) {
		cells = append(cells, calendarCell{Date: each, Beside: each.Month() != date.Month(), Today: each.Format(time.DateOnly) == now.Format(time.DateOnly), Opened: each.Equal(date)})
		days = append(days, a.day(each))
	}
	opened := slices.IndexFunc(cells, func(cell calendarCell) bool { return cell.Opened })
	look, err := a.CalendarDays(days, opened)
	if err != nil {
		return err
	}
	for i, day := range look.Days {
		cells[i].fill(day.Entries)
	}
	beside := func(months int) string {
		if other := first.AddDate(0, months, 0); other.Year() != now.Year() || other.Month() != now.Month() {
			return other.Format(time.DateOnly)
		}
		return now.Format(time.DateOnly)
	}
	a.view.Month = &calendarMonth{
		Date: date, Name: calendarDayName(date, now), Over: !days[opened].End.After(now), Previous: beside(-1), Next: beside(1),
		Weeks: slices.Collect(slices.Chunk(cells, 7)), Coming: leafOf(a.r, "page", leafRows, look.Coming, a.shown), Digest: look.Digest,
	}
	return a.runs(0, days[opened])
}

// fill names the first few of a day's entries, in the order of their times, and counts the rest.
func (c *calendarCell) fill(entries []persona.Coming) {
	for _, e := range entries[:min(len(entries), calendarLines)] {
		e.Text = prose.Brief(e.Text, 40)
		c.Lines = append(c.Lines, calendarEntry{Coming: e})
	}
	slices.SortStableFunc(c.Lines, func(a, b calendarEntry) int { return a.Next.Compare(b.Next) })
	switch c.Count = english.Plural(len(entries), "entry", "entries"); {
	case len(entries) == 0:
		c.Count = "nothing"
	case len(entries) > persona.MostOfDay:
		c.More, c.Count = "many more", "many entries"
	case len(entries) > calendarLines:
		c.More = fmt.Sprint(len(entries)-calendarLines, " more")
	}
}
