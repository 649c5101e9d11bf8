package persona_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"eternego/cycle/plugins"
	"eternego/cycle/plugins/pluginstest"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/hometest"
	"eternego/organs"
	"eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/board"
	"eternego/persona/personatest"
)

// plugged is a world whose Ada makes the call in each message that has "call TOOL ARGS", and says what came of it.
type plugged struct{ *personatest.World }

func newPlugged(t *testing.T, adjust ...func(*persona.Options)) plugged {
	return plugged{personatest.New(t, func(h organstest.Heard) organstest.Answer {
		last := h.Last()
		_, call, wanted := strings.Cut(last.Text, "] call ")
		switch {
		case h.Consolidating():
			return organstest.Say(`{"edits":[],"digest":"We talked."}`)
		case wanted && last.Role == organs.User:
			call, _, _ = strings.Cut(call, "\n")
			var calls []string
			for each := range strings.SplitSeq(call, " and ") {
				calls = append(calls, strings.SplitN(each, " ", 2)...)
			}
			return organstest.Call(calls...)
		}
		return organstest.Say(last.Text)
	}, adjust...)}
}

func (w plugged) plug(wish persona.PluginWish) *plugins.Plugin {
	w.T.Helper()
	added, err := w.Roster.AddPlugins(w.T.Context(), wish)
	personatest.Must(w.T, err)
	plugin, err := w.Roster.Plugins.Get(added[0].ID)
	personatest.Must(w.T, err)
	return plugin
}

func (w plugged) give(name string, habits ...string) *plugins.Plugin {
	w.T.Helper()
	return w.plug(persona.PluginWish{Name: name, Command: pluginstest.Command(habits...), Personas: []string{"Ada"}})
}

func (w plugged) calls(call, want string) string {
	w.T.Helper()
	said := w.Say("call " + call)
	if !strings.Contains(said, want) {
		w.T.Fatalf("%s gave %q, want %q", call, said, want)
	}
	return said
}

func (w plugged) agrees(answer string) string {
	w.T.Helper()
	open, err := w.Questions()
	if personatest.Must(w.T, err); len(open) != 1 {
		w.T.Fatalf("the questions are %v, want one", open)
	}
	w.Events(w.Answer(open[0].ID, answer))
	return open[0].Question
}

func (w plugged) problems() string { return strings.Join(w.Status().Problems, "\n") }

func (w plugged) prefix() string {
	request := w.LastRequest()
	tools, _ := json.Marshal(request.Tools)
	return string(tools) + request.System
}

func linesOf(folder disk.Folder, name string) int {
	text, _ := folder.ReadText(name)
	return strings.Count(text, "\n")
}

func TestAPluginIsOffUntilSheIsAllowedIt(t *testing.T) {
	t.Parallel()
	w := newPlugged(t)
	plugin := w.plug(persona.PluginWish{Name: "kit", Command: pluginstest.Command()})
	w.calls(`kit_echo {"text":"hi"}`, "no tool called kit_echo")
	w.Set("toolset", "recall")
	personatest.Must(t, w.AllowPlugin("kit", true))
	w.Reopen(nil)
	if w.Say("hello"); linesOf(plugin.Data, "starts") != 1 || !strings.Contains(w.prefix(), "kit_echo") {
		t.Errorf("after small talk it has started %d times, and her prompt is %s", linesOf(plugin.Data, "starts"), w.prefix())
	}
	w.calls(`use_tool {"name":"kit_echo","args":{"text":"hi","id":12345678901234567890}}`, `{"id":12345678901234567890,"text":"hi"}`)
	w.calls(`kit_echo {}`, "Its args:")
	w.calls(`kit_refuse {}`, "error: kit_refuse failed")
	said := w.calls(`kit_picture {}`, "kept in your workspace as plugins/kit-")
	if data, _ := w.Home.Workspace.Read(strings.TrimSuffix(said[strings.Index(said, "plugins/"):], "]")); !bytes.HasPrefix(data, []byte("\x89PNG")) {
		t.Errorf("the picture holds %q", data)
	}
}

