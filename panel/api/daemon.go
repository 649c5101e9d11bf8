package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"eternego/home/secrets"
	"eternego/organs"
	"eternego/organs/providers"
)

// Health is the answer of /healthz.
type Health struct {
	Status string `json:"status"`
	PID    int    `json:"pid"`
}

// Link signs one browser in, within ten minutes.
type Link struct {
	Path string `json:"path"`
}

// Provider is where a provider is by default.
type Provider struct {
	URL string `json:"url"`
}

// ServerAddress names a model server.
type ServerAddress struct {
	Provider string `json:"provider,omitempty"`
	URL      string `json:"url,omitempty"`
	APIKey   string `json:"api_key,omitempty" doc:"A key, or a reference such as ${secrets:providers/openai/apiKey}."`
}

type linkWish struct {
	Own  bool `query:"own" doc:"On Linux, no other user of this machine can use it."`
	from string
}

// Resolve is called by huma.
func (w *linkWish) Resolve(request huma.Context) []error {
	if w.Own {
		w.from = request.RemoteAddr()
	}
	return nil
}

func (r *routes) daemon() {
	handle(r, "POST /api/link", "Make a link that signs a browser in", func(ctx context.Context, in *linkWish) (Link, error) {
		return Link{r.Link(ctx, in.from)}, nil
	})
	handle(r, "POST /api/shutdown", "Stop the daemon", func(context.Context, *struct{}) (Done, error) {
		r.Stop()
		return Done{"stopping"}, nil
	})
	handle(r, "GET /api/config/providers", "List the providers", func(context.Context, *struct{}) (map[string]Provider, error) {
		all := map[string]Provider{}
		for _, kind := range providers.All(r.Roster) {
			all[kind.Name] = Provider{kind.URL}
		}
		all["ollama"] = Provider{r.machine("").Ollama}
		all["local"] = all["ollama"]
		return all, nil
	})
	handle(r, "GET /api/config/servers", "Find model servers on this machine", func(ctx context.Context, _ *struct{}) ([]providers.Server, error) {
		return r.machine("").Servers(ctx), nil
	})
	handle(r, "POST /api/config/models", "List one server's models", func(ctx context.Context, in *body[ServerAddress]) (providers.Server, error) {
		r.machine("").Complete(in.Body.Provider, &in.Body.URL, &in.Body.APIKey)
		key := strings.TrimSpace(in.Body.APIKey)
		if name, isRef := secrets.Name(key); isRef {
			var err error
			if key, _, err = r.Roster.Root.Secrets().Find(name); err != nil {
				return providers.Server{}, &Problem{err.Error(), http.StatusBadRequest}
			}
		}
		server, err := providers.List(ctx, organs.Config{Provider: in.Body.Provider, URL: in.Body.URL, Key: organs.Secret(key), Host: r.Roster})
		if err != nil {
			return server, &Problem{err.Error(), http.StatusBadRequest}
		}
		return server, nil
	})
}
