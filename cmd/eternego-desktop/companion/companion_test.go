package companion

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"eternego/cmd/eternego-desktop/system"
	"eternego/home"
	"eternego/home/hometest"
)

// TestMain puts a real eternego on the PATH.
func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "eternego-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if said, err := exec.Command("go", "build", "-C", "../../..", "-ldflags=-s -w", "-o", folder, "./cmd/eternego").CombinedOutput(); err != nil {
		panic(string(said))
	}
	_ = os.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	m.Run()
}

var must = hometest.Must

// machine is a root whose daemon takes a free port.
type machine struct {
	*testing.T
	home.Root
}

func newMachine(t *testing.T) machine {
	root, err := home.OpenRoot(t.TempDir())
	must(t, err)
	t.Setenv("HOME", t.TempDir())
	m := machine{t, root}
	m.listen("127.0.0.1:0")
	t.Cleanup(func() { m.run("daemon", "stop") })
	return m
}

func (m machine) listen(address string) {
	must(m.T, m.WriteJSON("settings.json", map[string]string{"listen": address}))
}

func (m machine) run(args ...string) {
	m.Helper()
	if said, err := exec.Command("eternego", append(args, "--root", string(m.Folder))...).CombinedOutput(); err != nil {
		m.Fatalf("%v: %s", args, said)
	}
}

func (m machine) create(name string) {
	nowhere := httptest.NewServer(http.NotFoundHandler())
	m.Cleanup(nowhere.Close)
	m.run("create", name, "--provider", "openai-compatible", "--model", "none", "--url", nowhere.URL, "--no-check")
}

// desktop records what a real one would show.
type desktop struct {
	opened chan string
	mu     sync.Mutex
	keys   map[system.Key]context.Context
	taken  system.Key
	login  []string
}

func (d *desktop) Open(url string, _, _ int) error { d.opened <- url; return nil }
func (d *desktop) Raise(func(string) bool) bool    { return false }
func (d *desktop) StartsAtLogin() bool             { return d.login != nil }
func (d *desktop) StartAtLogin(with []string) error {
	d.login = with
	return nil
}

func (d *desktop) Bind(ctx context.Context, key system.Key, _ func()) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if before := d.keys[key]; key == d.taken || before != nil && before.Err() == nil {
		return errors.New("another program has it")
	}
	d.keys[key] = ctx
	return nil
}

type session struct {
	machine
	*Companion
	desktop *desktop
	ctx     context.Context
}

func (m machine) begin(command string, taken system.Key) session {
	ctx, quit := context.WithCancel(m.Context())
	d := &desktop{opened: make(chan string, 9), keys: map[system.Key]context.Context{}, taken: taken}
	c, err := Start(ctx, Options{Root: m.Root, Program: filepath.Join(m.TempDir(), "eternego-desktop"), Desktop: d, Quit: quit, Log: io.Discard}, command)
	must(m.T, err)
	m.Cleanup(func() { must(m.T, c.Close()) })
	c.Run(ctx, command)
	return session{m, c, d, ctx}
}

// shows waits until the menu has a line that ends so, or with a ! before it has none.
func (s session) shows(text string) {
	s.Helper()
	text, none := strings.CutPrefix(text, "!")
	ctx, done := context.WithTimeout(s.ctx, time.Minute)
	defer done()
	for slices.ContainsFunc(slices.Concat(s.Menu().Groups...), func(line Line) bool { return strings.HasSuffix(line.Text, text) }) == none {
		if !s.AwaitChange(ctx) {
			s.Fatalf("%q in the menu is not %t: %v", text, !none, s.Menu().Groups)
		}
	}
}

func read(t *testing.T, response *http.Response, err error) string {
	t.Helper()
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return fmt.Sprint(response.StatusCode, " ", html.UnescapeString(string(body)))
}

// visit follows a link as a new browser does.
func visit(t *testing.T, link string) string {
	t.Helper()
	jar, _ := cookiejar.New(nil)
	response, err := (&http.Client{Jar: jar}).Get(link)
	return read(t, response, err)
}

func (s session) expect(page, want string) {
	s.Helper()
	if !strings.Contains(page, want) {
		s.Errorf("there is no %q in %s%s", want, page[:4], page[max(0, strings.Index(page, "<body")):])
	}
}

// submit sends the settings form, with fields given as names and values.
func (s session) submit(want string, fields ...string) {
	s.Helper()
	form := url.Values{"key": {s.door.Key}}
	for pair := range slices.Chunk(fields, 2) {
		form.Set(pair[0], pair[1])
	}
	response, err := http.PostForm(s.door.URL+"/settings", form)
	s.expect(read(s.T, response, err), want)
}

func TestItStartsTheLocalDaemonAndFollowsIt(t *testing.T) {
	m := newMachine(t)
	m.create("Ada")
	s := m.begin(Quick, 0)
	s.expect(visit(t, <-s.desktop.opened), "<title>Ada · Quick chat")
	s.shows("Local: on this computer")
	s.shows("Ada · active")
	m.run("hibernate", "Ada")
	s.shows("Ada · hibernating")
	m.create("Bea")
	s.shows("Bea · active")
	m.run("delete", "Bea", "--yes")
	s.shows("!Bea · active")

	m.run("daemon", "stop")
	s.shows("Disconnected: eternego is not running")
	s.shows("!Ada · hibernating")
	s.Obey(s.ctx, Panel)
	s.expect(visit(t, <-s.desktop.opened), "<title>Ada · Chat")
	s.shows("Ada · hibernating")
}

