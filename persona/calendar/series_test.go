package calendar

import (
	"testing"
	"time"

	"github.com/teambition/rrule-go"
)

func TestDaysThatAreCountedOffAreThoseOfTheLibrary(t *testing.T) {
	start := time.Date(2027, time.December, 26, 0, 0, 0, 0, time.UTC)
	for _, rule := range []rrule.ROption{
		{Freq: rrule.DAILY}, {Freq: rrule.DAILY, Interval: 9}, {Freq: rrule.WEEKLY}, {Freq: rrule.WEEKLY, Interval: 3, Wkst: rrule.SU},
	} {
		rule.Dtstart = start
		library, err := rrule.NewRRule(rule)
		if err != nil {
			t.Fatal(err)
		}
		for _, days := range []int{-30, 0, 1, 21, 64, 400} {
			from := start.AddDate(0, 0, days)
			next := datesOf(rule, from)
			got, _ := next()
			for got.Before(from) {
				got, _ = next()
			}
			for _, want := range library.Between(from, from.AddDate(0, 4, 0), true) {
				if !got.Equal(want) {
					t.Fatalf("%s from %v gives %v, want %v", rule.RRuleString(), from, got, want)
				}
				got, _ = next()
			}
		}
	}
}
