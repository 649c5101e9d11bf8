package plugins

import (
	"strings"
	"testing"

	"eternego/cycle/plugins/starter"
)

func TestAMistakeInAPartIsNamed(t *testing.T) {
	for part, says := range map[string]string{
		`"hooks": [{"on": "before_tool", "tool": "t"}]`:                                   `there is no hook called "before_tool"`,
		`"hooks": [{"on": "agent_done", "tool": "t", "timeout": 5000}]`:                   "must be seconds",
		`"hooks": [{"on": "agent_done", "tool": "t"}, {"on": "agent_done", "tool": "u"}]`: "is there twice",
		`"commands": [{"name": "/roll", "tool": "t"}]`:                                    `"/roll" cannot name a command`,
		`"providers": [{"name": "p", "tool": "t", "jobs": ["dream"]}]`:                    "can be think, listen",
		`"skins": [{"name": "a]{}"}]`:                                                     "cannot name a skin",
		`"skins": [{"name": "a", "colours": {"text": "#fff;}a"}}]`:                        "write each like #1a2b3c",
		`"skins": [{"name": "a", "accents": ["\u001b[2J"]}]`:                              `has "\x1b[2J" for a colour`,
		`"skins": [{"name": "a", "colours": {"background": "#ffffff"}}]`:                  "choose from bad, good, ground",
	} {
		_, err := parseManifest("plugin.json", `{"id": "x", "contract": "1.0", "command": ["x"], `+part+"}")
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s gave %v, want %q", part, err, says)
		}
	}
}

func TestEveryStarterHasAManifestThatPasses(t *testing.T) {
	for _, kind := range []string{starter.Python, starter.JavaScript, starter.Example} {
		files, err := starter.Files(kind, "my-own", "runner")
		if err != nil {
			t.Fatal(err)
		}
		m, err := parseManifest(kind, files[ManifestFile])
		if err != nil || m.ID != "my-own" || m.Command[0] != "runner" {
			t.Fatalf("%s gave %+v, %v", kind, m, err)
		}
		for _, tool := range m.partTools() {
			if !strings.Contains(files[m.Command[len(m.Command)-1]], tool) {
				t.Errorf("the program of %s lacks %s", kind, tool)
			}
		}
		if widgets, err := parseWidgets(files[widgetsFile], m.DataSources); err != nil || len(widgets) == 0 && kind == starter.Example {
			t.Errorf("the widgets of %s are %v, %v", kind, widgets, err)
		}
	}
}
