package client_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"eternego/cycle"
	"eternego/organs/organstest"
	"eternego/panel"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona/personatest"
)

const feedLine = `{"time": "2026-05-08T13:56:00Z", "role": "person", "name": "Zoë", "text": "I keep bees."}` + "\n"

func feedServer(t *testing.T, name, content string) (w *personatest.World, c client.Client, file string) {
	w = personatest.New(t, func(organstest.Heard) organstest.Answer { return organstest.Say(`{"edits": []}`) })
	server := httptest.NewServer(panel.New(panel.Options{Roster: w.Roster}))
	t.Cleanup(server.Close)
	file = filepath.Join(t.TempDir(), name)
	personatest.Must(t, os.WriteFile(file, []byte(content), 0o600))
	return w, client.Client{URL: server.URL, Token: personatest.Token}, file
}

func TestAPlainFeedAnswersOnceItIsConsolidated(t *testing.T) {
	w, c, file := feedServer(t, "old.jsonl", feedLine)
	body, err := c.Upload(t.Context(), client.Hers("ada", "/feed"), map[string]string{"source": "claude"}, "history", []string{file})
	personatest.Must(t, err)
	defer body.Close()
	var fed api.Fed
	personatest.Must(t, json.NewDecoder(body).Decode(&fed))
	if fed.Persona.Name != "Ada" || fed.Added != 1 || fed.Consolidated != 1 || len(w.Model.Heard()) != 1 {
		t.Errorf("%+v after %d calls", fed, len(w.Model.Heard()))
	}
}

func TestAFolderIsArchivedPricedAndThenConsolidated(t *testing.T) {
	w, c, file := feedServer(t, "USER.md", "Keeps bees.")
	var stages []string
	note := func(p api.FeedProgress) { stages = append(stages, p.Stage) }
	fed, err := c.Feed(t.Context(), "", filepath.Dir(file), true, note)
	personatest.Must(t, err)
	var cost cycle.Cost
	personatest.Must(t, c.Get(t.Context(), client.Hers("", "/feed/"+fed.Feed+"/cost"), &cost))
	if fed.Added != 1 || cost.Calls != 1 || len(w.Model.Heard()) != 0 {
		t.Errorf("%+v is to cost %+v, after %d calls", fed, cost, len(w.Model.Heard()))
	}
	done, err := c.ConsolidateFeed(t.Context(), "", fed.Feed, note)
	if err != nil || done != 1 || !slices.Equal(stages, []string{"checking", "storing", "consolidating"}) {
		t.Errorf("consolidated %d by way of %v: %v", done, stages, err)
	}
}

func TestAFeedIsRefusedWithItsCause(t *testing.T) {
	_, c, file := feedServer(t, "old.jsonl", strings.Repeat(feedLine, 3000)+"oops")
	upload := func(route string, fields map[string]string, files ...string) error {
		_, err := c.Upload(t.Context(), client.Hers("", route), fields, "history", files)
		return err
	}
	for _, each := range []struct {
		err    error
		status int
		want   string
	}{
		{upload("/feed", nil, file), http.StatusBadRequest, "old.jsonl, line 3001"},
		{upload("/feed", map[string]string{"source": "claude"}), http.StatusBadRequest, "no file came"},
		{upload("/feed", map[string]string{"archive_only": "please"}, file), http.StatusBadRequest, "send true or false"},
		{c.Post(t.Context(), client.Hers("", "/feed/none/consolidate?progress=true"), nil, nil), http.StatusNotFound, "she has no feed"},
	} {
		if refused, ok := errors.AsType[*client.Refused](each.err); !ok || refused.Status != each.status || !strings.Contains(refused.Detail, each.want) {
			t.Errorf("got %#v, want %d with %q", each.err, each.status, each.want)
		}
	}
	for path, want := range map[string]string{file: "old.jsonl, line 3001", file + ".gone": "cannot be read", filepath.Dir(file): "holds no conversations.json"} {
		if _, err := c.Feed(t.Context(), "", path, true, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("feeding %s: %v, want %q", path, err, want)
		}
	}
}
