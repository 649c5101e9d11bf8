package calendar_test

import (
	"strings"
	"testing"
	"time"

	"eternego/persona/calendar"
)

func FuzzABoundIsReadBack(f *testing.F) {
	for _, seed := range []string{"2027-03-14", " 2027-03-14 02:30", "2027-03-14t09:00:00 02:00", "2027-03-1é"} {
		f.Add(seed)
	}
	zone := at(f, "America/New_York", "2027-03-13 14:10:20").Location()
	f.Fuzz(func(t *testing.T, text string) {
		if bound, err := calendar.Bound(text, zone); err == nil && bound.Year() > 0 && bound.Year() < 9999 {
			if again, err := calendar.Bound(bound.UTC().Format(time.RFC3339Nano), zone); err != nil || !again.Equal(bound) {
				t.Errorf("%q is %v, and that is %v, %v", text, bound, again, err)
			}
		}
	})
}

func FuzzNewsNeverShowsItsMarker(f *testing.F) {
	for _, seed := range []string{`**NOTHING\_NEW**`, "It is up. NOTHING_NEW", "NOTHING_NEW, but " + strings.Repeat("more ", 30), "Sunny."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		news := calendar.News(reply)
		if strings.Contains(news, calendar.NoNews) || !strings.Contains(strings.ToUpper(reply), "NOTHING") && news != strings.TrimSpace(reply) {
			t.Errorf("%q is told as %q", reply, news)
		}
	})
}
