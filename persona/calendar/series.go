// Package calendar is the rules of time: what a person means by "friday 9am" or
// "weekdays", when that comes round in their zone, and how iCalendar says it.
// It reads no clock and stores nothing.
package calendar

import (
	"iter"
	"slices"
	"time"

	"github.com/teambition/rrule-go"
)

const day = 24 * time.Hour

// How a time is written with no zone, for programs and for people.
const (
	WallLayout  = "2006-01-02T15:04:05"
	ShortLayout = "Mon 2006-01-02 15:04"
)

// Time is one time at which something is due.
type Time struct {
	At   time.Time
	Wall time.Time // the reading of the clock that it stands for, as if in UTC; zero if it is tied to no clock
}

// Show writes t as a person reads it, in t's zone.
func Show(t time.Time) string { return t.Format(ShortLayout + " MST") }

// OnTheClock returns t as a time that is tied to the clock of its zone.
func OnTheClock(t time.Time) Time { return Time{t, wallOf(t)} }

func walled(wall time.Time, zone *time.Location) Time { return Time{In(wall, zone), wall} }

func wallOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// In returns when the clocks of zone show wall. A reading that they show twice is
// its first; one that they jump over comes as much later as they jump.
func In(wall time.Time, zone *time.Location) time.Time {
	wall = wall.UTC()
	by := func(near time.Time) time.Time { return wall.Add(near.Sub(wallOf(near.In(zone)))).In(zone) }
	before, after := by(wall.Add(-day)), by(wall.Add(day))
	if !wallOf(before).Equal(wall) && wallOf(after).Equal(wall) {
		return after
	}
	return before
}

// Series is every time of one entry.
type Series struct {
	start Time
	zone  *time.Location

	every  time.Duration   // it repeats by elapsed time,
	days   []rrule.ROption // or on the days of these rules, which share none,
	clocks []time.Duration // at these times of day, in order
	timed  bool            // the rule itself names the times of day
	count  int
	until  time.Time
}

// StartAt returns t as the start of a series is stored.
func StartAt(t Time) string {
	if t.Wall.IsZero() {
		return t.At.UTC().Format(time.RFC3339)
	}
	return t.Wall.Format(WallLayout)
}

// Read returns the series of a stored start and a repeat.
func Read(start, repeat string, zone *time.Location) (*Series, error) {
	s := &Series{zone: zone}
	var err error
	if s.start.Wall, err = time.Parse(WallLayout, start); err == nil {
		s.start.At = In(s.start.Wall, zone)
	} else if s.start.At, err = time.Parse(time.RFC3339, start); err != nil {
		return nil, err
	}
	s.start.At = s.start.At.In(zone)
	return s, s.repeat(repeat)
}

// wall is what the clock shows at its start.
func (s *Series) wall() time.Time {
	if s.start.Wall.IsZero() {
		return wallOf(s.start.At)
	}
	return s.start.Wall
}

// Repeats reports whether it has a rule.
func (s *Series) Repeats() bool { return s.every > 0 || len(s.days) > 0 }

// Gap returns the least time that can lie between two of its times. One that does not repeat has a day.
func (s *Series) Gap() time.Duration {
	if s.every > 0 {
		return s.every
	}
	least := day
	for i := 1; i < len(s.clocks); i++ {
		least = min(least, s.clocks[i]-s.clocks[i-1], s.clocks[0]+day-s.clocks[i])
	}
	return least
}

// First returns its first time that is not before from, or a zero one.
func (s *Series) First(from time.Time) Time {
	for each := range s.From(from) {
		return each
	}
	return Time{}
}

// From returns its times that are not before from, in order.
func (s *Series) From(from time.Time) iter.Seq[Time] {
	return func(yield func(Time) bool) {
		near := from
		if s.count > 0 { // every one must be counted
			near = s.start.At
		}
		seen := 0
		for each := range s.around(near) {
			if seen++; s.count > 0 && seen > s.count || !s.until.IsZero() && each.At.After(s.until) {
				return
			}
			if !each.At.Before(from) && !yield(each) {
				return
			}
		}
	}
}

// around returns its times from shortly before near, at a cost that does not grow with its age.
func (s *Series) around(near time.Time) iter.Seq[Time] {
	return func(yield func(Time) bool) {
		switch {
		case s.every > 0:
			at := s.start.At.Add(max(0, near.Sub(s.start.At)) / s.every * s.every)
			for yield(Time{At: at}) {
				at = at.Add(s.every)
			}
		case len(s.days) == 0:
			yield(s.start)
		default:
			var last time.Time
			for date := range s.dates(wallOf(near.In(s.zone)).Add(-2 * day)) {
				for _, each := range s.on(date) {
					if !each.At.After(last) { // a jump of the clocks has made two into one
						continue
					}
					if last = each.At; !yield(each) {
						return
					}
				}
			}
		}
	}
}

func (s *Series) on(date time.Time) (times []Time) {
	first := s.wall().Truncate(time.Minute)
	for _, clock := range s.clocks {
		if wall := date.Add(clock); !wall.Before(first) {
			times = append(times, walled(wall, s.zone))
		}
	}
	slices.SortStableFunc(times, func(a, b Time) int { return a.At.Compare(b.At) })
	return times
}

// dates merges the days of its rules from that one on. They are reckoned in UTC, where every day has every hour.
func (s *Series) dates(from time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		nexts, heads := make([]rrule.Next, len(s.days)), make([]time.Time, len(s.days))
		for i, rule := range s.days {
			rule.Dtstart = s.wall().Truncate(day)
			nexts[i] = datesOf(rule, from)
			heads[i], _ = nexts[i]()
		}
		for {
			least := -1
			for i, head := range heads {
				if !head.IsZero() && (least < 0 || head.Before(heads[least])) {
					least = i
				}
			}
			if least < 0 || !heads[least].Before(from) && !yield(heads[least]) {
				return
			}
			heads[least], _ = nexts[least]()
		}
	}
}

// datesOf returns the days of a rule from shortly before from. The library lays out a
// whole year before it gives the first, so days that are evenly spaced are counted off here.
func datesOf(rule rrule.ROption, from time.Time) rrule.Next {
	if days := map[rrule.Frequency]time.Duration{rrule.DAILY: 1, rrule.WEEKLY: 7}[rule.Freq]; days > 0 && len(rule.Bysetpos) == 0 {
		period := days * day * time.Duration(max(1, rule.Interval))
		rule.Dtstart = rule.Dtstart.Add(max(0, from.Sub(rule.Dtstart)) / period * period)
		if len(rule.Byweekday)+len(rule.Bymonthday)+len(rule.Byyearday)+len(rule.Byweekno)+len(rule.Bymonth) == 0 {
			date := rule.Dtstart.Add(-period)
			return func() (time.Time, bool) {
				if date = date.Add(period); date.Year() > rrule.MAXYEAR {
					return time.Time{}, false
				}
				return date, true
			}
		}
	}
	built, _ := rrule.NewRRule(rule) // it was checked when it was read
	return built.Iterator()
}

// CatchUp passes over its times from due until now. It returns the latest of them,
// how many came before that one, and its first time after now, which is zero if it has ended.
func (s *Series) CatchUp(due, now time.Time) (latest time.Time, skipped int, next Time) {
	latest = due
	if !s.Repeats() {
		return latest, 0, Time{}
	}
	for each := range s.From(due.Add(time.Second)) {
		if each.At.After(now) {
			return latest, skipped, each
		}
		latest, skipped = each.At, skipped+1
	}
	return latest, skipped, Time{}
}
