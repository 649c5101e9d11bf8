package panel_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/dashboards"
)

func (s site) addPanel(design dashboards.PanelDesign) {
	s.T.Helper()
	body, _ := json.Marshal(design)
	s.expect("POST /api/dashboards/1/panels", string(body), 200, "")
}

func TestWhateverAPanelHoldsStaysTextInEveryForm(t *testing.T) {
	const markup = `<blink>"'`
	s := newSite(t, func(model.Heard) model.Answer {
		return model.Say("| " + markup + " | n |\n|-|-|\n| " + markup + " | $1,200 |")
	})
	name, _, err := s.Keep("dot.png", bytes.NewReader([]byte(pixel)))
	must(t, err)
	s.Events(s.Talk(persona.Words{Text: "hello"}))
	s.expect("POST /api/persona/{id}/pin", `{"message":1}`, 400, "no reply of hers")
	s.expect("POST /api/persona/{id}/pin", `{"message":2}`, 200, `"title":"Pinned"`)
	quoted, _ := json.Marshal(markup)
	s.expect("POST /api/dashboards/pinned", fmt.Sprintf(`{"title":%s,"parameters":[{"key":"a","label":%[1]s,"type":"options","options":[%[1]s]}]}`, quoted), 200, "")
	rules := []dashboards.RowRule{{Param: "b", Column: markup}}
	for _, show := range []string{"text", "number", "table", "line", "bar"} {
		s.addPanel(dashboards.PanelDesign{Title: "{b}", Kind: "prompt", Show: show, Prompt: "Well?", Rules: rules})
		for _, sql := range []string{
			`SELECT '<blink>' AS "<blink>""'", 1 AS "<blink>", -2.5`, "SELECT 1 WHERE 0", "SELECT NULL, NULL", "SELECT * FROM \"<blink>\"",
			"VALUES (1e308, 1e308), (-1e308, -1e308)", "VALUES (1, 1e-300), (1, 0), (1, NULL)", "VALUES ('2027-01-01', 0), ('2027-01-02', 0)", "VALUES (1, 1e99), (2, 1e99 + 1e84)",
		} {
			s.addPanel(dashboards.PanelDesign{Title: markup, Kind: "sql", Show: show, Source: "usage", SQL: sql, Rules: rules})
		}
	}
	s.addPanel(dashboards.PanelDesign{Kind: "static", Text: "{b}", Files: []string{name}, By: s.ID()})
	s.expect("POST /api/dashboards/1/filter", `{"clicked":{"b":"<blink>"}}`, 200, "")
	sound := func(says ...string) {
		t.Helper()
		page := s.expect("GET /dashboards/1", "", 200, "") + s.expect("GET /dashboards", "", 200, "")
		for _, wrong := range []string{"<blink", "ZgotmplZ", "NaN", "Inf", "%!"} {
			if at := strings.Index(page, wrong); at >= 0 {
				t.Errorf("the page holds %s", page[max(0, at-100):at+20])
			}
		}
		for _, each := range says {
			if !strings.Contains(page, each) {
				t.Errorf("the page lacks %s", each)
			}
		}
	}
	sound("&lt;blink&gt;", `<rect width="100"`, "$1,200", `<img src="/api/persona/`, "Nothing to show")
	must(t, s.Roster.Delete(s.Persona))
	sound("$1,200", "went with the persona")
	s.expect("GET /dashboards/2", "", 404, "Nothing is here")
}

func TestFiguresAreDrawnAsTheyAre(t *testing.T) {
	s := newSite(t, nil)
	s.expect("POST /api/dashboards", `{"title":"Figures"}`, 200, "")
	for _, each := range []struct{ show, sql, says string }{
		{"table", "VALUES (9007199254740993), (-9223372036854775808)", ">9,007,199,254,740,993<"},
		{"table", "VALUES (12345678901234.1), (0.25)", ">12,345,678,901,234.1<"},
		{"table", "VALUES (1.9), ('1.10'), (1.25)", ">1.9<"},
		{"number", "SELECT 1850 AS year, NULL", "<dd>1850</dd>"},
		{"table", "VALUES (NULL, 'nameless'), ('a', 'b')", "<tr><td></td><td>nameless"},
		{"line", "VALUES ('1999-03-01T09:00:00', 1), ('1999-03-01 10:00:00+00:00', 2), ('1999-03-01T19:00', 4)", `d="M0.0 750L100.0 500L1000.0 0"`},
		{"bar", "VALUES ('1998-03-01 09:00', 1), ('1999-03-01 09:00', 2)", "1 Mar 1998, 09:00"},
		{"bar", "VALUES ('a', 1, 2), ('b', 2, 'n/a')", "column3 is not drawn, since “n/a”"},
	} {
		s.addPanel(dashboards.PanelDesign{Kind: "sql", Show: each.show, Source: "usage", SQL: each.sql, Rules: []dashboards.RowRule{{Param: "a", Column: "column1"}}})
		if page := s.expect("GET /dashboards/1", "", 200, ""); !strings.Contains(page, each.says) {
			t.Errorf("%s is not drawn with %s", each.sql, each.says)
		}
	}
}

func TestAnOpenDashboardFollowsEachChange(t *testing.T) {
	s := newSite(t, nil)
	d := s.document()
	d.holds("POST /api/dashboards", s.do("POST /api/dashboards", `{"title":"","overview":true}`, "Authorization", bearer))
	conn, _ := s.socket("/ws/dashboards/overview", http.Header{"Authorization": {bearer}})
	await := func(kind, says string) {
		t.Helper()
		for {
			var frame struct{ Type, HTML string }
			if must(t, conn.ReadJSON(&frame)); frame.Type == kind && strings.Contains(frame.HTML, says) && (says != "" || frame.HTML == "") {
				return
			}
		}
	}
	await("dashboard", "Tokens by day")
	s.Create("Bea")
	s.expect("POST /api/dashboards/1/refresh", "", 200, "Bea")
	await("dashboard_panel", "Bea")
	s.expect("POST /api/dashboards/1/layout", `{"places":[{"id":2,"col":7,"w":6,"h":2}]}`, 400, "off the grid")
	s.expect("POST /api/dashboards/1/layout", `{"places":[{"id":2,"col":3,"w":9,"h":7}]}`, 200, "")
	await("dashboard", `data-id="2" data-col="3" data-w="9" data-h="7"`)
	for _, route := range []string{"/api/dashboards", "/api/dashboards/{dashboard}", "/api/dashboards/{dashboard}/export", "/api/dashboard-sources", "/api/dashboard-widgets", "/api/dashboards/{dashboard}/panels/{panel}/csv"} {
		got := s.do("GET "+strings.NewReplacer("{dashboard}", "1", "{panel}", "2").Replace(route), "", "Authorization", bearer)
		if d.holds("GET "+route, got); got.status != 200 {
			t.Errorf("%s gave %d %s", route, got.status, got.body)
		}
	}
	s.expect("POST /api/dashboards/1/delete", "", 200, "")
	await("dashboard", "")
}
