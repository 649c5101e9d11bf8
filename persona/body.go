package persona

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"eternego/cycle"
	"eternego/home"
	"eternego/organs"
	"eternego/organs/providers"
)

// body keeps her organs open, so that what each has learned of its model lasts between turns.
type body struct {
	home   *home.Home
	open   func(organs.Config) (organs.Organ, error)
	mu     sync.Mutex
	organs map[organs.Config]organs.Organ

	follower follower // of her archive, with her embedding model
}

func (b *body) organ(slot home.Organ) (organs.Organ, error) {
	key, err := b.home.Secrets.Resolve(slot.APIKey)
	if err != nil {
		return nil, err
	}
	config := cycle.OrganConfig(slot, key)
	b.mu.Lock()
	defer b.mu.Unlock()
	if known, ok := b.organs[config]; ok {
		return known, nil
	}
	organ, err := b.open(config)
	if err != nil {
		return nil, err
	}
	const most = 16 // more are left over from settings that have changed
	if b.organs == nil || len(b.organs) >= most {
		b.organs = map[organs.Config]organs.Organ{}
	}
	b.organs[config] = organ
	return organ, nil
}

// window returns the context of a model as far as it is known without asking.
func (b *body) window(slot home.Organ) int {
	unasked, cancel := context.WithCancel(context.Background())
	cancel()
	if organ, err := b.organ(slot); err == nil {
		if window, err := organ.Window(unasked); err == nil {
			return window
		}
	}
	return cmp.Or(slot.Context, organs.DefaultWindow)
}

func (b *body) forget() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.organs = nil
}

// Model is a person's choice of model for an organ.
type Model struct {
	Provider, Name, URL, Key string
	Context                  int
}

// fitted is a Model that is ready to be stored.
type fitted struct {
	slot    home.Organ
	key     string
	warning string
}

// fit completes a choice of model, and tests it if asked to.
func fit(ctx context.Context, choice Model, test bool) (fitted, error) {
	config, err := providers.Complete(organs.Config{
		Provider: choice.Provider, Model: choice.Name, URL: choice.URL, Key: organs.Secret(strings.TrimSpace(choice.Key)), Window: choice.Context,
	})
	var warning string
	switch {
	case err != nil:
	case config.Model == "":
		err = errors.New("she needs a model to think with; give its name")
	case strings.ContainsFunc(string(config.Key), func(r rune) bool { return r <= ' ' || r > '~' }):
		err = errors.New("the key has spaces, line breaks or signs that no key has; give the key alone")
	case test:
		config, warning, err = providers.Test(ctx, config)
	}
	slot := home.Organ{Provider: config.Provider, Model: config.Model, URL: config.URL, Context: config.Window}
	if config.BySchema {
		slot.ToolCalls = "schema"
	}
	return fitted{slot, string(config.Key), warning}, invalid(err)
}

// refit applies a choice to a slot that she has. What it leaves out stays, but her key goes to no other URL.
func refit(ctx context.Context, h *home.Home, old home.Organ, choice Model, test bool) (fitted, error) {
	if choice.Provider = cmp.Or(choice.Provider, old.Provider); strings.EqualFold(choice.Provider, old.Provider) {
		choice.URL = cmp.Or(choice.URL, old.URL)
	}
	choice.Name = cmp.Or(choice.Name, old.Model)
	now, err := providers.Complete(organs.Config{Provider: choice.Provider, URL: choice.URL})
	if err != nil {
		return fitted{}, invalid(err)
	}
	if before, _ := providers.Complete(cycle.OrganConfig(old, "")); before.URL == now.URL {
		if choice.Key == "" {
			choice.Key, _ = h.Secrets.Resolve(old.APIKey) // one that is missing is not kept
		}
		if choice.Name == old.Model {
			choice.Context = cmp.Or(choice.Context, old.Context)
		}
	}
	result, err := fit(ctx, choice, test)
	result.slot.Silence = old.Silence
	return result, err
}

// refitEmbedding is refit for her embedding model. A first one is looked for where her Mind is, unless the choice says otherwise.
func refitEmbedding(ctx context.Context, h *home.Home, config home.Config, choice Model, test bool) (fitted, error) {
	old := cmp.Or(config.Embedding, &home.Organ{Provider: config.Thinking.Provider, URL: config.Thinking.URL, APIKey: config.Thinking.APIKey})
	if strings.TrimSpace(cmp.Or(choice.Name, old.Model)) == "" {
		return fitted{}, refuse(ErrInvalid, "she has no embedding model yet; give its name too, as embedding.name")
	}
	result, err := refit(ctx, h, *old, choice, false)
	if err == nil && test {
		err = invalid(providers.TestEmbedder(ctx, cycle.OrganConfig(result.slot, result.key)))
	}
	return result, err
}

// store puts the key among her secrets, and returns the slot that refers to it.
func (f fitted) store(h *home.Home, name string) (home.Organ, error) {
	if f.key == "" {
		return f.slot, nil
	}
	err := h.SetKey(name, &f.slot, f.key)
	return f.slot, err
}
