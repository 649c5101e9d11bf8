package persona

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
	"eternego/home/prose"
)

// errandWatch follows an errand through as many turns as her person's answers make of it.
type errandWatch struct {
	*Errand
	p        *Persona
	listener *Listener
	result   Result
	failure  error
	again    bool        // she has replied, and is asked once more
	asked    []time.Time // when each of its questions was
}

// ask gives her text in the errand's name, and follows what she does.
func (w *errandWatch) ask(ctx context.Context, text string) error {
	m := life.Message{Thread: w.result.Thread, Role: life.Person, Origin: life.FromPersona, Text: text}
	if m.Name, m.Fleeting, m.Background, m.Unattended = w.From, true, w.Background, w.Unattended; w.Outside {
		m.Origin = life.FromOutside
	}
	if ctx.Err() == nil {
		if err := w.p.arrive(m.Thread, false, func(tx *life.Tx) (bool, error) { return tx.Deliver(&m) }, func() {}); err != nil {
			return err
		}
	}
	return w.follow(ctx)
}

// follow returns once she has settled with no question open, or has failed.
func (w *errandWatch) follow(ctx context.Context) error {
	if w.Began != nil && !w.again {
		w.Began(w.result.Thread)
	}
	for {
		events, err := w.next(ctx)
		if err != nil {
			return err
		}
		if w.hear(events); w.failure != nil {
			return w.failure
		}
		rested := w.among(events, cycle.Done)
		if !rested && !w.among(events, cycle.Approval) {
			continue
		}
		owed, question, err := w.p.home.Life.Outstanding(w.result.Thread)
		if owed {
			question = ""
		}
		if w.wait(question); err != nil || rested && !owed && question == "" {
			return err
		}
	}
}

// next waits for events. It sees to it that her questions lapse, since her own goroutine may be waiting for this very errand.
func (w *errandWatch) next(ctx context.Context) ([]cycle.Event, error) {
	if len(w.asked) == 0 {
		return w.listener.Next(ctx)
	}
	patient, cancel := context.WithDeadline(ctx, w.asked[0].Add(lapseAfter))
	defer cancel()
	events, err := w.listener.Next(patient)
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		w.asked = w.asked[1:]
		return nil, w.p.lapse()
	}
	return events, err
}

func (w *errandWatch) wait(question string) {
	if question != "" && w.lineage.depth > 0 {
		question += " (" + w.p.Name() + " asks)"
	}
	w.lineage.waits.set(w.result.Thread, question)
}

// waits is the open questions of an errand and of those below it. Its asker is shown one for as long as there is any.
type waits struct {
	mu    sync.Mutex
	open  map[string]string // by thread
	shown string
	show  func(question string)
}

func (w *waits) set(thread, question string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open == nil {
		w.open = map[string]string{}
	}
	if w.open[thread] = question; question == "" {
		delete(w.open, thread)
	}
	first := ""
	if len(w.open) > 0 {
		first = slices.Min(slices.Collect(maps.Values(w.open)))
	}
	if first != w.shown && w.show != nil {
		w.show(first)
	}
	w.shown = first
}

func (w *errandWatch) among(events []cycle.Event, kind string) bool {
	return slices.ContainsFunc(events, func(e cycle.Event) bool { return e.Thread == w.result.Thread && e.Type == kind })
}

// hear counts and passes on the events of its thread.
func (w *errandWatch) hear(events []cycle.Event) {
	for _, event := range events {
		if event.Thread != w.result.Thread || event.Type == cycle.Stored {
			continue
		}
		switch r := &w.result; event.Type {
		case cycle.Usage:
			r.Input, r.Cached, r.Output = r.Input+event.InputTokens, r.Cached+event.CachedTokens, r.Output+event.OutputTokens
			if event.Organ == home.Thinking {
				r.Model = event.Model
			}
		case cycle.ToolEnd:
			if !event.Waiting {
				r.ToolCalls++
			}
		case cycle.Error:
			w.failure = cmp.Or(w.failure, w.classify(&event))
		case cycle.Approval:
			if event.Approval.State == life.Asked {
				w.asked = append(w.asked, event.Approval.Time)
				if w.p.relay(event.Approval); w.lineage.asked != nil {
					w.lineage.asked(w.p, event.Approval)
				}
			}
			if event.Approval.State == life.Lapsed {
				w.failure = cmp.Or(w.failure, failed(ErrStuck, "%s waited a day for approval to %s", w.p.Name(), prose.Brief(event.Approval.Question, maxLabel)))
			}
		}
		if w.Events != nil {
			w.Events(event)
		}
	}
}

func (w *errandWatch) classify(event *cycle.Event) error {
	switch event.Code {
	case "budget":
		return failed(ErrBudget, "%s has stopped: %s", w.p.Name(), event.Error)
	case "sick":
		return w.p.tooSick(event.Error)
	case "interrupted":
		return failed(ErrHibernating, "%s was stopped or restarted before she had finished", w.p.Name())
	}
	return failed(ErrStuck, "%s could not finish: %s", w.p.Name(), w.p.cycle.Scrub(event.Error))
}

// conclude takes the events that are left, and reads from her record how the errand ended.
func (w *errandWatch) conclude() error {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	left, _ := w.listener.Next(now) // there may be none
	w.hear(left)
	w.wait("")
	all, err := w.p.home.Life.Context(w.result.Thread, 0)
	w.result.Outside = err != nil || w.Outside || slices.ContainsFunc(all, func(m life.Message) bool { return m.Outside() })
	if err != nil || len(all) < 2 || all[len(all)-1].Role != life.Assistant {
		return cmp.Or(err, w.failure)
	}
	last, before := all[len(all)-1], all[len(all)-2]
	if !last.Report && w.again {
		w.result.Answer = w.p.cycle.Scrub(last.Text)
	} else if !last.Report {
		w.result.Reply = w.p.cycle.Scrub(last.Text)
	}
	switch {
	case w.failure != nil:
	case before.Shape == cycle.Stopped:
		return failed(ErrStopped, "her person told %s to stop", w.p.Name())
	case last.Report || slices.Contains([]string{cycle.Stuck, cycle.Looping, cycle.Long, cycle.Circle}, before.Shape):
		return failed(ErrStuck, "%s could not finish: %s", w.p.Name(), prose.Brief(w.p.cycle.Scrub(last.Text), keptReport))
	}
	return w.failure
}
