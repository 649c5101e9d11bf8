package persona

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"eternego/cycle"
	"eternego/home/bell"
	"eternego/home/life"
)

// maxBehind is how many events a listener may leave unread before it is dropped.
const maxBehind = 1 << 16

// Deleted is the type of the roster's event for a persona who is gone.
const Deleted = "deleted"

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
	turns     map[string]*underWay        // by thread
	stage     string
}

// Doing is what her record does not hold yet of a turn.
type Doing struct {
	Stage  string
	Calls  []cycle.Event // the start of each, with its latest Message, and Ended once it has
	Effort *life.Effort  // nil if no turn is under way
}

type underWay struct {
	Doing
	tally *cycle.Tally
}

// Listener is one reader's place in a stream of events.
type Listener struct {
	from   *broadcast
	ready  bell.Bell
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
	l = &Listener{from: b, ready: bell.New()}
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
		l.ready.Ring()
	}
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
	case event.EndsDraft():
		delete(b.drafts, event.Thread)
	}
	if event.Thread == life.Main && (event.Type == cycle.Stage || event.Type == cycle.Done || event.Type == cycle.Error) {
		b.stage = event.Stage
	}
	switch {
	case event.Type == cycle.Done, event.Type == cycle.Error, event.Type == cycle.Stored && event.Said.Effort != nil,
		event.Type == cycle.Stage && (event.Stage == "" || event.Stage == "reflect"): // she reflects when her person has the reply
		delete(b.turns, event.Thread)
	case b.turns[event.Thread] != nil:
		b.turns[event.Thread].hear(event)
	case event.Stage == "realize" || event.Type == cycle.ToolStart: // she opens what came with a message before she enters a stage
		if b.turns == nil {
			b.turns = map[string]*underWay{}
		}
		b.turns[event.Thread] = &underWay{Doing{Stage: "realize"}, cycle.NewTally()}
		b.turns[event.Thread].hear(event)
	}
}

func (u *underWay) hear(event *cycle.Event) {
	u.tally.Hear(event)
	switch event.Type {
	case cycle.Stage:
		if u.Stage == "decide" || event.Stage == "decide" || event.Stage == "learn" { // she has just made a commit
			u.Calls = nil
		}
		u.Stage = event.Stage
	case cycle.ToolStart:
		u.Calls = append(u.Calls, *event)
	case cycle.ToolProgress, cycle.ToolEnd:
		if at := slices.IndexFunc(u.Calls, func(call cycle.Event) bool { return call.ToolCallID == event.ToolCallID && call.Ended == nil }); at >= 0 {
			u.Calls[at].Message, u.Calls[at].Ended = event.Message, event.Ended
		}
	}
}

// Doing returns how far she is with her turn in thread.
func (p *Persona) Doing(thread string) Doing {
	p.events.mu.Lock()
	defer p.events.mu.Unlock()
	turn := p.events.turns[thread]
	if turn == nil {
		return Doing{}
	}
	return Doing{turn.Stage, slices.Clone(turn.Calls), turn.tally.Effort()}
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
		l.ready.Ring()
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
