package persona

import (
	"context"
	"errors"
	"strings"
	"sync"

	"eternego/cycle"
	"eternego/home/life"
)

// maxBehind is how many events a listener may leave unread before it is dropped.
const maxBehind = 1 << 16

// Why a Listener gets no more events.
var (
	ErrBehind = errors.New("the listener fell too far behind")
	ErrClosed = errors.New("eternego is stopping")
)

// broadcast hands events to whoever listens. It never waits for anyone.
type broadcast struct {
	mu        sync.Mutex
	listeners map[*Listener]bool
	drafts    map[string]*strings.Builder // what she is in the middle of saying, by thread
	stage     string
}

// Listener is one reader's place in a stream of events.
type Listener struct {
	from   *broadcast
	ready  chan struct{}
	unread []cycle.Event
	ended  error
}

// listen starts a listener, and returns what she has said so far of her next message in thread.
func (b *broadcast) listen(thread string) (l *Listener, draft string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.listeners == nil {
		b.listeners = map[*Listener]bool{}
	}
	l = &Listener{from: b, ready: make(chan struct{}, 1)}
	b.listeners[l] = true
	if said := b.drafts[thread]; said != nil {
		draft = said.String()
	}
	return l, draft
}

func (b *broadcast) send(event cycle.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.track(&event)
	for l := range b.listeners {
		if l.unread = append(l.unread, event); len(l.unread) > maxBehind {
			l.unread, l.ended = nil, ErrBehind
			delete(b.listeners, l)
		}
		signal(l.ready)
	}
}

// EndsDraft reports whether her next words begin a new message after event.
func EndsDraft(event *cycle.Event) bool {
	return event.Restart || event.Type == cycle.Done || event.Type == cycle.Error ||
		event.Type == cycle.Stored && event.Said.Role == life.Assistant && event.Said.Seq > 0
}

func (b *broadcast) track(event *cycle.Event) {
	switch {
	case event.Type == cycle.TextDelta:
		if b.drafts == nil {
			b.drafts = map[string]*strings.Builder{}
		}
		if b.drafts[event.Thread] == nil {
			b.drafts[event.Thread] = new(strings.Builder)
		}
		b.drafts[event.Thread].WriteString(event.Text)
	case EndsDraft(event):
		delete(b.drafts, event.Thread)
	}
	if event.Thread == life.Main && (event.Type == cycle.Stage || event.Type == cycle.Done || event.Type == cycle.Error) {
		b.stage = event.Stage
	}
}

func (b *broadcast) currentStage() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stage
}

func (b *broadcast) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for l := range b.listeners {
		l.ended = ErrClosed
		signal(l.ready)
	}
	clear(b.listeners)
}

// Next waits for events and returns all that have come.
func (l *Listener) Next(ctx context.Context) ([]cycle.Event, error) {
	for {
		l.from.mu.Lock()
		events, ended := l.unread, l.ended
		l.unread = nil
		l.from.mu.Unlock()
		if len(events) > 0 {
			return events, nil
		}
		if ended != nil {
			return nil, ended
		}
		select {
		case <-l.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Close stops listening.
func (l *Listener) Close() {
	l.from.mu.Lock()
	defer l.from.mu.Unlock()
	delete(l.from.listeners, l)
}

// signal wakes whoever waits on a channel with room for one.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
