package persona

import (
	"context"
	"slices"

	"eternego/cycle"
	"eternego/home/life"
)

// Turn is the events of the turn that answers something.
type Turn struct {
	listener *Listener
	thread   string
	from     int64   // the message that it must have taken in
	approved int64   // the question whose call it must have begun, if any
	asked    []int64 // its own questions
	abandon  func()  // optional; called if it ends unanswered
	persona  *Persona
}

// Talk is Hear for a caller that waits for her answer. If she is sick of something that may have passed, she tries at once.
func (p *Persona) Talk(words Words) (*Turn, error) {
	if err := words.check(); err != nil {
		return nil, err
	}
	turn := &Turn{thread: words.Thread, persona: p}
	turn.listener, _ = p.Listen(turn.thread)
	if words.Fleeting {
		turn.abandon = func() { p.abandon(turn.thread) }
	}
	p.allowTrial()
	defer p.callAll() // what else she owes has waited longer
	var err error
	if turn.from, err = p.Hear(words); err != nil {
		turn.Drop()
		return nil, err
	}
	return turn, nil
}

// concerns reports whether event belongs to this turn and not to one before it. An error
// that names no message is a fault that stops the whole thread.
func (t *Turn) concerns(event *cycle.Event) bool {
	if a := event.Approval; event.ToolCallID == cycle.ApprovedCall(t.approved) || a != nil && a.ID == t.approved && a.State == life.Cancelled {
		t.approved = 0
	}
	ours := event.Thread == t.thread && event.Type != cycle.Stored &&
		(event.Heard >= t.from && t.approved == 0 || event.Type == cycle.Error && event.Heard == 0)
	if event.Type != cycle.Approval {
		return ours
	}
	if ours {
		t.asked = append(t.asked, event.Approval.ID)
	}
	return slices.Contains(t.asked, event.Approval.ID) // Stop, or an answer given elsewhere, closes one from outside the turn
}

// Drop gives up waiting. The turn itself goes on.
func (t *Turn) Drop() { t.listener.Close() }

// Follow passes on the turn's events as they come, up to its Done or Error, which it also returns.
func (t *Turn) Follow(ctx context.Context, pass func([]cycle.Event) error) (last cycle.Event, err error) {
	defer func() {
		if t.Drop(); last.Type != cycle.Done && t.abandon != nil {
			t.abandon()
		}
		if last.Type == cycle.Done && err == nil { // its caller has her answer
			t.persona.Seen(t.thread, 0)
		}
	}()
	for {
		events, err := t.listener.Next(ctx)
		if err != nil {
			return last, err
		}
		var ours []cycle.Event
		for _, event := range events {
			if !t.concerns(&event) {
				continue
			}
			if ours = append(ours, event); event.Type == cycle.Done || event.Type == cycle.Error {
				return event, pass(ours)
			}
		}
		if len(ours) > 0 {
			if err := pass(ours); err != nil {
				return last, err
			}
		}
	}
}
