package cycle

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/meanings"
)

// Effect is what a tool does to the world, which says what it may run beside.
type Effect int

// Neighbouring calls run at the same time if they all read or all run; a write runs alone.
const (
	Reads Effect = iota
	Runs
	Writes
)

// Tool is something that she can call.
type Tool struct {
	Name, Description string
	Effect            Effect
	schema            func() json.RawMessage
	run               func(context.Context, *Scope, json.RawMessage) (string, error)
}

// Scope is all that one call may use.
type Scope struct {
	Home     *home.Home
	Config   home.Config
	Gate     *gate.Gate
	Meanings *meanings.Catalogue
	Thread   life.Thread
	Words    int64 // the id of her person's latest message
	Budget   int   // characters of its result that she will see
	Progress func(Audience, string)
	Change   func(func() error) error // wraps a change to her own files

	// Outside is set by a tool whose result holds outside text.
	Outside bool
}

// NewTool makes a tool whose schema is that of A. Arguments are checked against
// it before run sees them. A tool that fails may return text beside its error.
func NewTool[A any](name, description string, effect Effect, run func(context.Context, *Scope, A) (string, error)) *Tool {
	schema := sync.OnceValue(func() *jsonschema.Resolved {
		derived, err := jsonschema.For[A](nil)
		if err != nil {
			panic(err) // A is fixed when eternego is built
		}
		derived.AdditionalProperties = nil
		resolved, err := derived.Resolve(nil)
		if err != nil {
			panic(err)
		}
		return resolved
	})
	return &Tool{
		Name: name, Description: description, Effect: effect,
		schema: sync.OnceValue(func() json.RawMessage {
			data, _ := json.Marshal(schema().Schema()) // a schema that resolves encodes
			return data
		}),
		run: func(ctx context.Context, scope *Scope, raw json.RawMessage) (string, error) {
			var given map[string]any
			var args A
			err := json.Unmarshal(raw, &given)
			if maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil }); err == nil {
				err = schema().Validate(given)
			}
			if err == nil {
				err = json.Unmarshal(raw, &args)
			}
			if err != nil {
				return "", fmt.Errorf("the arguments do not fit: %s", shortened(err.Error(), 300))
			}
			return run(ctx, scope, args)
		},
	}
}

func (t *Tool) in(toolset []string) bool { return toolset == nil || slices.Contains(toolset, t.Name) }
