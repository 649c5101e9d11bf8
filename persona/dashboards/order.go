package dashboards

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"

	"eternego/home/sqlite"
)

// order is all that a panel's content is made from.
type order struct {
	Kind    string
	Text    string            `json:",omitempty"` // the query with its variables, or the prompt with its values
	Source  string            `json:",omitempty"`
	Values  map[string]string `json:",omitempty"`
	Persona string            `json:",omitempty"`
	outside bool
	unknown []string // keys that nothing fills
}

func (d *Dashboard) order(p *PanelDesign) order {
	o := order{Kind: p.Kind}
	switch p.Kind {
	case SQL:
		o.Source = p.Source
		o.Text, o.Values, o.unknown = d.filling(p).bind(p.SQL)
	case Prompt:
		f := d.filling(p)
		o.Persona, o.outside = d.Persona, p.Outside
		o.Text, o.unknown = f.fill(p.Prompt, func(key string) string {
			if value, clicked := f.outside[key]; clicked {
				o.outside = true
				return strconv.Quote(value)
			}
			return f.forPeople(key)
		})
		o.Text += "\n\n" + wanted(p.Show)
	}
	return o
}

// wanted tells her what the panel can show.
func wanted(show string) string {
	const chart = "Answer with only a Markdown table for a chart: labels in its first column, and bare numbers in the others."
	return cmp.Or(map[string]string{
		AsNumber:  "Answer with only a Markdown table of one row, with a column for each figure.",
		AsTable:   "Answer with only a Markdown table.",
		AsLine:    chart,
		AsBar:     chart,
		AsPicture: "Send the answer as a picture, and add at most a line.",
		AsPDF:     "Send the answer as a PDF file, and add at most a line.",
	}[show], "Your answer is shown on a small panel, so keep it short, with no greeting.")
}

func (o order) basis() string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(sqlite.JSON(o)))) }

func (o order) check() error {
	if len(o.unknown) > 0 {
		return invalid("nothing fills {%.50s}; add a filter with that key in the dashboard's settings, or give the panel a default for it", o.unknown[0])
	}
	return nil
}
