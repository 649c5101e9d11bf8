package pages

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"eternego/persona"
	"eternego/persona/board/actions"
)

// keyStandIn marks the place of a key in a snippet. keys.js puts a new key there.
const keyStandIn = "YOUR-KEY"

type keysView struct {
	Off      bool // the installation's switch
	Keys     leaf[persona.ClientKey]
	Snippets []snippet
	Zone     *time.Location
}

// snippet is the settings of a client, ready to be pasted.
type snippet struct{ Title, Hint, JSON string }

type keyView struct {
	persona.ClientKey
	Reads, Writes []keyTool
	Personas      leaf[personaSwitch]
	Zone          *time.Location
}

type keyTool struct {
	*actions.Action
	On bool
}

type personaSwitch struct {
	persona.KeyPersona
	Ask, Search bool
}

func (s site) keys(mux *http.ServeMux) {
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, r *http.Request) {
		data := s.page("keys", "Other assistants")
		keys, err := s.roster.ClientKeys()
		if err != nil {
			data.Name, data.Problem = "trouble", err.Error()
		}
		slices.Reverse(keys)
		data.View = keysView{!s.roster.ServesClients(), sectionOf(keys, r, "keys"), s.snippets(r), time.Local}
		send(w, http.StatusOK, data.Name, data)
	})
	mux.HandleFunc("GET /keys/{key}", func(w http.ResponseWriter, r *http.Request) {
		key, err := s.roster.ClientKey(r.PathValue("key"))
		if err != nil {
			s.missing()(w, r)
			return
		}
		data, view := s.page("keys", key.Name+" · Other assistants"), keyView{ClientKey: key, Zone: time.Local}
		for _, action := range actions.All() {
			group := &view.Writes
			if action.Reads {
				group = &view.Reads
			}
			*group = append(*group, keyTool{action, slices.Contains(key.Tools, action.Name)})
		}
		var everyone []personaSwitch
		for _, p := range s.roster.All() {
			her := persona.KeyPersona{ID: p.ID(), Name: p.Name()}
			everyone = append(everyone, personaSwitch{her, slices.Contains(key.Ask, her), slices.Contains(key.Search, her)})
		}
		view.Personas = sectionOf(everyone, r, "personas")
		data.View = view
		send(w, http.StatusOK, "keys-one", data)
	})
}

func (s site) snippets(r *http.Request) []snippet {
	type server struct {
		Command string            `json:"command,omitempty"`
		Args    []string          `json:"args,omitempty"`
		Env     map[string]string `json:"env,omitempty"`
		Type    string            `json:"type,omitempty"`
		URL     string            `json:"url,omitempty"`
		Headers map[string]string `json:"headers,omitempty"`
	}
	written := func(s server) string {
		data, _ := json.MarshalIndent(map[string]any{"mcpServers": map[string]server{"eternego": s}}, "", "  ") // strings encode
		return string(data)
	}
	program, err := os.Executable() // in full, since programs with windows seldom have the shell's PATH
	if err != nil {
		program = "eternego"
	}
	env := map[string]string{"ETERNEGO_KEY": keyStandIn}
	if root := s.roster.Root.Path(); root != filepath.Join(s.roster.User, ".eternego") {
		env["ETERNEGO_HOME"] = root
	}
	scheme := "http"
	if r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https"
	}
	return []snippet{
		{"If it runs a command", "For an assistant on the computer that eternego is on.", written(server{Command: program, Args: []string{"mcp"}, Env: env})},
		{"If it takes an address", "For one that can reach this page.", written(server{Type: "http", URL: scheme + "://" + forPrograms(r.Host) + "/mcp", Headers: map[string]string{"Authorization": "Bearer " + keyStandIn}})},
	}
}
