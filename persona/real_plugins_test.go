//go:build real

package persona_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"eternego/cycle/plugins"
	"eternego/home"
	"eternego/home/disk"
	"eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

// servers is the folder where the MCP project's servers are installed: those of npm in node_modules, and those of PyPI in the environment py.
func servers(t *testing.T) disk.Folder {
	if os.Getenv("ETERNEGO_MCP") == "" {
		t.Fatal("ETERNEGO_MCP names no folder; `make check-real` sets it")
	}
	return disk.Folder(os.Getenv("ETERNEGO_MCP"))
}

func (w plugged) works(wish persona.PluginWish) {
	w.T.Helper()
	wish.Personas = []string{"Ada"}
	if w.plug(wish); w.problems() != "" {
		w.T.Fatal(w.problems())
	}
}

func TestRealReferenceServers(t *testing.T) {
	w, in, files := newPlugged(t), servers(t), disk.Folder(t.TempDir())
	personatest.Must(t, files.Write("list.txt", []byte("eggs and flour")))
	w.works(persona.PluginWish{Name: "everything", Command: []string{in.Path("node_modules/.bin/mcp-server-everything")}, Env: map[string]string{"API_KEY": "a-planted-key"}})
	w.works(persona.PluginWish{Name: "files", Command: []string{in.Path("node_modules/.bin/mcp-server-filesystem"), string(files)}})
	w.works(persona.PluginWish{Name: "time", Command: []string{in.Path("py/bin/mcp-server-time")}})
	w.works(persona.PluginWish{Name: "memory", Command: []string{"node", in.Path("node_modules/old-memory/dist/index.js")}}) // of 2024

	w.calls(`everything_get-sum {"a":2,"b":3}`, "5")
	w.calls(`everything_get-env {}`, `"API_KEY": "[secret]"`)
	w.calls(`everything_get-tiny-image {}`, "image/png, kept in your workspace")
	w.calls(`everything_trigger-long-running-operation {"duration":1,"steps":2}`, "completed")
	w.calls("files_read_text_file "+organstest.Args("path", files.Path("list.txt")), "eggs and flour")
	w.calls("files_write_file "+organstest.Args("path", files.Path("new.txt"), "content", "milk"), "waiting for approval")
	w.agrees(persona.Once)
	if text, _ := files.ReadText("new.txt"); text != "milk" {
		t.Errorf("the file holds %q", text)
	}
	w.calls(`time_get_current_time {"timezone":"Europe/Lisbon"}`, "Europe/Lisbon")
	w.calls(`memory_read_graph {}`, "waiting for approval")
	if w.agrees(persona.Once); !strings.Contains(w.LastRequest().Last().Text, "entities") {
		t.Errorf("the old server gave %q", w.LastRequest().Last().Text)
	}
	for words, tool := range map[string]string{"add two numbers": "everything_get-sum", "what time is it in Tokyo": "time_get_current_time", "rename a file": "files_move_file", "make a folder": "files_create_directory"} {
		w.finds(words, tool)
	}
}

func TestRealReferenceServerOverHTTP(t *testing.T) {
	w := newPlugged(t)
	for transport, path := range map[string]string{"streamableHttp": "/mcp", "sse": "/sse"} {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		personatest.Must(t, err)
		personatest.Must(t, free.Close())
		name := strings.ToLower(transport)
		for round := range 2 { // the second is a restart
			server := exec.Command(servers(t).Path("node_modules/.bin/mcp-server-everything"), transport)
			server.Env = append(server.Environ(), fmt.Sprint("PORT=", free.Addr().(*net.TCPAddr).Port))
			said := new(lockedLog)
			server.Stdout, server.Stderr = said, said
			personatest.Must(t, server.Start())
			stop := func() { _, _ = server.Process.Kill(), server.Wait() }
			t.Cleanup(stop)
			for began, up := time.Now(), false; !up && time.Since(began) < time.Minute; time.Sleep(50 * time.Millisecond) {
				said.Lock()
				up = strings.Contains(string(said.text), "on port")
				said.Unlock()
			}
			if round == 0 {
				w.works(persona.PluginWish{Name: name, URL: "http://" + free.Addr().String() + path})
			}
			w.calls(fmt.Sprintf(`%s_echo {"message":"round %d"}`, name, round), fmt.Sprint("Echo: round ", round))
			stop()
		}
	}
}

