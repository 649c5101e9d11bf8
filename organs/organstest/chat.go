package organstest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"eternego/organs"
)

// Limits of the Ollama that the fake stands for.
const (
	OllamaDefaultWindow = 2048
	OllamaLargestWindow = 131072
)

func (m *Model) show(w http.ResponseWriter, r *http.Request) {
	if _, ok := m.read(w, r, &struct{}{}); !ok {
		return
	}
	capabilities := []string{"completion"}
	if !m.NoTools {
		capabilities = append(capabilities, "tools")
	}
	if !m.Blind {
		capabilities = append(capabilities, "vision")
	}
	send(w, http.StatusOK, object{"capabilities": capabilities, "model_info": object{"llama.context_length": OllamaLargestWindow}})
}

// chatRequest is the fields of Ollama's chat and of Chat Completions.
type chatRequest struct {
	Messages []struct {
		Role    string
		Content json.RawMessage
		Images  [][]byte
		CallID  string                             `json:"tool_call_id"`
		Thought string                             `json:"reasoning_content"`
		Details []struct{ Text, Signature string } `json:"reasoning_details"`
		Calls   []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
			Extra struct {
				Google struct {
					Signature string `json:"thought_signature"`
				}
			} `json:"extra_content"`
		} `json:"tool_calls"`
	}
	Tools          []struct{ Function function }
	ToolChoice     string `json:"tool_choice"`
	OldLimit       int    `json:"max_tokens"`
	NewLimit       int    `json:"max_completion_tokens"`
	Format         json.RawMessage
	ResponseFormat struct {
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	} `json:"response_format"`
	Options struct {
		Window int `json:"num_ctx"`
		Limit  int `json:"num_predict"`
	}
}

type function struct {
	Name, Description string
	Parameters        json.RawMessage
}

func (f function) tool() organs.Tool {
	return organs.Tool{Name: f.Name, Description: f.Description, Schema: f.Parameters}
}

func (m *Model) hearChat(request *chatRequest, heard *Heard, native bool) (err error) {
	heard.SpeakOnly, heard.Schema, heard.MaxTokens = request.ToolChoice == "none", request.ResponseFormat.JSONSchema.Schema, max(request.OldLimit, request.NewLimit)
	if native {
		heard.Schema, heard.MaxTokens = request.Format, request.Options.Limit
	}
	for _, tool := range request.Tools {
		heard.Tools = append(heard.Tools, tool.Function.tool())
	}
	if m.Habit == NewerOpenAI && request.OldLimit > 0 {
		return refusal("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	}
	for i, each := range request.Messages {
		message, bad := openAIContent(each.Content, "text", "image_url")
		if err = errors.Join(err, bad); i == 0 && each.Role == "system" {
			heard.System = message.Text
			continue
		}
		switch {
		case m.Habit == Mistral && each.Role == "user" && i > 0 && request.Messages[i-1].Role == "tool":
			return refusal("Unexpected role 'user' after role 'tool'")
		case m.Habit == DeepSeek && each.Role == "assistant" && each.Thought == "":
			return refusal("The `reasoning_content` in the thinking mode must be passed back to the API.")
		}
		for _, detail := range each.Details {
			err = errors.Join(err, m.verify(OpenRouter, detail.Signature, detail.Text, "Invalid `signature` in `thinking` block"))
		}
		message.Role, message.Answers.ID = organs.Role(each.Role), each.CallID
		for _, picture := range each.Images {
			message.Media = append(message.Media, organs.Media{Type: http.DetectContentType(picture), Data: picture})
		}
		for j, call := range each.Calls {
			args := call.Function.Arguments
			if text := ""; !native { // OpenAI wants them as a string, and Ollama as an object
				err = errors.Join(err, json.Unmarshal(args, &text), m.checkCall(call.ID, call.Extra.Google.Signature, j == 0))
				args = json.RawMessage(text)
			}
			message.Calls = append(message.Calls, organs.Call{ID: call.ID, Name: call.Function.Name, Args: args})
		}
		heard.Messages = append(heard.Messages, message)
	}
	// Like an Ollama from before "truncate", it drops old messages without a word.
	if window := cmp.Or(request.Options.Window, OllamaDefaultWindow); native && len(heard.Text())/4 > window {
		m.reject(errors.New("the prompt was silently truncated"))
	}
	return err
}

var nineLetters = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)

func (m *Model) checkCall(id, signature string, first bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case len(id) > 40:
		return errors.New("invalid 'tool_calls[0].id': string too long")
	case m.Habit == Mistral && !nineLetters.MatchString(id):
		return refusal("Tool call id was " + id + " but must be a-z, A-Z, 0-9, with a length of 9.")
	case signature != "" && signature != organs.SkipSignature && signature != m.signed[id]:
		return errors.New("corrupted thought signature")
	case m.Habit == Signatures && first && signature == "":
		m.stale++
		return refusal(unsigned)
	}
	return nil
}

