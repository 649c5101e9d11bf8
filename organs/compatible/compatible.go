// Package compatible speaks OpenAI's Chat Completions, as local servers and gateways offer it.
package compatible

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"eternego/organs"
)

// Server is one model on one server.
type Server struct {
	config organs.Config
	chat   openai.ChatCompletionService
	models openai.ModelService
}

// New returns the model of config. The API lies under base's /v1, unless base names a version of its own.
func New(config organs.Config, base *url.URL) organs.Provider {
	if !strings.Contains(base.Path, "/v1") && !strings.HasSuffix(base.Path, "/v4") {
		base = base.JoinPath("v1")
	}
	// Services made one by one, unlike the SDK's client, take no key from the environment.
	options := []option.RequestOption{option.WithBaseURL(base.String()), option.WithHTTPClient(config.Client()), option.WithMaxRetries(0)}
	return &Server{config, openai.NewChatCompletionService(options...), openai.NewModelService(options...)}
}

// Window is what the person or, when she was created, the server's list said.
func (s *Server) Window(context.Context) (int, error) {
	return cmp.Or(s.config.Window, organs.DefaultWindow), nil
}

// Models lists the server's models, with their context as vLLM, OpenRouter or llama.cpp state it.
func (s *Server) Models(ctx context.Context) ([]organs.Model, error) {
	page, err := s.models.List(ctx)
	if err != nil {
		return nil, s.config.Broke(ctx, err)
	}
	var models []organs.Model
	for _, each := range page.Data {
		var stated struct {
			MaxModelLen   int `json:"max_model_len"`
			ContextLength int `json:"context_length"`
			Meta          struct {
				Context int `json:"n_ctx"`
			}
		}
		_ = json.Unmarshal([]byte(each.RawJSON()), &stated) // a size in another form is no size
		models = append(models, organs.Model{Name: each.ID, Window: cmp.Or(stated.MaxModelLen, stated.ContextLength, stated.Meta.Context)})
	}
	return models, nil
}

// Ask streams one completion.
func (s *Server) Ask(ctx context.Context, request organs.Request, hear func(organs.Delta)) (organs.Reply, error) {
	var response *http.Response
	opened := s.chat.NewStreaming(ctx, s.params(&request), option.WithResponseInto(&response))
	defer opened.Close() //nolint:errcheck // it closes the response, which was only read
	if err := opened.Err(); err != nil {
		return organs.Reply{}, s.config.Broke(ctx, err)
	}
	answer := answer{hear: hear}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return s.unstreamed(ctx, response.Body, &answer)
	}
	err := answer.read(ssestream.NewDecoder(response))
	if err != nil {
		return organs.Reply{}, s.config.Broke(ctx, err)
	}
	return answer.reply(s.config), nil
}

// unstreamed reads a server that answered all at once, or with an error under status 200.
func (s *Server) unstreamed(ctx context.Context, body io.Reader, answer *answer) (organs.Reply, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return organs.Reply{}, s.config.Broke(ctx, err)
	}
	var whole chunk
	if json.Unmarshal(data, &whole) != nil || len(whole.Choices) == 0 {
		return organs.Reply{}, s.config.Refusal(http.StatusBadRequest, organs.Complaint(data))
	}
	whole.Choices[0].Delta = whole.Choices[0].Message
	answer.add(whole)
	return answer.reply(s.config), nil
}
