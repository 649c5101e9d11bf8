package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/teambition/rrule-go"

	"eternego/home/prose"
)

const (
	maxPhrase = 200  // bytes of a time or a repeat
	maxCount  = 1000 // a rule's COUNT or INTERVAL
)

var errRepeat = errors.New("write daily, weekdays, weekly, monthly, yearly, every 2h, every monday, an RRULE, or five fields of cron")

// Tidy returns a repeat as it is stored: on one line, and empty if it says that there is none.
func Tidy(repeat string) string {
	repeat = prose.Line(repeat)
	if slices.Contains([]string{"none", "never", "no", "once", "false", "null", "off"}, strings.ToLower(repeat)) {
		return ""
	}
	return repeat
}

// repeat gives the series its rule.
func (s *Series) repeat(text string) (err error) {
	lower := strings.ToLower(text)
	switch {
	case text == "":
		return nil
	case len(text) > maxPhrase:
		return fmt.Errorf("a repeat may have %d characters; shorten it", maxPhrase)
	case strings.Contains(lower, "freq="):
		err = s.byRRule(strings.ToUpper(strings.Trim(strings.ReplaceAll(text, " ", ""), ";")))
	case isCron(lower):
		err = s.byCron(lower)
	default:
		err = s.byWords(strings.TrimPrefix(lower, "@"))
	}
	if err != nil {
		return fmt.Errorf("%q is not a repeat that can be kept; %w", text, err)
	}
	return nil
}

func isCron(text string) bool {
	if strings.HasPrefix(text, "@") {
		return !strings.HasPrefix(text, "@every")
	}
	fields := strings.Fields(text)
	return len(fields) > 2 && strings.Trim(fields[0]+fields[1], "0123456789*/,-") == ""
}

func weekdays(days ...time.Weekday) (all []rrule.Weekday) {
	for _, each := range days {
		all = append(all, []rrule.Weekday{rrule.SU, rrule.MO, rrule.TU, rrule.WE, rrule.TH, rrule.FR, rrule.SA}[each])
	}
	return all
}

// byWords reads the likes of "weekdays", "every 90m" and "every monday and friday at 9:00".
func (s *Series) byWords(text string) error {
	text, at, timed := strings.Cut(text, " at ")
	all := slices.DeleteFunc(words(text), func(word string) bool { return slices.Contains([]string{"every", "each", "on", "and"}, word) })
	if len(all) == 0 {
		return errRepeat
	}
	if unit, ok := map[string]string{"hourly": "h", "daily": "d", "weekly": "w", "fortnightly": "2w", "monthly": "mo", "quarterly": "3mo", "yearly": "y", "annually": "y"}[all[0]]; ok {
		all[0] = unit
	}
	var named []time.Weekday
	all = slices.DeleteFunc(all, func(word string) bool {
		word = strings.TrimSuffix(word, "s")
		days := map[string][]time.Weekday{"weekday": {1, 2, 3, 4, 5}, "weekend": {6, 0}}[word]
		if one, ok := weekdayOf(word); ok {
			days = append(days, one)
		}
		named = append(named, days...)
		return len(days) > 0
	})
	if len(named) > 0 && (len(all) == 0 || all[len(all)-1] == "other") {
		all = append(all, "w")
	}
	length, ok := spanOf(strings.Replace(strings.Join(all, " "), "other", "2", 1))
	rule, start := rrule.ROption{Byweekday: weekdays(named...)}, s.wall()
	switch {
	case !ok || len(named) > 0 && (length.days == 0 || length.days%7 != 0) || length.months > 0 && length.days > 0:
		return errRepeat
	case length.elapsed > 0:
		if s.every = length.elapsed + time.Duration(length.days)*day; timed || len(named) > 0 || length.months > 0 {
			return errRepeat
		}
		return nil
	case length.days > 0 && length.days%7 == 0:
		rule.Freq, rule.Interval = rrule.WEEKLY, length.days/7
	case length.days > 0:
		rule.Freq, rule.Interval = rrule.DAILY, length.days
	case length.months%12 == 0:
		if rule.Freq, rule.Interval = rrule.YEARLY, length.months/12; start.Month() == time.February && start.Day() == 29 {
			rule.Bymonth, rule.Bymonthday = []int{2}, []int{-1}
		}
	default:
		if rule.Freq, rule.Interval = rrule.MONTHLY, length.months; start.Day() == 31 {
			rule.Bymonthday = []int{-1}
		} else if start.Day() > 28 { // or the last day of a month that is shorter
			rule.Bymonthday, rule.Bysetpos = []int{28, 29, 30}[:start.Day()-27], []int{-1}
		}
	}
	if timed {
		clock, ok := clockOf(strings.Join(words(at), ""))
		if !ok {
			return errRepeat
		}
		rule.Byhour, rule.Byminute = []int{int(clock.Hours())}, []int{int(clock.Minutes()) % 60}
	}
	return s.byRule(rule)
}

