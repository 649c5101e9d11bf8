package organs

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"eternego/home/prose"
)

//go:embed schema.txt
var schemaPrompt string

// Speech is one more tool. A small model that is given a choice between words and a call nearly always claims in words to have made the call.
const (
	replyTool   = "reply"
	replySchema = `{"type":"object","properties":{"text":{"type":"string"}},"required":["text"],"additionalProperties":false}`
)

// bySchema gives tool calls to a model that has none, by constraining each
// answer to either words or one call.
type bySchema struct {
	Organ
	needed   atomic.Bool // the model has refused tools
	unforced atomic.Bool // and the server has refused a schema, so the prompt alone must do
}

func (b *bySchema) Ask(ctx context.Context, request Request, hear func(Delta)) (Reply, error) {
	if !b.needed.Load() || len(request.Tools) == 0 {
		reply, err := b.Organ.Ask(ctx, request, hear)
		if !errors.Is(err, ErrNoTools) || len(request.Tools) == 0 {
			return reply, err
		}
		b.needed.Store(true)
	}
	words, rewritten := &sayStream{hear: hear}, constrained(request)
	if b.unforced.Load() {
		rewritten.Schema = nil
	}
	reply, err := b.Organ.Ask(ctx, rewritten, words.pass)
	if errors.Is(err, ErrNoSchema) && !b.unforced.Swap(true) {
		return b.Ask(ctx, request, hear)
	}
	if err != nil {
		return reply, err
	}
	reply.Text, reply.Calls = words.finish(reply.Text)
	if request.SpeakOnly {
		reply.Calls = nil
	}
	repair(&request, &reply)
	return reply, nil
}

func quoted(text string) string {
	encoded, _ := prose.JSON(text) // a string always encodes
	return encoded
}

// constrained returns request with its tools in the prompt and its history in the form that the model must answer in.
func constrained(request Request) Request {
	system := request.System + "\n\n" + schemaPrompt
	var shapes []string
	for _, tool := range append(slices.Clip(request.Tools), Tool{replyTool, "Say something to your person.", json.RawMessage(replySchema)}) {
		var schema struct{ Properties json.RawMessage }
		_ = json.Unmarshal(tool.Schema, &schema) // a tool with no properties is listed without
		system += fmt.Sprintf("- %s: %s Arguments: %s\n", tool.Name, tool.Description, schema.Properties)
		if !request.SpeakOnly || tool.Name == replyTool {
			shapes = append(shapes, fmt.Sprintf(
				`{"type":"object","properties":{"tool":{"const":%s},"arguments":%s},"required":["tool","arguments"],"additionalProperties":false}`,
				quoted(tool.Name), tool.Schema))
		}
	}
	var messages []Message
	for _, m := range request.Messages {
		switch {
		case m.Role == Result:
			m = Message{Role: User, Text: "RESULT of " + m.Answers.Name + ":\n" + m.Text + "\n\nIf that is all that was asked, reply now with what it shows."}
		case len(m.Calls) > 0:
			var lines []string
			for _, call := range m.Calls {
				lines = append(lines, fmt.Sprintf(`{"tool": %s, "arguments": %s}`, quoted(call.Name), call.Args))
			}
			m = Message{Role: Assistant, Text: strings.Join(lines, "\n")}
		case m.Role == Assistant:
			m.Text = `{"tool": "reply", "arguments": {"text": ` + quoted(m.Text) + `}}`
		}
		messages = Append(messages, m)
	}
	return Request{
		System: system, Messages: messages, MaxTokens: request.MaxTokens,
		Schema: json.RawMessage(`{"anyOf":[` + strings.Join(shapes, ",") + `]}`),
	}
}

// Append adds m to messages, joining it to the last if the same side spoke it:
// many chat templates refuse two turns in a row from one side.
func Append(messages []Message, m Message) []Message {
	if n := len(messages) - 1; n >= 0 && m.Role != Result && messages[n].Role == m.Role && len(messages[n].Calls) == 0 {
		m.Text, m.Media = strings.TrimSpace(messages[n].Text+"\n\n"+m.Text), slices.Concat(messages[n].Media, m.Media)
		messages = messages[:n]
	}
	return append(messages, m)
}

var (
	sayOpening  = regexp.MustCompile(`^\{\s*"tool"\s*:\s*"reply"\s*,\s*"arguments"\s*:\s*\{\s*"text"\s*:\s*"`)
	toolOpening = regexp.MustCompile(`^\{\s*"tool"\s*:\s*"([\w-]+)"`)
	// wholeChars stops at the closing quote, and before an escape or a surrogate pair that is not all there.
	wholeChars = regexp.MustCompile(`^(?:[^"\\]|\\["\\/bfnrt]|\\u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|\\u(?:[0-9a-ceA-CEfF][[:xdigit:]]|[dD][0-7c-fC-F])[[:xdigit:]]{2})*`)
	rawBreaks  = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`)
)

// sayStream speaks the words of a reply as they arrive.
type sayStream struct {
	hear   func(Delta)
	unread string
	held   string
	open   bool
	said   strings.Builder
}

func (s *sayStream) pass(delta Delta) {
	if delta.Thinking {
		s.hear(delta)
		return
	}
	if delta.Restart {
		if s.said.Len() > 0 {
			s.hear(delta)
		}
		*s = sayStream{hear: s.hear}
	}
	const longestOpening = 200
	if !s.open && len(s.unread) > longestOpening {
		return
	}
	s.unread += delta.Text
	if opening := sayOpening.FindString(s.unread); !s.open && opening != "" {
		s.open, s.unread = true, s.unread[len(opening):]
	}
	var words string
	if ready := wholeChars.FindString(s.unread); s.open && ready != "" && json.Unmarshal([]byte(`"`+rawBreaks.Replace(ready)+`"`), &words) == nil {
		s.unread = s.unread[len(ready):]
		s.say(words, false)
	}
}

// say passes words on, but not a time that she has copied. Until the last, it holds back what may become one.
func (s *sayStream) say(words string, last bool) {
	if words, s.held = s.held+words, ""; s.said.Len() == 0 {
		stamp, whole := stampAt(words)
		if whole && strings.TrimSpace(words[len(stamp):]) != "" {
			words = strings.TrimLeft(words[len(stamp):], " \n")
		} else if !last && (whole || stamp == words) {
			words, s.held = "", words
		}
	}
	if s.said.WriteString(words); words != "" {
		s.hear(Delta{Text: words})
	}
}

// finish reads the whole answer. One that ignores the schema is plain speech.
func (s *sayStream) finish(text string) (string, []Call) {
	var answer struct {
		Tool      string
		Arguments json.RawMessage
	}
	err := json.NewDecoder(strings.NewReader(text)).Decode(&answer)
	switch cut := toolOpening.FindStringSubmatch(text); {
	case s.open:
		s.say("", true)
		return s.said.String(), nil
	case err == nil && answer.Tool == replyTool: // with its keys in another order
		var words struct{ Text string }
		_ = json.Unmarshal(answer.Arguments, &words) // an empty reply is asked for again
		text = words.Text
	case err == nil && answer.Tool != "":
		return "", []Call{{Name: answer.Tool, Args: answer.Arguments}}
	case cut != nil && cut[1] == replyTool:
		return "", nil
	case cut != nil:
		return "", []Call{{Name: cut[1], Args: json.RawMessage("?")}}
	}
	s.hear(Delta{Text: text})
	return text, nil
}