func TestADaemonThatCannotStartIsExplained(t *testing.T) {
	m := newMachine(t)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token went to a program that daemon.json does not name")
		}
		_, _ = io.WriteString(w, `{"pid":1}`)
	}))
	t.Cleanup(other.Close)
	m.listen(other.Listener.Addr().String())
	must(t, errors.Join(m.Write("token", []byte("secret")), m.Announce(home.Daemon{URL: other.URL, PID: 2})))
	s := m.begin(Panel, 0)
	s.expect(visit(t, <-s.desktop.opened), "is already in use by another program")
}

func TestARemoteDaemon(t *testing.T) {
	keyring.MockInit()
	far, near := newMachine(t), newMachine(t)
	far.create("Ada")
	far.run("daemon", "start")
	address := far.Daemon().URL
	host := strings.TrimPrefix(address, "http://")
	token, err := far.Token()
	must(t, err)
	s := near.begin(Settings, 0)
	<-s.desktop.opened

	elsewhere := httptest.NewServer(http.RedirectHandler(address, http.StatusFound))
	defer elsewhere.Close()
	for _, wrong := range [][3]string{
		{address, "wrong", "does not take this token"}, {address, "two words", "not a token"}, {address, "", "has no token"},
		{"ftp://" + host, token, "not an address"}, {"", token, "not an address"}, {"http://me:pw@" + host, token, "no name or password"},
		{elsewhere.URL, token, "sends its callers to"},
	} {
		s.submit(wrong[2], "where", "remote", "address", wrong[0], "token", wrong[1])
	}
	s.submit("That works: Ada lives there", "do", "test", "where", "remote", "address", address, "token", token)
	keyring.MockInitWithError(errors.New("it is locked"))
	s.submit("The keychain cannot be used", "where", "remote", "address", address, "token", token)
	if kept, err := readSettings(near.Root); kept.URL != "" || err != nil {
		t.Fatalf("what failed or was only tested is saved: %v %v", kept, err)
	}

	keyring.MockInit()
	s.submit("Saved.", "where", "remote", "address", " "+address+"/persona/ada/chat?at=1 ", "token", token+"\r\n")
	s.shows("Connected to " + host)
	s.Obey(s.ctx, Panel)
	link := <-s.desktop.opened
	s.expect(visit(t, link), "<title>Ada · Chat")
	must(t, filepath.WalkDir(string(near.Folder), func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data)+link, token) {
			t.Errorf("the token is in %s or in %s", path, link)
		}
		return err
	}))
	s.submit("has no token", "do", "test", "where", "remote", "address", elsewhere.URL)

	far.run("daemon", "stop")
	s.shows("Disconnected from " + host)
	s.Obey(s.ctx, Quick)
	s.expect(visit(t, <-s.desktop.opened), "does not answer")
	s.submit("Saved.", "where", "remote", "address", address, "login", "on")
	far.run("daemon", "start", "--listen", host)
	s.shows("Ada · active")
	if near.Daemon().URL != "" {
		t.Error("a local daemon was started")
	}

	s.submit("Local: on this computer", "where", "local")
	if _, err := keyring.Get(keychainName, address); !errors.Is(err, keyring.ErrNotFound) {
		t.Errorf("the token of a daemon that is no longer used gives %v", err)
	}
}

func TestSettingsThatDoNotParseStartNoDaemon(t *testing.T) {
	m := newMachine(t)
	must(t, errors.Join(folder(m.Root).Make(), folder(m.Root).Write(settingsFile, []byte(`{"url": `))))
	s := m.begin(Panel, 0)
	if s.expect(visit(t, <-s.desktop.opened), "settings.json"); m.Daemon().URL != "" {
		t.Error("a local daemon was started")
	}
}

func TestThereIsOneCompanionAndItsPageIsThePersonsAlone(t *testing.T) {
	s := newMachine(t).begin(Settings, system.Slash)
	link := <-s.desktop.opened
	s.expect(visit(t, link), "another program has it. In your desktop's keyboard settings")
	s.shows("A shortcut is not available…")
	for _, refused := range []string{link, s.door.URL + "/settings", s.door.URL + "/command?command=quit&key=" + s.door.Key} {
		if page := visit(t, refused); !strings.HasPrefix(page, "403") || strings.Contains(page, s.door.Key) {
			t.Errorf("%s gave %s", refused, page)
		}
	}
	s.submit("403", "key", "", "do", Quit)

	s.submit("Saved.", "login", "on")
	if s.shows("!A shortcut is not available…"); s.desktop.keys[system.Space].Err() == nil || !slices.Contains(s.desktop.login, Tray) {
		t.Errorf("a shortcut is still held, or at login it runs %v", s.desktop.login)
	}
	s.submit("Saved.", "shortcuts", "on")
	s.submit("Saved.", "shortcuts", "on")
	if s.shows("Open eternego (" + system.Space.String() + ")"); s.desktop.login != nil {
		t.Error("it still starts at login")
	}

	for _, command := range []string{Quick, Quit} {
		if second, err := Start(t.Context(), Options{Root: s.Root}, command); second != nil || err != nil {
			t.Fatalf("a second companion is %v (%v)", second, err)
		}
	}
	if s.expect(<-s.desktop.opened, "/signin/quick?code="); s.ctx.Err() == nil {
		t.Error("the first did not quit")
	}
}

func TestACrowdListsFirstWhoNeedsThePerson(t *testing.T) {
	crowd := slices.Repeat([]glance{{Name: "Ada", Status: "active"}}, 1000)
	crowd[500], crowd[900] = glance{Name: "Bea\n\t" + strings.Repeat("é", 99), Status: "sick"}, glance{"c", "Cy", "active", 2, true}
	lines := personaLines(crowd)
	if lines[0] != (Line{"Cy · active · a question waits · 2 unread", chatWith + "c"}) || lines[1].Text != "Bea "+strings.Repeat("é", 35)+"… · sick" || lines[listed].Text != "and 988 more…" {
		t.Errorf("the menu is %v", lines)
	}
}