func (s *Series) byRRule(text string) error {
	rule, err := rrule.StrToROptionInLocation(text, time.UTC)
	if err != nil {
		return fmt.Errorf("write an RRULE like FREQ=WEEKLY;BYDAY=MO,FR (%w)", err)
	}
	_, until, _ := strings.Cut(text, "UNTIL=")
	switch until, _, _ = strings.Cut(until, ";"); {
	case until == "" || strings.HasSuffix(until, "Z"):
		s.until = rule.Until
	case strings.Contains(until, "T"):
		s.until = In(rule.Until, s.zone)
	default: // that day is its last
		s.until = In(rule.Until.Add(day-time.Second), s.zone)
	}
	if strings.Contains(text, "COUNT=") && rule.Count < 1 || rule.Count > maxCount {
		return fmt.Errorf("a COUNT is from 1 to %d", maxCount)
	}
	s.count, rule.Count, rule.Until = rule.Count, 0, time.Time{}
	if _, err := rrule.NewRRule(*rule); err != nil {
		return err
	}
	return s.byRule(*rule)
}

// byRule takes a rule apart into days and times of day. It refuses what the library would never finish, or panic on.
func (s *Series) byRule(rule rrule.ROption) error {
	inMonth := rule.Freq != rrule.YEARLY || len(rule.Bymonth) > 0
	switch {
	case !rule.Dtstart.IsZero():
		return errors.New("leave DTSTART out, and give the first time apart")
	case rule.Freq == rrule.SECONDLY || len(rule.Byeaster) > 0 || slices.ContainsFunc(rule.Bysecond, func(second int) bool { return second != 0 }):
		return errors.New("leave seconds and BYEASTER out")
	case rule.Interval > maxCount:
		return fmt.Errorf("an interval is at most %d", maxCount)
	case inMonth && slices.ContainsFunc(rule.Byweekday, func(d rrule.Weekday) bool { return max(d.N(), -d.N()) > 5 }):
		return errors.New("a month has a weekday five times at most")
	case len(rule.Bysetpos) > 0 && (rule.Freq >= rrule.DAILY || len(rule.Bysetpos) > 5 || len(rule.Byhour) > 1 || len(rule.Byminute) > 1):
		return errors.New("BYSETPOS picks up to five days of a week, month or year, at one time of day")
	}
	start, interval := s.wall(), max(1, rule.Interval)
	hours, minutes := rule.Byhour, rule.Byminute
	s.timed = len(hours) > 0 || rule.Freq > rrule.DAILY
	if rule.Freq > rrule.DAILY {
		step := time.Duration(interval) * map[rrule.Frequency]time.Duration{rrule.HOURLY: time.Hour, rrule.MINUTELY: time.Minute}[rule.Freq]
		switch {
		case !strings.Contains(rule.RRuleString(), ";BY"):
			s.every = step
			return nil
		case step < time.Hour && time.Hour%step == 0:
			hours, minutes = stepped(hours, 24, 0, 1), stepped(minutes, 60, start.Minute(), interval)
		case step%time.Hour == 0 && day%step == 0:
			hours = stepped(hours, 24, start.Hour(), int(step.Hours()))
		default:
			return errors.New("beside BY parts, an interval must divide an hour or a day evenly")
		}
		if rule.Freq, rule.Interval = rrule.DAILY, 1; len(hours) == 0 || len(minutes) == 0 && len(rule.Byminute) > 0 {
			return errors.New("its interval never meets its hours and minutes")
		}
	}
	if len(minutes) == 0 {
		minutes = []int{start.Minute()}
	}
	if len(hours) == 0 {
		hours = []int{start.Hour()}
	}
	rule.Byhour, rule.Byminute, rule.Bysecond = nil, nil, nil
	s.days, s.clocks = []rrule.ROption{rule}, clocks(hours, minutes)
	return nil
}

