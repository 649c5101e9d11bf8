package organs

import (
	"context"
	"errors"
	"slices"
)

// shortestEmbedded is the characters below which a text that is still refused as too long is not cut further.
const shortestEmbedded = 16

// Embedder is a model that turns texts into vectors.
type Embedder interface {
	// Embed returns a vector for each text, in order. It fails with a *Fault, or with the error of ctx.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Checked makes a provider's embedder return one vector for each text, all of one size and none of
// them zero, or fail. A text that is too long for the model is embedded by its beginning.
func Checked(embedder Embedder, config Config) Embedder { return checked{embedder, config} }

type checked struct {
	inner  Embedder
	config Config
}

func (c checked) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := c.fitting(ctx, texts)
	if err != nil {
		return nil, err
	}
	unfit := func(vector []float32) bool {
		return len(vector) != len(vectors[0]) || !slices.ContainsFunc(vector, func(x float32) bool { return x != 0 })
	}
	if len(vectors) != len(texts) || slices.ContainsFunc(vectors, unfit) {
		return nil, c.config.Fault(ErrRefused, "%s did not answer each text with a vector; see that %s is an embedding model", c.config.URL, c.config.Model)
	}
	return vectors, nil
}

// fitting halves what is refused as too large. Some servers never truncate, and Ollama refuses some texts though it was told to.
func (c checked) fitting(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := c.inner.Embed(ctx, texts)
	if !errors.Is(err, ErrContextFull) {
		return vectors, err
	}
	if len(texts) == 1 {
		letters := []rune(texts[0])
		if len(letters) < shortestEmbedded {
			return nil, err
		}
		return c.fitting(ctx, []string{string(letters[:len(letters)/2])})
	}
	if vectors, err = c.fitting(ctx, texts[:len(texts)/2]); err != nil {
		return nil, err
	}
	rest, err := c.fitting(ctx, texts[len(texts)/2:])
	return append(vectors, rest...), err
}
