package dashboards

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"eternego/persona/dashboards/query"
)

// Whole returns a panel's title and all its rows. A query is run again for that, since a panel keeps only its first ones.
func (k *Keeper) Whole(ctx context.Context, which string, panel int64) (string, *query.Figures, error) {
	d, err := k.Get(which, panel)
	if err != nil {
		return "", nil, err
	}
	p, err := d.Panel(panel)
	if err != nil {
		return "", nil, err
	}
	title := d.Heading(&p.PanelDesign)
	if p.Kind != SQL {
		if figures := tableIn(p.Content.Text); figures != nil {
			return title, figures, nil
		}
		return "", nil, invalid("that panel holds no table; choose one that does")
	}
	o := d.order(&p.PanelDesign)
	if err := o.check(); err != nil {
		return "", nil, err
	}
	figures, err := k.run(ctx, k.reading()(o.Source), query.Request{SQL: o.Text, Values: o.Values, Rows: 100_000, Bytes: 16 << 20})
	if err == nil && figures.More {
		err = invalid("an export may have 100,000 rows and 16 MiB; narrow it with a filter, or select less")
	}
	return title, figures, err
}

// WriteCSV writes figures for a spreadsheet, in which no text becomes a formula, a number or a date that it
// did not spell. With plain it is for a program: each text is as it is, and there is no byte order mark.
func WriteCSV(w io.Writer, figures *query.Figures, plain bool) error {
	out := bufio.NewWriter(w)
	if !plain {
		_, _ = out.WriteString("\uFEFF") // or Excel takes UTF-8 for something else; Flush has any error
	}
	heads := make([]any, len(figures.Columns))
	for i, name := range figures.Columns {
		heads[i] = name
	}
	for _, row := range append([][]any{heads}, figures.Rows...) {
		fields := make([]string, len(row))
		for i, cell := range row {
			if number, _ := cell.(json.Number); !plain && tooLong(number) {
				cell = string(number)
			}
			if text, isText := cell.(string); isText {
				if !plain && misread(text) {
					text = "'" + text
				}
				fields[i] = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			} else if cell != nil {
				fields[i] = fmt.Sprint(cell)
			}
		}
		_, _ = out.WriteString(cmp.Or(strings.Join(fields, ","), `""`) + "\r\n") // readers pass over an empty line
	}
	return out.Flush()
}

// tooLong reports whether a spreadsheet, which keeps 15 digits, would change a whole number.
func tooLong(number json.Number) bool {
	return !strings.ContainsAny(string(number), ".e") && len(strings.Trim(string(number), "-0")) > 15
}

var (
	isoTime = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?$`) })
	// figureLike is what a spreadsheet makes a number, a truth, a time or a date of.
	figureLike = sync.OnceValue(func() *regexp.Regexp {
		const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}`
		return regexp.MustCompile(`(?i)^(true|false|#\S+[!?]|#n/a|\PL*\d\PL*(e[-+]?\d+|[ap]m?|` + month + `\PL*)?|` + month + `\PL*\d\PL*)$`)
	})
)

func misread(text string) bool {
	text = strings.TrimFunc(norm.NFKC.String(text), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return text != "" && strings.ContainsRune("=+-@'", rune(text[0])) || len(text) <= 400 && figureLike().MatchString(text) && !isoTime().MatchString(text)
}
