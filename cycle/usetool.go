package cycle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"eternego/organs"
)

// UseTool is the one tool in her prompt that stands for all the rare ones.
const UseTool = "use_tool"

// Gemini and xAI leave an object empty unless its schema names its fields or allows others in so many words.
const useToolSchema = `{"type":"object","properties":{"name":{"type":"string"},"args":{"type":"object","additionalProperties":true,"description":"leave out to be shown them"}},"required":["name"]}`

// offered returns the tools of her prompt: the everyday ones in full, and the rare ones by name.
func (t *turn) offered() (offered []organs.Tool) {
	var rare []string
	for _, tool := range t.tools {
		if tool.Hint != "" && (!tool.Trade || !slices.Contains(t.settings.Toolset, tool.Name)) {
			rare = append(rare, tool.Name+" "+tool.Hint)
			continue
		}
		offered = append(offered, organs.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.schema()})
	}
	if len(rare) == 0 {
		return offered
	}
	return append(offered, organs.Tool{Name: UseTool, Description: "Use one of: " + strings.Join(rare, "; ") + ".", Schema: json.RawMessage(useToolSchema)})
}

// unwrapped returns the call that a use_tool with args stands for, and any other call as it is.
func unwrapped(call organs.Call) organs.Call {
	var use struct {
		Name string
		Args json.RawMessage
	}
	if call.Name != UseTool || json.Unmarshal(call.Args, &use) != nil {
		return call
	}
	var quoted string
	if json.Unmarshal(use.Args, &quoted) == nil { // some models put them in a string
		use.Args = json.RawMessage(strings.TrimSpace(quoted))
	}
	if len(use.Args) > 0 && use.Args[0] == '{' && json.Valid(use.Args) && use.Name != UseTool {
		call.Name, call.Args = use.Name, use.Args
	}
	return call
}

// describe answers a use_tool that has no args.
func (t *turn) describe(args json.RawMessage) (string, error) {
	var use struct{ Name string }
	_ = json.Unmarshal(args, &use) // with no name there is no such tool
	tool := t.tool(use.Name)
	if tool == nil {
		return "", fmt.Errorf("you have no tool called %q", shortened(use.Name, 64))
	}
	return tool.manual(), nil
}

func (t *Tool) manual() string {
	return fmt.Sprintf("%s: %s\nIts args: %s", t.Name, t.Description, t.schema())
}
