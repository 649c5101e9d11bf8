package recall

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// span is a stretch of time that a query names; to is not in it.
type span struct{ from, to time.Time }

func (s span) holds(t time.Time) bool { return !t.Before(s.from) && t.Before(s.to) }

func (s span) yearBefore() span { return span{s.from.AddDate(-1, 0, 0), s.to.AddDate(-1, 0, 0)} }

const (
	monthPattern = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	dayPattern   = `(\d{1,2})(?:st|nd|rd|th)?`
	yearPattern  = `((?:19|20)\d\d)`
	someYear     = `(?:,? ?` + yearPattern + `)?`
	through      = ` ?(?:to|and|until|through|-|–) ?`
	counts       = "one two three four five six seven eight nine ten"
	weekdays     = "sunday monday tuesday wednesday thursday friday saturday"
)

// dateForm is one way to write a date. read gets the pattern's groups.
type dateForm struct {
	pattern *regexp.Regexp
	read    func(c calendar, g []string) span
}

// dateForms come longest first. Forms such as 01/02/2024 are left out: they mean two things.
var dateForms = sync.OnceValue(func() []dateForm {
	form := func(pattern string, read func(calendar, []string) span) dateForm {
		return dateForm{regexp.MustCompile(`\b` + pattern + `\b`), read}
	}
	count := `(\d{1,3}|a|` + strings.ReplaceAll(counts, " ", "|") + `)`
	return []dateForm{
		form(yearPattern+`[-/年](\d\d?)[-/月](\d\d?)`, func(c calendar, g []string) span { return c.days(g[0], g[1], g[2], g[2]) }),
		form(yearPattern+`[-年](0?[1-9]|1[0-2])`, func(c calendar, g []string) span { return c.month(g[0], g[1]) }),
		form(dayPattern+through+dayPattern+` (?:of )?`+monthPattern+someYear, func(c calendar, g []string) span { return c.days(g[3], g[2], g[0], g[1]) }),
		form(dayPattern+` (?:of )?`+monthPattern+someYear, func(c calendar, g []string) span { return c.days(g[2], g[1], g[0], g[0]) }),
		form(monthPattern+` `+dayPattern+through+dayPattern+someYear, func(c calendar, g []string) span { return c.days(g[3], g[0], g[1], g[2]) }),
		form(monthPattern+` `+dayPattern+someYear, func(c calendar, g []string) span { return c.days(g[2], g[0], g[1], g[1]) }),
		form(monthPattern+`,? (?:of )?`+yearPattern, func(c calendar, g []string) span { return c.month(g[1], g[0]) }),
		form(`(?:in|during|of|last|early|late|since|before|after|from|to|between|and|until) `+monthPattern, func(c calendar, g []string) span { return c.month("", g[0]) }),
		form(`(january|february|april|june|july|august|september|october|november|december)`, func(c calendar, g []string) span { return c.month("", g[0]) }),
		form(yearPattern, func(c calendar, g []string) span { return c.unit("year", c.now.Year()-number(g[0])) }),
		form(`day before yesterday`, func(c calendar, _ []string) span { return c.unit("day", 2) }),
		form(`(?:yesterday|last night)`, func(c calendar, _ []string) span { return c.unit("day", 1) }),
		form(`(?:today|this morning)`, func(c calendar, _ []string) span { return c.unit("day", 0) }),
		form(`this (week|month|year)`, func(c calendar, g []string) span { return c.unit(g[0], 0) }),
		form(`last (week|month|year)`, func(c calendar, g []string) span { return c.unit(g[0], 1) }),
		form(`(?:last|past) `+count+` (day|week|month|year)s`, func(c calendar, g []string) span { return span{c.unit(g[1], number(g[0])).from, c.unit("day", 0).to} }),
		form(count+` (day|week|month|year)s? ago`, func(c calendar, g []string) span { return c.unit(g[1], number(g[0])) }),
		form(`(?:last|on) (`+strings.ReplaceAll(weekdays, " ", "|")+`)`, func(c calendar, g []string) span {
			return c.unit("day", (int(c.now.Weekday())-position(weekdays, g[0])+7)%7+1)
		}),
	}
})

// position counts from 1 in a list of words; 0 is not found.
func position(list, prefix string) int {
	for i, word := range strings.Fields(list) {
		if strings.HasPrefix(word, prefix) {
			return i + 1
		}
	}
	return 0
}

