package persona

import (
	"context"
	"math"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
)

// thread is a thread that is in use. The Persona's mu guards all of it but the brake and turning.
type thread struct {
	name    string
	brake   cycle.Brake
	owed    bool // something may have arrived that no turn has looked at
	taken   bool // a goroutine is working in it
	holders int
	errand  *cycle.Errand // while its asker waits
	turning sync.Mutex    // held through a turn
}

// hold returns the thread of that name, which stays the same one until it is released.
func (p *Persona) hold(name string) *thread {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.threads[name] == nil {
		p.threads[name] = &thread{name: name}
	}
	p.threads[name].holders++
	return p.threads[name]
}

func (p *Persona) release(th *thread) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if th.holders--; th.holders == 0 && !th.owed {
		delete(p.threads, th.name)
	}
}

// call has a turn taken in th: by her own goroutine in main, by a new one in a side thread.
func (p *Persona) call(th *thread) {
	p.mu.Lock()
	defer p.mu.Unlock()
	th.owed = true
	p.callLocked(th)
}

func (p *Persona) callLocked(th *thread) {
	switch r := p.run; {
	case r == nil || th.taken || !th.owed:
	case th.name == life.Main:
		p.nudge.Ring()
	default:
		th.taken = true
		th.holders++
		r.all.Go(func() {
			defer p.release(th)
			p.serve(r.ctx, th)
		})
	}
}

// serve takes turns in th, which the caller has taken, while any is owed and she can think.
func (p *Persona) serve(ctx context.Context, th *thread) {
	for {
		unable := p.unable()
		p.mu.Lock()
		owed, once := th.owed, p.state.Status == home.Sick
		th.taken = owed && unable == nil && ctx.Err() == nil
		going := th.taken
		th.owed = owed && !going
		p.mu.Unlock()
		if !going {
			if owed && unable != nil {
				p.emit(cycle.Event{Type: cycle.Error, Thread: th.name, Error: unable.Error(), Code: "sick"})
			}
			return
		}
		if !p.turn(ctx, th, once) {
			return
		}
	}
}

// turn takes one turn. If that fails it lets go of th, with the turn still owed, and reports false.
func (p *Persona) turn(ctx context.Context, th *thread, once bool) bool {
	defer p.noteHealth(&cycle.Event{Type: cycle.Stage, Thread: th.name}) // at rest, however it ends
	th.turning.Lock()
	defer th.turning.Unlock()
	err := cycle.Contain(p.log, func() error {
		if err := p.hasRoom(); err != nil {
			return err
		}
		manner := cycle.Manner{Brake: &th.brake, Once: once}
		if e := p.errandIn(th.name); e != nil {
			manner.Errand = *e
		} else if life.Errand(th.name) {
			defer p.emit(cycle.Event{Type: cycle.Done, Thread: th.name, Heard: math.MaxInt64}) // a Stop or an answer may have come just too late
			return p.closeErrand(th.name)
		}
		return p.cycle.Turn(ctx, th.name, manner)
	})
	failure := interruption(th.name)
	if err != nil && ctx.Err() == nil {
		p.fallSick(th.name, err)
		failure.Code, failure.Error = "sick", disk.Explain(err).Error()
	}
	p.mu.Lock()
	if !life.Work(th.name) { // it would put off her consolidation for ever
		p.pulse.talked = time.Now()
	}
	if err != nil {
		th.owed, th.taken = true, false
	} else {
		p.pulse.relapses = 0
	}
	p.mu.Unlock()
	if err != nil {
		p.emit(failure)
	} else if once { // what she owed needed no model after all
		p.recover()
	}
	if th.name != life.Main {
		p.nudge.Ring() // her timers have moved
	}
	return err == nil
}

func interruption(thread string) cycle.Event {
	const sentence = "she was stopped in the middle of her turn; the message is kept, and she answers it when she runs again"
	return cycle.Event{Type: cycle.Error, Thread: thread, Code: "interrupted", Error: sentence}
}

// abandon ends the work in a side thread whose caller has gone, so that she does not pay for it or act on it later.
func (p *Persona) abandon(name string) {
	th := p.hold(name)
	defer p.release(th)
	th.brake.Abandon()
	err := p.whenQuiet(name, func() error { return p.cycle.GiveUp(name, cycle.Unheard) })
	if err != nil {
		p.log.Warn("a thread could not be closed", "thread", name, "cause", err)
	}
}

// whenQuiet runs work if no turn is under way in the thread, and keeps one from starting meanwhile.
func (p *Persona) whenQuiet(name string, work func() error) error {
	th := p.hold(name)
	defer p.release(th)
	p.mu.Lock()
	busy := th.taken
	th.taken = true
	p.mu.Unlock()
	if busy {
		return nil
	}
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		th.taken = false
		p.callLocked(th)
	}()
	return work()
}
