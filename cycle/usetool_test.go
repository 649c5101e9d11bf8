package cycle

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"eternego/organs"
)

func FuzzArgumentsReachAToolWholeOrNotAtAll(f *testing.F) {
	for _, seed := range []string{`{"name":"x","args":" {\"tasks\":{\"text\":\"a\"}} "}`, `{"name":"use_tool","args":{}}`, `{"tasks":[{"text":"a"}],"count":null}`, `{"tasks":7}`} {
		f.Add(seed)
	}
	type args struct {
		Tasks []struct {
			Text string `json:"text"`
		} `json:"tasks"`
		Count int `json:"count,omitempty"`
	}
	tool := NewTool("x", "", Reads, func(context.Context, *Scope, args) (string, error) { return "ran", nil })
	f.Fuzz(func(t *testing.T, raw string) {
		call := unwrapped(organs.Call{Name: UseTool, Args: json.RawMessage(raw)})
		if call.Name != UseTool && json.Unmarshal(call.Args, new(map[string]json.RawMessage)) != nil {
			t.Errorf("%q is unwrapped into %q", raw, call.Args)
		}
		if result, err := tool.Call(t.Context(), nil, string(call.Args)); (result == "ran") == errors.Is(err, errArguments) {
			t.Errorf("%q gave %q, %v", raw, result, err)
		}
	})
}
