package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eternego/organs/organstest"
	"eternego/panel"
	"eternego/persona/personatest"
)

// feedCommand runs `eternego feed` with no terminal, and returns all that it printed.
func feedCommand(t *testing.T, args ...string) string {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	personatest.Must(t, err)
	defer out.Close()
	stdin, stdout, stderr := os.Stdin, os.Stdout, os.Stderr
	os.Stdin, os.Stdout, os.Stderr = out, out, out
	root := commands()
	root.SetArgs(append([]string{"feed"}, args...))
	err = root.ExecuteContext(t.Context())
	os.Stdin, os.Stdout, os.Stderr = stdin, stdout, stderr
	personatest.Must(t, err)
	printed, err := os.ReadFile(out.Name())
	personatest.Must(t, err)
	return string(printed)
}

func TestFeedArchivesAndLaterConsolidatesOnce(t *testing.T) {
	w := personatest.New(t, organstest.InOrder(organstest.Say(`{"edits": []}`)))
	server := httptest.NewServer(panel.New(panel.Options{Roster: w.Roster}))
	defer server.Close()
	t.Setenv("ETERNEGO_URL", server.URL)
	t.Setenv("ETERNEGO_TOKEN", personatest.Token)
	file := filepath.Join(t.TempDir(), "old.jsonl")
	personatest.Must(t, os.WriteFile(file, []byte(`{"time": "2026-05-08T13:56:00Z", "role": "person", "text": "I keep bees."}`), 0o600))
	for _, step := range []struct {
		flag, want string
		calls      int
	}{
		{"--archive-only", "Ada can recall 1 message: 1 new, 0 consolidated now.", 0},
		{"--persona=ada", "Consolidating 1 message will take about 1 call to her Mind", 1},
		{"--json", `"messages":1,"added":0,"consolidated":0}`, 1},
	} {
		if printed := feedCommand(t, file, step.flag); !strings.Contains(printed, step.want) || len(w.Model.Heard()) != step.calls {
			t.Errorf("with %s, after %d calls it printed:\n%swant %q after %d", step.flag, len(w.Model.Heard()), printed, step.want, step.calls)
		}
	}
}
