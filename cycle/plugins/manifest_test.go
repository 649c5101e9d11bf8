package plugins

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestABadManifestIsNamedWithItsCause(t *testing.T) {
	r := newRig(t)
	for text, cause := range map[string]string{
		``: "is missing or empty",
		`{"id": "bad", "contract": "2.0", "novelty": 1}`: "written for contract 2",
		`{"id": "bad"}`:                    `must say "contract"`,
		`{"id": "other", "contract": "1"}`: "its id is other",
		"{\"id\": \"bad\", \"contract\": \"1\",\n\"comand\": []}":                    `line 2: there is no setting called "comand"`,
		`{"id": "bad", "contract": "1", "command": "python x.py"}`:                   "must be a list",
		`{"id": "bad", "contract": "1", "url": "ftp://x"}`:                           "must start with https://",
		`{"id": "bad", "contract": "1", "tools": ["a"]}`:                             "need a program",
		`{"id": "bad", "contract": "1", "instructions": "../.."}`:                    "within the plugin's own",
		`{"id": "bad", "contract": "1", "secrets": [{"name": "../providers"}]}`:      "cannot name a secret",
		`{"id": "bad", "contract": "1", "secrets": [{"name": "A"}, {"name": "A"}]}`:  "twice",
		`{"id": "bad", "contract": "1", "data_sources": [{"id":"a","path":"../x"}]}`: "within the plugin's data folder",
	} {
		check(t, r.Folder("bad").Write(ManifestFile, []byte(text)))
		r.slots = map[string]*slot{}
		holds(t, r.problems("bad"), "the plugin bad cannot be used", cause)
	}
}

func TestEveryToolGetsANameThatProvidersTake(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		own := rapid.StringN(0, 200, -1).Draw(t, "own")
		if name := toolName("notes", own); !matches(`^notes_[A-Za-z0-9_-]{0,58}$`, name) {
			t.Fatalf("%q is called %q", own, name)
		}
	})
	if long := strings.Repeat("a", 70); toolName("x", long+"1") == toolName("x", long+"2") {
		t.Error("two long names became one")
	}
}

const pasted = `{
  // as a README has it
  "mcpServers": {
    "GitHub Tools": {"command": "npx", "args": ["-y", "server", "--api-key", "flag-key-1", "--port", 8080], "alwaysAllow": [],
      "env": {"GITHUB_TOKEN": "env-key-2", "NODE_ENV": "production", "DSN": "a8f3-key-3", "LATER_KEY": "${input:key}"}},
    "db": {"command": ["pg-mcp", "postgresql://me:url-key-4@db.example/app"]},
    "far": {"type": "http", "url": "https://mcp.example/mcp?apiKey=query-key-5&v=2", "headers": {"Authorization": "Bearer header-key-6"}},
    "off": {"command": "x", "disabled": true},
    "not on": {"command": "x", "enabled": false},
  }
}`

func TestPastedKeysBecomeSecrets(t *testing.T) {
	drafts, err := FromJSON(pasted, "")
	check(t, err)
	var ids, values, asks []string
	for _, d := range drafts {
		ids, values, asks = append(ids, d.ID), slices.AppendSeq(values, maps.Values(d.Values)), append(asks, d.Asks()...)
		if written, _ := json.Marshal(d.Manifest); strings.Contains(string(written), "-key-") {
			t.Errorf("a key is in the manifest: %s", written)
		}
	}
	if slices.Sort(values); fmt.Sprint(ids, values) != "[github-tools db far] [a8f3-key-3 env-key-2 flag-key-1 header-key-6 query-key-5 url-key-4]" {
		t.Errorf("got %v with %v", ids, values)
	}
	holds(t, strings.Join(asks, "\n"), "npx -y server --api-key ${API_KEY} --port 8080", "set NODE_ENV=production", "hold the secret LATER_KEY", "me:${PASSWORD}@db.example", "?apiKey=${APIKEY}&v=2")
}

