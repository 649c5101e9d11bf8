package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	morning = 9 * time.Hour // of a day that is named with no time
	grace   = time.Minute   // the minute that the clock shows is not past
)

// Begin reads when something is first due, for a person at now, in now's zone. It returns the
// start to store and the first time. was is the start that it had, if any: it stays if
// when is empty, and its day stays if when is only a time of day.
func Begin(when, repeat, was string, now time.Time) (start string, first Time, err error) {
	zone := now.Location()
	origin := Time{At: now.Truncate(time.Second)}
	if old, err := Read(was, "", zone); err == nil {
		origin = old.start
	}
	from := now.Add(time.Second).Truncate(time.Second)
	var dated bool
	if when = strings.TrimSpace(when); when != "" {
		if origin, dated, err = withDay(when, origin, now); err != nil {
			return "", first, err
		}
		if from = now.Add(-grace); !dated && origin.At.Before(from) && (was == "" || repeat == "") {
			origin, _, _ = withDay(when, Time{At: now}, now) // it was read just now
			if origin.At.Before(from) {
				origin = walled(origin.Wall.Add(day), zone)
			}
		}
	} else if was == "" && strings.Contains(strings.ToUpper(repeat), "BYHOUR") { // on the hour, unless it says otherwise
		origin.At = In(wallOf(now).Truncate(time.Hour), zone)
	}
	s := &Series{start: origin, zone: zone}
	switch err = s.repeat(repeat); {
	case err != nil:
		return "", first, err
	case when == "" && was == "" && s.every == 0 && !s.timed:
		return "", first, errors.New("say when, such as 18:30, tomorrow 09:00 or in 20m")
	case when == "" && was == "" && s.every > 0:
		s.start.At = s.start.At.Add(s.every)
	case s.every > 0: // it goes by no clock, so another zone must not move it
		s.start.Wall = time.Time{}
		if next := s.First(from); when != "" && !dated && !next.At.IsZero() { // its times have drifted from the clock since its start
			asked, _, _ := withDay(when, next, now) // it was read just now
			drift := asked.At.Sub(next.At)
			s.start.At = s.start.At.Add(drift - drift.Round(s.every))
		}
	case len(s.days) > 0:
		s.start.Wall = s.wall()
	}
	switch first = s.First(from); {
	case first.At.IsZero() && s.Repeats():
		return "", first, fmt.Errorf("%q never comes round after now, which is %s; correct it", repeat, Show(now))
	case first.At.IsZero():
		return "", first, fmt.Errorf("%s is in the past: it is now %s; give a later time", Show(origin.At.In(zone)), Show(now))
	}
	return StartAt(s.start), first, nil
}

// Bound reads one end of a range: a date, or a date and time with or without an offset.
func Bound(text string, zone *time.Location) (time.Time, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if len(text) > len(time.DateOnly) { // in a URL, an offset's + often arrives as a space
		text = text[:10] + "T" + strings.ReplaceAll(text[11:], " ", "+")
	}
	for _, layout := range []string{time.DateOnly, WallLayout, "2006-01-02T15:04"} {
		if wall, err := time.Parse(layout, text); err == nil {
			return In(wall, zone), nil
		}
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, fmt.Errorf("%.40q is not a date; write it like 2027-03-01 or 2027-03-01T09:00", text)
	}
	return at.In(zone), nil
}

// A replacer is built at its first use, which costs more than reading a rule does.
var (
	wordsTidier = strings.NewReplacer("\ufeff", "", ",", " ", "[", " ", "]", " ", "a.m.", "am", "p.m.", "pm")
	spanTidier  = strings.NewReplacer(" half an ", " 0.5 ", " and ", " ", " an ", " 1 ", " a ", " 1 ")
)

func words(text string) []string {
	return strings.Fields(wordsTidier.Replace(strings.ToLower(text)))
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word)
}

func weekdayOf(word string) (time.Weekday, bool) {
	for each := range time.Weekday(7) {
		if abbreviates(word, each.String()) {
			return each, true
		}
	}
	return 0, false
}

func monthOf(word string) time.Month {
	for each := time.January; each <= time.December; each++ {
		if abbreviates(word, each.String()) {
			return each
		}
	}
	return 0
}

func clockOf(word string) (time.Duration, bool) {
	word = cmp.Or(map[string]string{"noon": "12:00", "midnight": "00:00"}[word], word)
	for _, layout := range []string{"15:04", "15:04:05", "3pm", "3:04pm", "3.04pm"} {
		if t, err := time.Parse(layout, word); err == nil {
			return t.Sub(t.Truncate(day)).Truncate(time.Second), true
		}
	}
	return 0, false
}

// said is the parts of a time, as far as they were given.
type said struct {
	clock   []time.Duration
	date    []time.Time
	weekday []time.Weekday
	month   time.Month
	numbers []int
	next    bool
	zone    string
}

