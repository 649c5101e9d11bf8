package cycle

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/home/prose"
	"eternego/organs"
)

// UseTool is the one tool in her prompt that stands for all the rare ones.
const UseTool = "use_tool"

// Gemini and xAI leave an object empty unless its schema names its fields or allows others in so many words.
const useToolSchema = `{"type":"object","properties":{"name":{"type":"string"},"args":{"type":"object","additionalProperties":true,"description":"leave out to be shown them"}},"required":["name"]}`

// With plugins it can search too.
const findToolSchema = `{"type":"object","properties":{"name":{"type":"string"},"args":{"type":"object","additionalProperties":true,"description":"leave out to be shown them"},"search":{"type":"string"}}}`

// offered returns the tools of her prompt: the everyday ones in full, the rare ones by name, and her plugins in a few words.
func (t *turn) offered() (offered []organs.Tool) {
	var rare []string
	for _, tool := range t.tools {
		if tool.Hint != "" && (!tool.Trade || !slices.Contains(t.settings.Toolset, tool.Name)) {
			rare = append(rare, tool.Name+" "+tool.Hint)
		} else if tool.Lender == nil {
			offered = append(offered, organs.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.schema()})
		}
	}
	use := organs.Tool{Name: UseTool, Schema: json.RawMessage(useToolSchema)}
	if len(rare) > 0 {
		use.Description = "Use one of: " + strings.Join(rare, "; ") + "."
	}
	if plugins := catalogue(t.tools); plugins != "" {
		use.Description = strings.TrimSpace(use.Description + " Plugins have more; give only search, a few words, to find the right one: " + plugins + ".")
		use.Schema = json.RawMessage(findToolSchema)
	}
	if use.Description == "" {
		return offered
	}
	return append(offered, use)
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
	if len(use.Args) > 0 && use.Args[0] == '{' && json.Valid(use.Args) && use.Name != UseTool && use.Name != "" {
		call.Name, call.Args = use.Name, use.Args
	}
	return call
}

// describe answers a use_tool that makes no call. What a plugin says of its tools is outside text.
func (t *turn) describe(scope *Scope, args json.RawMessage) (string, error) {
	var use struct{ Name, Search, Query string }
	_ = json.Unmarshal(args, &use) // with no name there is no such tool
	if tool := t.tool(use.Name); tool != nil {
		scope.Outside = tool.Lender != nil
		return tool.manual(), nil
	}
	words := strings.TrimSpace(use.Name + " " + use.Search + " " + use.Query)
	if list := toolsOfPlugin(t.tools, words, scope.Budget); list != "" {
		scope.Outside = true
		return list, nil
	}
	var found []*Tool
	if use.Search+use.Query != "" || slices.ContainsFunc(t.tools, isLent) {
		found = findTools(t.tools, words)
	}
	switch scope.Outside = slices.ContainsFunc(found, isLent); {
	case len(found) > 0 && use.Search+use.Query == "":
		return "None has that name. The nearest:\n" + manuals(found, t.tools), nil
	case len(found) > 0:
		return manuals(found, t.tools), nil
	case use.Name == "":
		return "", errors.New("no tool fits; search with other words" + wayOn(t.tools))
	}
	return "", fmt.Errorf("you have no tool called %q", prose.Clip(use.Name, 64))
}

func isLent(tool *Tool) bool { return tool.Lender != nil }

func (t *Tool) manual() string {
	return fmt.Sprintf("%s: %s\nIts args: %s", t.Name, t.Description, t.schema())
}
