package organs

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
	callOpen   = "<tool_call>"
	callClose  = "</tool_call>"
)

// otherCalls begin a call in the forms of Qwen's coders, Llama and Mistral. Those are not read; she is told to call again.
var otherCalls = []string{"<function=", "<|python_tag|>", "[TOOL_CALLS]"}

func opensOtherCall(text string) bool {
	return slices.ContainsFunc(otherCalls, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// thoughtRoom is the tokens that are added to a limit which thinking has used up.
const thoughtRoom = 8000

// spoken keeps out of her speech what some models write into it: their
// thinking between tags, tool calls as text, and a copy of the time.
type spoken struct{ Organ }

// Ask asks once more, with room to think, if thought took most of a limit that was meant for words.
func (s spoken) Ask(ctx context.Context, request Request, hear func(Delta)) (Reply, error) {
	if request.Job != Think {
		return s.Organ.Ask(ctx, request, hear)
	}
	first, err := s.filtered(ctx, request, hear)
	said := Message{Text: first.Text, Calls: first.Calls}
	if err != nil || !first.Cut || request.MaxTokens == 0 || first.Usage.Output-said.Tokens() < request.MaxTokens/2 {
		return first, err
	}
	if first.Text != "" {
		hear(Delta{Restart: true})
	}
	request.MaxTokens += thoughtRoom
	reply, err := s.filtered(ctx, request, hear)
	if errors.Is(err, ErrContextFull) || errors.Is(err, ErrRejected) { // the model has no such room
		hear(Delta{Text: first.Text})
		return first, nil
	}
	reply.Usage = Sum(first.Usage, reply.Usage)
	return reply, err
}

func (s spoken) filtered(ctx context.Context, request Request, hear func(Delta)) (Reply, error) {
	f := &speechFilter{hear: hear, tools: request.Tools, structured: request.Schema != nil}
	reply, err := s.Organ.Ask(ctx, request, func(delta Delta) {
		if delta.Thinking {
			hear(delta)
		} else {
			f.write(delta.Text)
		}
	})
	if err != nil {
		return reply, err
	}
	written := f.finish()
	if reply.Text = f.said.String(); len(reply.Calls) == 0 {
		reply.Calls = written
	}
	return reply, nil
}

// speechFilter gives the same result however the text is cut into pieces.
type speechFilter struct {
	hear       func(Delta)
	tools      []Tool
	structured bool // the answer is JSON, in which no tag means anything

	said     strings.Builder
	space    string          // held back, so that speech neither begins nor ends with it
	pending  string          // may be the start of a tag
	held     strings.Builder // may be a call; known only at the end
	unclosed strings.Builder // the thought so far
	holding  bool
	thinking bool
	thought  bool // a block of thinking has ended
	quoting  quoting
}

func (f *speechFilter) write(text string) {
	text, f.pending = f.pending+text, ""
	for text != "" {
		switch {
		case f.holding:
			f.held.WriteString(text)
			return
		case f.thinking:
			text = f.think(text)
		default:
			text = f.speak(text)
		}
	}
}

// think passes on thought up to its closing tag, and returns what follows.
func (f *speechFilter) think(text string) string {
	thought, rest, closed := strings.Cut(text, thinkClose)
	if at := strings.LastIndexByte(text, '<'); !closed && at >= 0 && strings.HasPrefix(thinkClose, text[at:]) {
		thought, f.pending = text[:at], text[at:]
	}
	if f.unclosed.WriteString(thought); thought != "" {
		f.hear(Delta{Text: thought, Thinking: true})
	}
	f.thinking, f.thought = !closed, true
	return rest
}

// speak passes on speech up to the next thing that may be a tag, and returns what follows.
func (f *speechFilter) speak(text string) string {
	if f.said.Len() == 0 {
		if text = strings.TrimLeft(text, " \t\r\n"); text == "" {
			return ""
		}
		if stamp, whole := stampAt(text); whole && len(f.tools) > 0 {
			return text[len(stamp):]
		} else if stamp == text && len(f.tools) > 0 {
			f.pending = text
			return ""
		}
		if len(f.tools) > 0 && text[0] == '{' {
			f.holding = true
			return text
		}
	}
	if at := strings.IndexAny(text, "<["); at != 0 {
		if at < 0 {
			at = len(text)
		}
		f.say(text[:at])
		return text[at:]
	}
	tags := append([]string{thinkOpen, thinkClose, callOpen}, otherCalls...)
	switch {
	case f.quoting.inside() || f.structured && f.said.Len() > 0:
	case text == thinkOpen && f.quoting.midLine:
		f.pending = text
		return ""
	case strings.HasPrefix(text, thinkOpen) && f.quoting.midLine && strings.ContainsAny(text[len(thinkOpen):][:1], " .,;:)/"):
		f.thought = true // she is speaking of the tag
	case strings.HasPrefix(text, thinkOpen):
		f.thinking = true
		f.unclosed.Reset()
		return text[len(thinkOpen):]
	case strings.HasPrefix(text, thinkClose) && !f.thought && f.quoting.last != ' ': // the model's template opened the block
		if f.said.Len() > 0 {
			f.hear(Delta{Restart: true})
			f.hear(Delta{Text: f.said.String(), Thinking: true})
		}
		f.said.Reset()
		f.space, f.thought, f.quoting = "", true, quoting{}
		return text[len(thinkClose):]
	case len(f.tools) > 0 && (strings.HasPrefix(text, callOpen) || !f.quoting.midLine && opensOtherCall(text)):
		f.holding = true
		return text
	case slices.ContainsFunc(tags, func(tag string) bool { return len(text) < len(tag) && strings.HasPrefix(tag, text) }):
		f.pending = text
		return ""
	}
	f.say(text[:1])
	return text[1:]
}

// stampShape is how the time before each of her person's messages begins, with 0 for a digit and a for a letter. Its zone and a bracket follow.
const stampShape = "[aaa 0000-00-00 00:00 "

// stampAt returns as much of the start of text as can be such a time, which small models copy into their answers.
func stampAt(text string) (stamp string, whole bool) {
	const longestZone = 6
	for i := range min(len(text), len(stampShape)+longestZone+1) {
		switch c := text[i]; {
		case i >= len(stampShape) && c == ']':
			return text[:i+1], true
		case i >= len(stampShape), c == stampShape[i], stampShape[i] == '0' && c >= '0' && c <= '9', stampShape[i] == 'a' && unicode.IsLetter(rune(c)):
		default:
			return "", false
		}
	}
	return text[:min(len(text), len(stampShape)+longestZone)], false
}

func (f *speechFilter) say(text string) {
	f.quoting.read(text)
	words := strings.TrimRight(text, " \t\r\n")
	if words != "" {
		f.said.WriteString(f.space + words)
		f.hear(Delta{Text: f.space + words})
		f.space = ""
	}
	f.space += text[len(words):]
}

// finish returns the calls that were written as text, and says whatever else was held.
func (f *speechFilter) finish() []Call {
	if f.thinking {
		if f.hear(Delta{Text: f.pending, Thinking: true}); f.quoting.midLine { // it was no block after all
			f.say(thinkOpen + f.unclosed.String() + f.pending)
		}
		return nil
	}
	calls := writtenCalls(f.held.String(), f.tools)
	if calls == nil {
		f.say(f.pending + f.held.String())
	}
	for i := range calls {
		if f.said.Len() > 0 { // after other words it may be an example
			calls[i].Broken = "you wrote this call as text inside a message; if you meant it, make the call by itself"
		}
	}
	return calls
}

var calledName = regexp.MustCompile(`^\{\s*"name"\s*:\s*"([\w-]+)"`)

// writtenCalls reads text that is nothing but calls, or returns nil.
func writtenCalls(text string, tools []Tool) (calls []Call) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		var tagged bool
		text, tagged = strings.CutPrefix(text, callOpen)
		if text = strings.TrimSpace(text); opensOtherCall(text) {
			return append(calls, Call{Name: "unknown", Broken: "you wrote a call as text, so nothing ran; make it as a tool call"})
		}
		var written struct {
			Name                  string
			Arguments, Parameters json.RawMessage
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		err := decoder.Decode(&written)
		if match := calledName.FindStringSubmatch(text); err != nil && match != nil {
			written.Name = match[1]
		}
		if !tagged && !slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Name == written.Name }) {
			return nil
		}
		if err != nil {
			return append(calls, Call{Name: written.Name, Args: json.RawMessage("?")})
		}
		if written.Arguments == nil {
			written.Arguments = written.Parameters
		}
		calls = append(calls, Call{Name: written.Name, Args: written.Arguments})
		text = strings.TrimPrefix(strings.TrimSpace(text[decoder.InputOffset():]), callClose)
	}
	return calls
}

// quoting follows Markdown far enough to tell whether the next character is quoted.
type quoting struct {
	ticks, open int  // backticks just read; how many opened the code that we are in
	midLine     bool // something stands on this line
	blockquote  bool
	last        byte
}

func (q *quoting) read(text string) {
	for i := range len(text) {
		q.last = text[i]
		if q.last == '`' {
			q.ticks++
			continue
		}
		q.open, q.ticks = q.code(), 0
		switch {
		case q.last == '\n':
			q.midLine, q.blockquote = false, false
			if q.open < 3 {
				q.open = 0
			}
		case q.last != ' ' && !q.midLine:
			q.midLine, q.blockquote = true, q.last == '>'
		}
	}
}

func (q *quoting) code() int {
	switch {
	case q.open == 0:
		return q.ticks
	case q.ticks >= q.open:
		return 0
	default:
		return q.open
	}
}

func (q *quoting) inside() bool {
	return q.code() > 0 || q.blockquote || q.last == '"' || q.last == '\''
}
