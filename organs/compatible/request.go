package compatible

import (
	"encoding/json"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"

	"eternego/organs"
)

// Messages and tools are plain structs and not the SDK's unions: they carry
// fields that the SDK does not know, and encode many times faster.
type (
	message struct {
		Role       string            `json:"role"`
		Content    string            `json:"content"`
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

func (s *Server) params(request *organs.Request) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{
		Model:         s.config.Model,
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	if request.MaxTokens > 0 {
		params.MaxCompletionTokens = openai.Int(int64(request.MaxTokens))
	}
	if request.Schema != nil {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Schema: request.Schema},
		}
	}
	fields := map[string]any{"messages": s.messages(request)}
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

func (s *Server) messages(request *organs.Request) []message {
	messages := []message{{Role: "system", Content: request.System}}
	for _, m := range request.Messages {
		kept := organs.Unseal[reasoning](s.config, m.Reasoning)
		next := message{Role: string(m.Role), Content: m.Text, ToolCallID: m.Answers.ID, Thought: kept.Thought, Details: kept.Details}
		for i, call := range m.Calls {
			sent := toolCall{ID: call.ID, Type: "function"}
			sent.Function.Name, sent.Function.Arguments = call.Name, arguments(call.Args)
			if i < len(kept.Extras) && string(kept.Extras[i]) != "null" {
				sent.Extra = kept.Extras[i]
			}
			next.ToolCalls = append(next.ToolCalls, sent)
		}
		messages = append(messages, next)
	}
	return messages
}
