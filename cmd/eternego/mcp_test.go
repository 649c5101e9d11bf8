package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"eternego/home"
	"eternego/persona"
	"eternego/persona/personatest"
)

func TestMCPOverStdio(t *testing.T) {
	must := func(err error) { t.Helper(); personatest.Must(t, err) }
	root, err := home.OpenRoot(t.TempDir())
	must(err)
	t.Setenv("HOME", root.Path("user"))
	command := func(env ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "eternego", "mcp", "--listen", "127.0.0.1:0")
		cmd.Env = append(append(os.Environ(), "ETERNEGO_HOME="+root.Path()), env...)
		return cmd
	}
	connect := func(protocol string, env ...string) *mcp.ClientSession {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: command(env...)}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
		must(err)
		return session
	}
	expect := func(session *mcp.ClientSession, tool string, args map[string]any, says string) {
		t.Helper()
		var text string
		if got, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args}); err != nil {
			text = err.Error()
		} else {
			text = got.Content[0].(*mcp.TextContent).Text
		}
		if !strings.Contains(text, says) {
			t.Errorf("%s gave %s, want %q", tool, text, says)
		}
	}

	local := connect("2025-06-18")
	daemon, started := running(t.Context(), root)
	if !started {
		t.Fatal("it started no daemon")
	}
	defer func() { must(stopDaemon(t.Context(), root)) }()
	expect(local, "create_project", map[string]any{"name": "Garden"}, `"name":"Garden"`)
	expect(local, "ask_persona", map[string]any{"message": "hello"}, "unknown tool")

	piped := command()
	piped.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"projects"}}
`)
	if out, err := piped.Output(); err != nil || strings.Count(string(out), "\n") != 2 || !strings.Contains(string(out), "Garden") {
		t.Errorf("requests in a pipe gave %v: %s", err, out)
	}

	var minted persona.MintedKey
	must(daemon.Post(t.Context(), "/api/keys", persona.KeyWish{Name: "Reader", ReadOnly: true}, &minted))
	far := connect("2026-07-28", "ETERNEGO_KEY="+minted.Key, "ETERNEGO_URL="+daemon.URL, "ETERNEGO_TOKEN="+daemon.Token, "ETERNEGO_HOME="+t.TempDir())
	if listed, err := far.ListTools(t.Context(), nil); err != nil || len(listed.Tools) != len(minted.Tools) || !listed.Tools[0].Annotations.ReadOnlyHint {
		t.Errorf("the tools are %v, %v", listed, err)
	}
	expect(far, "projects", nil, "Garden")
	expect(far, "file_todo", map[string]any{"title": "Sow"}, "unknown tool")
	must(daemon.Post(t.Context(), "/api/keys/reader/revoke", nil, nil))
	expect(far, "projects", nil, "it was revoked")
	must(far.Close())
	for says, env := range map[string][]string{
		"it was revoked": {"ETERNEGO_KEY=" + minted.Key, "ETERNEGO_URL=" + daemon.URL}, "needs a key": {"ETERNEGO_URL=" + daemon.URL},
	} {
		if out, err := command(env...).CombinedOutput(); err == nil || !strings.Contains(string(out), says) {
			t.Errorf("it ended with %v: %s", err, out)
		}
	}

	// A client outlives the daemon, also one that comes back on another port.
	must(stopDaemon(t.Context(), root))
	expect(local, "projects", nil, "eternego is not running")
	must(connect("").Close())
	expect(local, "file_todo", map[string]any{"title": "Sow"}, `"id":1`)
	must(local.Close())
}
