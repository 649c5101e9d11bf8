package plugins

import (
	"encoding/json"
	"path/filepath"
	"testing"
)

func FuzzManifest(f *testing.F) {
	drafts, _ := FromJSON(pasted, "")
	for _, d := range drafts {
		written, _ := json.Marshal(d.Manifest)
		f.Add(string(written))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := parseManifest("plugin.json", text); err == nil && (!filepath.IsLocal(m.ID) || filepath.Base(m.ID) != m.ID) {
			t.Errorf("%q is taken for the name of a plugin's folder", m.ID)
		}
	})
}

func FuzzWidgets(f *testing.F) {
	f.Add("widgets:\n- &a {id: a, title: A, queryType: SQL, sql: select 1}\n- {<<: *a, id: b}\n")
	f.Fuzz(func(t *testing.T, text string) {
		widgets, err := parseWidgets(text, []DataSource{{"log", "log.db"}})
		for _, w := range widgets {
			if err == nil && w.QueryType == "sql" && w.DataSource != "log" {
				t.Errorf("%q reads %q", text, w.DataSource)
			}
		}
	})
}