func (m *Model) chat(w http.ResponseWriter, r *http.Request) {
	var request chatRequest
	heard, ok := m.read(w, r, &request)
	if !ok {
		return
	}
	out := chatStream{m, w, service(r) == ollama}
	if answer, ok := m.decide(w, r, &heard, m.hearChat(&request, &heard, out.ollama)); ok {
		if out.begin(answer); goesOn(w, r, answer) {
			out.end(answer, len(heard.Body)/4)
		}
	}
}

type chatStream struct {
	*Model
	w      http.ResponseWriter
	ollama bool
}

func (s chatStream) line(v any) {
	data, _ := json.Marshal(v)
	if s.ollama {
		_, _ = fmt.Fprintf(s.w, "%s\n", data)
	} else {
		_, _ = fmt.Fprintf(s.w, "data: %s\n\n", data)
	}
}

func (s chatStream) delta(delta object) {
	if s.ollama {
		s.line(object{"model": Name, "message": delta, "done": false})
	} else {
		s.line(object{"choices": []object{{"index": 0, "delta": delta}}})
	}
}

func (s chatStream) begin(answer Answer) {
	kind, thinking := "text/event-stream", "reasoning_content"
	if s.ollama {
		kind, thinking = "application/x-ndjson", "thinking"
	}
	s.w.Header().Set("Content-Type", kind)
	switch {
	case answer.Thinking == "":
	case s.Habit == Mistral:
		s.delta(object{"content": []object{{"type": "thinking", "thinking": []object{{"type": "text", "text": answer.Thinking}}}}})
	case s.Habit == OpenRouter:
		head, rest := halves(answer.Thinking)
		for _, piece := range []object{{"text": head}, {"text": rest}, {"signature": s.sign(OpenRouter, "", answer.Thinking)}} {
			piece["type"], piece["index"] = "reasoning.text", 0
			s.delta(object{"reasoning": piece["text"], "reasoning_details": []object{piece}})
		}
	default:
		s.delta(object{thinking: answer.Thinking})
	}
	for _, chunk := range answer.Chunks {
		s.delta(object{"role": "assistant", "content": chunk})
	}
}

func (s chatStream) end(answer Answer, input int) {
	for i, call := range answer.Calls {
		if s.ollama {
			s.delta(object{"tool_calls": []object{{"id": call.ID, "function": object{"name": call.Name, "arguments": call.Args}}}})
			continue
		}
		head, rest := halves(string(call.Args))
		first := object{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": head}}
		if answer.Signature != "" {
			first["extra_content"] = object{"google": object{"thought_signature": answer.Signature}}
		}
		s.delta(object{"tool_calls": []object{first}})
		s.delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": rest}}}})
	}
	reason := "stop"
	if answer.Cut {
		reason = "length"
	}
	if s.ollama {
		s.line(object{"model": Name, "message": object{"role": "assistant"}, "done": true, "done_reason": reason,
			"prompt_eval_count": input, "prompt_eval_cached_count": answer.Cached, "eval_count": answer.output()})
		return
	}
	if answer.Declined {
		reason = "content_filter"
	}
	s.line(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}}})
	s.line(object{"choices": []object{}, "usage": object{"prompt_tokens": input, "completion_tokens": s.stated(answer), "total_tokens": input + answer.output(),
		"prompt_tokens_details": object{"cached_tokens": answer.Cached, "cache_write_tokens": answer.Written}}})
	_, _ = fmt.Fprint(s.w, "data: [DONE]\n\n")
}
