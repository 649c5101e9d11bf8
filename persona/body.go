package persona

import (
	"cmp"
	"context"
	"sync"

	"eternego/cycle"
	"eternego/home"
	"eternego/organs"
)

// body keeps her organs open, so that what each has learned of its model lasts between turns.
type body struct {
	home   *home.Home
	open   func(organs.Config) (organs.Organ, error)
	host   organs.Host
	mu     sync.Mutex
	organs map[organs.Config]organs.Organ

	follower follower // of her archive, with her embedding model
}

func (b *body) organ(slot home.Organ, meter organs.Meter) (organs.Organ, error) {
	config, err := cycle.Reach(b.home, slot)
	if err != nil {
		return nil, err
	}
	config.Meter, config.Host = meter, b.host
	b.mu.Lock()
	defer b.mu.Unlock()
	if known, ok := b.organs[config]; ok {
		return known, nil
	}
	organ, err := b.open(config)
	if err != nil {
		return nil, err
	}
	const most = 32 // more are left over from settings that have changed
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
	b.mu.Lock()
	defer b.mu.Unlock()
	for config, organ := range b.organs {
		if config.Model == slot.Model && config.URL == slot.URL && config.Window == slot.Context {
			if window, err := organ.Window(unasked); err == nil {
				return window
			}
		}
	}
	return cmp.Or(slot.Context, organs.DefaultWindow)
}

func (b *body) forget() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.organs = nil
}