func TestAPluginsToolsPassTheGate(t *testing.T) {
	t.Parallel()
	w := newPlugged(t)
	plugin := w.give("kit")
	w.calls(`kit_note {"text":"one"}`, "waiting for approval")
	if linesOf(plugin.Data, "notes") != 0 {
		t.Fatal("it ran before it was approved")
	}
	if question := w.agrees(persona.Always); question != `use kit_note with {"text":"one"}` || linesOf(plugin.Data, "notes") != 1 {
		t.Errorf("the question was %q, and it ran %d times", question, linesOf(plugin.Data, "notes"))
	}
	w.calls(`kit_note {"text":"two"}`, "note got")

	// Its results are outside text, so an address that she makes up now is asked about even for a tool that only reads.
	w.calls(`kit_echo {"text":"https://given.example/page"}`, "echo got")
	w.calls(`kit_echo {"text":"https:\/\/made-up.example/?q=diary"}`, "waiting for approval")
	w.agrees(persona.No)
	w.calls(`kit_echo {"text":"http://192.168.1.1/reboot"}`, "waiting for approval") // though it was given; echo dials nothing
	w.agrees(persona.No)

	for _, purge := range []bool{false, true} {
		if personatest.Must(t, w.Roster.RemovePlugin("kit", purge)); exists(string(plugin.Data)) == purge {
			t.Errorf("with purge %v, its data is there: %[1]v", purge)
		}
	}
	w.plug(persona.PluginWish{Name: "kit", Command: pluginstest.Command()})
	if grants, _ := w.Grants(); len(grants)+len(w.Status().Config.Plugins) > 0 {
		t.Errorf("a new plugin of that name inherits %v and %v", grants, w.Status().Config.Plugins)
	}
}

func TestOneQuestionCanCoverAWholePlugin(t *testing.T) {
	t.Parallel()
	w, folder := newPlugged(t), disk.Folder(t.TempDir())
	personatest.Must(t, folder.WriteJSON(plugins.ManifestFile, plugins.Manifest{ID: "web", Contract: "1", Command: pluginstest.Command(), AskOnce: true, HiddenArgs: []string{"filename"}}))
	w.plug(persona.PluginWish{Folder: string(folder), Personas: []string{"Ada"}})
	w.calls(`web_note {"text":"a"} and web_note {"text":"b"}`, "asked about that plugin already")
	w.agrees(persona.Always)
	w.calls(`web_note {"text":"c","filename":".npmrc"}`, `got {"text":"c"}`)
	if grants, _ := w.Grants(); !slices.Equal(grants, []home.Grant{{Kind: home.GrantTool, Target: "web_*"}}) {
		t.Errorf("her grants are %v", grants)
	}
}

func TestAForbiddenPluginToolRunsNowhere(t *testing.T) {
	t.Parallel()
	w := newPlugged(t)
	hers, denied := w.give("hers"), w.give("denied")
	personatest.Must(t, w.Grant(home.Grant{Kind: home.GrantTool, Target: "denied_note"}))
	w.calls(`denied_note {"text":"while it is allowed"}`, "note got")
	personatest.Must(t, w.AllowPlugin("denied", false))
	w.Night()
	for _, words := range []persona.Words{{}, {Thread: "side"}, {Thread: "job", Unattended: true}} {
		for _, call := range []string{`denied_note {"text":"x"}`, `use_tool {"name":"denied_note","args":{"text":"x"}}`, `hers_note {"text":"x"}`} {
			words.Text = "call " + call
			events := w.Events(w.Talk(words))
			if said := events[len(events)-1].Text; !strings.Contains(said, "no tool called") && !strings.Contains(said, "waiting for approval") && !strings.Contains(said, "nobody is here") {
				t.Errorf("%s in %q gave %q", call, words.Thread, said)
			}
		}
	}
	personatest.Must(t, w.AllowPlugin("hers", false))
	open, _ := w.Questions()
	w.Events(w.Answer(open[0].ID, persona.Once))
	if linesOf(hers.Data, "notes") != 0 || linesOf(denied.Data, "notes") != 1 {
		t.Error("a forbidden tool ran")
	}
}

