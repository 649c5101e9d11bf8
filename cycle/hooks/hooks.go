// Package hooks calls one persona's plugins at the points of her cycle, in three
// models: void, modifying and claiming. It knows nothing of how a plugin is reached.
package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
)

// The points, by model.
const (
	SessionStart  = "session_start"
	BeforeLLMCall = "before_llm_call"
	AfterLLMCall  = "after_llm_call"
	AfterToolCall = "after_tool_call"
	AgentDone     = "agent_done"

	BeforePromptBuild = "before_prompt_build"
	BeforeToolCall    = "before_tool_call"

	InboundClaim   = "inbound_claim"
	BeforeDispatch = "before_dispatch"
)

// Points lists them in the order of a turn.
func Points() []string {
	return []string{InboundClaim, SessionStart, BeforePromptBuild, BeforeLLMCall, AfterLLMCall, BeforeToolCall, AfterToolCall, AgentDone, BeforeDispatch}
}

// Hook is one plugin's interest in one point.
type Hook struct {
	Plugin string
	// Call returns the hook's answer, which is a JSON object or nothing. It ends by the hook's deadline.
	Call func(ctx context.Context, input json.RawMessage) (string, error)
}

// Input is what a hook is told. Secrets are hidden in its strings and its raw JSON.
type Input map[string]any

// Runner runs one persona's hooks. It is safe for concurrent use, and a nil one has none.
type Runner struct {
	At      func(point string) []Hook // hers as they are now, in order; it must be quick
	Persona func() (id, name string)
	Scrub   func(string) string
	Changed func() // Problems has; it must not block
	Log     *slog.Logger

	mu       sync.Mutex
	failures map[place]string
	lanes    map[string]*lane // by plugin
	closed   bool
	working  sync.WaitGroup
}

type place struct{ plugin, point string }

func (r *Runner) at(point string) []Hook {
	if r == nil {
		return nil
	}
	return r.At(point)
}

// Any reports whether she has a hook at a point.
func (r *Runner) Any(point string) bool { return len(r.at(point)) > 0 }

func (r *Runner) encode(point string, input Input) json.RawMessage {
	id, name := r.Persona()
	told := Input{"hook": point, "persona": name, "persona_id": id}
	for key, value := range input {
		switch value := value.(type) {
		case string:
			told[key] = r.Scrub(value)
		case json.RawMessage:
			told[key] = r.scrubbed(value)
		default:
			told[key] = value
		}
	}
	data, _ := json.Marshal(told) // its values are ours, and the raw ones are valid
	return data
}

func (r *Runner) scrubbed(raw json.RawMessage) json.RawMessage {
	if hidden := json.RawMessage(r.Scrub(string(raw))); json.Valid(hidden) {
		return hidden
	}
	return json.RawMessage("{}") // a secret stood outside any string
}

// ask calls a hook and reads its answer into answer, which is nil for a void one. The error is a sentence that names the plugin.
func (r *Runner) ask(ctx context.Context, hook Hook, point string, input json.RawMessage, answer any) error {
	text, err := hook.Call(ctx, input)
	if text = strings.TrimSpace(text); err == nil && answer != nil && text != "" {
		err = read(text, answer)
	}
	if ctx.Err() != nil { // no fault of the plugin's
		return ctx.Err()
	}
	if err != nil {
		err = fmt.Errorf("the %s hook of the plugin %s failed: %.500s", point, hook.Plugin, r.Scrub(err.Error()))
	}
	r.note(place{hook.Plugin, point}, err)
	return err
}

// read refuses a field that it does not know, so that a guard's misspelt refusal is not taken for consent.
func read(text string, answer any) error {
	if !json.Valid([]byte(text)) || text[0] != '{' && text != "null" {
		return errors.New("its answer is not a JSON object; have it answer with one, or with nothing")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(answer); err != nil {
		return fmt.Errorf("its answer does not fit (%s); correct the plugin", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// note keeps how the last call at a place went.
func (r *Runner) note(at place, err error) {
	sentence := ""
	if err != nil {
		sentence = err.Error()
	}
	r.mu.Lock()
	before := r.failures[at]
	if r.failures == nil {
		r.failures = map[place]string{}
	}
	r.failures[at] = sentence
	r.mu.Unlock()
	if sentence == before {
		return
	}
	if err != nil {
		r.Log.Warn("a hook failed", "plugin", at.plugin, "hook", at.point, "cause", sentence)
	}
	r.Changed()
}

// Problems returns a sentence for each hook of hers whose last call failed.
func (r *Runner) Problems() (all []string) {
	r.mu.Lock()
	failures := maps.Clone(r.failures)
	r.mu.Unlock()
	for at, sentence := range failures {
		if sentence != "" && slices.ContainsFunc(r.At(at.point), func(hook Hook) bool { return hook.Plugin == at.plugin }) {
			all = append(all, sentence)
		}
	}
	slices.Sort(all)
	return all
}
