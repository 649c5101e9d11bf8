// Package cycle is how she thinks: the eight stages, the prompt and the events.
// Turn is the only agent loop in eternego.
package cycle

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"eternego/cycle/gate"
	"eternego/cycle/hooks"
	"eternego/home"
	"eternego/home/life"
	"eternego/meanings"
	"eternego/organs"
)

// Body is what a cycle is given.
type Body struct {
	Home  *home.Home
	Organ func(home.Organ, organs.Meter) (organs.Organ, error)
	Tools []*Tool
	Net   gate.Net
	Scrub func(string) string                    // hides secrets
	Emit  func(Event)                            // must not block
	Halt  func(tx *life.Tx, thread string) error // ends what a thread has running beside its turns
	Log   *slog.Logger

	Lent   func(*home.Config) []*Tool // optional; the tools of her plugins, which no toolset limits
	Skills *meanings.Library
	Hooks  *hooks.Runner
	Host   organs.Host // has the plugins' providers
	Brief  bool        // the process ends with her reply
}

// Cycle is one persona's thinking. Its threads may take turns at the same time.
type Cycle struct {
	Body
	meanings *meanings.Catalogue
	folding  chan struct{} // held by the one consolidation under way
	failedAt time.Time     // when one last failed; guarded by folding
	outages  sync.Map      // *organs.Outage by home.Organ
	hearings sync.Map      // each *hearing under way, by its message's id
}

// New returns the cycle of a persona.
func New(body Body) *Cycle {
	return &Cycle{Body: body, meanings: meanings.Open(body.Home, body.Skills), folding: make(chan struct{}, 1)}
}

// config returns her last good config, and fails only if she has none.
func (c *Cycle) config() (home.Config, error) {
	config, err := c.Home.Config()
	if config.Name != "" {
		return config, nil
	}
	return config, err
}

// Contain runs work, and turns a panic in it into an error, so that it harms one persona only.
func Contain(log *slog.Logger, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%w (%v); wake her, and report it with the log if it happens again", errPanic, cause)
		}
	}()
	return work()
}

var errPanic = errors.New("eternego met a fault in its own code")

// Why a Brake ended something.
var (
	ErrStopped     = errors.New("stopped by your person")
	ErrInterrupted = errors.New("a message arrived")
)

// Brake lets an arriving message end what a thread is doing, without waiting for a beat.
type Brake struct {
	mu        sync.Mutex
	cancel    context.CancelCauseFunc
	yielded   bool // any message ends the work, not only Stop
	abandoned atomic.Bool
	waiting   bool // something arrived since the last turn began
}

// Arrive calls store, which commits a message, and then ends the work that the
// message should end. No beat begins between the two.
func (b *Brake) Arrive(stop bool, store func() (fresh bool, err error)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	fresh, err := store()
	if err != nil || !fresh {
		return err
	}
	b.waiting = true
	switch {
	case b.cancel == nil:
	case b.yielded:
		b.cancel(ErrInterrupted)
	case stop:
		b.cancel(ErrStopped)
	}
	return nil
}

// Abandon ends the thread's work for good: the turn under way gives up, and so does any later one.
func (b *Brake) Abandon() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.abandoned.Store(true); b.cancel != nil {
		b.cancel(ErrStopped)
	}
}

// answer notes that a turn has begun, which will take in whatever has arrived.
func (b *Brake) answer() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = false
}

// beat returns the context of a beat, which Stop ends.
func (b *Brake) beat(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, b.cancel = context.WithCancelCause(ctx)
	b.yielded = false
	return ctx, b.cancel
}

// Yielding returns the context of work that gives way to any message.
func (b *Brake) Yielding(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, b.cancel = context.WithCancelCause(ctx)
	if b.yielded = true; b.waiting {
		b.cancel(ErrInterrupted)
	}
	return ctx, b.cancel
}