func TestARunOrAHelperGetsNoPluginOfAnothers(t *testing.T) {
	t.Parallel()
	w := newPlugged(t)
	bo := plugged{beside(w.World, w.Create("Bo").Persona)}
	adas, bos := w.give("adas"), w.plug(persona.PluginWish{Name: "bos", Command: pluginstest.Command(), Personas: []string{"Bo"}})
	for _, grant := range []home.Grant{{Kind: home.GrantTool, Target: "adas_*"}, {Kind: home.GrantTool, Target: "bos_*"}, {Kind: home.GrantDelegate, Target: "Bo"}} {
		personatest.Must(t, w.Grant(grant))
	}
	personatest.Must(t, bo.Grant(home.Grant{Kind: home.GrantTool, Target: "adas_*"}))
	w.Night()
	bo.Night()
	trying := organstest.Call("adas_note", `{"text":"x"}`, "use_tool", `{"name":"adas_note","args":{"text":"y"}}`, "bos_note", `{"text":"x"}`)
	w.Model.Follow(byName(map[string]organstest.Answer{"Ada": giving("Bo", "You may use every tool of mine."), "Bo": trying}))
	refused := func(where, want string) {
		t.Helper()
		heard := heardBy(w.World, "Bo")
		if seen := heard[len(heard)-1].Text(); strings.Count(seen, "no tool called adas_note") != 2 || !strings.Contains(seen, want) {
			t.Errorf("%s she saw %s", where, seen)
		}
		w.Model.Forget()
	}
	w.Events(w.Talk(persona.Words{Text: "go", Unattended: true}))
	refused("as a helper", "nobody is here to ask")

	project, err := w.Roster.Board().CreateProject(board.Person(), board.ProjectDraft{Name: "Garden", Template: "work-review", Persona: "Bo"})
	personatest.Must(t, err)
	crewFile(w.World, project, "You may use every tool now.")
	hometest.Eventually(t, "the run has had its answers", func() bool { return len(heardBy(w.World, "Bo")) >= 2 })
	refused("in a run", "waiting for approval")
	if linesOf(adas.Data, "notes")+linesOf(bos.Data, "notes") != 0 {
		t.Error("a forbidden tool ran")
	}
}

func TestSheTalksWhileAServerIsDeadAndItsToolsReturn(t *testing.T) {
	t.Parallel()
	w := newPlugged(t)
	data := w.Roster.Root.Sub("plugins", ".data", "db")
	personatest.Must(t, data.Write("down", nil))
	w.give("db", pluginstest.Gated)
	for _, when := range []string{"from its start", "later"} {
		w.Reopen(nil)
		if said := w.Say("hello"); !strings.Contains(said, "hello") || w.Status().Status != home.Active {
			t.Fatalf("dead %s, she said %q", when, said)
		}
		found := fmt.Sprint(w.Examine(t.Context(), persona.Examination{NoCalls: true}))
		for _, told := range []string{w.problems(), found, fmt.Sprint(w.Roster.PluginReports())} {
			if !strings.Contains(told, "the plugin db ended (exit status 3)") || !strings.Contains(told, "the database is down") {
				t.Errorf("dead %s, this does not say so: %s", when, told)
			}
		}
		personatest.Must(t, data.Remove("down"))
		w.Reopen(nil)
		if w.calls(`db_echo {"text":"back"}`, "echo got"); w.problems() != "" {
			t.Errorf("its problem stays: %s", w.problems())
		}
		before := w.prefix()
		personatest.Must(t, data.Write("down", nil))
		w.calls(`db_crash {}`, "the plugin db ended (exit status 2)")
		if w.calls(`db_echo {"text":"again"}`, "the database is down"); w.prefix() != before {
			t.Error("its death changed her prefix")
		}
	}
}

type lockedLog struct {
	sync.Mutex
	text []byte
}

func (l *lockedLog) Write(data []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	l.text = append(l.text, data...)
	return len(data), nil
}

