package anthropic

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"eternego/organs"
)

// event is not the SDK's, whose accumulator copies a block for each piece of it.
type event struct {
	Type    string
	Index   int
	Block   map[string]any `json:"content_block"`
	Message struct{ Usage *usage }
	Usage   *usage
	Delta   struct {
		Text, Thinking, Signature string
		JSON                      string                       `json:"partial_json"`
		Stop                      sdk.StopReason               `json:"stop_reason"`
		Details                   struct{ Explanation string } `json:"stop_details"`
	}
}

type usage struct {
	Fresh   int `json:"input_tokens"`
	Cached  int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
}

// answer joins the events of one message.
type answer struct {
	config organs.Config
	hear   func(organs.Delta)
	blocks []*growingBlock
	text   strings.Builder
	usage  usage
	stop   sdk.StopReason
	why    string
}

type growingBlock struct {
	index           int
	start           map[string]any
	body, signature strings.Builder // the body is its text, its thinking or its input
}

func (b *growingBlock) field(name string) string {
	text, _ := b.start[name].(string)
	return text
}

func (a *answer) read(events ssestream.Decoder) error {
	for events.Next() {
		data := events.Event().Data
		next := event{Usage: &a.usage} // counts are totals, and one that is left out stays
		next.Message.Usage = &a.usage
		if len(data) > 1 && json.Unmarshal(data, &next) != nil {
			return errors.New("it sent something that is no part of a message")
		}
		switch cmp.Or(next.Type, events.Event().Type) {
		case "content_block_start":
			a.blocks = append(a.blocks, &growingBlock{index: next.Index, start: next.Block})
		case "content_block_delta":
			a.grow(&next)
		case "message_delta":
			a.stop, a.why = next.Delta.Stop, next.Delta.Details.Explanation
		case "message_stop":
			return nil
		case "error":
			return a.config.Complaint(data, http.StatusOK)
		}
	}
	return cmp.Or(events.Err(), errors.New("the answer broke off"))
}

func (a *answer) grow(next *event) {
	piece := &next.Delta
	for _, b := range a.blocks {
		if b.index == next.Index {
			b.body.WriteString(piece.Text + piece.Thinking + piece.JSON)
			b.signature.WriteString(piece.Signature)
		}
	}
	if piece.Thinking != "" {
		a.hear(organs.Delta{Text: piece.Thinking, Thinking: true})
	}
	if a.text.WriteString(piece.Text); piece.Text != "" {
		a.hear(organs.Delta{Text: piece.Text})
	}
}

func (a *answer) reply() (organs.Reply, error) {
	spent := a.usage
	reply := organs.Reply{Usage: organs.Usage{Input: spent.Fresh + spent.Cached + spent.Written, Output: spent.Output, Cached: spent.Cached, Written: spent.Written}}
	switch a.stop {
	case sdk.StopReasonRefusal:
		return reply, a.config.Declined(cmp.Or(a.why, "it gave no reason"))
	case sdk.StopReasonSchemaEnforcementFailed:
		return reply, a.config.Fault(organs.ErrNoSchema, "%s could not keep to the form of the answer; choose another model", a.config.Model)
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded, sdk.StopReasonPauseTurn:
		reply.Cut = true
	}
	reply.Text = a.text.String()
	var wire []any
	signed := false
	for _, b := range a.blocks {
		switch body := b.body.String(); b.field("type") {
		case "text":
			if !blank(body) {
				wire = append(wire, block{Type: "text", Text: body})
			}
		case "tool_use":
			call := organs.Call{ID: b.field("id"), Name: b.field("name"), Args: json.RawMessage(body)}
			if body == "" && !reply.Cut {
				call.Args, _ = json.Marshal(b.start["input"]) // it was read from JSON
			}
			reply.Calls, wire = append(reply.Calls, call), append(wire, block{Type: "tool_use", ID: call.ID, Name: call.Name, Input: call.Args})
		case "thinking":
			b.start["thinking"], b.start["signature"] = b.field("thinking")+body, b.field("signature")+b.signature.String()
			fallthrough
		case "redacted_thinking":
			wire, signed = append(wire, b.start), true
		}
	}
	if signed && !reply.Cut { // a thought that was cut off has no signature
		reply.Reasoning = organs.Verbatim(a.config, reply, wire)
	}
	return reply, nil
}
