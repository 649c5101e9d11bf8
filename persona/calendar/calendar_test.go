package calendar_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
	"unicode/utf8"

	"github.com/teambition/rrule-go"

	"eternego/persona/calendar"
)

func at(t testing.TB, zone, wall string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	moment, err := time.ParseInLocation(time.DateTime, wall, location)
	if err != nil {
		t.Fatal(err)
	}
	return moment
}

func series(t testing.TB, when, repeat string, now time.Time) (*calendar.Series, time.Time) {
	t.Helper()
	start, first, err := calendar.Begin(when, repeat, "", now)
	if err != nil {
		t.Fatal(err)
	}
	s, err := calendar.Read(start, repeat, now.Location())
	if err != nil {
		t.Fatal(err)
	}
	return s, first.At
}

func times(s *calendar.Series, from time.Time, most int) (all []time.Time) {
	for each := range s.From(from) {
		if all = append(all, each.At); len(all) == most {
			break
		}
	}
	return all
}

func shown(all []time.Time, layout string) string {
	var texts []string
	for _, each := range all {
		texts = append(texts, each.Format(layout))
	}
	return strings.Join(texts, ", ")
}

func TestTimesAsPeopleAndModelsWriteThem(t *testing.T) {
	now := at(t, "Europe/Berlin", "2027-01-29 14:10:20") // a Friday
	for expected, forms := range map[string][]string{
		"2027-01-29 14:10": {"now", "14:10"},
		"2027-01-29 14:30": {"in 20m", "20m", "In 20 minutes", "+20min", "20 mins from now", "14:30", "2:30 PM", "today at 2:30p.m."},
		"2027-01-29 15:40": {"in 1h30m", "in 1.5 hours", "in an hour and 30 minutes"},
		"2027-01-29 14:40": {"in half an hour"},
		"2027-01-30 09:00": {
			"9am", "9.00am", "09:00", "tomorrow", "9 am tomorrow", "saturday", "Sat 9:00", "2027-01-30", "2027/1/30 9:00", "2027-01-30T09:00:00", " 2027-01-30  09:00\r\n",
			"[Sat 2027-01-30 09:00 CET]", "2027-01-30T08:00:00.000Z", "2027-01-30 08:00 UTC", "2027-01-30T03:00-05:00", "2027-01-30T10:00+0200",
			"January 30th, 2027 at 9am", "30 jan", "in 1 day at 9am", "\ufefftomorrow\u00a09am",
		},
		"2027-01-29 17:00": {"friday 17:00", "this friday at 5pm"},
		"2027-02-05 12:00": {"friday noon", "next Friday 12:00"},
		"2027-02-28 14:10": {"in a month"},
		"2027-04-02 14:10": {"in 9 weeks"},
		"2028-01-05 09:00": {"jan 5"},
	} {
		for _, form := range forms {
			if _, first, err := calendar.Begin(form, "", "", now); err != nil || first.At.Format("2006-01-02 15:04") != expected {
				t.Errorf("%q = %v, %v; want %s", form, first.At, err, expected)
			}
		}
	}
}

func TestWhatIsRefusedSaysWhy(t *testing.T) {
	now := at(t, "Europe/Berlin", "2027-01-29 14:10:20")
	for _, c := range [][3]string{
		{"2027-01-29 14:00", "", "in the past: it is now Fri 2027-01-29 14:10 CET"},
		{"today 9am", "", "in the past"},
		{"01/02/2027", "", "not a time"}, {"9", "", "not a time"}, {"25:00", "", "not a time"}, {"feb 30", "", "not a time"},
		{"in -5m", "", "not a time"}, {"in 999 years", "", "not a time"}, {"tomorrow 9:00 PST", "", "not a time"}, {"tomorrow evening", "", "not a time"},
		{"in 1,5 hours", "", "not a time"}, {"in 2 30 minutes", "", "not a time"}, {"in a 5 minutes", "", "not a time"}, {"", "every 1,5h", "write daily"},
		{"monday 2027-01-30", "", "is a Saturday"},
		{"", "", "say when"}, {"", "daily", "say when"},
		{"9am", "sometimes", "write daily"}, {"", "61 * * * *", "write cron"}, {"", "0 9 * *", "write cron"}, {"", "0 9 30 2 *", "never comes round"},
		{"9am", "FREQ=DAILY;UNTIL=20200101", "never comes round"}, {"9am", "FREQ=DAILY;COUNT=0", "COUNT"}, {"9am", "FREQ=SECONDLY", "seconds"},
		{"9am", "FREQ=HOURLY;INTERVAL=2;BYHOUR=10", "never meets"}, {"9am", "FREQ=MONTHLY;BYDAY=53MO", "five times"},
		{"9am", "FREQ=MINUTELY;BYSETPOS=2", "BYSETPOS"}, {"9am", "FREQ=MINUTELY;INTERVAL=7;BYDAY=MO", "evenly"},
	} {
		if _, first, err := calendar.Begin(c[0], c[1], "", now); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q, %q = %v, %v; want an error with %q", c[0], c[1], first.At, err, c[2])
		}
	}
}

