package persona

import (
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
)

// Listen returns her events from now on, and what she has said so far of her next message in thread.
func (p *Persona) Listen(thread string) (l *Listener, draft string) { return p.events.listen(thread) }

func (p *Persona) emit(event cycle.Event) {
	if event.Persona = p.ID(); !p.overhear(&event) {
		return
	}
	p.markUnread(&event)
	switch event.Type {
	case cycle.ToolProgress:
		if event.Audience != cycle.User {
			p.log.Debug("progress", "thread", event.Thread, "tool", event.ToolName, "message", event.Message)
			return
		}
	case cycle.Usage:
		if event.Organ == home.Thinking || event.Organ == home.Night {
			p.recover()
		}
		defer p.watchBudget()
	case cycle.Error:
		if event.Code == "budget" && event.Thread != life.Main {
			defer p.watchBudget()
		}
	case cycle.Approval:
		p.expectLapse(event.Approval.Time)
	case cycle.Status, cycle.Done:
		p.roster.events.send(cycle.Event{Type: event.Type, Persona: event.Persona, Thread: event.Thread, Status: event.Status, Cause: event.Cause})
	}
	if event.Type == cycle.Status {
		p.roster.board.Wake()
	}
	p.noteHealth(&event)
	p.events.send(event)
	p.hub.Notice(&event)
}

// tell says something to her person for her, with no model. She does not see it herself.
func (p *Persona) tell(thread, text string) { p.tellOnce(thread, "", text) }

// tellOnce is tell, unless something has been said under that key before.
func (p *Persona) tellOnce(thread, key, text string) {
	m := life.Message{Thread: thread, Seq: life.Aside, Role: life.Assistant, Origin: life.FromPersona, Text: text, Key: key, Time: time.Now()}
	m.Report = true
	var fresh bool
	err := p.home.Life.Write(func(tx *life.Tx) (err error) {
		fresh, err = tx.Add(&m)
		return err
	})
	if err != nil {
		p.log.Error("a report could not be stored", "cause", err)
		if thread == life.Main {
			p.hub.Remark(text)
		}
	} else if fresh {
		p.emit(cycle.Event{Type: cycle.Stored, Thread: thread, Said: &m})
	}
}
