package dashboards

import (
	"bytes"
	"encoding/csv"
	"testing"
	"time"

	"eternego/home/disk"
)

func FuzzHerTable(f *testing.F) {
	f.Add("Here:\n\n| a | b |\n|---|--:|\n| =1+1 | 1,200 |\n| `x` |\n")
	f.Add("```\n|a|\n|-|\n|1|\n```")
	f.Fuzz(func(t *testing.T, markdown string) {
		figures := tableIn(markdown)
		if figures == nil {
			return
		}
		var file bytes.Buffer
		if err := WriteCSV(&file, figures, true); err != nil {
			t.Fatal(err)
		}
		if _, err := csv.NewReader(disk.TextReader(&file)).ReadAll(); err != nil {
			t.Errorf("%q makes a file that is no CSV: %v", markdown, err)
		}
	})
}

func FuzzADesign(f *testing.F) {
	f.Add(`{"title":"Shop","schedule":"daily","parameters":[{"key":"day","type":"date-range"}],
		"panels":[{"kind":"prompt","prompt":"From {day_from}","w":6,"h":2},{"kind":"static","text":"Hi","x":11,"y":-1}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var design Design
		if disk.ParseJSON("the file", text, &design) != nil {
			return
		}
		d := &Dashboard{DashboardSetup: design.DashboardSetup}
		for _, panel := range design.Panels {
			if d.add(panel) != nil {
				return
			}
		}
		if d.check() != nil {
			return
		}
		if err := d.check(); err != nil {
			t.Errorf("%q is taken once, and then refused: %v", text, err)
		}
	})
}

func FuzzARangeOfDaysIsTwoDaysInOrder(f *testing.F) {
	for _, seed := range []string{"", "30d", "-1d", "2027-01-01..2027-03-31", "2027-02-30.."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		from, to, ok := Days(value, time.Date(2027, 3, 28, 0, 30, 0, 0, time.UTC))
		first, early := time.Parse(time.DateOnly, from)
		last, late := time.Parse(time.DateOnly, to)
		if ok && (early != nil || late != nil || last.Before(first)) {
			t.Errorf("%q is from %q to %q", value, from, to)
		}
	})
}