var repeats = [][3]string{
	{"9am", "Daily", "01-30 09:00, 01-31 09:00, 02-01 09:00, 02-02 09:00"},
	{"", "every day at 7:30 pm", "01-29 19:30, 01-30 19:30, 01-31 19:30, 02-01 19:30"},
	{"9am", "weekdays", "02-01 09:00, 02-02 09:00, 02-03 09:00, 02-04 09:00"},
	{"9am", "every Tuesday and thu", "02-02 09:00, 02-04 09:00, 02-09 09:00, 02-11 09:00"},
	{"monday 9am", "every other week", "02-01 09:00, 02-15 09:00, 03-01 09:00, 03-15 09:00"},
	{"monday 9am", "every other monday", "02-01 09:00, 02-15 09:00, 03-01 09:00, 03-15 09:00"},
	{"", "every 90 minutes", "01-29 15:40, 01-29 17:10, 01-29 18:40, 01-29 20:10"},
	{"2027-01-31", "monthly", "01-31 09:00, 02-28 09:00, 03-31 09:00, 04-30 09:00"},
	{"2027-01-30", "monthly", "01-30 09:00, 02-28 09:00, 03-30 09:00, 04-30 09:00"},
	{"2027-01-31", "FREQ=MONTHLY", "01-31 09:00, 03-31 09:00, 05-31 09:00, 07-31 09:00"},
	{"2024-02-29", "yearly", "02-28 09:00, 02-29 09:00, 02-28 09:00, 02-28 09:00"},
	{"9am", "RRULE:FREQ=DAILY;COUNT=2", "01-30 09:00, 01-31 09:00"},
	{"9am", "freq=daily; until=20270201;", "01-30 09:00, 01-31 09:00, 02-01 09:00"},
	{"", "FREQ=WEEKLY;BYDAY=MO;BYHOUR=8,17", "02-01 08:00, 02-01 17:00, 02-08 08:00, 02-08 17:00"},
	{"18:00", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "01-29 18:00, 02-26 18:00, 03-31 18:00, 04-30 18:00"},
	{"15:00", "FREQ=HOURLY;INTERVAL=6;BYDAY=FR", "01-29 15:00, 01-29 21:00, 02-05 03:00, 02-05 09:00"},
	{"", "*/20 15 * * *", "01-29 15:00, 01-29 15:20, 01-29 15:40, 01-30 15:00"},
	{"", "0 8 * * 6-7", "01-30 08:00, 01-31 08:00, 02-06 08:00, 02-07 08:00"},
	{"", "0 8 1,3 * MON", "02-01 08:00, 02-03 08:00, 02-08 08:00, 02-15 08:00"},
	{"", "@monthly", "02-01 00:00, 03-01 00:00, 04-01 00:00, 05-01 00:00"},
	{"", "*/30 * * * *", "01-29 14:30, 01-29 15:00, 01-29 15:30, 01-29 16:00"},
}

func TestRepeats(t *testing.T) {
	now := at(t, "Europe/Berlin", "2027-01-29 14:10:20")
	for _, c := range repeats {
		s, first := series(t, c[0], c[1], now)
		if got := shown(times(s, first, 4), "01-02 15:04"); got != c[2] {
			t.Errorf("%q, %q = %s; want %s", c[0], c[1], got, c[2])
		}
		if all := times(s, first, 40); len(all) == 40 && !s.First(all[38].Add(time.Second)).At.Equal(all[39]) {
			t.Errorf("%q, %q comes out otherwise when it is asked from later on", c[0], c[1])
		}
	}
}

func TestWhenTheClocksChange(t *testing.T) {
	for _, c := range [][5]string{
		{"America/New_York", "2027-03-13 00:00:00", "02:30", "daily", "13 02:30 -05, 14 03:30 -04, 15 02:30 -04"},
		{"America/New_York", "2027-11-06 00:00:00", "01:30", "daily", "06 01:30 -04, 07 01:30 -04, 08 01:30 -05"},
		{"Europe/Berlin", "2027-10-30 00:00:00", "02:30", "daily", "30 02:30 +02, 31 02:30 +02, 01 02:30 +01"},
		{"Europe/Berlin", "2027-10-31 00:00:00", "01:30", "hourly", "31 01:30 +02, 31 02:30 +02, 31 02:30 +01"},
		{"Europe/Berlin", "2027-03-28 00:00:00", "", "30 1-4 * * *", "28 01:30 +01, 28 03:30 +02, 28 04:30 +02"},
		{"America/Santiago", "2027-09-03 12:00:00", "", "0 0 * * *", "04 00:00 -04, 05 01:00 -03, 06 00:00 -03"},
	} {
		s, first := series(t, c[2], c[3], at(t, c[0], c[1]))
		if got := shown(times(s, first, 3), "02 15:04 -07"); got != c[4] {
			t.Errorf("%v = %s", c, got)
		}
	}
}