// take adds one word, and reports whether it is part of a time.
func (s *said) take(word string, today time.Time) bool {
	clock, isClock := clockOf(word)
	weekday, isWeekday := weekdayOf(word)
	date, notDate := time.Parse("2006-1-2", strings.ReplaceAll(word, "/", "-"))
	number, notNumber := strconv.ParseUint(strings.TrimRight(word, "stndrh"), 10, 14)
	switch {
	case slices.Contains([]string{"at", "on", "this", "the", "of"}, word):
	case word == "next":
		s.next = true
	case word == "today":
		s.date = append(s.date, today)
	case word == "tomorrow":
		s.date = append(s.date, today.Add(day))
	case isClock:
		s.clock = append(s.clock, clock)
	case isWeekday:
		s.weekday = append(s.weekday, weekday)
	case notDate == nil:
		s.date = append(s.date, date)
	case monthOf(word) != 0 && s.month == 0:
		s.month = monthOf(word)
	case notNumber == nil:
		s.numbers = append(s.numbers, int(number))
	case s.zone == "":
		s.zone = strings.ToUpper(word)
	default:
		return false
	}
	return true
}

// parts splits a time into words, with ISO 8601 taken apart and "6 pm" put together.
func parts(text string) (all []string) {
	for _, word := range words(text) {
		if len(word) > 11 && word[10] == 't' && word[4] == '-' {
			all, word = append(all, word[:10]), word[11:]
		}
		switch at := strings.IndexAny(word, "z+-"); {
		case at > 0 && strings.Contains(word[:at], ":"):
			all = append(all, word[:at], word[at:])
		case (word == "am" || word == "pm") && len(all) > 0:
			all[len(all)-1] += word
		default:
			all = append(all, word)
		}
	}
	return all
}

// withDay reads a time, and reports whether it names its day. One that does not is on the day of other.
func withDay(text string, other Time, now time.Time) (t Time, dated bool, err error) {
	unclear := fmt.Errorf("%.60q is not a time; write it like %s, 18:30, tomorrow 9am, friday 17:00 or in 20m (it is now %s)",
		text, now.Add(day).Format("2006-01-02 15:04"), Show(now))
	if len(text) > maxPhrase {
		return t, false, unclear
	}
	if t, ok := after(strings.Join(words(text), " "), now); ok {
		return t, true, nil
	}
	var s said
	today := wallOf(now).Truncate(day)
	for _, word := range parts(text) {
		if !s.take(word, today) {
			return t, false, unclear
		}
	}
	clock := append(s.clock, morning)[0]
	gone := func(date time.Time) bool { return In(date.Add(clock), now.Location()).Before(now.Add(-grace)) }
	if s.month != 0 && (len(s.numbers) == 1 || len(s.numbers) == 2 && s.numbers[1] > 1000) {
		date := time.Date(append(s.numbers, today.Year())[1], s.month, s.numbers[0], 0, 0, 0, 0, time.UTC)
		if len(s.numbers) == 1 && date.Before(today) {
			date = time.Date(today.Year()+1, s.month, s.numbers[0], 0, 0, 0, 0, time.UTC)
		}
		if date.Day() == s.numbers[0] {
			s.date, s.month, s.numbers = append(s.date, date), 0, nil
		}
	}
	dated = len(s.date)+len(s.weekday) > 0
	if max(len(s.clock), len(s.date), len(s.weekday)) != 1 || s.month != 0 || len(s.numbers) > 0 {
		return t, false, unclear
	}
	date := cmp.Or(other.Wall, wallOf(other.At.In(now.Location()))).Truncate(day)
	switch {
	case len(s.date) > 0:
		if date = s.date[0]; len(s.weekday) > 0 && date.Weekday() != s.weekday[0] {
			return t, false, fmt.Errorf("%s is a %s, not a %s; say which is meant", date.Format(time.DateOnly), date.Weekday(), s.weekday[0])
		}
	case len(s.weekday) > 0:
		for date = today; date.Weekday() != s.weekday[0] || gone(date) || s.next && date.Equal(today); {
			date = date.Add(day)
		}
	}
	t = walled(date.Add(clock), now.Location())
	if s.zone == "" || s.zone == t.At.Format("MST") || s.zone == now.Format("MST") {
		return t, dated, nil
	}
	for _, layout := range []string{"Z07:00", "Z0700", "Z07"} {
		if zoned, err := time.Parse(layout, strings.Replace(s.zone, "UTC", "Z", 1)); err == nil && dated {
			_, offset := zoned.Zone()
			return Time{At: t.Wall.Add(-time.Duration(offset) * time.Second).In(now.Location())}, true, nil
		}
	}
	return Time{}, false, unclear
}

// after reads the likes of "now", "in 20m" and "in 3 days at 9am".
func after(text string, now time.Time) (Time, bool) {
	now = now.Truncate(time.Second)
	if text == "now" {
		return Time{At: now}, true
	}
	text, at, timed := strings.Cut(text, " at ")
	bare := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(text, "in "), "+"), " from now")
	length, ok := spanOf(bare)
	if !ok || bare == text && !strings.ContainsAny(text[:1], "0123456789") {
		return Time{}, false
	}
	if length.months+length.days == 0 {
		return Time{At: now.Add(length.elapsed)}, !timed
	}
	wall := wallOf(now).AddDate(0, length.months, 0)
	if wall.Day() != now.Day() { // that month is shorter
		wall = wall.AddDate(0, 0, -wall.Day())
	}
	if wall = wall.AddDate(0, 0, length.days).Add(length.elapsed); timed {
		clock, ok := clockOf(strings.ReplaceAll(at, " ", ""))
		return walled(wall.Truncate(day).Add(clock), now.Location()), ok
	}
	return Time{At: In(wall, now.Location())}, true
}
