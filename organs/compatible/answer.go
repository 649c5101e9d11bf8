package compatible

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"eternego/organs"
)

type chunk struct {
	Error   any
	Choices []struct {
		Delta, Message delta
		FinishReason   string `json:"finish_reason"`
	}
	Usage *struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"` // on xAI and Gemini, only this has thought in it
		Details    struct {
			Cached  int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

type delta struct {
	message
	Content   words  `json:"content"`
	Reasoning string // vLLM's and OpenRouter's name for Thought
	Refusal   string
}

// words is a string or, from Mistral's models that think, a list of parts.
type words struct{ text, thought string }

func (w *words) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &w.text)
	}
	var parts []struct {
		Text     string
		Thinking words
	}
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		w.text, w.thought = w.text+part.Text, w.thought+part.Thinking.text
	}
	return err
}

// answer joins the chunks of one completion.
type answer struct {
	config        organs.Config
	hear          func(organs.Delta)
	text, thought strings.Builder
	calls         []*growingCall
	details       []json.RawMessage
	finish        string
	usage         organs.Usage
}

type growingCall struct {
	toolCall
	arguments strings.Builder
}

// read takes in a stream to its end. It does not use the SDK's chunk type, which drops the fields that compatible servers add.
func (a *answer) read(events ssestream.Decoder) error {
	for events.Next() {
		data := events.Event().Data
		if bytes.HasPrefix(data, []byte("[DONE]")) {
			return nil
		}
		var next chunk
		if err := json.Unmarshal(data, &next); err != nil {
			return errors.New("it sent something that is no part of a completion")
		}
		if next.Error != nil {
			return a.config.Complaint(data, http.StatusOK)
		}
		a.add(next)
	}
	if a.finish != "" {
		return nil
	}
	return cmp.Or(events.Err(), errors.New("the answer broke off"))
}

func (a *answer) add(next chunk) {
	if spent := next.Usage; spent != nil {
		a.usage = organs.Usage{Input: spent.Prompt, Output: max(spent.Completion, spent.Total-spent.Prompt), Cached: spent.Details.Cached, Written: spent.Details.Written}
	}
	if len(next.Choices) == 0 {
		return
	}
	part := next.Choices[0].Delta
	a.finish = cmp.Or(next.Choices[0].FinishReason, a.finish)
	a.details = append(a.details, part.Details...)
	a.thought.WriteString(part.Thought)
	if thought := cmp.Or(part.Thought, part.Reasoning, part.Content.thought); thought != "" {
		a.hear(organs.Delta{Text: thought, Thinking: true})
	}
	if text := part.Content.text + part.Refusal; text != "" {
		a.text.WriteString(text)
		a.hear(organs.Delta{Text: text})
	}
	for _, piece := range part.ToolCalls {
		call := a.callOf(piece)
		call.Function.Name = cmp.Or(call.Function.Name, piece.Function.Name)
		call.arguments.WriteString(string(piece.Function.Arguments))
		if piece.Extra != nil {
			call.Extra = piece.Extra
		}
	}
}

// callOf finds the call that a piece goes on with. Some servers leave out the
// index or always send 0, so a new id, or a name after whole arguments, is a new call too.
func (a *answer) callOf(piece toolCall) *growingCall {
	for _, call := range slices.Backward(a.calls) {
		if piece.Index != nil && call.Index != nil && *piece.Index != *call.Index {
			continue
		}
		if piece.ID != "" && piece.ID != call.ID || piece.Function.Name != "" && json.Valid([]byte(call.arguments.String())) {
			break
		}
		return call
	}
	a.calls = append(a.calls, &growingCall{toolCall: piece})
	return a.calls[len(a.calls)-1]
}

func (a *answer) reply() (organs.Reply, error) {
	switch a.finish {
	case "content_filter":
		return organs.Reply{Usage: a.usage}, a.config.Declined("its content filter stopped the answer")
	case "error", "insufficient_system_resource":
		return organs.Reply{Usage: a.usage}, a.config.Refusal(http.StatusOK, "its answer ended with "+a.finish)
	}
	reply := organs.Reply{Text: a.text.String(), Cut: a.finish == "length" || a.finish == "model_length", Usage: a.usage}
	kept, signed := reasoning{Details: joined(a.details)}, len(a.details) > 0
	for _, call := range a.calls {
		reply.Calls = append(reply.Calls, organs.Call{ID: call.ID, Name: call.Function.Name, Args: json.RawMessage(call.arguments.String())})
		kept.Thought, kept.Extras = a.thought.String(), append(kept.Extras, call.Extra)
		signed = signed || call.Extra != nil || kept.Thought != ""
	}
	if signed {
		reply.Reasoning = organs.Seal(a.config, kept)
	}
	return reply, nil
}
