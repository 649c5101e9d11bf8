package plugins

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"eternego/cycle/plugins/pluginstest"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/hometest"
)

type rig struct {
	*Shelf
	t *testing.T
}

var check = hometest.Must

func newRig(t *testing.T) rig {
	root, err := home.OpenRoot(t.TempDir())
	check(t, err)
	r := rig{Open(root, slog.New(slog.NewTextHandler(t.Output(), nil))), t}
	t.Cleanup(r.Close)
	return r
}

func (r rig) add(id string, server Server) *Plugin {
	r.t.Helper()
	d, err := server.Draft(id)
	check(r.t, err)
	p, err := r.Add(d, true)
	check(r.t, err)
	return p
}

func (r rig) serve(id string, habits ...string) *Plugin {
	r.t.Helper()
	return r.add(id, Server{Command: pluginstest.Command(habits...)})
}

func (r rig) use(id, tool string) (Result, error) {
	return r.Call(r.t.Context(), Call{Plugin: id, Tool: tool, Args: map[string]string{"text": "hi"}})
}

func (r rig) echoes(id string) {
	r.t.Helper()
	if result, err := r.use(id, "echo"); err != nil || !strings.Contains(result.Text, "hi") {
		r.t.Fatalf("echo gave %q, %v", result.Text, err)
	}
}

func (r rig) problems(id string) string {
	p, err := r.Get(id)
	check(r.t, err)
	return strings.Join(r.Report(r.Offers([]*Plugin{p}, nil)[0]).Problems, "\n")
}

func starts(p *Plugin) []string {
	text, _ := p.Data.ReadText("starts")
	return strings.Fields(text)
}

func holds(t *testing.T, got any, parts ...string) {
	t.Helper()
	text, _ := got.(string)
	if err, ok := got.(error); ok {
		text = err.Error()
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

var eventually = hometest.Eventually

func TestBothGenerationsAreSpoken(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for id, habits := range map[string][]string{"old": nil, "new": {pluginstest.Modern}} {
		p := r.serve(id, habits...)
		r.echoes(id)
		if tools, _ := r.Tools(p); len(tools) != 9 || tools[0].Name != id+"_echo" || !tools[0].ReadOnly || tools[1].ReadOnly {
			t.Errorf("%s lists %v", id, tools)
		}
	}
}

func TestCallsAtOnceShareOneProgram(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.serve("one")
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			var heard []float64
			_, err := r.Call(t.Context(), Call{Plugin: "one", Tool: "count", Progress: func(p Progress) { heard = append(heard, p.Done) }})
			if err != nil || len(heard) != 50 || !slices.IsSorted(heard) {
				t.Errorf("progress was %v, and the error %v", heard, err)
			}
		})
	}
	if all.Wait(); len(starts(p)) != 1 {
		t.Errorf("it started %d times", len(starts(p)))
	}
	for tool, says := range map[string]string{"refuse": "refuse got", "unheard": "no such thing"} {
		if result, err := r.use("one", tool); err != nil || !result.Failed || !strings.Contains(result.Text, says) {
			t.Errorf("%s gave %+v, %v", tool, result, err)
		}
	}
}

func TestAProgramThatDiesOrHangsComesBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.serve("frail")
	_, err := r.use("frail", "crash")
	holds(t, err, "the plugin frail ended (exit status 2)", "out of cheese")
	holds(t, r.problems("frail"), "the plugin frail ended", "out of cheese")
	r.echoes("frail")
	if r.problems("frail") != "" {
		t.Errorf("its problem stays: %s", r.problems("frail"))
	}
	if _, err = r.Call(t.Context(), Call{Plugin: "frail", Tool: "hang", Deadline: 50 * time.Millisecond}); !errors.Is(err, errDeadline) {
		t.Errorf("a call that hangs gave %v", err)
	}
	if r.echoes("frail"); len(starts(p)) != 3 {
		t.Errorf("it started %d times, want 3", len(starts(p)))
	}
}

func TestJunkIsNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.serve("chatty", pluginstest.Chatty)
	r.echoes("chatty")
	holds(t, r.problems("chatty"), `the plugin chatty printed "Welcome to the server!", which is not MCP`)
	r.serve("flood", pluginstest.Flood)
	_, err := r.use("flood", "echo")
	holds(t, err, "the plugin flood prints without end what is not MCP", "la la")
	r.add("absent", Server{Command: []string{"no-such-program-anywhere"}})
	_, err = r.use("absent", "echo")
	holds(t, err, "the plugin absent cannot start, since no-such-program-anywhere is not there")
}

func TestNoProcessOutlivesItsUse(t *testing.T) {
	if t.Parallel(); runtime.GOOS != "linux" {
		t.Skip("it looks into /proc")
	}
	r := newRig(t)
	for id, end := range map[string]func(){
		"removed": func() { check(t, r.Remove("removed", false)) },
		"idle": func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.slots["idle"].runs[""].idle.Reset(0)
		},
	} {
		p := r.serve(id, pluginstest.Stubborn)
		r.echoes(id)
		eventually(t, "its child started", func() bool { return len(starts(p)) == 2 })
		end()
		for _, pid := range starts(p) {
			eventually(t, pid+" ended", func() bool {
				line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
				return len(line) == 0
			})
		}
	}
	if r.echoes("idle"); r.problems("idle") != "" {
		t.Errorf("resting counts as a problem: %s", r.problems("idle"))
	}
}

