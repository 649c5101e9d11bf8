package pages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"eternego/home/prose"
	"eternego/persona/dashboards/query"
)

const (
	mostSeries = 6   // as many as a skin has accents
	mostMarks  = 400 // rows that can be pointed at
	plotSide   = 1000
)

// plot is a chart. As on her status page, its SVG is stretched to its box and the words around it are HTML.
type plot struct {
	Bars   bool
	Flat   []flatBar // in place of all below, for one series with names for labels
	Series []plotSeries
	Ticks  []string // up its side, the highest first
	Grid   string
	Labels []string // along the bottom: one for each bar, or else spread from end to end
	Each   bool
	Marks  []plotMark
	Left   int      // series that there is no colour for
	notes  []string // about columns that are left out
}

type flatBar struct {
	sheetRow
	Label, Value string
	Length       float64 // 100 for the longest
}

type plotSeries struct {
	Name       string
	Path, Dots string
	at         int
	stray      string    // a cell that is no number
	values     []float64 // NaN where there is none
}

// plotMark is the strip of a chart that belongs to one row.
type plotMark struct {
	sheetRow
	X, Width float64
	Words    string
}

var spelledFigure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([-+]?)\p{Sc}?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?[%\p{Sc}]?$`)
})

// figureIn reads a cell as a number, also as she writes one: $1,200.50 or 12%.
func figureIn(cell any) (float64, bool) {
	text := asText(cell)
	if _, isNumber := cell.(json.Number); !isNumber {
		parts := spelledFigure().FindStringSubmatch(text)
		if parts == nil {
			return math.NaN(), text == ""
		}
		text = parts[1] + strings.ReplaceAll(parts[2], ",", "")
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && math.Abs(value) < 1e100
}

// timeIn reads a label as a day or a time, and returns it as an axis shows it.
func timeIn(label string) (at time.Time, short string, ok bool) {
	const timed = "2 Jan 2006, 15:04"
	for _, layouts := range [][2]string{
		{time.DateOnly, "2 Jan 2006"}, {"2006-01", "Jan 2006"}, {"2006-01-02 15:04", timed}, {time.DateTime, timed}, {"2006-01-02 15:04Z07:00", timed}, {time.DateTime + "Z07:00", timed},
	} {
		if at, err := time.Parse(layouts[0], strings.Replace(label, "T", " ", 1)); err == nil {
			return at, strings.Replace(at.Format(layouts[1]), fmt.Sprint(" ", time.Now().Year()), "", 1), true
		}
	}
	return at, label, false
}

// plotOf takes the first column for labels and each other that holds numbers for a series. It is nil if none does.
func plotOf(figures *query.Figures, rows *sheet, bars bool) *plot {
	p := &plot{Bars: bars}
	low, high := math.Inf(1), math.Inf(-1)
	for at := 1; at < len(figures.Columns); at++ {
		if s, least, most := seriesOf(figures, at); least > most {
			continue
		} else if s.stray != "" {
			p.notes = append(p.notes, fmt.Sprintf("%s is not drawn, since “%s” in it is no number.", s.Name, prose.ClipBytes(s.stray, 40)))
		} else if len(p.Series) == mostSeries {
			p.Left++
		} else {
			p.Series, low, high = append(p.Series, s), min(low, least), max(high, most)
		}
	}
	if len(p.Series) == 0 {
		return nil
	}
	xs, labels, scaled := along(figures, bars)
	if bars && !scaled && len(p.Series) == 1 && low >= 0 {
		p.flatten(rows, high)
		return p
	}
	if bars || low >= 0 && low < high/2 {
		low, high = min(low, 0), max(high, 0)
	}
	y := p.rule(low, high)
	order := make([]int, len(xs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(xs[a], xs[b]) })
	for i := range p.Series {
		if bars {
			p.Series[i].drawBars(xs, y, i, len(p.Series))
		} else {
			p.Series[i].drawLine(xs, y, order)
		}
	}
	p.label(xs, labels, order)
	p.mark(rows, xs, order)
	return p
}

// seriesOf has its least above its most if the column holds no number.
func seriesOf(figures *query.Figures, at int) (s plotSeries, least, most float64) {
	s, least, most = plotSeries{Name: figures.Columns[at], at: at}, math.Inf(1), math.Inf(-1)
	for _, row := range figures.Rows {
		value, ok := figureIn(row[at])
		if !ok {
			s.stray, value = asText(row[at]), math.NaN()
		}
		if s.values = append(s.values, value); !math.IsNaN(value) {
			least, most = min(least, value), max(most, value)
		}
	}
	return s, least, most
}

// along returns where each row lies from left to right. If its labels are all times or all numbers, a line goes by them.
func along(figures *query.Figures, bars bool) (xs []float64, labels []string, scaled bool) {
	times, numbers := true, true
	for _, row := range figures.Rows {
		at, short, isTime := timeIn(asText(row[0]))
		_, isNumber := row[0].(json.Number)
		x, fits := figureIn(row[0])
		if isTime {
			x = float64(at.Unix())
		}
		xs, labels, times, numbers = append(xs, x), append(labels, prose.ClipBytes(short, 40)), times && isTime, numbers && isNumber && fits
	}
	first, last := slices.Min(xs), slices.Max(xs)
	for i := range xs {
		switch scaled = times || numbers; {
		case bars || len(xs) == 1:
			xs[i] = plotSide * (float64(i) + 0.5) / float64(len(xs))
		case scaled && first < last:
			xs[i] = plotSide * (xs[i] - first) / (last - first)
		default:
			xs[i] = plotSide * float64(i) / float64(len(xs)-1)
		}
	}
	return xs, labels, scaled
}

func (p *plot) flatten(rows *sheet, high float64) {
	s := p.Series[0]
	for i, row := range rows.Rows[:min(len(rows.Rows), shownRows)] {
		bar := flatBar{sheetRow: row, Label: row.Cells[0].Text, Value: row.Cells[s.at].Text}
		if s.values[i] > 0 {
			bar.Length = max(0.5, math.Round(1000*s.values[i]/high)/10)
		}
		p.Flat = append(p.Flat, bar)
	}
}

// rule gives the chart round ticks that span low to high, and returns how far down a value lies.
func (p *plot) rule(low, high float64) (y func(float64) float64) {
	if high-low <= 1e-9*math.Abs(high) || high-low < 1e-100 {
		high += max(4, math.Abs(high)/10)
	}
	unit := math.Pow(10, math.Floor(math.Log10((high-low)/4)))
	step := unit
	for _, times := range []float64{2, 5, 10} {
		if (high-low)/step > 4 {
			step = times * unit
		}
	}
	bottom, top := math.Floor(low/step), math.Ceil(high/step)
	y = func(value float64) float64 { return plotSide * (top - value/step) / (top - bottom) }
	size, suffix := 1.0, ""
	for i, each := range []string{"k", "M", "B", "T"} {
		if next := math.Pow(1000, float64(i+1)); step >= next/2 {
			size, suffix = next, each
		}
	}
	for tick := top; tick >= bottom; tick-- {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(tick*step/size, 'g', 12, 64), 64)
		text := prose.ClipBytes(humanize.Commaf(rounded), 16) + suffix
		if tick == 0 {
			text = "0"
		}
		p.Ticks, p.Grid = append(p.Ticks, text), p.Grid+fmt.Sprintf("M0 %.0fh%d", y(tick*step), plotSide)
	}
	return y
}

func (s *plotSeries) drawBars(xs []float64, y func(float64) float64, nth, of int) {
	var path strings.Builder
	group := min(0.76*plotSide/float64(len(xs)), 120*float64(of))
	for i, value := range s.values {
		if !math.IsNaN(value) && value != 0 {
			height := math.Copysign(max(4, math.Abs(y(value)-y(0))), -value)
			fmt.Fprintf(&path, "M%.1f %.0fh%.1fv%.0fh-%.1[3]fz", xs[i]+group*(float64(nth)/float64(of)-0.5), y(0), group/float64(of), height)
		}
	}
	s.Path = path.String()
}

// drawLine breaks where a value is missing, and has a dot for a point that no line reaches.
func (s *plotSeries) drawLine(xs []float64, y func(float64) float64, order []int) {
	var path, dots strings.Builder
	has := func(n int) bool { return n >= 0 && n < len(order) && !math.IsNaN(s.values[order[n]]) }
	for n, i := range order {
		if !has(n) {
			continue
		}
		point := fmt.Sprintf("%.1f %.0f", xs[i], y(s.values[i]))
		if path.WriteString(map[bool]string{true: "L", false: "M"}[has(n-1)] + point); len(order) <= 14 || !has(n-1) && !has(n+1) {
			dots.WriteString("M" + point + "h0")
		}
	}
	s.Path, s.Dots = path.String(), dots.String()
}

func (p *plot) label(xs []float64, labels []string, order []int) {
	if p.Each = len(order) == 1 || p.Bars && len(order) <= 7; p.Each {
		p.Labels = labels
		return
	}
	p.Labels = []string{labels[order[0]], labels[order[len(order)-1]]}
	if middle := order[len(order)/2]; math.Abs(xs[middle]-plotSide/2) <= plotSide/40 {
		p.Labels = slices.Insert(p.Labels, 1, labels[middle])
	}
}

func (p *plot) mark(rows *sheet, xs []float64, order []int) {
	for n := 0; n < len(order) && len(order) <= mostMarks; n++ {
		i, from, to := order[n], 0.0, float64(plotSide)
		if n > 0 {
			from = (xs[i] + xs[order[n-1]]) / 2
		}
		if n+1 < len(order) {
			to = (xs[i] + xs[order[n+1]]) / 2
		}
		words := prose.ClipBytes(rows.Rows[i].Cells[0].Text, 80) + ":"
		for _, s := range p.Series {
			words += " " + s.Name + " " + cmp.Or(rows.Rows[i].Cells[s.at].Text, "none") + ","
		}
		p.Marks = append(p.Marks, plotMark{rows.Rows[i], math.Round(10*from) / 10, math.Round(10*(to-from)) / 10, strings.TrimSuffix(words, ",")})
	}
}
