// Package hookstest gives a test a real plugin whose tools are functions of the test. Its
// program is the test binary, which passes its input and output on to a socket of the test's.
package hookstest

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"eternego/cycle/plugins"
	"eternego/persona/personatest"
)

const relayTo = "ETERNEGO_TEST_RELAY"

func init() {
	address := os.Getenv(relayTo)
	if address == "" {
		return
	}
	conn, err := net.Dial("tcp", address)
	if err != nil {
		os.Exit(1)
	}
	go func() {
		_, _ = io.Copy(conn, os.Stdin)
		os.Exit(0)
	}()
	_, _ = io.Copy(os.Stdout, conn)
	os.Exit(0)
}

// Call is one call of a tool.
type Call struct {
	context.Context
	Raw json.RawMessage
	In  map[string]any
	Say func(string) // as progress
}

// Tools are a plugin's, by name.
type Tools map[string]func(Call) (string, error)

// Answer is a tool that always says the same.
func Answer(text string) func(Call) (string, error) {
	return func(Call) (string, error) { return text, nil }
}

// Hang is a tool that never answers.
func Hang(call Call) (string, error) {
	<-call.Done()
	return "", call.Err()
}

// Plugin is one that has been put on a World's shelf.
type Plugin struct {
	plugins.Manifest
	world *personatest.World

	mu    sync.Mutex
	tools Tools
	calls []Call
}

// Plug accepts a plugin, and allows it for the World's persona if there is one. Each hook's tool is named as its point is.
func Plug(w *personatest.World, manifest plugins.Manifest, tools Tools) *Plugin {
	t := w.T
	t.Helper()
	p := &Plugin{Manifest: manifest, world: w, tools: tools}
	for i, hook := range p.Hooks {
		p.Hooks[i].Tool = hook.On
	}
	if p.Contract = plugins.Contract; tools != nil {
		self, err := os.Executable()
		personatest.Must(t, err)
		p.Command, p.Env = []string{self}, map[string]string{relayTo: p.serve(t), "GORACE": "atexit_sleep_ms=0"}
	}
	p.Save()
	if w.Home != nil {
		personatest.Must(t, w.AllowPlugin(p.ID, true))
	}
	return p
}

// Save writes its Manifest as it is now, and accepts that.
func (p *Plugin) Save() {
	p.world.T.Helper()
	shelf := p.world.Roster.Plugins
	personatest.Must(p.world.T, shelf.Folder(p.ID).WriteJSON(plugins.ManifestFile, p.Manifest))
	_, err := shelf.Accept(p.ID, nil)
	personatest.Must(p.world.T, err)
}

// Set replaces one of its tools.
func (p *Plugin) Set(name string, tool func(Call) (string, error)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tools[name] = tool
}

// Heard returns what each call of its tools was given, in order.
func (p *Plugin) Heard() (all []map[string]any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, call := range p.calls {
		all = append(all, call.In)
	}
	return all
}

func (p *Plugin) serve(t *testing.T) (address string) {
	server := mcp.NewServer(&mcp.Implementation{Name: p.ID}, nil)
	for name := range p.tools {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]string{"type": "object"}}, p.run)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	personatest.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = server.Connect(context.Background(), &mcp.IOTransport{Reader: conn, Writer: conn}, nil) // the session ends with the program
		}
	}()
	return listener.Addr().String()
}

func (p *Plugin) run(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := Call{Context: ctx, Raw: request.Params.Arguments, Say: func(message string) {
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Message: message}) // its caller may have gone
	}}
	if err := json.Unmarshal(call.Raw, &call.In); err != nil {
		return nil, err
	}
	p.mu.Lock()
	tool := p.tools[request.Params.Name]
	p.calls = append(p.calls, call)
	p.mu.Unlock()
	text, err := tool(call)
	if err != nil {
		text = err.Error()
	}
	return &mcp.CallToolResult{IsError: err != nil, Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
}