// stepped returns the numbers below limit that are whole steps from first, and among only if there are any.
func stepped(only []int, limit, first, step int) (all []int) {
	for n := first % step; n < limit; n += step {
		if len(only) == 0 || slices.Contains(only, n) {
			all = append(all, n)
		}
	}
	return all
}

func clocks(hours, minutes []int) (all []time.Duration) {
	for _, hour := range hours {
		for _, minute := range minutes {
			all = append(all, time.Duration(hour*60+minute)*time.Minute)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// byCron has the library read the fields, and goes by the same rules of days and clocks as any other repeat.
func (s *Series) byCron(text string) error {
	if fields := strings.Fields(text); len(fields) == 5 { // crontab's Sunday is also 7
		days := strings.Split(fields[4], ",")
		for i, each := range days {
			if first, ok := strings.CutSuffix(each, "-7"); ok && first != "7" {
				days[i] = first + "-6,0"
			} else if each == "7" || ok {
				days[i] = "0"
			}
		}
		text = strings.Join(append(fields[:4], strings.Join(days, ",")), " ")
	}
	parsed, err := cron.ParseStandard(text)
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return fmt.Errorf("write cron as minute, hour, day, month and weekday, like 30 8 * * 1-5 (%w)", err)
	}
	set := func(bits uint64, first, last int) (all []int) {
		for n := first; n <= last; n++ {
			if bits>>n&1 == 1 {
				all = append(all, n)
			}
		}
		return all
	}
	dates, months := set(spec.Dom, 1, 31), set(spec.Month, 1, 12)
	var named []rrule.Weekday
	for _, n := range set(spec.Dow, 0, 6) {
		named = append(named, weekdays(time.Weekday(n))...)
	}
	if s.timed, s.clocks = true, clocks(set(spec.Hour, 0, 23), set(spec.Minute, 0, 59)); len(s.clocks) == 0 || len(dates)*len(months)*len(named) == 0 {
		return errors.New("one of its fields is empty")
	}
	if len(months) == 12 {
		months = nil
	}
	const star = 1 << 63
	byDate := rrule.ROption{Freq: rrule.MONTHLY, Bymonth: months, Bymonthday: dates}
	switch {
	case spec.Dom&star != 0 && len(named) < 7:
		s.days = []rrule.ROption{{Freq: rrule.WEEKLY, Bymonth: months, Byweekday: named}}
	case len(dates) == 31:
		s.days = []rrule.ROption{{Freq: rrule.DAILY, Bymonth: months}}
	case spec.Dow&star != 0:
		s.days = []rrule.ROption{byDate}
	default: // with both, either will do
		s.days = []rrule.ROption{byDate, {Freq: rrule.MONTHLY, Bymonth: months, Bymonthday: set(^spec.Dom, 1, 31), Byweekday: named}}
	}
	return nil
}

// span is a length of time. Its months and days go by the clock on the wall.
type span struct {
	months, days int
	elapsed      time.Duration
}

// spanOf reads the likes of "90m", "1.5 hours", "an hour and 5 minutes" and "week". One of more than a hundred years is not read.
func spanOf(text string) (length span, ok bool) {
	for text = strings.TrimSpace(spanTidier.Replace(" " + text + " ")); text != ""; text = strings.TrimSpace(text) {
		rest := strings.TrimLeft(text, "0123456789.")
		number, err := strconv.ParseFloat(cmp.Or(text[:len(text)-len(rest)], "1"), 64)
		rest = strings.TrimSpace(rest)
		text = strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz")
		unit := rest[:len(rest)-len(text)]
		if len(unit) > 2 {
			unit = strings.TrimSuffix(unit, "s")
		}
		var each span
		switch unit {
		case "s", "sec", "second":
			each.elapsed = time.Second
		case "m", "min", "minute":
			each.elapsed = time.Minute
		case "h", "hr", "hour":
			each.elapsed = time.Hour
		case "d", "day":
			each.days = 1
		case "w", "week":
			each.days = 7
		case "mo", "month":
			each.months = 1
		case "y", "year":
			each.months = 12
		}
		whole := int(number)
		if err != nil || each == (span{}) || number > 100_000 || each.elapsed == 0 && number != float64(whole) {
			return span{}, false
		}
		length = span{length.months + whole*each.months, length.days + whole*each.days, length.elapsed + time.Duration(number*float64(each.elapsed)).Round(time.Second)}
		if length.months/12+length.days/365+int(length.elapsed/(365*day)) > 100 {
			return span{}, false
		}
	}
	return length, length != span{}
}