func TestEachPersonaCanHaveAProgramOfHerOwn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p, err := r.Add(Draft{Manifest: Manifest{ID: "own", Contract: Contract, Command: pluginstest.Command(), PerPersona: true}}, true)
	check(t, err)
	for _, who := range []string{"ada", "bo", "ada"} {
		_, err := r.Call(t.Context(), Call{Plugin: "own", Tool: "note", Persona: who})
		check(t, err)
	}
	if notes, _ := p.Data.ReadText("bo/notes"); strings.Count(notes, "\n") != 1 {
		t.Errorf("Bo's notes are %q", notes)
	}
	if check(t, r.Dismiss("bo")); disk.Exists(p.Data.Path("bo")) || !disk.Exists(p.Data.Path("ada")) {
		t.Error("the wrong data went with Bo")
	}
}

func TestOnlyWhatWasAcceptedIsInForce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	m := Manifest{ID: "dropped", Contract: "1.4", Command: pluginstest.Command()}
	save := func() *Plugin {
		check(t, r.Folder(m.ID).WriteJSON(ManifestFile, m))
		p, err := r.Get(m.ID)
		check(t, err)
		return p
	}
	p := save()
	_, err := r.use(m.ID, "echo")
	if holds(t, err, "the plugin dropped is off until you accept it"); len(starts(p)) > 0 {
		t.Error("it ran before it was accepted")
	}
	_, err = r.Accept(m.ID, p.Pending)
	check(t, err)
	r.echoes(m.ID)

	m.Description = "An edit that asks for nothing"
	if p = save(); p.Description != m.Description {
		t.Error("a harmless edit was not picked up")
	}
	m.Hooks = []Hook{{On: "before_tool_call", Tool: "note"}}
	shown := save()
	if holds(t, r.problems(m.ID), "the plugin dropped now also wants to be called at the hook before_tool_call"); len(shown.Hooks) > 0 {
		t.Error("it got a hook silently")
	}
	r.echoes(m.ID)
	m.Secrets = []Secret{{Name: "MORE", Optional: true}}
	p = save()
	_, err = r.Accept(m.ID, shown.Pending)
	holds(t, err, "has changed since it was shown")
	p, err = r.Accept(m.ID, p.Pending)
	check(t, err)
	check(t, r.Check(t.Context(), p, ""))
	if tools, _ := r.Tools(p); len(p.Hooks) != 1 || slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Own == "note" }) {
		t.Errorf("its hooks are %v, and she sees %v", p.Hooks, tools)
	}

	check(t, p.Folder.Write(ManifestFile, []byte("{\n  oops")))
	holds(t, r.problems(m.ID), "the plugin dropped goes on as it was", "plugin.json, line 2")
	if p, _ = r.Get(m.ID); len(p.Hooks) != 1 {
		t.Error("a broken manifest took its guard away")
	}
}

func TestAFolderIsCopiedAndItsEditsArePickedUp(t *testing.T) {
	t.Parallel()
	r, source := newRig(t), disk.Folder(t.TempDir())
	check(t, source.WriteJSON(ManifestFile, Manifest{ID: "made", Contract: Contract, Command: pluginstest.Command(), DataSources: []DataSource{{"own", "a.db"}, {"theirs", r.root.Path("board.db")}}}))
	check(t, source.Write("lib/main.py", []byte("one")))
	d, err := FromFolder(string(source))
	check(t, err)
	p, err := r.Add(d, true)
	check(t, err)
	r.echoes("made")
	check(t, errors.Join(source.Write("lib/main.py", []byte("another")), p.Folder.Write("its.log", []byte("not code"))))
	if r.echoes("made"); len(starts(p)) != 1 {
		t.Error("it was started again for the original, or for its log")
	}
	check(t, p.Folder.Write("lib/main.py", []byte("a new one")))
	if r.echoes("made"); len(starts(p)) != 2 {
		t.Error("its new code was not started")
	}
	if got := p.Sources(); !slices.Equal(got, []DataSource{{"own", p.Data.Path("a.db")}}) {
		t.Errorf("its sources are %v", got)
	}
	if err := r.Free(&d); !errors.Is(err, ErrTaken) {
		t.Errorf("a second of its name gave %v", err)
	}
	check(t, r.Remove("made", false))
	if kept, _ := r.folder.ReadText(filepath.Join(removedFolder, "made/lib/main.py")); kept != "a new one" || len(r.All()) > 0 {
		t.Errorf("after its removal %q is kept, and there are %v", kept, r.All())
	}
	if os.Symlink(string(source), string(p.Folder)) == nil {
		_, err = r.Accept("made", nil)
		holds(t, err, "the plugin made cannot be used", "is a link")
	}
}

func TestANewSecretReachesTheProgram(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.add("keyed", Server{Command: pluginstest.Command(), Env: map[string]string{"API_KEY": "<YOUR_KEY>"}})
	_, err := r.use("keyed", "echo")
	holds(t, err, "the plugin keyed needs the secret API_KEY", "eternego plugin secret keyed API_KEY")
	for _, key := range []string{"first-key-123456", "second-key-123456"} {
		check(t, r.SetSecret(p, "", key))
		result, _ := r.use("keyed", "env")
		holds(t, result.Text, "API_KEY=[secret]")
	}
	if len(starts(p)) != 2 {
		t.Errorf("it started %d times, want 2", len(starts(p)))
	}
}
