package pages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/persona"
	"eternego/persona/dashboards"
	"eternego/persona/dashboards/query"
)

const (
	shownRows    = 100
	shownNumbers = 12
)

// tile is a panel as it is drawn. It has at most one of Words, Numbers, Sheet and Plot.
type tile struct {
	*dashboards.Panel
	Dashboard int64
	Heading   string
	Zone      *time.Location
	Asked     string // the id of the persona who answers it
	CSV       bool

	Words   string // Markdown
	Numbers []choice
	Sheet   *sheet
	Plot    *plot
	Shown   []shownFile
	Notes   []string // why it is not shown as it should be
}

// sheet is the rows of a table that are drawn.
type sheet struct {
	Heads []sheetCell
	Rows  []sheetRow
}

type sheetRow struct {
	Cells   []sheetCell
	Click   string // the JSON of the values that a click on it sets
	Current bool   // those are set
}

type sheetCell struct {
	Text    string
	Numeric bool
}

// Name is what the panel is called by someone who cannot see it.
func (t tile) Name() string { return cmp.Or(t.Heading, "Untitled panel") }

func tileOf(roster *persona.Roster, d *dashboards.Dashboard, p *dashboards.Panel) tile {
	t := tile{Panel: p, Dashboard: d.ID, Heading: d.Heading(&p.PanelDesign), Zone: d.Zone, Asked: d.Persona, CSV: p.Content.Figures != nil}
	t.addFiles(living(roster, p.Content.By))
	figures := p.Content.Figures
	switch {
	case figures == nil:
		if t.Words = p.Content.Text; t.Words != "" && p.Tabular() {
			t.Notes = append(t.Notes, "There is no table in this, so it is shown as text.")
		} else if t.Words != "" && len(p.Content.Files) == 0 && p.Show != dashboards.AsText {
			t.Notes = append(t.Notes, "No file came with this.")
		}
		return t
	case len(figures.Rows) == 0:
		return t
	}
	rows := t.sheetOf(figures, d.Clicked)
	switch p.Show {
	case dashboards.AsNumber:
		t.addNumbers(figures.Columns, rows.Rows[0])
		return t
	case dashboards.AsLine, dashboards.AsBar:
		if t.Plot = plotOf(figures, rows, p.Show == dashboards.AsBar); t.Plot == nil {
			t.Notes = append(t.Notes, "A chart needs labels in the first column and numbers in another.")
		} else {
			t.Notes = append(t.Notes, t.Plot.notes...)
		}
	}
	drawn := len(rows.Rows)
	if t.Plot == nil || t.Plot.Flat != nil {
		drawn = min(drawn, shownRows)
	}
	if drawn < len(rows.Rows) || figures.More {
		t.Notes = append(t.Notes, fmt.Sprintf("These are the first %s of %s%s rows; the CSV has all.",
			humanize.Comma(int64(drawn)), map[bool]string{true: "more than "}[figures.More], humanize.Comma(int64(len(rows.Rows)))))
	}
	if t.Plot == nil {
		t.Sheet = &sheet{rows.Heads, rows.Rows[:drawn]}
	}
	return t
}

func (t *tile) addFiles(her *persona.Persona) {
	for _, name := range t.Content.Files {
		if her == nil {
			t.Notes = append(t.Notes, givenName(name)+" went with the persona who had it.")
			continue
		}
		file, err := her.Describe(name)
		switch shown := (shownFile{URL: api.MediaURL(her.ID(), name), Label: givenName(name), Kind: shownAs(file.Type)}); {
		case err != nil:
			t.Notes = append(t.Notes, shown.Label+" is no longer among her files.")
		case file.Type == "application/pdf":
			shown.Kind = "pdf"
			fallthrough
		default:
			t.Shown = append(t.Shown, shown)
		}
	}
}

func (t *tile) addNumbers(columns []string, first sheetRow) {
	for i, cell := range first.Cells[:min(len(columns), shownNumbers)] {
		number := choice{Value: cmp.Or(prose.ClipBytes(cell.Text, 60), "–"), Label: columns[i]}
		if len(columns) == 1 && (strings.Contains(number.Label, "(") || strings.EqualFold(number.Label, t.Heading)) {
			number.Label = ""
		}
		t.Numbers = append(t.Numbers, number)
	}
}

