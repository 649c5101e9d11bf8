package persona

import (
	"errors"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/sqlite"
	"eternego/organs"
)

// While the cause of her sickness may pass, she tries again after these, and twice as long each time between.
const (
	firstTrial   = 5 * time.Second
	longestTrial = 10 * time.Minute
	diskTrial    = 20 * time.Second // the longest for a disk, since trying that costs nothing
)

// unable says why she cannot think now, or is nil.
func (p *Persona) unable() error {
	if config, err := p.home.Config(); config.Name == "" {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state.Status == home.Sick && !p.pulse.trying {
		return errors.New(p.state.Cause)
	}
	return nil
}

// changeState stores what change makes of her state, and announces a new status or cause.
func (p *Persona) changeState(change func(*home.State)) error {
	p.mu.Lock()
	before := p.state
	change(&p.state)
	now := p.state
	var err error
	if now != before && !p.gone {
		err = p.home.SaveState(now)
	}
	p.mu.Unlock()
	if err != nil {
		p.log.Error("her state could not be stored", "cause", err)
	}
	if now.Status != before.Status {
		p.log.Info("status", "status", now.Status)
	}
	if now.Status != before.Status || now.Cause != before.Cause {
		p.emit(cycle.Event{Type: cycle.Status, Status: now.Status, Cause: now.Cause})
	}
	return err
}

// fallSick takes her off her cycle, and tells her person once.
func (p *Persona) fallSick(thread string, cause error) {
	longest, cramped := longestTrial, disk.Unwritable(cause)
	passing := cramped || errors.Is(cause, organs.ErrPassing)
	if cramped {
		longest, cause = diskTrial, disk.Explain(cause)
	}
	p.log.Warn("she cannot think", "thread", thread, "cause", cause)
	var told bool
	_ = p.changeState(func(state *home.State) { // if it cannot be stored she is sick all the same
		if told = cramped && state.Status != home.Active && !state.Passing; told { // room on the disk must not wake her from that
			return
		}
		// Work that nobody waits for would tell of one outage at every run.
		told = state.Status == home.Sick && state.Passing == passing || passing && p.pulse.unproven && life.Work(thread)
		// What she owes may need more room than she has, though that is enough for any other turn.
		if cramped && state.Status == home.Active {
			if p.pulse.relapses++; p.pulse.relapses > 1 {
				told, longest, p.pulse.trialWait = true, longestTrial, firstTrial<<min(p.pulse.relapses-2, 10)
			}
		}
		state.Status, state.Cause, state.Passing = home.Sick, p.cycle.Scrub(cause.Error()), passing
		p.pulse.trying, p.pulse.trialWait = false, min(max(firstTrial, 2*p.pulse.trialWait), longest)
		p.pulse.cramped = cramped
		p.pulse.trialAt = time.Now().Add(p.pulse.trialWait)
		if fault, ok := errors.AsType[*organs.Fault](cause); ok && fault.RetryAfter > p.pulse.trialWait {
			p.pulse.trialAt = time.Now().Add(fault.RetryAfter)
		}
	})
	if told {
		return
	}
	next := "Once that is mended, wake me."
	if passing {
		next = "I will keep trying, and answer as soon as I can."
	}
	kept := "Your messages are kept."
	if errors.Is(cause, sqlite.ErrUnusable) {
		kept, next = "I cannot store your messages meanwhile.", ""
	} else if cramped {
		kept = "All that I had is kept, but I may not be able to store more."
	}
	report := strings.TrimSpace("I cannot think right now: " + p.cycle.Scrub(cause.Error()) + ". " + kept + " " + next)
	p.tell(life.Main, report)
	if thread != life.Main && !life.Errand(thread) { // an errand fails, and its asker is told
		p.tell(thread, report)
	}
}

// blameStorage makes her sick if err says that her record is damaged, or comes of a disk that has no room even for a turn.
func (p *Persona) blameStorage(err error) {
	if errors.Is(err, sqlite.ErrUnusable) || disk.Unwritable(err) && p.home.Writable() != nil {
		p.mu.Lock()
		p.pulse.relapses = 0
		p.mu.Unlock()
		p.fallSick(life.Main, err)
		p.nudge.Ring() // her timers have moved
	}
}

// hasRoom says why she still cannot write, if that is what she is sick of. No model is paid for an answer that cannot be stored.
func (p *Persona) hasRoom() error {
	if !p.cramped() {
		return nil
	}
	return p.home.Writable()
}

// cramped reports whether she is sick of a disk that is full or read-only.
func (p *Persona) cramped() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.pulse.cramped && p.state.Status == home.Sick
}

// allowTrial lets a persona whose sickness may have passed take turns again, each with one attempt.
func (p *Persona) allowTrial() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pulse.trying = p.state.Status == home.Sick && p.state.Passing
}

// try has her attempt what she owes. With nothing owed there is nothing to be sick of.
func (p *Persona) try() {
	if err := p.hasRoom(); err != nil {
		p.fallSick(life.Main, err)
		return
	}
	p.mu.Lock()
	p.pulse.trialAt = time.Now().Add(max(firstTrial, p.pulse.trialWait)) // what she attempts may end with no verdict on her Mind
	p.mu.Unlock()
	p.allowTrial()
	if !p.callAll() {
		p.recover()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.pulse.unproven = true
	}
}

// callAll has every owed turn taken, and reports whether there is any.
func (p *Persona) callAll() (owes bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, th := range p.threads {
		owes = owes || th.owed || th.taken
		p.callLocked(th)
	}
	return owes
}

// recover wakes her if she was trying, and her Mind has answered.
func (p *Persona) recover() {
	woke := false
	_ = p.changeState(func(state *home.State) { // if it cannot be stored she tries again after a restart
		if woke = p.pulse.trying; woke {
			state.Status, state.Cause, state.Passing = home.Active, "", false
		}
		if state.Status == home.Active {
			p.pulse.trying, p.pulse.unproven, p.pulse.trialWait = false, false, 0
		}
	})
	if woke {
		p.callAll()
	}
}
