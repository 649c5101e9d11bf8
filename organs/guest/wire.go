package guest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"eternego/home/secrets"
	"eternego/organs"
)

// request is what a plugin's provider is sent. Its fields, and those of answer, are a released format.
type request struct {
	Job       organs.Job      `json:"job"`
	Model     string          `json:"model,omitempty"`
	Key       string          `json:"key,omitempty"` // that her person gave to this slot
	Voice     string          `json:"voice,omitempty"`
	System    string          `json:"system,omitempty"`
	Messages  []message       `json:"messages,omitempty"`
	Tools     []tool          `json:"tools,omitempty"`
	SpeakOnly bool            `json:"speak_only,omitempty"`
	Schema    json.RawMessage `json:"schema,omitempty"`
	MaxTokens int             `json:"max_tokens,omitempty"`
	Texts     []string        `json:"texts,omitempty"`
}

type message struct {
	Role      organs.Role     `json:"role"`
	Text      string          `json:"text"`
	Media     []media         `json:"media,omitempty"`
	Calls     []call          `json:"calls,omitempty"`
	Reasoning json.RawMessage `json:"reasoning,omitempty"`
	CallID    string          `json:"call_id,omitempty"` // of the call that it answers
	Tool      string          `json:"tool,omitempty"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

type call struct {
	ID   string          `json:"id"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

type media struct {
	Type string `json:"type"`
	Data []byte `json:"data"`
}

type answer struct {
	Text      string
	Calls     []call
	Media     *media
	Reasoning json.RawMessage
	Cut       bool
	Usage     struct{ Input, Output, Cached int }
	Models    []struct {
		Name    string
		Context int
	}
	Vectors [][]float32
	Fault   *fault
}

type fault struct {
	Kind, Message string
	RetryAfter    float64 `json:"retry_after"` // seconds
}

func (p *provider) request(asked organs.Request) request {
	out := request{Job: cmp.Or(asked.Job, "think"), Voice: p.Voice, System: asked.System, SpeakOnly: asked.SpeakOnly, Schema: asked.Schema, MaxTokens: asked.MaxTokens}
	for _, each := range asked.Tools {
		out.Tools = append(out.Tools, tool(each))
	}
	for _, m := range asked.Messages {
		next := message{Role: m.Role, Text: m.Text, Reasoning: organs.Unseal[json.RawMessage](p.Config, m.Reasoning), CallID: m.Answers.ID, Tool: m.Answers.Name}
		for _, each := range m.Media {
			next.Media = append(next.Media, media(each))
		}
		for _, each := range m.Calls {
			next.Calls = append(next.Calls, call{each.ID, each.Name, each.Args})
		}
		out.Messages = append(out.Messages, next)
	}
	return out
}

func (p *provider) reply(got *answer) organs.Reply {
	used := got.Usage
	reply := organs.Reply{Text: got.Text, Media: (*organs.Media)(got.Media), Cut: got.Cut}
	reply.Usage = organs.Usage{Input: max(0, used.Input), Output: max(0, used.Output), Cached: max(0, used.Cached)}
	if len(got.Reasoning) > 0 && string(got.Reasoning) != "null" {
		reply.Reasoning = organs.Seal(p.Config, got.Reasoning)
	}
	for _, each := range got.Calls {
		var quoted string
		if json.Unmarshal(each.Args, &quoted) == nil { // as OpenAI's form has them
			each.Args = json.RawMessage(quoted)
		}
		reply.Calls = append(reply.Calls, organs.Call{ID: each.ID, Name: each.Name, Args: each.Args})
	}
	return reply
}

// fault turns what a plugin says went wrong into one of the kinds. A kind that is not known is a refusal.
func (p *provider) fault(said *fault) error {
	if said == nil {
		return nil
	}
	switch said.Kind {
	case "passing":
		passing := p.quoting(organs.ErrPassing, "cannot answer for now (%s); wait a while", said.Message)
		passing.RetryAfter = time.Duration(min(max(0, said.RetryAfter), 86400) * float64(time.Second))
		return passing
	case "context_full":
		return p.Fault(organs.ErrContextFull, "the request is larger than the context of %s; give her a model with a larger context", p.Model)
	case "unknown_model":
		return p.UnknownModel(nil)
	case "no_tools":
		return p.quoting(organs.ErrNoTools, "cannot call tools with that model (%s); choose one that can", said.Message)
	case "no_schema":
		return p.quoting(organs.ErrNoSchema, "cannot constrain that model's output (%s); choose one that can", said.Message)
	case "no_pictures":
		return p.Blind()
	case "declined":
		return p.Declined(said.Message)
	}
	return p.quoting(organs.ErrRefused, "refused the request (%s); mend that, or give her another model", said.Message)
}

// quoting returns a fault of the plugin that has its own words in it.
func (p *provider) quoting(kind error, format, words string) *organs.Fault {
	quote := fmt.Sprintf("%.300s", strings.Join(strings.Fields(secrets.Hide(words, string(p.Key))), " "))
	made := p.Fault(kind, "the plugin %s %s", p.guest.Plugin, fmt.Sprintf(format, quote))
	made.Quotes = []string{quote}
	return made
}