func TestAKeyIsFoundWhereverItStandsInAWord(t *testing.T) {
	const key = "9fQ2xLm8Zr4TtB7wK1sd0Pq"
	for _, word := range []string{
		"DATABASE_URI=postgres://ada:KEY@db.example/app", "--dsn=mysql://ada:KEY@db.example", "--url=https://mcp.example/mcp?token=KEY&v=2",
		"mongodb://ada:KEY@one.example:27017,two.example/app", "DB_PASS=KEY", "GITHUB_PAT=KEY", "--pwd=KEY", "https://mcp.example/s/KEY/mcp",
	} {
		word = strings.Replace(word, "KEY", key, 1)
		servers := []Server{{Command: []string{"server", word}}}
		if IsURL(word) {
			servers = append(servers, Server{URL: word})
		}
		for _, server := range servers {
			d, err := server.Draft("kit")
			check(t, err)
			kept := strings.Join(d.Command, " ") + d.URL
			if strings.Contains(kept, key) || !strings.HasSuffix((&run{plugin: &Plugin{Manifest: d.Manifest}, given: d.Values}).expand(kept), word) {
				t.Errorf("%s is kept as %s, with %v", word, kept, d.Values)
			}
		}
	}
	for _, word := range []string{
		"--compat=chrome-128", "https://mcp.example/my-server-2025-production/v1/mcp", "https://example.org:8443/@ada/mcp",
		"git+https://example.org/ada/kit@3f2a9c1e77b04d2e9a510c6e8b1d4f23", "/srv/9fQ2xLm8Zr4TtB7wK1sd0Pq/notes",
	} {
		if d, err := (Server{Command: []string{"server", word}}).Draft("kit"); err != nil || d.Command[1] != word {
			t.Errorf("%s is kept as %v, %v", word, d.Command, err)
		}
	}
}

func TestAnIDInAURLIsNotTakenForASignIn(t *testing.T) {
	r := newRig(t)
	r.add("far", Server{URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+request.Host+`/about"`)
		w.WriteHeader(http.StatusUnauthorized)
	})) + "/3f2a9c1e-77b0-4d2e-9a51-0c6e8b1d4f23/mcp"})
	_, err := r.use("far", "echo")
	holds(t, err, "eternego plugin login far")
}

func TestJSONIsTakenAsPeoplePasteIt(t *testing.T) {
	const entry = `"notes": {"command": "notes-mcp", "args": ["a b"]}`
	for _, text := range []string{
		entry, entry + ",", "{" + entry + "}", `"mcpServers": {` + entry + "}", `{"servers": {` + entry + `}, "inputs": []}`,
		`{"theme": "dark", "mcp": {"servers": {` + entry + `}}}`, "\uFEFF```json\r\n{\"MCPSERVERS\": {" + entry + "}}\r\n```", `{"notes": {"command": "notes-mcp 'a b'"}}`,
	} {
		if drafts, err := FromJSON(text, ""); err != nil || drafts[0].ID != "notes" || !slices.Equal(drafts[0].Command, []string{"notes-mcp", "a b"}) {
			t.Errorf("%s gave %+v, %v", text, drafts, err)
		}
	}
	for text, cause := range map[string]string{
		`{"command": "x"}`: "no name", `{}`: "no server", `{"a": {"args": []}}`: `needs a "command" or a "url"`, "{\n\"a\": }": "line 2",
		`{"a b": {"command": "x"}, "A-B": {"command": "y"}}`: "twice",
	} {
		_, err := FromJSON(text, "")
		holds(t, err, cause)
	}
}

func FuzzFromJSON(f *testing.F) {
	f.Add(pasted)
	f.Fuzz(func(t *testing.T, text string) {
		drafts, _ := FromJSON(text, "")
		for _, d := range drafts {
			written, _ := json.Marshal(d.Manifest)
			if _, err := parseManifest("written", string(written)); err != nil {
				t.Errorf("a manifest that eternego wrote is refused: %v", err)
			}
		}
	})
}

func TestWidgets(t *testing.T) {
	sources := []DataSource{{"log", "log.db"}}
	widgets, err := parseWidgets("widgets:\n- {id: a, title: A, queryType: SQL, sql: select 1}\n- {id: b, title: B, queryType: agent-prompt, prompt: Tell me}\n", sources)
	if err != nil || len(widgets) != 2 || widgets[0].DataSource != "log" || widgets[1].QueryType != "prompt" {
		t.Errorf("got %+v, %v", widgets, err)
	}
	for text, cause := range map[string]string{
		"- {id: a, title: A, queryType: sql, sql: x, dataSource: other}": `widget 1 reads the data source "other"`,
		"- {id: a, title: A, queryType: prompt}":                         "needs its prompt",
		"just words":                                                     "must be a list",
	} {
		_, err := parseWidgets(text, sources)
		holds(t, err, cause)
	}
}

func TestASettingIsNotTakenForASecret(t *testing.T) {
	const settings = "read-only Production gpt-4o us-central1 my_project 127.0.0.1 ada@example.org ~/notes.json https://example.org/api/v4"
	const keys = "sk-9fQ2xLm8Zr4TtB7w 3f2a9c1e-77b0-4d2e-9a51-0c6e8b1d4f23 xoxb-1234567890-abcdef postgres://ada:pw@db.example.org https://example.org/hooks/T0A1B2C3"
	for value := range strings.FieldsSeq(settings + " " + keys) {
		d, err := Server{Command: []string{"server"}, Env: map[string]string{"SETTING": value}}.Draft("kit")
		if err != nil || (len(d.Secrets) == 1) != strings.Contains(keys, value) {
			t.Errorf("%s gives the secrets %v and %v", value, d.Secrets, err)
		}
	}
}