func TestANewTimeOfDayKeepsItsDay(t *testing.T) {
	now := at(t, "UTC", "2027-01-29 14:10:20")
	for _, c := range [][3]string{{"2027-01-04T09:00:00", "weekly", "02-01 10:00"}, {"2027-03-04T09:00:00", "", "03-04 10:00"}, {"2027-01-04T09:00:00", "", "01-30 10:00"}} {
		if _, first, err := calendar.Begin("10:00", c[1], c[0], now); err != nil || first.At.Format("01-02 15:04") != c[2] {
			t.Errorf("%v = %v, %v", c, first.At, err)
		}
	}
}

func TestNews(t *testing.T) {
	long := strings.TrimSpace(strings.Repeat("The disk is full. ", 10))
	for reply, expected := range map[string]string{
		"NOTHING_NEW": "", " **Nothing new.**\n": "", "`NOTHING_NEW`": "", `NOTHING\_NEW`: "", "The page is unchanged.\n\nNOTHING_NEW": "", "NOTHING_NEW - all is as before": "",
		"B is down. A: NOTHING_NEW": "B is down. A: nothing new", long + "\nNOTHING_NEW": long, "Nothing new on A, but B is down.": "Nothing new on A, but B is down.", "👍": "👍",
	} {
		if got := calendar.News(reply); got != expected {
			t.Errorf("News(%q) = %q, want %q", reply, got, expected)
		}
	}
}

func export(t testing.TB, s *calendar.Series, first, now time.Time, text string) string {
	var file strings.Builder
	if err := calendar.Export(&file, "Ada", []calendar.Event{{UID: "u", Text: text, Alarm: true, Due: first, Series: s}}, now); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// The library that reads the file back knows nothing of how the series is reckoned.
func TestAnExportMeansTheSameTimes(t *testing.T) {
	now := at(t, "Europe/Berlin", "2027-01-29 14:10:20")
	for _, c := range repeats {
		s, first := series(t, c[0], c[1], now)
		var read rrule.Set
		for _, event := range strings.Split(strings.ReplaceAll(export(t, s, first, now, "x"), "\r\n ", ""), "BEGIN:VEVENT")[1:] {
			var lines []string
			for line := range strings.SplitSeq(event, "\r\n") {
				if strings.HasPrefix(line, "DTSTART") || strings.HasPrefix(line, "RRULE") {
					lines = append(lines, line)
				}
			}
			rule, err := rrule.StrToRRule(strings.Join(lines, "\n"))
			if err != nil {
				t.Fatal(c, err)
			}
			next := rule.Iterator()
			for range 12 {
				if each, ok := next(); ok {
					read.RDate(each.In(now.Location()))
				}
			}
		}
		all := read.All()
		if got, expected := shown(all[:min(12, len(all))], time.RFC3339), shown(times(s, first, 12), time.RFC3339); got != expected {
			t.Errorf("%q is exported as\n%s, and is\n%s", c[1], got, expected)
		}
	}
}

func TestAnExportKeepsTextAsTextAndNamesItsZone(t *testing.T) {
	now := at(t, "Europe/Berlin", "2027-01-29 14:10:20")
	s, first := series(t, "9am", "", now)
	file := export(t, s, first, now, strings.Repeat("é😀", 40)+"\r\nEND:VEVENT\na;b,c\\\x00")
	for line := range strings.SplitSeq(file, "\r\n") {
		if len(line) > 75 || !utf8.ValidString(line) || strings.ContainsAny(line, "\r\n\x00") {
			t.Errorf("the line %q is not valid", line)
		}
	}
	for _, part := range []string{
		`😀\nEND:VEVENT\na\;b\,c\\` + "\r\n", "DTSTART;TZID=Europe/Berlin:20270130T090000",
		"BEGIN:DAYLIGHT\r\nDTSTART:20270328T020000\r\nTZOFFSETFROM:+0100\r\nTZOFFSETTO:+0200", "BEGIN:STANDARD\r\nDTSTART:20451029T030000",
	} {
		if !strings.Contains(strings.ReplaceAll(file, "\r\n ", ""), part) {
			t.Errorf("%q is not in the file", part)
		}
	}
}

func FuzzBegin(f *testing.F) {
	for _, c := range repeats {
		f.Add(c[0], c[1])
	}
	f.Add("2027-01-30T03:00-05:00", "FREQ=YEARLY;BYWEEKNO=53;BYYEARDAY=-1;BYDAY=-53SU;WKST=TU")
	now := at(f, "America/New_York", "2027-03-13 14:10:20")
	f.Fuzz(func(t *testing.T, when, repeat string) {
		if _, _, err := calendar.Begin(when, calendar.Tidy(repeat), "", now); err != nil {
			return
		}
		s, first := series(t, when, calendar.Tidy(repeat), now)
		all := times(s, first, 5)
		if len(all) == 0 || !all[0].Equal(first) || first.Before(now.Add(-time.Minute)) {
			t.Fatalf("it was set for %v, and is read back as %v", first, all)
		}
		for i := 1; i < len(all); i++ {
			if !all[i].After(all[i-1]) {
				t.Fatalf("its times are %v", all)
			}
		}
		export(t, s, first, now, when)
	})
}
