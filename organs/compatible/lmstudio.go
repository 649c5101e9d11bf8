package compatible

import (
	"context"
	"net/url"

	"github.com/openai/openai-go/v3"

	"eternego/organs"
)

// Loaded returns the context with which an LM Studio at base is running the model, or 0. Its
// OpenAI-style list does not say, and what does not fit may be dropped without a word.
func Loaded(ctx context.Context, config organs.Config, base *url.URL) int {
	var list struct {
		Models []struct {
			Key    string
			Loaded []struct {
				ID     string
				Config struct {
					Context int `json:"context_length"`
				}
			} `json:"loaded_instances"`
		}
	}
	client := openai.Client{Options: At(config, base.JoinPath("api/v1")).options}
	_ = client.Get(ctx, "models", nil, &list) // any other server refuses the question
	for _, model := range list.Models {
		for _, each := range model.Loaded {
			if each.ID == config.Model || model.Key == config.Model {
				return each.Config.Context
			}
		}
	}
	return 0
}
