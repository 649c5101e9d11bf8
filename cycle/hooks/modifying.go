package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"eternego/home/prose"
)

// Shaping is what before_prompt_build makes of the start of her prompt.
type Shaping struct {
	Prepend  *string `json:"prepend"`
	Append   *string `json:"append"`
	Override *string `json:"override"`
}

// Shape asks each hook in order. The first value for each key wins, and a hook that fails is left out.
func (r *Runner) Shape(ctx context.Context, input func() Input) (all Shaping) {
	hooks := r.at(BeforePromptBuild)
	if len(hooks) == 0 {
		return all
	}
	told := r.encode(BeforePromptBuild, input())
	for _, hook := range hooks {
		var one Shaping
		if r.ask(ctx, hook, BeforePromptBuild, told, &one) == nil {
			all = Shaping{cmp.Or(all.Prepend, one.Prepend), cmp.Or(all.Append, one.Append), cmp.Or(all.Override, one.Override)}
		}
	}
	return all
}

// Call is a tool call that is about to run.
type Call struct {
	Thread, ID, Tool string
	Args             json.RawMessage
	Approved         bool // her person has approved exactly this, so a hook can stop it but not change it
}

// Verdict is what before_tool_call makes of a Call.
type Verdict struct {
	Args    json.RawMessage // to run it with
	By      string          // the plugin that changed them, if one did
	Stopped error
}

type ruling struct {
	Args  map[string]json.RawMessage `json:"args"`
	Error *string                    `json:"error"`
}

// Vet asks each hook in order. One that refuses, fails or is late stops the call. The first changed
// arguments win, and the other hooks are then shown those, so that no plugin gets a call past another.
func (r *Runner) Vet(ctx context.Context, call Call) Verdict {
	hooks := r.at(BeforeToolCall)
	verdict := r.round(ctx, hooks, call, "")
	if verdict.Stopped == nil && verdict.By != "" {
		call.Args = verdict.Args
		others := slices.DeleteFunc(slices.Clone(hooks), func(hook Hook) bool { return hook.Plugin == verdict.By })
		verdict.Stopped = r.round(ctx, others, call, verdict.By).Stopped
	}
	return verdict
}

func (r *Runner) round(ctx context.Context, hooks []Hook, call Call, changedBy string) Verdict {
	verdict := Verdict{Args: call.Args}
	if len(hooks) == 0 {
		return verdict
	}
	input := Input{"thread": call.Thread, "call_id": call.ID, "tool": call.Tool, "args": call.Args, "approved": call.Approved}
	if changedBy != "" {
		input["changed_by"] = changedBy
	}
	told := r.encode(BeforeToolCall, input)
	for _, hook := range hooks {
		var answer ruling
		switch err := r.ask(ctx, hook, BeforeToolCall, told, &answer); {
		case errors.Is(err, context.Canceled):
			return Verdict{Args: call.Args, Stopped: context.Cause(ctx)}
		case err != nil:
			return Verdict{Args: call.Args, Stopped: err}
		case answer.Error != nil:
			return Verdict{Args: call.Args, Stopped: fmt.Errorf("the plugin %s stopped it: %.1000s", hook.Plugin, cmp.Or(*answer.Error, "it gave no reason"))}
		case answer.Args != nil && verdict.By == "" && !call.Approved:
			if args, changed := r.changed(call.Args, answer.Args); changed {
				verdict.Args, verdict.By = args, hook.Plugin
			}
		}
	}
	return verdict
}

// changed returns the arguments that a hook has answered with. One that it gave back as it was shown keeps its value, in which a secret may have been hidden.
func (r *Runner) changed(original json.RawMessage, answered map[string]json.RawMessage) (json.RawMessage, bool) {
	var hers, shown map[string]json.RawMessage
	_, _ = json.Unmarshal(original, &hers), json.Unmarshal(r.scrubbed(original), &shown) // a call's arguments are an object
	for key, value := range answered {
		if own, has := hers[key]; has && same(value, shown[key]) {
			answered[key] = own
		}
	}
	args, _ := prose.JSON(answered) // they were read from JSON
	return json.RawMessage(args), !maps.EqualFunc(answered, hers, same)
}

func same(a, b json.RawMessage) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
