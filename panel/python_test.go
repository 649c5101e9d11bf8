package panel_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"eternego/home/python/pythontest"
	"eternego/panel"
	"eternego/panel/client"
	"eternego/persona"
	"eternego/persona/personatest"
)

func TestMigrateTakesAPythonDiaryAndAsksForALostID(t *testing.T) {
	w := personatest.Empty(t, nil, func(options *persona.Options) { options.Brief = true })
	server := httptest.NewServer(panel.New(panel.Options{Roster: w.Roster}))
	defer server.Close()
	daemon := client.Client{URL: server.URL, Token: personatest.Token}
	fields := map[string]string{"phrase": pythontest.Phrase, "replace": "true"}
	renamed := []string{pythontest.Home().Diary(t, "mira.diary")}

	_, err := daemon.Restore(t.Context(), fields, renamed)
	if refused, ok := errors.AsType[*client.Refused](err); !ok || refused.Status != http.StatusBadRequest || !strings.Contains(refused.Detail, "the field id") {
		t.Errorf("without her id: %v, want a 400 that names the field", err)
	}
	back, err := daemon.Restore(t.Context(), fields, []string{pythontest.Home().Diary(t, pythontest.ID+" (1).diary")})
	if err != nil || back.Persona.ID != pythontest.ID {
		t.Errorf("with her id in the name: %q, %v", back.Persona.ID, err)
	}
	fields["id"], fields["provider"], fields["model"] = pythontest.ID, "local", "qwen"
	back, err = daemon.Restore(t.Context(), fields, renamed)
	personatest.Must(t, err)
	if mind := back.Persona.Thinking; back.Persona.Name != "Míra" || mind.Provider != "ollama" || mind.HasKey {
		t.Errorf("with her id in the field and another Mind: %s thinks with %+v", back.Persona.Name, mind)
	}
}
