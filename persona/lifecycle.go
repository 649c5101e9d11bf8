package persona

import (
	"context"
	"time"

	"eternego/home"
	"eternego/home/life"
	"eternego/home/refusal"
)

func (p *Persona) notRunning() error {
	if config, err := p.home.Config(); config.Name == "" {
		return refusal.Of(ErrConflict, err)
	}
	return refuse(ErrConflict, "%s is not running (she is hibernating, or was stopped); wake her with `eternego wake`, or in the panel", p.Name())
}

// start begins her goroutine, and reports whether it had to. The caller holds changing.
func (p *Persona) start() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.run != nil || p.gone || p.state.Status == home.Hibernate {
		return false
	}
	r := new(run)
	r.ctx, r.cancel = context.WithCancel(context.Background())
	p.run, p.pulse = r, pulse{trialAt: time.Now(), cramped: p.pulse.cramped}
	r.all.Go(func() { p.live(r) })
	p.roster.board.Wake()
	return true
}

// halt ends whatever she is doing and waits for it; her record says where to go on.
// It reports whether she was running. The caller holds changing.
func (p *Persona) halt() bool {
	p.mu.Lock()
	r := p.run
	p.run = nil
	p.mu.Unlock()
	if r == nil {
		return false
	}
	r.cancel()
	r.all.Wait()
	p.body.forget()
	p.cycle.Mend()
	p.home.Edited()
	p.mu.Lock()
	main := p.threads[life.Main].owed
	p.mu.Unlock()
	if main { // someone may be waiting on a turn that had not begun
		p.emit(interruption(life.Main))
	}
	return true
}

// Start runs her without changing her status, and reports false if she was running already.
func (p *Persona) Start() (bool, error) {
	p.changing.Lock()
	defer p.changing.Unlock()
	defer p.announce()
	started := p.start()
	p.switchChannels()
	if !p.running() {
		return false, p.notRunning()
	}
	return started, nil
}

// Halt stops her until she is started or eternego is, without changing her status.
func (p *Persona) Halt() error {
	p.changing.Lock()
	defer p.changing.Unlock()
	defer p.announce()
	defer p.switchChannels()
	if !p.halt() {
		return refuse(ErrNotFound, "%s is not running, so there is nothing to stop", p.Name())
	}
	return nil
}

// Restart stops her and starts her again. She goes on from her record.
func (p *Persona) Restart() error {
	p.changing.Lock()
	defer p.changing.Unlock()
	defer p.announce()
	defer p.switchChannels()
	p.halt()
	if !p.start() {
		return p.notRunning()
	}
	return nil
}

// SetStatus wakes her, also from sickness; parks her; or takes her off her cycle.
func (p *Persona) SetStatus(status home.Status) error {
	cause := ""
	switch status {
	case home.Active, home.Hibernate:
	case home.Sick:
		cause = "you marked her sick; wake her when she should go on"
	default:
		return refuse(ErrInvalid, "%q is not a status; choose active, hibernate or sick", status)
	}
	p.changing.Lock()
	defer p.changing.Unlock()
	defer p.announce()
	defer p.switchChannels()
	p.halt()
	defer p.start()
	if status == home.Hibernate {
		p.home.Life.Rest()
	}
	return p.changeState(func(state *home.State) { state.Status, state.Cause, state.Passing = status, cause, false })
}

func (p *Persona) running() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.run != nil
}

// close ends this Persona for good, and leaves her files as they are.
func (p *Persona) close() error {
	p.hub.Close() // first, since a command from a chat may be waiting for changing
	p.changing.Lock()
	defer p.changing.Unlock()
	p.halt()
	p.hooks.Close()
	p.writing <- struct{}{} // an entry that someone asked for is finished first
	defer func() { <-p.writing }()
	p.mu.Lock()
	p.gone = true
	p.mu.Unlock()
	p.closeHealth()
	p.events.close()
	p.saveMarks()
	return p.home.Close()
}