func number(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return max(1, position(counts, text))
}

// calendar reads dates as of now. A date with no year is in the year that the
// query names elsewhere, or else the last time that it came round.
type calendar struct {
	now  time.Time
	year string
}

func (c calendar) date(year, month string, day int) time.Time {
	m, err := strconv.Atoi(month)
	if err != nil {
		m = position("jan feb mar apr may jun jul aug sep oct nov dec", month[:3])
	}
	for _, stated := range []string{year, c.year} {
		if stated != "" {
			return time.Date(number(stated), time.Month(m), day, 0, 0, 0, 0, c.now.Location())
		}
	}
	date := time.Date(c.now.Year(), time.Month(m), day, 0, 0, 0, 0, c.now.Location())
	if date.After(c.now) {
		return date.AddDate(-1, 0, 0)
	}
	return date
}

func (c calendar) days(year, month, first, last string) span {
	from := c.date(year, month, number(first))
	return span{from, from.AddDate(0, 0, max(0, number(last)-number(first))+1)}
}

func (c calendar) month(year, month string) span {
	from := c.date(year, month, 1)
	return span{from, from.AddDate(0, 1, 0)}
}

// unit returns the day, week, month or year that lies back of the present one.
func (c calendar) unit(name string, back int) span {
	year, month, day := c.now.Date()
	at := func(y int, m time.Month, d int) time.Time { return time.Date(y, m, d, 0, 0, 0, 0, c.now.Location()) }
	switch name {
	case "year":
		return span{at(year-back, 1, 1), at(year-back+1, 1, 1)}
	case "month":
		month -= time.Month(back)
		return span{at(year, month, 1), at(year, month+1, 1)}
	case "week":
		day -= (int(c.now.Weekday())+6)%7 + 7*back
		return span{at(year, month, day), at(year, month, day+7)}
	default:
		return span{at(year, month, day-back), at(year, month, day-back+1)}
	}
}

var (
	anyYear   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b` + yearPattern + `\b`) })
	timeOfDay = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(-\d\d)[t ]\d\d:\d\d\S*`) })
	// An open end counts only right before the date; "the week before 3 May" is near that day.
	openEnd = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(day |week |weekend |month )?\b(since|after|before|until) (?:\x00|` + monthPattern + `)`)
	})
)

// dates returns the stretch of time that covers every date in a folded query,
// and the query without them. The span is zero if there is none.
func dates(query string, now time.Time) (when span, rest string) {
	c := calendar{now, anyYear().FindString(query)}
	rest = timeOfDay().ReplaceAllString(query, "$1")
	type named struct {
		span
		at int // in the query
	}
	var found []named
	for _, form := range dateForms() {
		rest = form.pattern.ReplaceAllStringFunc(rest, func(match string) string {
			each := named{form.read(c, form.pattern.FindStringSubmatch(match)[1:]), strings.Index(query, match)}
			// In "20 December to 5 January 2026" the first date is of the year before.
			if len(found) == 1 && !anyYear().MatchString(match) && each.at < found[0].at && each.from.After(found[0].from) {
				each.span = each.yearBefore()
			} else if len(found) == 1 && anyYear().MatchString(match) && found[0].at < each.at && found[0].from.After(each.from) && found[0].from.Year() == each.from.Year() {
				found[0].span = found[0].yearBefore()
			}
			found = append(found, each)
			if word, _, _ := strings.Cut(match, " "); position("since after before until", word) > 0 && len(word) > 1 {
				return word + " \x00"
			}
			return "\x00"
		})
	}
	for i, each := range found {
		if i == 0 || each.from.Before(when.from) {
			when.from = each.from
		}
		if each.to.After(when.to) {
			when.to = each.to
		}
	}
	if end := openEnd().FindStringSubmatch(rest); len(found) == 1 && end != nil && end[1] == "" {
		switch end[2] {
		case "since":
			when.to = now.AddDate(0, 0, 1)
		case "after":
			when = span{when.to, now.AddDate(0, 0, 1)}
		case "before":
			when = span{time.UnixMilli(0), when.from}
		case "until":
			when.from = time.UnixMilli(0)
		}
	}
	return when, rest
}
