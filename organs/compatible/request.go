package compatible

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"

	"eternego/organs"
)

// Messages and tools are plain structs and not the SDK's unions: they carry
// fields that the SDK does not know, and encode many times faster.
type (
	message struct {
		Role       string            `json:"role"`
		Content    any               `json:"content"` // a string, or parts
		ToolCalls  []toolCall        `json:"tool_calls,omitempty"`
		ToolCallID string            `json:"tool_call_id,omitempty"`
		Thought    string            `json:"reasoning_content,omitempty"`
		Details    []json.RawMessage `json:"reasoning_details,omitempty"`
	}
	toolCall struct {
		Index    *int   `json:"index,omitempty"`
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string    `json:"name"`
			Arguments arguments `json:"arguments"`
		} `json:"function"`
		Extra json.RawMessage `json:"extra_content,omitempty"`
	}
	tool struct {
		Type     string   `json:"type"`
		Function function `json:"function"`
	}
	function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	}
)

// arguments is JSON inside a string, though some servers send it bare.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*a = arguments(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(a))
}

// reasoning is what servers want back unchanged.
type reasoning struct {
	Thought string            `json:"thought,omitempty"` // DeepSeek's and Kimi's, beside calls
	Details []json.RawMessage `json:"details,omitempty"` // OpenRouter's signed blocks
	Extras  []json.RawMessage `json:"extras,omitempty"`  // Gemini's signature on each call
}

func (s *Server) params(request *organs.Request, known habits) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{
		Model:         s.config.Model,
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	if limit := openai.Int(int64(request.MaxTokens)); request.MaxTokens > 0 && known.newLimit {
		params.MaxCompletionTokens = limit
	} else if request.MaxTokens > 0 {
		params.MaxTokens = limit
	}
	if request.Schema != nil {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Schema: request.Schema},
		}
	}
	messages := s.messages(request, known)
	if request.Continues() && strings.Contains(s.config.Model, "anthropic/") {
		mark(messages)
	}
	fields := map[string]any{"messages": messages}
	if len(request.Tools) > 0 {
		tools := make([]tool, len(request.Tools))
		for i, each := range request.Tools {
			tools[i] = tool{"function", function{each.Name, each.Description, each.Schema}}
		}
		fields["tools"] = tools
		if request.SpeakOnly {
			params.ToolChoice.OfAuto = openai.String("none")
		}
	}
	params.SetExtraFields(fields)
	return params
}

func (s *Server) messages(request *organs.Request, known habits) []message {
	messages := []message{{Role: "system", Content: request.System}}
	for _, m := range request.Messages {
		kept := organs.Unseal[reasoning](s.config, m.Reasoning)
		next := message{Role: string(m.Role), Content: content(m), ToolCallID: known.id(m.Answers.ID), Thought: kept.Thought, Details: kept.Details}
		if known.thoughts && m.Role == organs.Assistant {
			next.Thought = cmp.Or(next.Thought, " ")
		}
		if known.bridges && m.Role == organs.User && messages[len(messages)-1].Role == string(organs.Result) {
			messages = append(messages, message{Role: string(organs.Assistant), Content: "(nothing)"})
		}
		for i, call := range m.Calls {
			sent := toolCall{ID: known.id(call.ID), Type: "function"}
			sent.Function.Name, sent.Function.Arguments = call.Name, arguments(call.Args)
			if i < len(kept.Extras) && string(kept.Extras[i]) != "null" {
				sent.Extra = kept.Extras[i]
			} else if i == 0 && known.marks {
				sent.Extra = json.RawMessage(`{"google":{"thought_signature":"` + organs.SkipSignature + `"}}`)
			}
			next.ToolCalls = append(next.ToolCalls, sent)
		}
		messages = append(messages, next)
	}
	return messages
}

// mark has a gateway cache the prompt, and the messages up to where this request and the two before
// it ended. Of Claude's input, it caches nothing unasked.
func mark(messages []message) {
	left := 3
	for i, m := range slices.Backward(messages) {
		ends := i == len(messages)-1 || messages[i+1].Role == string(organs.Assistant)
		if text, _ := m.Content.(string); strings.TrimSpace(text) != "" && (i == 0 || ends && left > 0) {
			messages[i].Content = []map[string]any{{"type": "text", "text": text, "cache_control": map[string]string{"type": "ephemeral"}}}
			left--
		}
	}
}

func content(m organs.Message) any {
	if len(m.Media) == 0 {
		return m.Text
	}
	var parts []openai.ChatCompletionContentPartUnionParam
	for _, picture := range m.Media {
		parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: DataURL(picture)}))
	}
	if m.Text != "" {
		parts = append(parts, openai.TextContentPart(m.Text))
	}
	return parts
}

// DataURL returns a picture as OpenAI's APIs take it.
func DataURL(picture organs.Media) string {
	return "data:" + picture.Type + ";base64," + base64.StdEncoding.EncodeToString(picture.Data)
}
