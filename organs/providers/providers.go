// Package providers lists the providers, and finds and tests a model on any of them.
package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"eternego/organs"
	"eternego/organs/compatible"
	"eternego/organs/ollama"
)

// Kind is one provider.
type Kind struct {
	Name  string
	Local []string // where its servers usually listen on this machine; the first is the default URL
	open  func(organs.Config, *url.URL) organs.Provider
}

// Kinds lists the providers.
func Kinds() []Kind {
	return []Kind{
		{"ollama", []string{"http://127.0.0.1:11434"}, ollama.New},
		{"openai-compatible", []string{"http://127.0.0.1:1234", "http://127.0.0.1:8080"}, compatible.New},
	}
}

// Complete fills in the provider and URL that config leaves out, and puts both in their one spelling.
func Complete(config organs.Config) (organs.Config, error) {
	config, _, err := open(config)
	return config, err
}

func open(config organs.Config) (organs.Config, organs.Provider, error) {
	config.Model = strings.TrimSpace(config.Model)
	if config.Provider = strings.ToLower(strings.TrimSpace(config.Provider)); config.Provider == "" || config.Provider == "local" {
		config.Provider = "ollama"
	}
	var names []string
	for _, kind := range Kinds() {
		if names = append(names, kind.Name); kind.Name != config.Provider {
			continue
		}
		address := cmp.Or(strings.TrimSpace(config.URL), kind.Local[0])
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		base, err := url.Parse(address)
		if err != nil || base.Hostname() == "" || base.User != nil || base.Scheme != "http" && base.Scheme != "https" {
			return config, nil, config.Fault(organs.ErrRefused, "the model's URL cannot be used; write it like %s, with any key apart from it", kind.Local[0])
		}
		base.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"), "/v1")
		config.URL = base.String()
		return config, kind.open(config, base), nil
	}
	return config, nil, config.Fault(organs.ErrRefused, "there is no provider called %q; choose %s", config.Provider, strings.Join(names, " or "))
}

// Open returns the organ that config describes. It calls nothing yet.
func Open(config organs.Config) (organs.Organ, error) {
	config, provider, err := open(config)
	if err != nil {
		return nil, err
	}
	return organs.Equip(provider, config), nil
}

// OpenEmbedder returns the embedding model that config describes. It calls nothing yet.
func OpenEmbedder(config organs.Config) (organs.Embedder, error) {
	config, provider, err := open(config)
	if err != nil {
		return nil, err
	}
	embedder, ok := provider.(organs.Embedder)
	if !ok {
		return nil, config.Fault(organs.ErrRefused, "%s has no embedding models; name another provider for hers, such as ollama", config.Provider)
	}
	return organs.Checked(embedder, config), nil
}

// TestEmbedder fails unless the model answers a text with a vector.
func TestEmbedder(ctx context.Context, config organs.Config) error {
	embedder, err := OpenEmbedder(config)
	if err == nil {
		_, err = embedder.Embed(ctx, []string{"hello"})
	}
	if errors.Is(err, organs.ErrRefused) && !errors.Is(err, organs.ErrUnknownModel) {
		return fmt.Errorf("%s did not work as an embedding model: %w", config.Model, err)
	}
	return err
}

// Server is a model server and what it offers.
type Server struct {
	Provider string   `json:"provider"`
	URL      string   `json:"url"`
	Models   []string `json:"models"`
}

// List asks one server for its models.
func List(ctx context.Context, config organs.Config) (Server, error) {
	config, provider, err := open(config)
	if err != nil {
		return Server{}, err
	}
	models, err := provider.Models(ctx)
	server := Server{config.Provider, config.URL, []string{}}
	for _, model := range models {
		server.Models = append(server.Models, model.Name)
	}
	return server, err
}

// Find returns the servers that answer with models at the usual addresses of kinds.
func Find(ctx context.Context, kinds []Kind) []Server {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var asked []*Server
	var all sync.WaitGroup
	for _, kind := range kinds {
		for _, address := range kind.Local {
			server := new(Server)
			asked = append(asked, server)
			all.Go(func() { *server, _ = List(ctx, organs.Config{Provider: kind.Name, URL: address}) })
		}
	}
	all.Wait()
	found := []Server{}
	for _, server := range asked {
		if len(server.Models) > 0 {
			found = append(found, *server)
		}
	}
	return found
}

// Test asks a model to call a tool. It fails if the model cannot be reached, is
// unknown or refuses the key; one that only calls no tool gets a warning. The
// config that it returns holds what was learned about the model.
func Test(ctx context.Context, config organs.Config) (tested organs.Config, warning string, err error) {
	config, provider, err := open(config)
	if err != nil {
		return config, "", err
	}
	listing, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	models, _ := provider.Models(listing) // not every server lists its models; the call below decides
	for _, model := range models {
		if model.Name == config.Model {
			config.Window = cmp.Or(config.Window, model.Window)
		}
	}
	request := organs.Say("You are being tested. Use the tool.", `Call the tool ping with the word "hello".`)
	request.Once, request.MaxTokens = true, 1024
	request.Tools = []organs.Tool{{
		Name: "ping", Description: "Sends a word.",
		Schema: []byte(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`),
	}}
	reply, err := organs.Equip(provider, config).Ask(ctx, request, organs.Unheard)
	switch {
	case errors.Is(err, organs.ErrUnknownModel):
		return config, "", config.UnknownModel(models)
	case err != nil || len(reply.Calls) > 0:
		return config, "", err
	}
	// Some servers take tools without a word and never show them to the model.
	constrained := config
	constrained.BySchema = true
	if reply, err := organs.Equip(provider, constrained).Ask(ctx, request, organs.Unheard); err == nil && len(reply.Calls) > 0 {
		return constrained, "", nil
	}
	return config, fmt.Sprintf("%s answered but did not call a tool when asked to, so she may talk well and do little; a larger model will do better", config.Model), nil
}
