// Package actions is the one table of what AI may call on the board. The MCP server and a persona's
// own tool both serve it. What an actor may see and do is the board's to say, never this package's.
package actions

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"eternego/home/prose"
)

// Action is one thing that AI may call.
type Action struct {
	Name        string
	Title       string // for the person
	Description string // for a model
	Reads       bool   // it changes nothing
	Destroys    bool   // it may remove or overwrite something for good
	InRun       bool   // a run has it unless her settings say otherwise

	// Schema is that of its arguments. It is shared, and must not be changed.
	Schema func() *jsonschema.Schema

	clears map[string]string // the JSON that null stands for, in the arguments that it clears
	run    func(*Call, []byte) (any, error)
}

// All lists the actions, reads first. It is shared, and must not be changed.
var All = sync.OnceValue(func() []*Action { return slices.Concat(reads(), projectWrites(), todoWrites(), threadWrites()) })

// Named returns the action of that name in any letter case, or nil.
func Named(name string) *Action {
	for _, action := range All() {
		if strings.EqualFold(action.Name, strings.TrimSpace(name)) {
			return action
		}
	}
	return nil
}

func write[A any](name, title, description string, run func(*Call, A) (any, error)) *Action {
	action := &Action{Name: name, Title: title, Description: description}
	action.Schema = sync.OnceValue(func() *jsonschema.Schema {
		schema, err := jsonschema.For[A](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[ref](): {Types: []string{"integer", "string"}},
		}})
		if err != nil {
			panic(err) // A is fixed when eternego is built
		}
		dropNulls(schema, action.clears)
		return schema
	})
	action.run = func(c *Call, data []byte) (any, error) {
		var args A
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&args)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, action.misfit("%s cannot be a JSON %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], prose.Clip(wrong.Value, 40))
		} else if err != nil {
			return nil, action.misfit("%s", prose.Clip(strings.TrimPrefix(err.Error(), "json: "), 100))
		}
		return run(c, args)
	}
	return action
}

func read[A any](name, title, description string, run func(*Call, A) (any, error)) *Action {
	action := write(name, title, description, run)
	action.Reads, action.InRun = true, true
	return action
}

func (a *Action) destroys() *Action {
	a.Destroys = true
	return a
}

func (a *Action) inRun() *Action {
	a.InRun = true
	return a
}

func (a *Action) clearing(nulls map[string]string) *Action {
	a.clears = nulls
	return a
}

// dropNulls offers null only where it means something, since some models' schemas have no room for two types.
func dropNulls(schema *jsonschema.Schema, but map[string]string) {
	for name, property := range schema.Properties {
		if but[name] == "" {
			property.Types = slices.DeleteFunc(slices.Clone(property.Types), func(kind string) bool { return kind == "null" })
		}
		if len(property.Types) == 1 {
			property.Type, property.Types = property.Types[0], nil
		}
		if property.Items != nil {
			dropNulls(property.Items, nil)
		}
	}
}

// Form is its name and arguments on one line. Those with a question mark may be left out.
func (a *Action) Form() string {
	schema := a.Schema()
	names := slices.Clone(schema.PropertyOrder)
	for i, name := range names {
		if !slices.Contains(schema.Required, name) {
			names[i] += "?"
		}
	}
	return a.Name + " {" + strings.Join(names, ", ") + "}"
}

func (a *Action) misfit(format string, args ...any) error {
	return fmt.Errorf("%s; the form is %s", fmt.Sprintf(format, args...), a.Form())
}

// tidy returns arguments under their own names, with nulls resolved. Models write "id" or "todo_id" for "todo".
func (a *Action) tidy(raw json.RawMessage) (map[string]json.RawMessage, error) {
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, a.misfit("the arguments must be an object")
	}
	schema, args := a.Schema(), map[string]json.RawMessage{}
	for _, written := range slices.Sorted(maps.Keys(given)) {
		name, value := strings.TrimSuffix(strings.ToLower(written), "_id"), given[written]
		if name == "id" && len(schema.Required) > 0 && slices.Contains([]string{"todo", "note", "run"}, schema.Required[0]) {
			name = schema.Required[0]
		}
		if string(value) == "null" {
			value = json.RawMessage(a.clears[name])
		}
		switch {
		case len(value) == 0:
		case schema.Properties[name] == nil:
			return nil, a.misfit("there is no argument %q", prose.Clip(written, 40))
		case args[name] != nil && !bytes.Equal(args[name], value):
			return nil, a.misfit("%s is given twice", name)
		default:
			args[name] = value
		}
	}
	return args, nil
}