func (t *tile) sheetOf(figures *query.Figures, clicked map[string]string) *sheet {
	s := &sheet{Rows: make([]sheetRow, len(figures.Rows))}
	for at, name := range figures.Columns {
		write, numeric := columnFormat(figures, at)
		s.Heads = append(s.Heads, sheetCell{name, numeric})
		for i, row := range figures.Rows {
			s.Rows[i].Cells = append(s.Rows[i].Cells, sheetCell{write(row[at]), numeric})
		}
	}
	columns := map[string]int{}
	for _, rule := range t.Rules {
		if at := slices.IndexFunc(figures.Columns, func(name string) bool { return strings.EqualFold(name, rule.Column) }); at >= 0 {
			columns[rule.Param] = at
		} else {
			t.Notes = append(t.Notes, fmt.Sprintf("A click cannot set %s, since there is no column %s.", rule.Param, rule.Column))
		}
	}
	for i := 0; len(columns) > 0 && i < min(len(s.Rows), mostMarks); i++ {
		values := map[string]string{}
		s.Rows[i].Current = len(clicked) > 0
		for key, at := range columns {
			values[key] = asText(figures.Rows[i][at])
			s.Rows[i].Current = s.Rows[i].Current && clicked[key] == values[key]
		}
		if slices.Contains(slices.Collect(maps.Values(values)), "") { // that would stand for all rows
			s.Rows[i].Current = false
			continue
		}
		click, _ := json.Marshal(values) // it is text
		s.Rows[i].Click = string(click)
	}
	return s
}

func asText(cell any) string {
	if cell == nil {
		return ""
	}
	return fmt.Sprint(cell)
}

// soundDecimals is up to four, and none past the 15 digits that a real number has.
func soundDecimals(value float64) int {
	return min(4, max(0, 15-len(strconv.FormatFloat(math.Abs(value), 'f', 0, 64))))
}

// columnFormat returns how to write the cells of a column. Its numbers have the same decimals, and
// commas unless they look like years or are called ids or years. Among texts, such as 1.10, none gains a zero.
func columnFormat(figures *query.Figures, at int) (write func(any) string, numeric bool) {
	decimals, large, texts := 0, false, false
	for _, row := range figures.Rows {
		number, isNumber := row[at].(json.Number)
		if texts = texts || !isNumber && row[at] != nil; isNumber {
			value, _ := number.Float64() // one too large is infinite
			_, fraction, _ := strings.Cut(strings.TrimRight(strconv.FormatFloat(value, 'f', soundDecimals(value), 64), "0"), ".")
			decimals, large, numeric = max(decimals, len(fraction)), large || math.Abs(value) >= 1000 && (value < 1900 || value > 2100), true
		}
	}
	name := " " + strings.ReplaceAll(strings.ToLower(figures.Columns[at]), "_", " ")
	large = large && !strings.HasSuffix(name, " id") && !strings.HasSuffix(name, " year")
	return func(cell any) string {
		number, isNumber := cell.(json.Number)
		if !isNumber {
			return asText(cell)
		}
		value, _ := number.Float64()
		written := string(number)
		switch _, err := number.Int64(); {
		case value != 0 && math.Abs(value) < 0.001, err != nil && math.Abs(value) >= 1e15:
			return strconv.FormatFloat(value, 'g', 4, 64)
		case err != nil || decimals > 0 && math.Abs(value) < 1e15:
			written = strconv.FormatFloat(value, 'f', min(decimals, soundDecimals(value)), 64)
			if texts && strings.Contains(written, ".") {
				written = strings.TrimSuffix(strings.TrimRight(written, "0"), ".")
			}
		}
		whole, _, _ := strings.Cut(written, ".")
		if count, _ := strconv.ParseInt(whole, 10, 64); large && count != 0 {
			return humanize.Comma(count) + written[len(whole):]
		}
		return written
	}, numeric && !texts
}
