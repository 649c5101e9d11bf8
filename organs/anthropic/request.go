package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"eternego/organs"
)

const (
	longestReply = 32_000 // tokens, unless the model's own limit is lower
	safeReply    = 8192   // for a model that states no limit
	messageMarks = 3      // a request may have four cache marks, and one is the system prompt's
)

// Messages and tools are plain structs and not the SDK's unions, which encode many times slower.
type (
	message struct {
		Role    string `json:"role"`
		Content []any  `json:"content"` // each a *block, or the JSON of one that is replayed
	}
	block struct {
		Type      string          `json:"type"`
		Text      string          `json:"text,omitempty"`
		Source    *source         `json:"source,omitempty"`
		ID        string          `json:"id,omitempty"`
		Name      string          `json:"name,omitempty"`
		Input     json.RawMessage `json:"input,omitempty"`
		ToolUseID string          `json:"tool_use_id,omitempty"`
		Content   []block         `json:"content,omitempty"`
		Cache     *mark           `json:"cache_control,omitempty"`
	}
	source struct {
		Type      string `json:"type"`
		MediaType string `json:"media_type"`
		Data      []byte `json:"data"`
	}
	mark struct {
		Type string `json:"type"`
	}
	tool struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Schema      json.RawMessage `json:"input_schema"`
	}
)

func (c *Claude) params(request *organs.Request, known facts) sdk.MessageNewParams {
	most := cmp.Or(known.output, safeReply)
	params := sdk.MessageNewParams{Model: c.config.Model, MaxTokens: int64(min(cmp.Or(request.MaxTokens, longestReply), most))}
	if known.adaptive { // unlike thinking on a budget, it takes a tool loop whose earlier thoughts are gone
		params.Thinking.OfAdaptive = &sdk.ThinkingConfigAdaptiveParam{Display: sdk.ThinkingConfigAdaptiveDisplaySummarized}
	}
	var schema map[string]any
	if json.Unmarshal(request.Schema, &schema) == nil { // the SDK moves the bounds that the API refuses into descriptions
		params.OutputConfig.Format.Schema, _ = sdk.BetaJSONSchemaOutputFormat(schema).Schema.(map[string]any)
	}
	messages := c.turns(request.Messages)
	fields := map[string]any{"messages": messages}
	if !blank(request.System) {
		system := block{Type: "text", Text: request.System}
		if request.Continues() {
			system.Cache = &mark{"ephemeral"}
		}
		fields["system"] = []block{system}
	}
	if request.Continues() && !request.SpeakOnly { // under another tool_choice, cached messages are not found
		markEnds(messages)
	}
	if len(request.Tools) > 0 {
		tools := make([]tool, len(request.Tools))
		for i, each := range request.Tools {
			tools[i] = tool{each.Name, each.Description, each.Schema}
		}
		fields["tools"] = tools
		if request.SpeakOnly {
			params.ToolChoice.OfNone = &sdk.ToolChoiceNoneParam{}
		}
	}
	params.SetExtraFields(fields)
	return params
}

// markEnds marks where this request ends and where those before it ended. From
// a mark the cache is searched only 20 blocks back, and one step may add more.
func markEnds(messages []message) {
	left := messageMarks
	for _, m := range slices.Backward(messages) {
		if last, ok := m.Content[len(m.Content)-1].(*block); ok && m.Role == "user" && left > 0 {
			last.Cache, left = &mark{"ephemeral"}, left-1
		}
	}
}

// turns gives all the results of a step, and any words after them, as one message.
func (c *Claude) turns(messages []organs.Message) (turns []message) {
	for i := range messages {
		next := message{"user", c.blocks(&messages[i])}
		if messages[i].Role == organs.Assistant {
			next.Role = "assistant"
		}
		if n := len(turns) - 1; n >= 0 && turns[n].Role == next.Role {
			turns[n].Content = append(turns[n].Content, next.Content...)
		} else {
			turns = append(turns, next)
		}
	}
	return turns
}

func (c *Claude) blocks(m *organs.Message) (blocks []any) {
	for _, wire := range organs.Replay[json.RawMessage](c.config, m) {
		blocks = append(blocks, wire)
	}
	if blocks != nil {
		return blocks
	}
	if m.Role == organs.Result {
		result := &block{Type: "tool_result", ToolUseID: organs.PlainID(m.Answers.ID)}
		if !blank(m.Text) {
			result.Content = []block{{Type: "text", Text: m.Text}}
		}
		return []any{result}
	}
	for _, picture := range m.Media {
		blocks = append(blocks, &block{Type: "image", Source: &source{"base64", picture.Type, picture.Data}})
	}
	if !blank(m.Text) {
		blocks = append(blocks, &block{Type: "text", Text: m.Text})
	}
	for _, call := range m.Calls {
		blocks = append(blocks, &block{Type: "tool_use", ID: organs.PlainID(call.ID), Name: call.Name, Input: call.Args})
	}
	if blocks == nil {
		return []any{&block{Type: "text", Text: "(nothing)"}}
	}
	return blocks
}

// blank reports whether the API would refuse text as a block.
func blank(text string) bool { return strings.TrimSpace(text) == "" }
