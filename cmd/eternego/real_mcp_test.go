//go:build real

package main

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"eternego/cycle"
	"eternego/home"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
	"eternego/persona/personatest"
)

// It needs Node.js, and in ETERNEGO_MCP a folder where @modelcontextprotocol/client and @modelcontextprotocol/sdk are installed.
func TestRealTypeScriptMCPClients(t *testing.T) {
	mind := model.New(func(model.Heard) model.Answer { return model.Say("Hello from Ada.") }).Serve()
	t.Cleanup(mind.Close)
	root, err := home.OpenRoot(t.TempDir())
	personatest.Must(t, err)
	process, daemon := startDaemon(t, root, "127.0.0.1:0")
	t.Cleanup(func() { _, _ = process.Process.Kill(), process.Wait() })
	creation := api.Creation{Name: "Ada", ThinkingProvider: "openai-compatible", ThinkingModel: model.Name, ThinkingURL: mind.URL, NoCheck: true}
	personatest.Must(t, daemon.Post(t.Context(), "/api/persona/create", creation, nil))
	personatest.Must(t, daemon.Turn(t.Context(), client.Hers("", "/turn"), api.Talk{Message: "My bees are called Zelda."}, func(cycle.Event) {}))
	var minted persona.MintedKey
	ada := map[string]bool{"Ada": true}
	personatest.Must(t, daemon.Post(t.Context(), "/api/keys", persona.KeyWish{Name: "Editor", KeySwitches: persona.KeySwitches{Ask: ada, Search: ada}}, &minted))

	cmd := exec.CommandContext(t.Context(), "node", "testdata/mcp-clients.mjs")
	cmd.Env = append(cmd.Environ(), "DAEMON="+daemon.URL, "KEY="+minted.Key, "ROOT="+root.Path())
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "6 rounds") {
		t.Fatalf("%v\n%s", err, out[max(0, len(out)-3000):])
	}
}

func TestRealKeysPage(t *testing.T) {
	v := visitAda(t)
	v.create("Bea")
	v.do(chromedp.Navigate(v.panel + "/board/settings"))
	v.press("#assistants a")
	v.see("#keys", "There is no key yet")
	v.inspect("keys-none")
	for _, wish := range []persona.KeyWish{{Name: markup}, {Name: "Phone", ReadOnly: true, Days: 30}} {
		personatest.Must(t, v.Post(t.Context(), "/api/keys", wish, nil))
	}
	v.fill("#mint [name=name]", "phone\r")
	v.see("#mint .error", "already")
	v.fill("#mint [name=name]", "My editor\r")
	v.see("#minted", "Bearer etk_")
	v.see("#keys", "My editor")
	v.inspect("keys-minted")

	// The settings work as they are shown.
	shown := evaluate[[]string](v.tab, `[...document.querySelectorAll("#minted pre")].map(e => e.textContent)`)
	var settings struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	personatest.Must(t, json.Unmarshal([]byte(shown[1]), &settings))
	server := settings.MCPServers["eternego"]
	cmd := exec.CommandContext(t.Context(), server.Command, server.Args...)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	for name, value := range server.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if server.Env["ETERNEGO_HOME"] != v.root.Path() || server.Env["ETERNEGO_KEY"] != shown[0] || !strings.Contains(shown[2], v.URL+"/mcp") {
		t.Fatalf("the settings are %s", shown)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	personatest.Must(t, err)
	defer session.Close() //nolint:errcheck // the test is over

	evaluate[int](v.tab, `window.shut = new Promise(done => document.querySelector("#minted").addEventListener("close", done)), 0`)
	v.press("#minted .primary")
	evaluate[int](v.tab, "shut.then(() => 0)") // it comes some time after the dialog has gone
	v.see("#keys", markup)
	if evaluate[bool](v.tab, "document.body.innerHTML.includes(%q)", shown[0]) {
		t.Error("the key is still in the page")
	}
	v.inspect("keys")
	v.press("#connect summary")
	v.see("#connect", "Bearer YOUR-KEY")
	v.press("#keys .row:first-child .button")
	v.press(`[name="ask.` + v.her.ID + `"]`)
	v.press(`#switches section:last-of-type [data-all=off]`)
	v.press(`[name="tools.file_todo"]`)
	v.press("#switches .primary")
	v.see(".lead", "15 of the board's 34 tools; may ask Ada")
	evaluate[int](v.tab, `document.querySelector("#scroll").scrollTop = 0`)
	v.inspect("keys-one")
	if listed, err := session.ListTools(t.Context(), nil); err != nil || len(listed.Tools) != 16 {
		t.Errorf("the tools are %v, %v", listed, err)
	}
	v.press(".back a")
	v.see("#keys", "last used today")
	v.press("#keys .row:first-child .danger")
	v.see("#outcome", "revoked")
	if _, err := session.ListTools(t.Context(), nil); err == nil {
		t.Error("a revoked key still lists tools")
	}
}

func TestRealKeysPageGivesBackNothingThatWasTakenMeanwhile(t *testing.T) {
	v := visitAda(t)
	var key persona.ClientKey
	her := func(on bool) map[string]bool { return map[string]bool{"Ada": on} }
	personatest.Must(t, v.Post(t.Context(), "/api/keys", persona.KeyWish{Name: "editor", KeySwitches: persona.KeySwitches{Search: her(true)}}, &key))
	v.do(chromedp.Navigate(v.panel + "/keys/" + key.ID))
	v.press(`[name^="ask."]`)
	personatest.Must(t, v.Post(t.Context(), "/api/keys/editor", persona.KeySwitches{Search: her(false)}, nil))
	v.saved("#switches .primary", "saved")
	personatest.Must(t, v.Get(t.Context(), "/api/keys/editor", &key))
	if len(key.Ask) != 1 || len(key.Search) != 0 {
		t.Errorf("the key has %s", key.Reach())
	}
}
