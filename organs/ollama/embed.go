package ollama

import (
	"context"

	"github.com/ollama/ollama/api"
)

// Embed makes the model an organs.Embedder.
func (o *Ollama) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	answer, err := o.client.Embed(ctx, &api.EmbedRequest{Model: o.config.Model, Input: texts, Truncate: new(true)})
	if err != nil {
		return nil, o.config.Broke(ctx, err)
	}
	return answer.Embeddings, nil
}
