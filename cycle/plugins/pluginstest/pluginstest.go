// Package pluginstest is an MCP server for tests. Any program that imports it becomes that server when it is started as Command says.
package pluginstest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const mark = "-as-mcp-server"

// The habits that a server can have.
const (
	Chatty   = "chatty"   // prints a banner on its standard output
	Flood    = "flood"    // prints nothing else, without end
	Modern   = "modern"   // speaks only the stateless generation; without it, it never answers that one's probe
	Stubborn = "stubborn" // has a child, and outlives its standard input
	Gated    = "gated"    // dies at its start while its data folder has a file named down
	Listing  = "listing"  // lists the tools in the file that the next word names
)

// Command returns the command that starts the server. Each start adds a line with its pid to the file starts in its data folder.
func Command(habits ...string) []string {
	program, _ := os.Executable() // without one the test fails at the start
	return append([]string{program, mark}, habits...)
}

func init() {
	if len(os.Args) > 1 && os.Args[1] == mark {
		serve(os.Args[2:])
		os.Exit(0)
	}
}

type object = map[string]any

// Tool returns a tool as a server lists it, with a required text for each of args.
func Tool(name, description string, readOnly bool, args ...string) map[string]any {
	properties := object{}
	for _, arg := range args {
		properties[arg] = object{"type": "string"}
	}
	schema := object{"type": "object", "properties": properties, "required": append([]string{}, args...)}
	return object{"name": name, "description": description, "inputSchema": schema, "annotations": object{"readOnlyHint": readOnly}}
}

func record(file string, line any) {
	if log, err := os.OpenFile(os.Getenv("ETERNEGO_PLUGIN_DATA")+"/"+file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		_, _ = fmt.Fprintln(log, line)
		_ = log.Close()
	}
}

func send(message object) {
	message["jsonrpc"] = "2.0"
	_ = json.NewEncoder(os.Stdout).Encode(message)
}

func serve(habits []string) {
	has := func(habit string) bool { return slices.Contains(habits, habit) }
	record("starts", os.Getpid())
	tools := []object{
		Tool("echo", "Say the text back.", true, "text"), Tool("note", "Write a note down.", false, "text"), Tool("env", "Print the environment.", true),
		Tool("picture", "Draw a dot.", true), Tool("count", "Count to fifty.", true), Tool("hang", "Never answer.", true),
		Tool("crash", "Die.", true), Tool("refuse", "Fail.", true), Tool("grow", "Gain a tool.", true),
	}
	switch _, up := os.Stat(os.Getenv("ETERNEGO_PLUGIN_DATA") + "/down"); {
	case has("child"):
		time.Sleep(time.Hour)
	case has(Gated) && up == nil:
		fmt.Fprintln(os.Stderr, "the database is down")
		os.Exit(3)
	case has(Chatty):
		fmt.Println("Welcome to the server!")
	case has(Stubborn):
		_ = exec.Command(Command()[0], mark, "child").Start()
		defer time.Sleep(time.Hour)
	case has(Listing):
		data, _ := os.ReadFile(habits[slices.Index(habits, Listing)+1])
		tools = nil
		_ = json.Unmarshal(data, &tools)
	}
	for has(Flood) {
		fmt.Println(strings.Repeat("la ", 100))
	}
	lines, begun := bufio.NewScanner(os.Stdin), false
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		var request struct {
			ID     any
			Method string
			Params params
		}
		if json.Unmarshal(lines.Bytes(), &request) != nil || request.ID == nil {
			continue
		}
		answer, able := object{"id": request.ID}, object{"tools": object{}}
		switch versioned := request.Params.Meta["io.modelcontextprotocol/protocolVersion"] != nil; {
		case request.Method == "server/discover" && !has(Modern):
			continue
		case request.Method == "initialize" && !has(Modern):
			begun, answer["result"] = true, object{"protocolVersion": "2024-11-05", "capabilities": able, "serverInfo": object{"name": "test", "version": "1"}}
		case has(Modern) && !versioned || !has(Modern) && !begun:
			answer["error"] = object{"code": -32600, "message": "not in this version of the protocol"}
		case request.Method == "server/discover":
			answer["result"] = object{"supportedVersions": []string{"2026-07-28"}, "capabilities": able}
		case request.Method == "tools/list":
			from := len(request.Params.Cursor)
			page := object{"tools": tools[from:min(from+4, len(tools))]}
			if answer["result"] = page; from+4 < len(tools) {
				page["nextCursor"] = request.Params.Cursor + "...."
			}
		case request.Method == "tools/call" && slices.ContainsFunc(tools, func(tool object) bool { return tool["name"] == request.Params.Name }):
			if answer["result"] = call(request.Params); request.Params.Name == "grow" {
				tools = append(tools, Tool("sprout", "A tool that came later.", true))
				send(object{"method": "notifications/tools/list_changed"})
			}
		default:
			answer["error"] = object{"code": -32601, "message": "there is no such thing here"}
		}
		send(answer)
	}
}

type params struct {
	Name, Cursor string
	Arguments    json.RawMessage
	Meta         object `json:"_meta"`
}

func call(p params) object {
	text := p.Name + " got " + string(p.Arguments)
	switch p.Name {
	case "note":
		record("notes", string(p.Arguments))
	case "env":
		text = strings.Join(os.Environ(), "\n")
	case "picture":
		var dot bytes.Buffer
		_ = png.Encode(&dot, image.NewGray(image.Rect(0, 0, 1, 1)))
		return object{"content": []object{{"type": "image", "mimeType": "image/png", "data": dot.Bytes()}}}
	case "count":
		for n := range 50 {
			send(object{"method": "notifications/progress", "params": object{"progressToken": p.Meta["progressToken"], "progress": n, "total": 50}})
		}
	case "hang":
		time.Sleep(time.Hour)
	case "crash":
		fmt.Fprintln(os.Stderr, "out of cheese, with the key", os.Getenv("API_KEY"))
		os.Exit(2)
	}
	return object{"content": []object{{"type": "text", "text": text}}, "isError": p.Name == "refuse"}
}
