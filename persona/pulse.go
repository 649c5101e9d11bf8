package persona

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
)

// maxResumes is how many restarts in a row a turn may meet with no progress. More suggest that it is what brings eternego down.
const maxResumes = 12

// pulse is what her timers go by. The Persona's mu guards it.
type pulse struct {
	talked     time.Time // when she last took a turn; zero once that is consolidated
	lapse      time.Time // when her oldest question lapses; zero if none is open
	handedBack time.Time // when she tells of todos that are; zero if none waits
	trialAt    time.Time
	trialWait  time.Duration
	trying     bool      // though sick, she may take the turns that she owes
	unproven   bool      // she left her sickness only because she owed nothing, and her Mind has not answered since
	cramped    bool      // her disk was the cause when she last fell sick
	relapses   int       // times that it has been since she last finished a turn
	behind     bool      // a piece of her life has failed, so she goes by her record again once she is well
	nightAgain time.Time // when a night that her disk had no room for is repeated; zero if none is owed
	nightWait  time.Duration
	asleep     bool // her diary of tonight is being written
	sleepers   []chan<- Slept
	agenda     agenda
}

// live is her goroutine. It waits on her inbox, her next timer and ctx, and polls nothing.
func (p *Persona) live(r *run) {
	main := p.hold(life.Main)
	defer p.release(main)
	timer := time.NewTimer(0)
	defer timer.Stop()
	defer p.stopCalendar()
	if !p.roster.Brief {
		p.guard(func() error { return p.resume(r.ctx) })
		p.followMeaning()
	}
	for r.ctx.Err() == nil {
		p.serve(r.ctx, main)
		var next time.Time
		p.guard(func() error {
			next = p.keepTime(r, main)
			return nil
		})
		if timer.Stop(); !next.IsZero() {
			timer.Reset(time.Until(next))
		}
		select {
		case <-p.nudge:
		case <-timer.C:
		case <-r.ctx.Done():
		}
	}
}

// guard runs a piece of her life. If it fails or panics, she alone falls sick.
func (p *Persona) guard(work func() error) {
	if err := cycle.Contain(p.log, work); err != nil {
		p.mu.Lock()
		p.pulse.behind = true
		p.mu.Unlock()
		p.fallSick(life.Main, err)
	}
}

// resume carries on from her record.
func (p *Persona) resume(ctx context.Context) error {
	select { // a crowd takes turns, so that a thousand databases are not open at once
	case p.roster.resuming <- struct{}{}:
		defer func() { <-p.roster.resuming }()
	case <-p.nudge:
	case <-ctx.Done():
		return nil
	}
	p.mu.Lock()
	first := p.pulse.agenda.since.IsZero()
	p.pulse.behind = false
	p.mu.Unlock()
	if first {
		p.keepCalendar()
	}
	owed, err := p.home.Life.Owed()
	if err != nil {
		return err
	}
	p.home.Changing.Lock()
	err = p.home.ApplyChanges()
	p.home.Changing.Unlock()
	if err != nil {
		p.log.Warn("changes to her files are still to be applied", "cause", err)
	}
	unread, err := p.home.Life.Unconsolidated(math.MaxInt64)
	if err != nil {
		return err
	}
	p.mu.Lock()
	if unread.ID > p.state.Unread {
		p.pulse.talked = sooner(unread.Time, time.Now())
	}
	active := p.state.Status == home.Active
	p.mu.Unlock()
	for _, name := range owed {
		if err := p.resumeThread(name, active); err != nil {
			return err
		}
	}
	if err := errors.Join(p.closeErrands(), p.tellHandedBack(), p.resumeJobs()); err != nil {
		return err
	}
	if err := p.lapse(); err != nil {
		return err
	}
	p.markQuestions()
	if len(owed) == 0 && p.roster.crowded() {
		p.home.Life.Rest()
	}
	return nil
}

func (p *Persona) resumeThread(name string, counts bool) error {
	th := p.hold(name)
	defer p.release(th)
	if p.errandIn(name) != nil { // it has begun since she started
		return nil
	}
	if life.Errand(name) {
		return p.whenQuiet(name, func() error { return p.closeErrand(name) })
	}
	defer p.call(th)
	return p.whenQuiet(name, func() error {
		fleeting, err := p.home.Life.Fleeting(name)
		if err != nil {
			return err
		}
		if fleeting { // its caller has gone, and may send it again
			return p.cycle.GiveUp(name, cycle.Unheard)
		}
		var resumes int
		err = p.home.Life.Write(func(tx *life.Tx) (err error) {
			if counts {
				resumes, err = tx.Resumed(name)
			}
			return err
		})
		if err != nil || resumes <= maxResumes {
			return err
		}
		return p.cycle.GiveUp(name, fmt.Sprintf("eternego went down %d times in a row while I was on this, so I have left it. Ask again if you want me to go on.", resumes))
	})
}

// clockWasSet has her look at all that she has timed, since a timer counts neither a change of the clock nor the machine's sleep.
func (p *Persona) clockWasSet(back bool) {
	p.mu.Lock()
	if !p.pulse.lapse.IsZero() {
		p.pulse.lapse = time.Now()
	}
	p.mu.Unlock()
	if p.nudge.Ring(); back {
		p.mindCalendarBy(time.Now())
	} else {
		p.mindCalendar()
	}
}

// keepTime does the first thing that is due, and returns when to look again; zero is not before a nudge.
func (p *Persona) keepTime(r *run, main *thread) (next time.Time) {
	config, _ := p.home.Config() // her status tells of a broken one
	now := time.Now()
	p.mu.Lock()
	state, pulse := p.state, p.pulse
	p.mu.Unlock()
	type timer struct {
		set bool
		at  time.Time
		do  func()
	}
	if state.LastNight.Round(0).After(now) { // the clock went back, and her next night must not wait for it
		state.LastNight = now
		_ = p.changeState(func(state *home.State) { state.LastNight = now }) // or else the next start does
	}
	night := func() { p.sleep(r, main) }
	timers := []timer{{len(pulse.sleepers) > 0 && !pulse.asleep, now, night}}
	if !p.roster.Brief && config.Name != "" {
		timers = append(timers,
			timer{!pulse.lapse.IsZero(), pulse.lapse, func() { p.guard(p.lapse) }},
			timer{!pulse.handedBack.IsZero(), pulse.handedBack, func() { p.guard(p.tellHandedBack) }},
			timer{state.Status == home.Sick && state.Passing, pulse.trialAt, p.try},
			timer{state.Status == home.Active && pulse.behind, now, func() { p.guard(func() error { return p.resume(r.ctx) }) }},
			timer{!pulse.asleep, sooner(config.NightAfter(state.LastNight), pulse.nightAgain), night},
			timer{
				state.Status == home.Active && config.IdleTimeout > 0 && !pulse.talked.IsZero(),
				pulse.talked.Add(time.Duration(config.IdleTimeout) * time.Second), func() { _ = p.fold(cycle.Background(r.ctx), main, false) },
			})
	}
	for _, each := range timers {
		switch {
		case !each.set || r.ctx.Err() != nil:
		case !each.at.After(now):
			each.do()
			return now
		case next.IsZero() || each.at.Before(next):
			next = each.at
		}
	}
	return next
}