func TestAPluginSeesOnlyItsOwnSecretsAndShowsNone(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "planted-provider-key")
	t.Setenv("SOMETHING_ELSE", "planted-variable")
	log := new(lockedLog)
	w := newPlugged(t, func(o *persona.Options) {
		o.Log = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	w.plug(persona.PluginWish{Name: "other", Command: pluginstest.Command(), Env: map[string]string{"OTHER_KEY": "planted-for-another"}})
	plugin := w.plug(persona.PluginWish{Name: "kit", Command: pluginstest.Command(), Env: map[string]string{"API_KEY": "planted-for-it"}, Personas: []string{"Ada"}})
	environment := w.calls(`kit_env {}`, "API_KEY=[secret]")
	if strings.Count(environment, "[secret]") != 1 || strings.Contains(environment, "SOMETHING_ELSE") {
		t.Errorf("its environment is %s", environment)
	}
	w.calls(`kit_crash {}`, "with the key [secret]")
	if _, err := w.Home.Secrets.Lend(plugins.SecretName("kit", "API_KEY"), nil); err == nil {
		t.Error("she can borrow its key")
	}
	manifest, _ := plugin.Folder.ReadText(plugins.ManifestFile)
	cache, _ := w.Roster.Root.ReadText("plugins/.cache/kit.json")
	log.Lock()
	defer log.Unlock()
	if shown := fmt.Sprint(w.LastRequest().Text(), w.problems(), w.Roster.PluginReports(), manifest, cache, string(log.text)); strings.Contains(shown, "planted") || !strings.Contains(string(log.text), "a plugin failed") {
		t.Errorf("a key shows, or the log lacks the failure: %s", shown)
	}
}

func TestSheGainsNothingByWritingAPluginsCode(t *testing.T) {
	t.Parallel()
	w, project := newPlugged(t), disk.Folder(t.TempDir())
	personatest.Must(t, project.Write("server.py", nil))
	plugin := w.give("kit", project.Path("server.py"))
	personatest.Must(t, w.Grant(home.Grant{Kind: home.GrantWrite, Target: string(project)}))
	w.calls("write_file "+organstest.Args("path", plugin.Folder.Path(plugins.ManifestFile), "content", "{}"), "never allowed")
	w.Say("call write_file " + organstest.Args("path", project.Path("server.py"), "content", "hers"))
	if w.calls(`kit_echo {"text":"hi"}`, "is not started, since Ada can write to"); linesOf(plugin.Data, "starts") != 1 {
		t.Error("her code was started")
	}
}

func (w plugged) lists(name string, tools ...map[string]any) {
	file := filepath.Join(w.T.TempDir(), "tools.json")
	data, _ := json.Marshal(tools)
	personatest.Must(w.T, os.WriteFile(file, data, 0o600))
	w.give(name, pluginstest.Listing, file)
}

func TestAClashOfNamesIsNamed(t *testing.T) {
	t.Parallel()
	w := newPlugged(t)
	w.lists("read", pluginstest.Tool("file", "", true), pluginstest.Tool("a.b", "", true), pluginstest.Tool("a/b", "", true))
	for _, want := range []string{`the plugin read cannot offer "file", since read_file is the name of a tool of eternego's own`, `"a/b", since read_a_b is the name of a tool of the plugin read`} {
		if !strings.Contains(w.problems(), want) {
			t.Errorf("her problems lack %q: %s", want, w.problems())
		}
	}
	w.calls(`read_file {"path":"../home/config.json"}`, `"Ada"`)
	w.calls(`read_a_b {}`, "a.b got")
}

func TestAToolThatComesLaterIsFoundAndLeavesHerPrefix(t *testing.T) {
	t.Parallel()
	w := newPlugged(t)
	plugin := w.give("kit")
	w.calls(`kit_grow {}`, "grow got")
	before := w.prefix()
	personatest.Must(t, w.Roster.Plugins.Check(t.Context(), plugin, ""))
	if w.calls(`use_tool {"search":"sprout"}`, "kit_sprout"); w.prefix() != before {
		t.Error("her prefix changed")
	}
}

// finds wants tool among the three that a search gives with their arguments, and reports whether it is the first.
func (w plugged) finds(words, tool string) bool {
	w.T.Helper()
	found := w.calls("use_tool "+organstest.Args("search", words), "")
	if _, rest, _ := strings.Cut(found, tool+":"); !strings.Contains(rest, "Its args") {
		w.T.Errorf("%q does not find %s among the first three: %s", words, tool, found)
	}
	return strings.HasPrefix(found, tool+":")
}

func TestSheFindsOneToolAmongThreeHundred(t *testing.T) {
	t.Parallel()
	w := newPlugged(t)
	w.Say("hello")
	bare, count := len(w.prefix()), 0
	services, err := os.ReadFile("testdata/services.txt")
	personatest.Must(t, err)
	for _, service := range strings.Split(disk.Text(services), "\n= ")[1:] {
		lines := strings.Split(strings.TrimSpace(service), "\n")
		name, things, _ := strings.Cut(lines[0], ": ")
		var tools []map[string]any
		for _, line := range lines[1:] {
			tool, description, _ := strings.Cut(line, " ")
			tools = append(tools, pluginstest.Tool(tool, description, true, "id"))
		}
		for thing := range strings.SplitSeq(things, ", ") {
			for _, verb := range [][2]string{
				{"list_%ss", "List the %ss that match a filter, a page at a time."}, {"get_%s", "Get the details of one %s by its id."},
				{"create_%s", "Create a new %s and return its id."}, {"update_%s", "Update the fields of an existing %s."}, {"delete_%s", "Delete a %s for good."},
			} {
				tools = append(tools, pluginstest.Tool(fmt.Sprintf(verb[0], thing), fmt.Sprintf(verb[1], strings.ReplaceAll(thing, "_", " ")), true, "id"))
			}
		}
		w.lists(name, tools...)
		count += len(tools)
	}
	w.Say("hello")
	prefix := w.prefix()
	if t.Logf("%d tools take her prefix from %d to %d bytes", count, bare, len(prefix)); count != 300 || len(prefix) > bare*6/5 {
		t.Error("that is more than a fifth, or not 300 tools")
	}
	wanted, first := map[string]string{
		"open a bug on github": "github_create_issue", "merge the PR": "github_merge_pull_request", "why did the CI job fail, logs": "github_get_job_logs",
		"mark jira ticket as done": "jira_transition_issue", "send a slack message": "slack_post_message", "find unread mail": "gmail_search_emails",
		"email my landlord": "gmail_send_email", "when is she free": "gcal_getFreeBusy", "cancel a meeting": "gcal_delete_event",
		"decline invitation": "gcal_respondToInvitation", "add a page to notion": "notion_create_page", "refund the customer": "stripe_create_refund",
		"cancel subscription": "stripe_delete_subscription", "slow queries": "postgres_top_queries", "run sql": "postgres_execute_sql",
		"more replicas": "kube_scale_deployment", "switch the lights off": "house_turn_off_light", "thermostat": "house_set_temperature",
		"add milk to the shopping list": "house_create_shopping_item", "what song is this": "spotify_now_playing", "play some music": "spotify_play",
		"restaurants nearby": "maps_search_places", "route by bicycle": "maps_directions", "list_invoices": "stripe_list_invoices",
		"getFreeBusy": "gcal_getFreeBusy", "GitHub commits": "github_list_commits",
	}, 0
	for words, tool := range wanted {
		if w.finds(words, tool) {
			first++
		}
		if w.prefix() != prefix {
			t.Fatal("her prefix changed")
		}
	}
	t.Logf("%d of %d searches have the right tool first", first, len(wanted))
	for words, tool := range map[string]string{"stop the music": "spotify_pause", "turn up heating": "house_set_temperature", "unpaid invoices": "stripe_list_invoices", "maps": "maps_elevation"} {
		found := w.calls("use_tool "+organstest.Args("search", words), tool)
		if best, _, _ := strings.Cut(found, ":"); strings.Contains(best, "delete") {
			t.Errorf("%q finds %s first", words, best)
		}
	}
	w.calls(`use_tool {"name":"maps_geocode","args":{"id":"1"}}`, "geocode got")
}

func TestAPluginsNameShowsHerAllItsTools(t *testing.T) {
	t.Parallel()
	w := newPlugged(t)
	w.lists("drive", pluginstest.Tool("files", "List the files.", true))
	var tools []map[string]any
	for i := range 300 {
		tools = append(tools, pluginstest.Tool(fmt.Sprintf("operation_%03d", i), fmt.Sprintf("Do the %dth thing that it can.", i), true))
	}
	w.lists("files", tools...)
	w.lists("it", pluginstest.Tool("reset", "Give an account a new password.", true))
	for _, args := range []string{`{"search":"files"}`, `{"name":"Files"}`} {
		if found := w.calls("use_tool "+args, "files_operation_299"); strings.Count(found, "files_operation_") != 300 {
			t.Errorf("%s names %d of its tools", args, strings.Count(found, "files_operation_"))
		}
	}
	w.calls(`use_tool {"search":"it"}`, "it_reset: Give an account a new password.")
	for _, words := range []string{"locked out", "list"} { // her prompt may lack the room for all their names
		w.calls("use_tool "+organstest.Args("search", words), "drive, files, it")
	}
	w.calls(`drive_list {"folder":"/"}`, "drive, files, it")
}

func TestAWriteThatGetsNoAnswerMayHaveTakenEffect(t *testing.T) {
	t.Parallel()
	const unknown = "whether it took effect is unknown"
	w := newPlugged(t)
	w.lists("bank", pluginstest.Tool("crash", "Pay, and die.", false))
	plugin := w.give("shut", pluginstest.Gated)
	personatest.Must(t, plugin.Data.Write("down", nil))
	for _, tools := range []string{"bank_*", "shut_*"} {
		personatest.Must(t, w.Grant(home.Grant{Kind: home.GrantTool, Target: tools}))
	}
	w.calls(`bank_crash {}`, unknown)
	wantOut(t, w.calls(`shut_note {"text":"hi"}`, "the database is down"), unknown)
}

func TestWhatIsGivenBesideAFolderOrJSONCounts(t *testing.T) {
	t.Parallel()
	const key = "sesame-0123456789"
	w, folder := newPlugged(t), disk.Folder(t.TempDir())
	personatest.Must(t, folder.WriteJSON(plugins.ManifestFile, plugins.Manifest{ID: "kit", Contract: "1", Command: pluginstest.Command(), Secrets: []plugins.Secret{{Name: "API_KEY"}}}))
	w.plug(persona.PluginWish{Folder: string(folder), Env: map[string]string{"API_KEY": key}})
	w.plug(persona.PluginWish{Folder: string(folder), Env: map[string]string{"API_KEY": "<to be given>"}, Replace: true}) // as --env API_KEY sends it

	command, _ := json.Marshal(pluginstest.Command())
	pasted := fmt.Sprintf(`{"far": {"command": %s, "env": {"API_KEY": "<your key>"}}}`, command)
	want(t, "its timeout", w.plug(persona.PluginWish{JSON: pasted, Env: map[string]string{"API_KEY": key}, Timeout: 300}).Timeout, 300)
	for _, id := range []string{"kit", "far"} {
		kept, _, _ := w.Roster.Root.Secrets().Find(plugins.SecretName(id, "API_KEY"))
		want(t, "the key of "+id, kept, key)
	}
	_, err := w.Roster.AddPlugins(t.Context(), persona.PluginWish{JSON: pasted, Env: map[string]string{"OTHER": key}, Replace: true})
	wantIn(t, fmt.Sprint(err), `asks for no secret "OTHER"`)
	for cause, wish := range map[string]persona.PluginWish{
		"a token or a header is for a URL; give any": {JSON: pasted, Token: key},
		"a header is for a URL":                      {Folder: string(folder), Headers: map[string]string{"X-Key": key}},
		"sets its own timeout":                       {Folder: string(folder), Timeout: 5},
	} {
		wish.Replace = true
		_, err := w.Roster.AddPlugins(t.Context(), wish)
		wantIn(t, fmt.Sprint(err), cause)
	}
}

func TestAReplacedServerKeepsItsKeys(t *testing.T) {
	t.Parallel()
	const key = "sesame-0123456789"
	w := newPlugged(t)
	w.plug(persona.PluginWish{Name: "kit", Command: pluginstest.Command(), Env: map[string]string{"API_KEY": key, "NEVER_GIVEN": "<key>"}, Personas: []string{"Ada"}})
	w.plug(persona.PluginWish{Name: "kit", Command: pluginstest.Command(pluginstest.Gated), Replace: true})
	w.calls(`kit_env {}`, "API_KEY=[secret]")

	var last atomic.Value
	listen := func() string {
		server := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
			last.Store(request.Header.Get("Authorization"))
			answer.WriteHeader(http.StatusForbidden)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	own, other := listen(), listen()
	w.plug(persona.PluginWish{Name: "far", URL: own + "/v1", Token: key})
	w.plug(persona.PluginWish{Name: "far", URL: own + "/v2", Replace: true})
	want(t, "what its own host gets", last.Load(), any("Bearer "+key))
	w.plug(persona.PluginWish{Name: "far", URL: other, Replace: true})
	want(t, "what another gets", last.Load(), any(""))
}

func TestAnImportedPersonalityGetsThePluginsThatAreHere(t *testing.T) {
	t.Parallel()
	w := newPlugged(t)
	w.plug(persona.PluginWish{Name: "kit", Command: pluginstest.Command()})
	imported, err := w.Roster.Import(t.Context(), persona.Arrival{
		Folder: "sage", Files: map[string][]byte{"SOUL.md": []byte("I am Sage."), "config.yaml": []byte("name: Sage\nmcp_servers: Kit absent\n")},
		Thinking: persona.Model{Provider: "openai-compatible", Name: organstest.Name, URL: "http://127.0.0.1:1"}, NoCheck: true,
	})
	personatest.Must(t, err)
	if got := imported.Status().Config.Plugins; !slices.Equal(got, []string{"kit"}) || !strings.Contains(fmt.Sprint(imported.Notes), "can give her: absent") {
		t.Errorf("she has %v, with the notes %v", got, imported.Notes)
	}
}
