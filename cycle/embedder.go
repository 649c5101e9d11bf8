package cycle

import (
	"context"
	"strings"

	"eternego/home"
	"eternego/home/recall"
	"eternego/organs"
	"eternego/organs/providers"
)

// Embedder returns the embedding model that config names, or nil. It calls nothing yet.
func (c *Cycle) Embedder(config home.Config) *recall.Embedder {
	h, slot := c.Home, config.Embedding
	if slot == nil {
		return nil
	}
	return &recall.Embedder{Model: slot.Model, Embed: func(ctx context.Context, texts []string) ([][]float32, error) {
		reached, err := Reach(h, *slot)
		if err != nil {
			return nil, err
		}
		model, err := providers.OpenEmbedder(reached.With(c.Host))
		if err != nil {
			return nil, err
		}
		estimate := organs.Tokens(strings.Join(texts, " "))
		end, err := meter{h, home.Embedding, *slot}.Begin(ctx, estimate)
		if err != nil {
			return nil, err
		}
		vectors, err := model.Embed(ctx, texts)
		if err != nil {
			estimate = 0
		}
		end(organs.Usage{Input: estimate})
		return vectors, err
	}}
}

// Embedder returns her embedding model, or nil.
func (s *Scope) Embedder() *recall.Embedder { return s.turn.Embedder(s.Config) }
