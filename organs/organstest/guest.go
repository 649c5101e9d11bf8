package organstest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"eternego/organs"
)

// GuestName is that of the provider which Guests has.
const GuestName = "guest"

// Guests makes the model an organs.Host, with one provider that does every job but embedding.
func (m *Model) Guests() []organs.Guest {
	return []organs.Guest{{Name: GuestName, Plugin: "host", Jobs: []organs.Job{organs.Listen, organs.Speak, organs.Draw}, Call: m.AsGuest}}
}

type guestRequest struct {
	Job, Model, Key, Voice, System string
	Messages                       []struct {
		organs.Message
		CallID string `json:"call_id"`
		Tool   string
	}
	Tools     []organs.Tool
	SpeakOnly bool `json:"speak_only"`
	Schema    json.RawMessage
	MaxTokens int `json:"max_tokens"`
}

// AsGuest answers as the tool of a plugin's provider does.
func (m *Model) AsGuest(ctx context.Context, body json.RawMessage, progress func(string)) (string, error) {
	var in guestRequest
	decoder := json.NewDecoder(strings.NewReader(string(body)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil {
		return guestFault(m.reject(err)), nil
	}
	switch {
	case in.Key != m.Key:
		return guestFault(Answer{Status: http.StatusUnauthorized, Error: "wrong key " + in.Key}), nil
	case in.Job == "models":
		return Args("models", []map[string]any{{"name": Name, "context": m.Window}}), nil
	case in.Model != Name:
		return Args("fault", map[string]any{"kind": "unknown_model"}), nil
	}
	heard := Heard{Model: in.Model, Voice: in.Voice, Body: body}
	heard.Request = organs.Request{Job: organs.Job(strings.TrimPrefix(in.Job, "think")), System: in.System, Tools: in.Tools, SpeakOnly: in.SpeakOnly, Schema: in.Schema, MaxTokens: in.MaxTokens}
	for _, each := range in.Messages {
		each.Answers = organs.Call{ID: each.CallID, Name: each.Tool}
		heard.Messages = append(heard.Messages, each.Message)
	}
	answer := m.answer(heard)
	if answer.Status != 0 || answer.Declined {
		return guestFault(answer), nil
	}
	whole := []any{"text", strings.Join(answer.Chunks, ""), "calls", answer.Calls, "media", answer.Media, "cut", answer.Cut}
	if answer.Thinking != "" {
		progress(Args("thinking", answer.Thinking))
		whole = append(whole, "reasoning", answer.Thinking)
	}
	for _, chunk := range answer.Chunks {
		progress(Args("text", chunk))
	}
	if answer.Hang {
		<-ctx.Done()
	}
	if answer.BreakOff || answer.Hang {
		return "", cmp.Or(ctx.Err(), errors.New("its program ended"))
	}
	return Args(append(whole, "usage", map[string]int{"input": heard.Tokens(), "cached": answer.Cached, "output": 7 + answer.Thought})...), nil
}

// guestFault tells of a failure as a plugin in front of such a server would.
func guestFault(answer Answer) string {
	if answer.Declined {
		return Args("fault", map[string]any{"kind": "declined", "message": "scripted"})
	}
	refusal, kind := organs.Config{URL: "the service"}.Refusal(answer.Status, answer.Error), "refused"
	for name, each := range map[string]error{"passing": organs.ErrPassing, "context_full": organs.ErrContextFull, "no_tools": organs.ErrNoTools, "no_schema": organs.ErrNoSchema, "no_pictures": organs.ErrUnable} {
		if errors.Is(refusal, each) {
			kind = name
		}
	}
	wait, _ := strconv.Atoi(answer.RetryAfter) // or else there is none
	return Args("fault", map[string]any{"kind": kind, "message": refusal.Sentence, "retry_after": wait})
}
