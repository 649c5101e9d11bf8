//go:build real

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"eternego/cycle/plugins/pluginstest"
	"eternego/home"
	"eternego/panel/api"
	"eternego/persona/personatest"
)

func TestRealPluginPages(t *testing.T) {
	v := visitAda(t)
	v.visit("settings/plugins")
	v.see("#plugins", "There is none here yet")
	v.openAdmin()

	v.press("#add-plugin summary")
	v.fill("#new-plugin [name=line]", `"`+strings.Join(pluginstest.Command(), `" "`)+`"`)
	v.press("#new-plugin button")
	v.see("#new-plugin .error", "needs a name")
	v.fill("#new-plugin [name=name]", "notes")
	v.press("#new-plugin button")
	v.see("#plugin-notes .notice", "run, with your rights")

	command, _ := json.Marshal(pluginstest.Command())
	v.press("#paste-plugins summary")
	v.fill("#pasted-plugins textarea", `{"mcpServers": {"Weather": {"command": `+string(command)+`, "env": {"WEATHER_KEY": "<YOUR_KEY>"}}}}`)
	v.press("#pasted-plugins button")
	v.press("#plugin-weather .notice button")
	v.see("#plugin-weather .notice", "needs a secret")
	v.inspect("admin-plugins")
	v.fill("#plugin-weather [name=value]", "a-key-for-the-weather")
	v.press("#plugin-weather form button")
	v.see("#plugin-weather .tag", "ready")
	v.press("#plugin-notes .notice button")
	v.see("#plugin-notes .tag", "ready")

	v.visit("settings/plugins")
	v.press("#plugins .row > button")
	v.see("#plugins .tag.good", "hers")
	v.press("#tools-notes summary")
	v.inspect("settings-plugins")
	v.uses(`notes_echo {"text":"from the panel"}`, "echo got")
}

// TestRealPluginSignIn signs in to the example server of MCP's TypeScript SDK, which has OAuth.
func TestRealPluginSignIn(t *testing.T) {
	var ports [2]string
	for i := range ports {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		personatest.Must(t, err)
		_, ports[i], _ = net.SplitHostPort(free.Addr().String())
		personatest.Must(t, free.Close())
	}
	example := filepath.Join(os.Getenv("ETERNEGO_MCP"), "node_modules/@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js")
	server := exec.CommandContext(t.Context(), "node", example, "--oauth", "--oauth-strict")
	server.Env = append(server.Environ(), "MCP_PORT="+ports[0], "MCP_AUTH_PORT="+ports[1])
	said, err := server.StdoutPipe()
	personatest.Must(t, errors.Join(err, server.Start()))
	t.Cleanup(func() { _ = server.Wait() })
	for lines, up := bufio.NewScanner(said), 0; up < 2; up += strings.Count(lines.Text(), "listening on port") {
		if !lines.Scan() {
			t.Fatalf("%s did not start; `make check-real` installs it", example)
		}
	}

	v := visitAda(t)
	v.openAdmin()
	v.press("#add-plugin summary")
	v.fill("#new-plugin [name=line]", "http://localhost:"+ports[0]+"/mcp")
	v.fill("#new-plugin [name=name]", "demo")
	v.press("#new-plugin button")
	v.press("#plugin-demo .notice button")
	v.see("#plugin-demo .notice", "wants you to sign in")
	v.press("#plugin-demo .notice button")
	v.see("#landing-demo", "Open its sign-in page")
	v.inspect("admin-sign-in")
	response, err := http.Get(evaluate[string](v.tab, `document.querySelector("#landing-demo a").href`))
	personatest.Must(t, err)
	personatest.Must(t, response.Body.Close())
	v.press("#landing-demo button")
	v.see("#plugin-demo .tag", "ready")
	v.post("/plugins", api.PluginSwitch{Plugin: "demo", Allowed: true}, nil)
	v.post("/grant", home.Grant{Kind: home.GrantTool, Target: "demo_*"}, nil)
	v.uses(`demo_greet {"name":"Ada"}`, "Hello, Ada")
}

func (v visitor) openAdmin() {
	v.Helper()
	personatest.Must(v.T, os.WriteFile(filepath.Join(v.her.Home, "..", "..", "..", "settings.json"), []byte(`{"admin_enabled": true}`), 0o600))
	v.do(chromedp.Navigate(v.panel + "/admin"))
}

func (v visitor) uses(call, want string) {
	v.Helper()
	v.say("call " + call)
	if heard := v.mind.Heard(); !strings.Contains(heard[len(heard)-1].Last().Text, want) {
		v.Errorf("%s gave %q", call, heard[len(heard)-1].Last().Text)
	}
}
