package dashboards

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"eternego/home/prose"
)

// today is the key that every dashboard has.
const today = "today"

// Days reads the value of a date range: the last so many days as 30d, FROM..TO with both included, or "" for all time.
func Days(value string, now time.Time) (from, to string, ok bool) {
	if value == "" {
		return "0001-01-01", "9999-12-31", true
	}
	if count, last := strings.CutSuffix(value, "d"); last {
		days, err := strconv.Atoi(count)
		return now.AddDate(0, 0, 1-days).Format(time.DateOnly), now.Format(time.DateOnly), err == nil && days >= 1 && days <= 36500
	}
	from, to, _ = strings.Cut(value, "..")
	_, early := time.Parse(time.DateOnly, from)
	_, late := time.Parse(time.DateOnly, to)
	return from, to, early == nil && late == nil && from <= to
}

func (p *Parameter) admits(value string) error {
	if _, _, ok := Days(value, time.Time{}); p.Type == DateRange && !ok {
		return invalid("%.50q is no range of days for %s; write it like 30d or 2027-01-01..2027-03-31, the earlier day first", value, p.Label)
	}
	if p.Type != DateRange && value != "" && !slices.Contains(p.Options, value) {
		return invalid("%s has no option %.50q; choose from %.200s", p.Label, value, strings.Join(p.Options, ", "))
	}
	return nil
}

// values returns what a value of it fills, by key.
func (p *Parameter) values(value string, now time.Time) map[string]string {
	if p.Type != DateRange {
		return map[string]string{p.Key: value}
	}
	from, to, ok := Days(value, now)
	if !ok { // a day that was clicked
		from, to = value, value
	}
	return map[string]string{p.Key: value, p.Key + "_from": from, p.Key + "_to": to}
}

// Value returns what has been chosen for a parameter, or its default.
func (d *Dashboard) Value(p Parameter) string {
	if value, chosen := d.Chosen[p.Key]; chosen {
		return value
	}
	return p.Default
}

// filling is the values for one panel.
type filling struct {
	values  map[string]string
	outside map[string]string // those of them that came from a row
}

// filling gives each key the value that was clicked, or else the dashboard's, or else the panel's default.
func (d *Dashboard) filling(p *PanelDesign) filling {
	now := time.Now().In(d.Zone)
	f := filling{map[string]string{}, map[string]string{}}
	for _, key := range d.clickable() {
		f.values[key] = ""
	}
	maps.Copy(f.outside, d.Clicked)
	picked := map[string]string{today: now.Format(time.DateOnly)}
	for _, each := range d.Parameters {
		if maps.Copy(f.values, each.values("", now)); d.Value(each) != "" {
			maps.Copy(picked, each.values(d.Value(each), now))
		}
		if clicked := d.Clicked[each.Key]; clicked != "" {
			maps.Copy(f.outside, each.values(clicked, now))
		}
	}
	for _, over := range []map[string]string{p.Defaults, picked, f.outside} {
		maps.Copy(f.values, over)
	}
	return f
}

// clickable returns the keys that a click on a row can set.
func (d *Dashboard) clickable() (keys []string) {
	for i := range d.Panels {
		for _, rule := range d.Panels[i].Rules {
			keys = append(keys, rule.Param)
		}
	}
	return keys
}

// keyLength returns how much of the start of text could be a key.
func keyLength(text string) int {
	for i, c := range []byte(text) {
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && (i == 0 || c != '_' && (c < '0' || c > '9')) {
			return i
		}
	}
	return len(text)
}

// blank reads {{ key }} or {key} at the start of text. Its length is 0 if neither is there.
func blank(text string) (key string, length int, double bool) {
	inner, double := strings.CutPrefix(text, "{{")
	closing := "}"
	if double {
		inner, closing = strings.TrimLeft(inner, " "), "}}"
	} else if inner, _ = strings.CutPrefix(text, "{"); inner == text {
		return "", 0, false
	}
	key, rest := inner[:keyLength(inner)], inner[keyLength(inner):]
	if double {
		rest = strings.TrimLeft(rest, " ")
	}
	if key == "" || !strings.HasPrefix(rest, closing) {
		return "", 0, false
	}
	return key, len(text) - len(rest) + len(closing), double
}

// fill puts what write makes of each key in place of its blank. One in single braces that has no
// value is ordinary text; those in double braces are returned as unknown.
func (f filling) fill(text string, write func(key string) string) (filled string, unknown []string) {
	var out strings.Builder
	for {
		at := strings.IndexByte(text, '{')
		if at < 0 {
			return out.String() + text, unknown
		}
		out.WriteString(text[:at])
		key, length, double := blank(text[at:])
		if _, known := f.values[key]; known {
			out.WriteString(write(key))
		} else {
			if length = max(length, 1); double {
				unknown = append(unknown, key)
			}
			out.WriteString(text[at : at+length])
		}
		text = text[at+length:]
	}
}

// bind makes a variable of each blank in a query, so that no value is ever part of its text.
// Inside a quoted text it is joined in; in a comment or a quoted name it is left alone.
func (f filling) bind(sql string) (bound string, used map[string]string, unknown []string) {
	var out strings.Builder
	used = map[string]string{}
	fill := func(text, before, after string) string {
		filled, more := f.fill(text, func(key string) string {
			used[key] = f.values[key]
			return before + key + after
		})
		unknown = append(unknown, more...)
		return filled
	}
	for sql != "" {
		start, end := quoted(sql)
		bare := fill(sql[:start], " :", " ")
		if _, left, braced := strings.Cut(bare, "{"); braced && keyLength(left) > 0 { // SQL has no braces of its own
			unknown = append(unknown, left[:keyLength(left)])
		}
		out.WriteString(bare)
		part := sql[start:end]
		if strings.HasPrefix(part, "'") {
			if filled := fill(part, "' || @", " || '"); filled != part {
				part = "(" + filled + ")"
			}
		}
		out.WriteString(part)
		sql = sql[end:]
	}
	return out.String(), used, unknown
}

// quoted returns where the first comment, quoted text or quoted name of a query begins and ends. With none, both are its length.
func quoted(sql string) (start, end int) {
	for start = range len(sql) {
		for _, pair := range [...][2]string{{"'", "'"}, {`"`, `"`}, {"`", "`"}, {"[", "]"}, {"--", "\n"}, {"/*", "*/"}} {
			if !strings.HasPrefix(sql[start:], pair[0]) {
				continue
			}
			for end = start + len(pair[0]); ; end++ { // a quote that is doubled stands for itself
				at := strings.Index(sql[end:], pair[1])
				if at < 0 {
					return start, len(sql)
				}
				if end += at + len(pair[1]); pair[0] != pair[1] || !strings.HasPrefix(sql[end:], pair[1]) {
					return start, end
				}
			}
		}
	}
	return len(sql), len(sql)
}

// Heading returns a panel's title with its blanks filled.
func (d *Dashboard) Heading(p *PanelDesign) string {
	if !strings.Contains(p.Title, "{") {
		return p.Title
	}
	f := d.filling(p)
	title, _ := f.fill(p.Title, f.forPeople)
	return title
}

func (f filling) forPeople(key string) string {
	if f.values[key] == "" {
		return "all"
	}
	return f.values[key]
}

// asMarkdown returns Markdown that shows as the text itself.
func asMarkdown(text string) string {
	var out strings.Builder
	for _, r := range prose.Line(text) {
		if strings.ContainsRune("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
