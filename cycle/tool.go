package cycle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/organs"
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
	// Hint, if set, makes it a rare tool: her prompt has only its name and these few words, and use_tool has the rest.
	Hint string
	// Trade makes a rare tool an everyday one for a persona whose toolset names it.
	Trade bool
	// Usable, if set, says whether her settings and this machine let it work. She sees it only then.
	Usable func(*home.Config) bool
	Lender *Lender // the plugin that it comes from, if any
	most   int
	schema func() json.RawMessage
	run    func(context.Context, *Scope, json.RawMessage) (string, error)
}

// Scope is all that one call may use.
type Scope struct {
	Home     *home.Home
	Config   home.Config
	Gate     *gate.Gate
	Thread   life.Thread
	Words    int64                                   // the id of her person's latest message
	Budget   int                                     // characters of its result that she will see
	Organ    func(slot string) (organs.Organ, error) // metered, for a context of its own; a fault of it only fails the call
	Progress func(Audience, string)
	Scrub    func(string) string      // hides secrets in what goes to another organ
	Change   func(func() error) error // wraps a change to her own files

	// Send stores a message to her person that carries a file of her media.
	Send func(file life.File, words string) error

	// Outside is set by a tool whose result holds outside text, and for any that has reached a host.
	Outside bool
	// Echo is set by one whose result may hold what she wrote, or had written, with outside text before her.
	Echo bool

	turn   *turn
	loaded int64 // the edition of the instruction that the result holds
}

var errArguments = errors.New("the arguments do not fit")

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
			data, _ := json.Marshal(withoutNull(schema().Schema().CloneSchemas())) // a schema that resolves encodes
			return data
		}),
		run: func(ctx context.Context, scope *Scope, raw json.RawMessage) (string, error) {
			var given map[string]any
			var args A
			raw = asLists(raw, schema().Schema())
			err := json.Unmarshal(raw, &given)
			if maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil }); err == nil {
				err = schema().Validate(given)
			}
			if err == nil {
				err = json.Unmarshal(raw, &args)
			}
			if err != nil {
				return "", fmt.Errorf("%w: %s", errArguments, prose.Clip(err.Error(), 300))
			}
			return run(ctx, scope, args)
		},
	}
}

// Lender is a plugin as her prompt names it.
type Lender struct {
	Name, Description string
	Tools             []string // those that are named; they must not change while she talks
}

// Lend makes a tool of a plugin's. Only its required arguments are checked here, since the plugin is the judge of the rest.
func (l *Lender) Lend(name, description string, schema json.RawMessage, effect Effect, run func(context.Context, *Scope, map[string]any) (string, error)) *Tool {
	tool := &Tool{Name: name, Description: description, Effect: effect, Lender: l, schema: func() json.RawMessage { return schema }}
	tool.run = func(ctx context.Context, scope *Scope, raw json.RawMessage) (string, error) {
		var wants struct{ Required []string }
		_ = json.Unmarshal(schema, &wants) // an odd schema requires nothing
		var args map[string]any
		decoder := json.NewDecoder(bytes.NewReader(raw))
		if decoder.UseNumber(); decoder.Decode(&args) != nil || args == nil { // an id may have more digits than a float
			args = map[string]any{}
		}
		for _, required := range wants.Required {
			if _, given := args[required]; !given {
				scope.Outside = true
				return tool.manual(), fmt.Errorf("%w: %s is missing", errArguments, prose.Clip(required, 64))
			}
		}
		return run(ctx, scope, args)
	}
	return tool
}

// Rare gives the tool its Hint.
func (t *Tool) Rare(hint string) *Tool {
	t.Hint = hint
	return t
}

// Cap limits the characters of its result that she sees. The rest goes to a file that she can read.
func (t *Tool) Cap(chars int) *Tool {
	t.most = chars
	return t
}

// If makes the tool Usable only when usable says so.
func (t *Tool) If(usable func(*home.Config) bool) *Tool {
	t.Usable = usable
	return t
}

// Call checks args, which are JSON, and runs the tool. It needs no turn, only as much of a Scope as the tool uses.
func (t *Tool) Call(ctx context.Context, scope *Scope, args string) (string, error) {
	return t.run(ctx, scope, json.RawMessage(args))
}

func (t *Tool) hers(settings *home.Config) bool {
	return (settings.Toolset == nil || slices.Contains(settings.Toolset, t.Name)) && (t.Usable == nil || t.Usable(settings))
}
