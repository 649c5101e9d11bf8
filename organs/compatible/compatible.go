// Package compatible speaks OpenAI's Chat Completions and its routes for sound, pictures
// and vectors, as local servers and gateways offer them.
package compatible

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"eternego/organs"
)

// Server is one model on one server.
type Server struct {
	config   organs.Config
	root     *url.URL
	options  []option.RequestOption
	habits   atomic.Value
	realtime atomic.Bool            // the model has turned out to speak over the Realtime API
	whisper  atomic.Pointer[string] // the route of a server that has turned out to be whisper.cpp's
}

// New returns the model of config. The API lies under base's /v1, unless base names a version of its own.
func New(config organs.Config, base *url.URL) organs.Provider { return At(config, Versioned(base)) }

// Versioned returns where the API lies under base.
func Versioned(base *url.URL) *url.URL {
	if !strings.Contains(base.Path, "/v1") && !strings.HasSuffix(base.Path, "/v4") {
		return base.JoinPath("v1")
	}
	return base
}

// At returns the model of config whose routes lie right under root. Each request carries root's query.
func At(config organs.Config, root *url.URL) *Server {
	bare := *root
	bare.RawQuery = ""
	options := []option.RequestOption{option.WithBaseURL(bare.String()), option.WithHTTPClient(config.Client()), option.WithMaxRetries(0)}
	for name, values := range root.Query() {
		options = append(options, option.WithQuery(name, values[0]))
	}
	return &Server{config: config, root: root, options: slices.Clip(options)}
}

// Options reach the server with one of the SDK's services. Those, unlike its client, take nothing from the environment.
func (s *Server) Options() []option.RequestOption { return s.options }

// Window is what the person or, when she was created, the server's list said.
func (s *Server) Window(context.Context) (int, error) {
	return cmp.Or(s.config.Window, organs.DefaultWindow), nil
}

// Models lists the server's models, with their context as vLLM, OpenRouter or llama.cpp state it.
func (s *Server) Models(ctx context.Context) ([]organs.Model, error) {
	service := openai.NewModelService(s.options...)
	page, err := service.List(ctx)
	if err != nil {
		return nil, s.config.Broke(ctx, err)
	}
	var models []organs.Model
	for _, each := range page.Data {
		var stated struct {
			MaxModelLen   int `json:"max_model_len"`
			ContextLength int `json:"context_length"`
			Meta          struct {
				Context    int     `json:"n_ctx"`
				Parameters float64 `json:"n_params"`
			}
		}
		_ = json.Unmarshal([]byte(each.RawJSON()), &stated) // a size in another form is no size
		models = append(models, organs.Model{Name: each.ID, Window: cmp.Or(stated.MaxModelLen, stated.ContextLength, stated.Meta.Context), Parameters: stated.Meta.Parameters})
	}
	return models, nil
}

// Ask does a job on its own route.
func (s *Server) Ask(ctx context.Context, request organs.Request, hear func(organs.Delta)) (reply organs.Reply, err error) {
	switch request.Job {
	case organs.Think:
		return s.think(ctx, &request, hear)
	case organs.Listen:
		reply, err = s.listen(ctx, &request)
	case organs.Speak:
		reply, err = s.speak(ctx, &request)
	case organs.Draw:
		reply, err = s.draw(ctx, &request)
	}
	if errors.Is(err, organs.ErrNoRoute) {
		return reply, s.config.Unable(request.Job)
	}
	return reply, err
}

// think learns from each refusal that a change of habit gets round.
func (s *Server) think(ctx context.Context, request *organs.Request, hear func(organs.Delta)) (organs.Reply, error) {
	known, _ := s.habits.Load().(habits)
	for {
		reply, err := s.complete(ctx, s.params(request, known), hear)
		if known.after(err) == known {
			return reply, err
		}
		known = known.after(err)
		s.habits.Store(known)
	}
}

// complete streams one completion.
func (s *Server) complete(ctx context.Context, params openai.ChatCompletionNewParams, hear func(organs.Delta)) (organs.Reply, error) {
	var response *http.Response
	service := openai.NewChatCompletionService(s.options...)
	opened := service.NewStreaming(ctx, params, option.WithResponseInto(&response))
	defer opened.Close() //nolint:errcheck // it closes the response, which was only read
	if err := opened.Err(); err != nil {
		return organs.Reply{}, s.config.Broke(ctx, err)
	}
	answer := answer{config: s.config, hear: hear}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return s.unstreamed(ctx, response.Body, &answer)
	}
	err := answer.read(ssestream.NewDecoder(response))
	if err != nil {
		return organs.Reply{}, s.config.Broke(ctx, err)
	}
	return answer.reply()
}

// unstreamed reads a server that answered all at once, or with an error under status 200.
func (s *Server) unstreamed(ctx context.Context, body io.Reader, answer *answer) (organs.Reply, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return organs.Reply{}, s.config.Broke(ctx, err)
	}
	var whole chunk
	if json.Unmarshal(data, &whole) != nil || len(whole.Choices) == 0 {
		return organs.Reply{}, s.config.Complaint(data, http.StatusBadRequest)
	}
	whole.Choices[0].Delta = whole.Choices[0].Message
	answer.add(whole)
	return answer.reply()
}
