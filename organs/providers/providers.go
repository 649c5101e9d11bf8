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
	"eternego/organs/ollama"
)

// Complete fills in the provider and URL that config leaves out, and puts both in their one spelling.
func Complete(config organs.Config) (organs.Config, error) {
	config, _, _, err := complete(config)
	return config, err
}

func complete(config organs.Config) (organs.Config, Kind, *url.URL, error) {
	kind, ok := Of(config)
	if plugin, guest := strings.CutPrefix(config.URL, "plugin://"); guest && kind.Plugin != plugin { // her words and her key go to no other plugin
		return config, kind, nil, config.GuestGone(plugin)
	}
	if !ok {
		var names []string
		for _, kind := range All(config.Host) {
			names = append(names, kind.Name)
		}
		return config, kind, nil, config.Fault(organs.ErrRefused, "there is no provider called %q; choose one of %s", config.Provider, strings.Join(names, ", "))
	}
	if config.Provider = kind.Name; kind.Plugin != "" {
		if pasted := strings.TrimSpace(config.URL); pasted != "" && pasted != kind.URL {
			return config, kind, nil, config.Fault(organs.ErrRefused, "the provider %s is the plugin %s's, and takes no URL; leave that out", kind.Name, kind.Plugin)
		}
		config.URL, config.Model = kind.URL, strings.TrimSpace(config.Model)
		return config, kind, nil, nil
	}
	base, model, ok := kind.address(config.URL)
	switch example := cmp.Or(kind.URL, "https://RESOURCE.openai.azure.com"); {
	case !ok && strings.TrimSpace(config.URL) == "":
		return config, kind, nil, config.Fault(organs.ErrRefused, "%s needs the URL of your own resource; give it, like %s", kind.Name, example)
	case !ok:
		return config, kind, nil, config.Fault(organs.ErrRefused, "the model's URL cannot be used; write it like %s, with any key apart from it", example)
	}
	config.URL, config.Model = base.String(), cmp.Or(model, strings.TrimSpace(config.Model))
	if kind.Name == "gemini" {
		config.Model = strings.TrimPrefix(config.Model, "models/")
	}
	return config, kind, base, nil
}

func open(config organs.Config) (organs.Config, organs.Provider, error) {
	config, kind, base, err := complete(config)
	switch {
	case err != nil:
		return config, nil, err
	case kind.NeedsKey && config.Key == "" && config.URL == kind.URL: // a gateway may add the key itself
		return config, nil, config.Fault(organs.ErrRefused, "%s needs a key; give her one, as api_key or with --key-stdin", kind.Name)
	}
	return config, kind.open(config, base), nil
}

// Open returns the organ that config describes. It calls nothing yet.
func Open(config organs.Config) (organs.Organ, error) {
	config, provider, err := open(config)
	if err != nil {
		return nil, err
	}
	if base := perhapsOllama(config); base != nil {
		return ollama.Sighted(organs.Equip(provider, config), config, base), nil
	}
	return organs.Equip(provider, config), nil
}

// perhapsOllama returns the address of a server that could be an Ollama which is spoken to in another API, or nil.
func perhapsOllama(config organs.Config) *url.URL {
	config, kind, base, err := complete(config)
	if hosted := kind.NeedsKey && (config.URL == kind.URL || kind.URL == ""); err != nil || hosted || kind.Name == "ollama" {
		return nil
	}
	return base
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

// Find returns the servers that answer with models at the usual local addresses of kinds. It asks no hosted service.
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
