// Package ollama speaks Ollama's native API, the only one on which the size of the context can be set.
package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"eternego/organs"
)

// roomy is the context that is asked for unless the person or the Modelfile
// says otherwise. A model's own maximum often needs more memory than its weights.
const roomy = 16_384

var modelfileWindow = regexp.MustCompile(`(?m)^num_ctx\s+(\d+)`)

// Ollama is one model on one server.
type Ollama struct {
	config organs.Config
	client *api.Client
	facts  atomic.Pointer[facts]
}

type facts struct {
	window int
	tools  bool
	sees   bool
}

// New returns the model of config, on the server at base.
func New(config organs.Config, base *url.URL) organs.Provider {
	return &Ollama{config: config, client: api.NewClient(base, config.Client())}
}

// Models lists the models that the server has pulled.
func (o *Ollama) Models(ctx context.Context) ([]organs.Model, error) {
	list, err := o.client.List(ctx)
	if err != nil {
		return nil, o.config.Broke(ctx, err)
	}
	var models []organs.Model
	for _, each := range list.Models {
		models = append(models, organs.Model{Name: each.Name, Parameters: parameters(each.Details.ParameterSize)})
	}
	return models, nil
}

// Window is the num_ctx of every call. It is steady, because a change makes Ollama load the model again.
func (o *Ollama) Window(ctx context.Context) (int, error) {
	known, err := o.show(ctx)
	return known.window, err
}

func (o *Ollama) show(ctx context.Context) (facts, error) {
	if known := o.facts.Load(); known != nil {
		return *known, nil
	}
	shown, err := o.client.Show(ctx, &api.ShowRequest{Model: o.config.Model})
	if err != nil {
		return facts{}, o.config.Broke(ctx, err)
	}
	can := func(capability model.Capability) bool { // a server too old to list them is left to say so itself
		return len(shown.Capabilities) == 0 || slices.Contains(shown.Capabilities, capability)
	}
	const multimodal = "multimodal" // as llama.cpp has it, which answers on this route too
	known := facts{window: roomy, tools: can(model.CapabilityTools), sees: can(model.CapabilityVision) || can(multimodal)}
	if set := modelfileWindow.FindStringSubmatch(shown.Parameters); set != nil {
		known.window, _ = strconv.Atoi(set[1])
	}
	known.window = cmp.Or(o.config.Window, known.window, roomy)
	for key, value := range shown.ModelInfo {
		if most, ok := value.(float64); ok && most > 0 && strings.Count(key, ".") == 1 && strings.HasSuffix(key, ".context_length") {
			known.window = min(known.window, int(most))
		}
	}
	o.facts.Store(&known)
	return known, nil
}

// Check refuses a request that the model cannot take, some of which Ollama would answer all the same.
func (o *Ollama) Check(ctx context.Context, request *organs.Request) error {
	if request.Job != organs.Think {
		return o.config.Unable(request.Job)
	}
	switch known, err := o.show(ctx); {
	case err != nil:
		return err
	case !known.sees && hasPictures(request):
		return o.config.Blind() // some versions would drop the picture and let the model guess
	case len(request.Tools) > 0 && !known.tools:
		return o.config.Fault(organs.ErrNoTools, "%s cannot call tools; choose a model that can", o.config.Model)
	case request.Tokens() >= known.window:
		return o.config.Fault(organs.ErrContextFull,
			"the prompt does not fit the context of %s (%d tokens); raise her context, or choose a model with a larger one", o.config.Model, known.window)
	}
	return nil
}

// Ask never lets Ollama drop part of the prompt: newer servers are told not to,
// and for older ones a prompt that cannot fit is not sent.
func (o *Ollama) Ask(ctx context.Context, request organs.Request, hear func(organs.Delta)) (organs.Reply, error) {
	if err := o.Check(ctx, &request); err != nil {
		return organs.Reply{}, err
	}
	known := o.facts.Load()
	chat, err := o.chat(&request, known.window)
	if err != nil {
		return organs.Reply{}, err
	}
	var reply organs.Reply
	var text, thinking strings.Builder
	done := false
	err = o.client.Chat(ctx, chat, func(part api.ChatResponse) error {
		if thinking.WriteString(part.Message.Thinking); part.Message.Thinking != "" {
			hear(organs.Delta{Text: part.Message.Thinking, Thinking: true})
		}
		if text.WriteString(part.Message.Content); part.Message.Content != "" {
			hear(organs.Delta{Text: part.Message.Content})
		}
		for _, call := range part.Message.ToolCalls {
			reply.Calls = append(reply.Calls, organs.Call{ID: call.ID, Name: call.Function.Name, Args: json.RawMessage(call.Function.Arguments.String())})
		}
		if done = part.Done; done {
			reply.Cut = part.DoneReason == "length"
			reply.Usage = organs.Usage{Input: part.PromptEvalCount, Output: part.EvalCount, Cached: *cmp.Or(part.PromptEvalCachedCount, new(0))}
		}
		return nil
	})
	if err == nil && !done {
		err = errors.New("the answer broke off")
	}
	if err != nil {
		return organs.Reply{}, o.config.Broke(ctx, err)
	}
	if reply.Text = text.String(); thinking.Len() > 0 && len(reply.Calls) > 0 {
		reply.Reasoning = organs.Seal(o.config, thinking.String())
	}
	return reply, nil
}

func (o *Ollama) chat(request *organs.Request, window int) (*api.ChatRequest, error) {
	chat := &api.ChatRequest{
		Model: o.config.Model, Format: request.Schema, Truncate: new(false), Shift: new(false),
		Options:  map[string]any{"num_ctx": window, "num_predict": min(cmp.Or(request.MaxTokens, window/2), window-request.Tokens())},
		Messages: []api.Message{{Role: "system", Content: request.System}},
	}
	var err error
	for _, m := range request.Messages {
		message := api.Message{
			Role: string(m.Role), Content: m.Text, ToolName: m.Answers.Name, ToolCallID: m.Answers.ID,
			Thinking: organs.Unseal[string](o.config, m.Reasoning),
		}
		for _, picture := range m.Media {
			message.Images = append(message.Images, picture.Data)
		}
		for i, call := range m.Calls {
			function := api.ToolCallFunction{Index: i, Name: call.Name}
			err = errors.Join(err, json.Unmarshal(call.Args, &function.Arguments))
			message.ToolCalls = append(message.ToolCalls, api.ToolCall{ID: call.ID, Function: function})
		}
		chat.Messages = append(chat.Messages, message)
	}
	if request.SpeakOnly { // Ollama has no way to show tools and forbid them
		return chat, err
	}
	for _, tool := range request.Tools {
		function := api.ToolFunction{Name: tool.Name, Description: tool.Description}
		err = errors.Join(err, json.Unmarshal(tool.Schema, &function.Parameters))
		chat.Tools = append(chat.Tools, api.Tool{Type: "function", Function: function})
	}
	return chat, err
}

// parameters reads a size such as 3.1B. Any other text is 0.
func parameters(size string) float64 {
	count, _, _ := humanize.ParseSI(strings.Replace(size, "B", "G", 1))
	return count
}
