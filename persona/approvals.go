package persona

import (
	"cmp"
	"slices"
	"time"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
)

// lapseAfter is how long a question waits. Silence is not consent.
const lapseAfter = 24 * time.Hour

// lapsed reports whether a question of that time has waited long enough. A clock that goes far back does not keep one open.
func lapsed(asked time.Time) bool { return time.Since(asked).Abs() >= lapseAfter }

// The answers to a question.
const (
	Once    = "once"
	ForTask = "task"
	Always  = "always"
	No      = "no"
)

// Questions returns what waits for her person's approval, oldest first.
func (p *Persona) Questions() ([]life.Approval, error) {
	open, err := p.home.Life.Questions()
	return slices.DeleteFunc(open, func(a life.Approval) bool { return lapsed(a.Time) }), err
}

// Answer closes a question. If it is approved, exactly the call that was asked about runs.
// The caller follows the Turn that comes of it, or drops it.
func (p *Persona) Answer(id int64, answer string) (*Turn, error) {
	if !slices.Contains([]string{Once, ForTask, Always, No}, answer) {
		return nil, refuse(ErrInvalid, "%q is not an answer; choose once, task, always or no", answer)
	}
	open, err := p.Questions()
	if err != nil {
		return nil, err
	}
	over := refuse(ErrNotFound, "that question is no longer open; ask her again if you still want it done")
	at := slices.IndexFunc(open, func(a life.Approval) bool { return a.ID == id })
	if at < 0 {
		return nil, over
	}
	question := &open[at]
	if answer == Always {
		if err := p.home.Allow(question.Needs...); err != nil {
			return nil, invalid(err)
		}
	}
	if e := p.errandIn(question.Thread); answer == Always && e != nil && e.Guest != "" { // or she would ask again at once
		answer = ForTask
	}
	turn := &Turn{thread: question.Thread, persona: p}
	turn.listener, _ = p.Listen(turn.thread)
	err = p.arrive(question.Thread, false, func(tx *life.Tx) (bool, error) {
		to := life.Approved
		if question.Task = answer == ForTask; answer == No {
			to = life.Denied
		}
		if ours, err := tx.Advance(question, to); !ours {
			return false, cmp.Or(err, over)
		}
		if answer != No {
			turn.approved = id
			return true, tx.Owe(question.Thread)
		}
		news := &life.Message{
			Thread: question.Thread, Role: life.System, Origin: life.FromPersona,
			Text: "Your person said no to `" + cycle.Brief(question.Tool, question.Args) + "`. It did not run. Do not look for another way to do it.",
		}
		fresh, err := tx.Deliver(news)
		turn.from = news.ID
		return fresh, err
	}, func() { p.emit(cycle.Event{Type: cycle.Approval, Thread: question.Thread, Approval: question}) })
	if err != nil {
		turn.Drop()
		return nil, err
	}
	return turn, nil
}

// expectLapse sets her timer for a question asked at that time.
func (p *Persona) expectLapse(asked time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := asked.Add(lapseAfter); p.pulse.lapse.IsZero() || at.Before(p.pulse.lapse) {
		p.pulse.lapse = at
	}
}

// lapse closes the questions that have waited too long and tells her person. It calls no model.
func (p *Persona) lapse() error {
	p.mu.Lock()
	p.pulse.lapse = time.Time{}
	p.mu.Unlock()
	open, err := p.home.Life.Questions()
	if err != nil {
		return err
	}
	for _, question := range open {
		if !lapsed(question.Time) {
			p.expectLapse(question.Time)
			continue
		}
		told := notice(question.Thread, "lapsed", "I asked a day ago whether I may run `"+cycle.Brief(question.Tool, question.Args)+"`. With no answer, I have not.")
		err := p.home.Life.Write(func(tx *life.Tx) error {
			ours, err := tx.Advance(&question, life.Lapsed)
			if ours {
				_, err = tx.Add(told)
			}
			return err
		})
		if err != nil {
			return err
		}
		if told.ID != 0 {
			p.emit(cycle.Event{Type: cycle.Approval, Thread: question.Thread, Approval: &question})
			p.emit(cycle.Event{Type: cycle.Stored, Thread: question.Thread, Said: told})
		}
	}
	return nil
}

// notice is a report that wakes nobody, and that she sees when she next takes a turn in its thread.
func notice(thread, shape, text string) *life.Message {
	return &life.Message{Thread: thread, Seq: life.Inbox, Role: life.Assistant, Origin: life.FromPersona, Text: text, Detail: life.Detail{Report: true, Shape: shape}}
}

// Grants returns what she is always allowed.
func (p *Persona) Grants() ([]home.Grant, error) {
	grants, err := p.home.Grants()
	return append([]home.Grant{}, grants...), invalid(err)
}

// Grant allows her something for good.
func (p *Persona) Grant(grant home.Grant) error {
	grant, err := (&gate.Gate{Home: p.home}).Check(grant)
	if err == nil {
		grant, err = p.checkDelegate(grant)
	}
	if err == nil {
		err = p.home.Allow(grant)
	}
	return invalid(err)
}

// Revoke takes a grant back.
func (p *Persona) Revoke(grant home.Grant) error {
	stored, _ := (&gate.Gate{Home: p.home}).Check(grant) // one that could not be granted now can still be revoked
	found := false
	err := p.home.ChangeGrants(func(grants []home.Grant) []home.Grant {
		kept := slices.DeleteFunc(grants, func(each home.Grant) bool {
			return each == grant || each == stored || each.Kind == home.GrantDelegate && each.Kind == stored.Kind && sameName(each.Target, stored.Target)
		})
		found = len(kept) < len(grants)
		return kept
	})
	if err == nil && !found {
		return refuse(ErrNotFound, "she has no grant %s %s; `eternego grant` lists those that she has", grant.Kind, grant.Target)
	}
	return invalid(err)
}