func TestRealBrowser(t *testing.T) {
	var intrusions atomic.Int32
	router := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { intrusions.Add(1) }))
	defer router.Close()
	stun, err := net.ListenPacket("udp", "127.0.0.1:0")
	personatest.Must(t, err)
	defer func() { _ = stun.Close() }()
	go func() {
		if _, _, err := stun.ReadFrom(make([]byte, 1500)); err == nil {
			t.Error("a page's WebRTC reached a private address")
		}
	}()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			http.Redirect(w, r, router.URL, http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		page := `<title>Ferries</title><form action="/times"><label>Harbour <input name="to"></label><button>Look up</button></form>`
		if r.FormValue("to") == "Hvar" {
			page = "<title>Times</title><h1>The last ferry leaves at 21:40</h1>"
		}
		_, _ = fmt.Fprintf(w, `%s<img src="%s/a"><script>fetch("%[2]s/b", {method: "POST"}); new WebSocket("%[2]s".replace("http", "ws"))</script>`, page, router.URL)
		_, _ = fmt.Fprintf(w, `<script>const peer = new RTCPeerConnection({iceServers: [{urls: "stun:%s"}]});
			peer.createDataChannel(""); peer.setLocalDescription()</script>`, stun.LocalAddr())
	}))
	defer site.Close()
	w := newPlugged(t, func(o *persona.Options) { // the browser's own errands on the internet go nowhere
		o.Net.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
		o.Net.Resolve = func(_ context.Context, _, host string) ([]netip.Addr, error) {
			address, err := netip.ParseAddr(host)
			return []netip.Addr{address}, err
		}
	})
	browser, err := plugins.Browser("", os.Getenv("ETERNEGO_CHROMIUM"))
	personatest.Must(t, err)
	// The installed copy stands in for the one that npx would fetch.
	browser.Command = append([]string{servers(t).Path("node_modules/.bin/playwright-mcp")}, browser.Command[4:]...)
	plugin, err := w.Roster.Plugins.Add(browser, true)
	personatest.Must(t, err)
	personatest.Must(t, w.Roster.Plugins.Check(t.Context(), plugin, w.ID()))
	personatest.Must(t, w.AllowPlugin(plugin.ID, true))

	step := 0
	w.Model.Follow(func(h organstest.Heard) organstest.Answer {
		last := h.Last().Text
		ref := func(of string) string { return regexp.MustCompile(of + `.*?\[ref=(\w+)`).FindStringSubmatch(last)[1] }
		switch step++; step {
		case 1:
			return organstest.Call("playwright_browser_navigate", organstest.Args("url", site.URL))
		case 3, 5:
			return organstest.Call("playwright_browser_snapshot", "{}")
		case 4:
			return organstest.Call("playwright_browser_type", organstest.Args("target", ref("textbox"), "text", "Hvar", "submit", true))
		case 6:
			return organstest.Call("playwright_browser_take_screenshot", `{"filename":"x.png","scale":"css","type":"png"}`, "playwright_browser_run_code_unsafe", `{"code":"1"}`)
		case 7:
			return organstest.Call("playwright_browser_navigate", organstest.Args("url", site.URL+"/away"))
		}
		return organstest.Say("So far.")
	})
	w.Say("When is the last ferry to Hvar? See " + site.URL)
	w.agrees(persona.ForTask)
	seen := w.LastRequest().Text()
	for _, want := range []string{"21:40", "image/png, kept in your workspace", "no tool called playwright_browser_run_code_unsafe", "eternego grant private " + router.Listener.Addr().String()} {
		if !strings.Contains(seen, want) {
			t.Errorf("she did not see %q", want)
		}
	}
	if open, _ := w.Questions(); len(open) > 0 {
		t.Errorf("a second question: %v", open)
	}
	w.Model.Follow(organstest.InOrder(organstest.Call("playwright_browser_navigate", organstest.Args("url", router.URL))))
	personatest.Must(t, w.Grant(home.Grant{Kind: home.GrantTool, Target: "playwright_*"}))
	if w.Say("And the router?"); intrusions.Load() != 0 {
		t.Errorf("a private address had %d requests that nobody allowed", intrusions.Load())
	}
	if question := w.agrees(persona.Once); !strings.Contains(question, "a private address") || intrusions.Load() == 0 {
		t.Errorf("after a yes to %q it had no request", question)
	}
}
