package dashboards

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBlanksBecomeVariables(t *testing.T) {
	f := filling{values: map[string]string{"a": "1", "b_2": "x"}}
	for sql, want := range map[string]string{
		"x = {a} AND y = {{ b_2 }}":          "x =  :a  AND y =  :b_2 ",
		"x LIKE '%{{a}}''s' || '{b_2}'":      "x LIKE ('%' || @a || '''s') || ('' || @b_2 || '')",
		`"{a}" [{a}] /* '{a} */ -- {a}`:      `"{a}" [{a}] /* '{a} */ -- {a}`,
		"-- it's\n{a}":                       "-- it's\n :a ",
		`'{"k": {c}}' || '{a' || '{{a}' = 1`: `'{"k": {c}}' || '{a' || ('{' || @a || '') = 1`,
	} {
		if got, _, unknown := f.bind(sql); got != want || unknown != nil {
			t.Errorf("%s became %s, and lacks %v", sql, got, unknown)
		}
	}
	if _, used, unknown := f.bind("{a} {b} '{{c}}'"); len(used) != 1 || !slices.Equal(unknown, []string{"b", "c"}) {
		t.Errorf("it used %v, and lacks %v", used, unknown)
	}
}

func FuzzNoValueEntersAQuery(f *testing.F) {
	f.Add("SELECT '{a}''' /* {a} */, {{ a }} -- '", "'; --")
	f.Add(`"''{{a"[{`, "{a}")
	f.Fuzz(func(t *testing.T, sql, value string) {
		got, _, _ := filling{values: map[string]string{"a": value}}.bind(sql)
		if other, _, _ := (filling{values: map[string]string{"a": ""}}).bind(sql); got != other {
			t.Errorf("%q became %q or %q, by its value", sql, got, other)
		}
		if got, _, _ := (filling{}).bind(sql); got != sql {
			t.Errorf("%q became %q with nothing to fill it", sql, got)
		}
		_ = tableIn(sql)
	})
}

func TestSettledPanelsNeverOverlapAndStayPut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		panels := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) (p Panel) {
			p.W, p.H = rapid.IntRange(1, Columns).Draw(t, "w"), rapid.IntRange(1, Tallest).Draw(t, "h")
			p.Col, p.Row = rapid.IntRange(0, Columns-p.W).Draw(t, "col"), rapid.SampledFrom([]int{0, 1, 5, 40, unplaced}).Draw(t, "row")
			return p
		}), 0, maxPanels).Draw(t, "panels")
		settle(panels)
		again := slices.Clone(panels)
		settle(again)
		for i, p := range panels {
			if p.Spot.check() != nil || p.Spot != again[i].Spot || slices.ContainsFunc(panels[:i], func(o Panel) bool { return o.overlaps(p.Spot) }) {
				t.Fatalf("panel %d is at %v, and then at %v", i, p.Spot, again[i].Spot)
			}
		}
	})
}

func TestHerTableBecomesFiguresAndACSV(t *testing.T) {
	figures := tableIn("Here:\n\n```markdown\n| Bed | kg |\n|---|--:|\n| **Beans** \\| <b>peas | 2.5 |\n| =1+1 | 007 |\n| say \"hi\" |\n| 2027-03-01 | -3 |\n```")
	for plain, want := range map[bool]string{
		true:  `"Bed","kg"~"Beans | <b>peas",2.5~"=1+1","007"~"say ""hi""",~"2027-03-01",-3~`,
		false: "\uFEFF" + `"Bed","kg"~"Beans | <b>peas",2.5~"'=1+1","'007"~"say ""hi""",~"2027-03-01",-3~`,
	} {
		var out strings.Builder
		if err := WriteCSV(&out, figures, plain); err != nil || strings.ReplaceAll(out.String(), "\r\n", "~") != want {
			t.Errorf("the CSV is %q, %v", out.String(), err)
		}
	}
	var out strings.Builder
	figures.Columns, figures.Rows = []string{"id"}, [][]any{{json.Number("9007199254740993")}, {nil}, {json.Number("-999999999999999")}, {json.Number("0.30000000000000004")}}
	if err := WriteCSV(&out, figures, false); err != nil || strings.ReplaceAll(out.String(), "\r\n", "~") != "\uFEFF"+`"id"~"'9007199254740993"~""~-999999999999999~0.30000000000000004~` {
		t.Errorf("the CSV is %q, %v", out.String(), err)
	}
	for text, want := range map[string]bool{
		"\t=A1": true, "＝A1": true, "@x": true, "+31 20": true, "-x": true, "1e5": true, "1-2": true, "50%": true, "MARCH1": true, "true": true, "9:30 pm": true,
		"North": false, "Room 12": false, "12 Main Street": false, "": false, "2027-03-01 09:00": false,
	} {
		if misread(text) != want {
			t.Errorf("%q is marked: %t", text, !want)
		}
	}
}
