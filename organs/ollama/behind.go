package ollama

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/ollama/ollama/api"

	"eternego/organs"
)

// Ollama also speaks other providers' APIs, and there it drops without a word a picture that the model cannot
// see and a prompt that does not fit. Its own API tells of both. Any other server refuses these questions.

const askPatience = 5 * time.Second

// Sighted returns an organ that sends no picture to a model of which the server at base says that it cannot see.
func Sighted(organ organs.Organ, config organs.Config, base *url.URL) organs.Organ {
	return sighted{organ, &Ollama{config: config, client: api.NewClient(base, config.Client())}}
}

type sighted struct {
	organs.Organ
	native *Ollama
}

func (s sighted) Ask(ctx context.Context, request organs.Request, hear func(organs.Delta)) (organs.Reply, error) {
	if request.Job == organs.Think && hasPictures(&request) {
		brief, done := context.WithTimeout(ctx, askPatience)
		defer done()
		if known, err := s.native.show(brief); err == nil && !known.sees {
			return organs.Reply{}, s.native.config.Blind()
		}
	}
	return s.Organ.Ask(ctx, request, hear)
}

func hasPictures(request *organs.Request) bool {
	return slices.ContainsFunc(request.Messages, func(m organs.Message) bool { return len(m.Media) > 0 })
}

// Loaded returns the context with which an Ollama at base is running the model, or 0.
func Loaded(ctx context.Context, config organs.Config, base *url.URL) int {
	ctx, done := context.WithTimeout(ctx, askPatience)
	defer done()
	if running, err := api.NewClient(base, config.Client()).ListRunning(ctx); err == nil {
		for _, each := range running.Models {
			if organs.SameModel(each.Name, config.Model) {
				return each.ContextLength
			}
		}
	}
	return 0
}
