package cycle

import (
	"maps"
	"slices"
	"sync"
	"time"

	"eternego/home/life"
)

// Tally adds up a turn from its events. It is safe for concurrent use, and a nil one counts nothing.
type Tally struct {
	mu     sync.Mutex
	effort life.Effort
	stage  string
	since  time.Time
}

// NewTally begins one for a turn that begins now.
func NewTally() *Tally {
	return &Tally{effort: life.Effort{Stages: map[string]int64{}}, stage: "realize", since: time.Now()}
}

// Hear takes note of a stage, or of what a model call used.
func (t *Tally) Hear(event *Event) {
	if t == nil || event.Type != Stage && event.Type != Usage {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	e := &t.effort
	if event.Type == Stage {
		e.Stages[t.stage] += time.Since(t.since).Milliseconds()
		t.stage, t.since = event.Stage, time.Now()
		return
	}
	e.Calls, e.Input, e.Cached, e.Output = e.Calls+1, e.Input+event.InputTokens, e.Cached+event.CachedTokens, e.Output+event.OutputTokens
	if event.Cost != nil {
		e.Cost, e.Priced = e.Cost+*event.Cost, e.Priced+1
	}
}

// count adds the steps among messages that follow the end of the last turn.
func (t *Tally) count(messages ...life.Message) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, m := range slices.Backward(messages) {
		if m.EndsTurn() {
			return
		}
		if m.Step() {
			t.effort.Steps++
		}
		if m.Outcome == life.Failed {
			t.effort.Failed++
		}
	}
}

// Effort returns the sums so far.
func (t *Tally) Effort() *life.Effort {
	t.mu.Lock()
	defer t.mu.Unlock()
	effort := t.effort
	effort.Stages = maps.Clone(effort.Stages)
	effort.Stages[t.stage] += time.Since(t.since).Milliseconds()
	return &effort
}

// sign puts the turn's sums on its last word, so that they need no commit of their own.
func (t *turn) sign() {
	if last := len(t.stream) - 1; t.unsaved > 0 && t.stream[last].Role == life.Assistant && t.stream[last].ID == 0 {
		t.stream[last].Effort = t.tally.Effort()
	}
}
