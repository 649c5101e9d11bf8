package responses

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"eternego/organs"
)

// event is not the SDK's union, which is slow to decode once for each token.
type event struct {
	Type     string
	Delta    any // text, in the events that matter here
	Item     json.RawMessage
	Response response
	Error    any
	Message  any
}

type response struct {
	Output     []json.RawMessage
	Status     string
	Error      any
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Usage      struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Total   int `json:"total_tokens"` // only this has xAI's thought in it
		Details struct {
			Cached  int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
	}
}

// answer follows the events of one response.
type answer struct {
	config organs.Config
	hear   func(organs.Delta)
	limit  int // on its tokens, if any
	text   strings.Builder
	done   []json.RawMessage // for a server whose last event does not repeat the items
	whole  response
}

func (a *answer) read(events ssestream.Decoder) error {
	for events.Next() {
		var next event
		data := events.Event().Data
		if len(data) > 1 && json.Unmarshal(data, &next) != nil {
			return errors.New("it sent something that is no part of a response")
		}
		piece, _ := next.Delta.(string)
		switch cmp.Or(next.Type, events.Event().Type) {
		case "response.output_text.delta", "response.refusal.delta":
			a.say(piece)
		case "response.output_item.added":
			var item struct{ Type string }
			if json.Unmarshal(next.Item, &item) == nil && item.Type == "message" && a.text.Len() > 0 { // an answer after a commentary
				a.say("\n\n")
			}
		case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
			a.hear(organs.Delta{Text: piece, Thinking: true})
		case "response.output_item.done":
			a.done = append(a.done, next.Item)
		case "response.completed", "response.incomplete":
			a.whole = next.Response
			return nil
		case "response.failed", "error", "":
			if next.Response.Error != nil || next.Error != nil || next.Message != nil {
				return a.config.Complaint(data, http.StatusOK)
			}
		}
	}
	return cmp.Or(events.Err(), errors.New("the answer broke off"))
}

func (a *answer) say(words string) {
	a.text.WriteString(words)
	a.hear(organs.Delta{Text: words})
}

func (a *answer) reply() (organs.Reply, error) {
	spent := a.whole.Usage
	reply := organs.Reply{Usage: organs.Usage{Input: spent.Input, Output: max(spent.Output, spent.Total-spent.Input), Cached: spent.Details.Cached, Written: spent.Details.Written}}
	if a.whole.Incomplete.Reason == "content_filter" {
		return reply, a.config.Declined("its content filter stopped the answer")
	}
	reply.Text, reply.Cut = a.text.String(), a.whole.Status == "incomplete" || a.limit > 0 && spent.Output >= a.limit // local servers call a cut one completed
	items := a.whole.Output
	if len(items) == 0 {
		items = a.done
	}
	wanted, replayable := false, !reply.Cut
	for _, wire := range items {
		var each struct {
			Type, Name, Arguments, Phase string
			CallID                       string `json:"call_id"`
			Encrypted                    string `json:"encrypted_content"`
		}
		_ = json.Unmarshal(wire, &each) // an item of another shape is not one that she acts on
		switch each.Type {
		case "function_call":
			reply.Calls = append(reply.Calls, organs.Call{ID: each.CallID, Name: each.Name, Args: json.RawMessage(each.Arguments)})
		case "reasoning":
			wanted, replayable = true, replayable && each.Encrypted != "" // without that it is a name for something that was not stored
		case "message":
			wanted = wanted || each.Phase != ""
		}
	}
	if wanted && replayable {
		reply.Reasoning = organs.Verbatim(a.config, reply, items)
	}
	return reply, nil
}
