package persona

import (
	"context"
	"errors"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/home/recall"
	"eternego/home/refusal"
)

const (
	// lull is how long her embedding model keeps away after a turn, since it may share a machine with her Mind.
	lull = 2 * time.Second
	// topUp is how long a search embeds first where no daemon has.
	topUp = 2 * time.Second
)

// follower is the state of the one goroutine that embeds her archive.
type follower struct {
	mu      sync.Mutex
	running bool
	again   bool // more may have come since it last looked
}

// followMeaning has whatever lacks a vector embedded, between her turns. It does not wait, and does nothing without an embedding model.
func (p *Persona) followMeaning() {
	if config, _ := p.home.Config(); config.Embedding == nil || p.roster.Brief { // her status tells of a broken one
		return
	}
	f := &p.body.follower
	f.mu.Lock()
	defer f.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	r := p.run
	if f.again = true; f.running || r == nil {
		return
	}
	f.running = true
	r.all.Go(func() {
		for f.next() {
			if err := cycle.Contain(p.log, func() error { return p.follow(cycle.Background(r.ctx)) }); err != nil && r.ctx.Err() == nil {
				p.log.Warn("her archive is not all embedded", "cause", err)
			}
		}
	})
}

// next reports whether there is another round to make. If not, the goroutine is over.
func (f *follower) next() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.running, f.again = f.again, false
	return f.running
}

func (p *Persona) follow(ctx context.Context) error {
	for wait, done := true, false; !done; wait = p.thinking() {
		if wait {
			select {
			case <-time.After(lull):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		config, _ := p.home.Config() // her status tells of a broken one
		embedder := p.cycle.Embedder(config)
		if embedder == nil {
			return nil
		}
		if p.thinking() {
			continue
		}
		var err error
		if done, err = p.home.Recall.EmbedSome(ctx, embedder); err != nil {
			return err
		}
	}
	return nil
}

// thinking reports whether a turn is under way in any thread.
func (p *Persona) thinking() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, th := range p.threads {
		if th.taken {
			return true
		}
	}
	return false
}

// topUpMeaning stands in for the follower during a short command.
func (p *Persona) topUpMeaning(ctx context.Context, embedder *recall.Embedder) {
	if embedder != nil && p.roster.Brief {
		ctx, cancel := context.WithTimeout(ctx, topUp)
		defer cancel()
		_, _ = p.home.Recall.EmbedAll(ctx, embedder) // the search says what is missing
	}
}

// Embed returns when all of her archive has vectors, with the model's name and their number.
func (p *Persona) Embed(ctx context.Context) (model string, messages int64, err error) {
	config, _ := p.home.Config() // her status tells of a broken one
	embedder := p.cycle.Embedder(config)
	if embedder == nil {
		return "", 0, refuse(ErrConflict, "she has no embedding model; name one with `eternego config set embedding.name MODEL`")
	}
	if messages, err = p.home.Recall.EmbedAll(ctx, embedder); errors.Is(err, recall.ErrEmbedder) {
		err = refusal.Of(ErrConflict, err)
	}
	return embedder.Model, messages, err
}
