package persona

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"eternego/cycle"
	"eternego/diary"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
)

// upgradeGrace is how long her person can go back to the release before.
const upgradeGrace = 14 * 24 * time.Hour

// longestNightWait is the most time between two tries of a night that her disk had no room for.
const longestNightWait = time.Hour

// Slept is how a night went.
type Slept struct {
	Warning string // why her day was not consolidated, if it was not
	Err     error  // why her diary was not written

	cramped bool // her disk had no room for some of it
}

// Sleep runs her night now, and returns when her diary is written.
func (p *Persona) Sleep(ctx context.Context) (warning string, err error) {
	p.allowTrial()
	p.callAll()
	woke := make(chan Slept, 1)
	p.mu.Lock()
	r := p.run
	if r != nil {
		p.pulse.sleepers = append(p.pulse.sleepers, woke)
	}
	p.mu.Unlock()
	if r == nil {
		return "", p.notRunning()
	}
	p.nudge.Ring()
	select {
	case slept := <-woke:
		return slept.Warning, slept.Err
	case <-r.ctx.Done():
		return "", refuse(ErrConflict, "she was stopped before her night ended; nothing is lost, so send her to sleep again")
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// unfolded begins the warning of a night that did not consolidate.
const unfolded = "her day was not consolidated and is kept for her next night: "

// fold consolidates and archives, giving way to any message. It returns
// cycle.ErrInterrupted if it did; any other failure leaves her day for later.
func (p *Persona) fold(ctx context.Context, main *thread, asked bool) error {
	if err := p.unable(); err != nil {
		return err
	}
	p.mu.Lock()
	talked, unread := p.pulse.talked, p.state.Unread
	p.mu.Unlock()
	ctx, done := main.brake.Yielding(ctx)
	defer done(nil)
	newest, err := p.home.Life.Unconsolidated(math.MaxInt64)
	if err == nil && newest.ID > unread { // no model is paid for what cannot be stored
		err = p.home.Writable()
	}
	if err == nil && (asked || newest.ID == 0 || newest.ID > unread) {
		err = cycle.Contain(p.log, func() error { return p.cycle.Night(ctx, p.whenQuiet) })
		p.emit(cycle.Event{Type: cycle.Stage, Thread: life.Main})
		p.followMeaning()
	} else if err == nil {
		err = cycle.ErrNoAnswer
	}
	if err != nil && ctx.Err() != nil {
		return cycle.ErrInterrupted
	}
	if err != nil {
		p.log.Warn("her day was not consolidated", "stage", "consolidate", "cause", err)
		p.watchBudget()
		p.blameStorage(err)
	}
	_ = p.changeState(func(state *home.State) { // if it cannot be stored, a restart costs one call
		if p.pulse.talked.Equal(talked) {
			p.pulse.talked = time.Time{}
		}
		if errors.Is(err, cycle.ErrNoAnswer) {
			state.Unread = newest.ID
		}
	})
	return err
}

// sleep is her night. Her diary is written whatever came of consolidation, and beside her goroutine, so she hears meanwhile.
func (p *Persona) sleep(r *run, main *thread) {
	p.mu.Lock()
	sleepers := p.pulse.sleepers
	p.mu.Unlock()
	var slept Slept
	ctx := r.ctx
	if len(sleepers) == 0 {
		ctx = cycle.Nightly(ctx)
	}
	if err := p.fold(ctx, main, len(sleepers) > 0); errors.Is(err, cycle.ErrInterrupted) {
		return // the night is still due when she has answered
	} else if err != nil {
		slept.Warning = unfolded + p.cycle.Scrub(disk.Explain(err).Error())
	}
	slept.cramped = slept.Warning != "" && p.cramped()
	p.mu.Lock()
	p.pulse.asleep, p.pulse.sleepers = true, p.pulse.sleepers[len(sleepers):]
	p.mu.Unlock()
	r.all.Go(func() {
		slept.Err = cycle.Contain(p.log, func() error {
			entry, err := p.writeDiary(r.ctx, false)
			slept.Warning = cmp.Or(slept.Warning, entry.Warning)
			return err
		})
		if r.ctx.Err() != nil {
			return
		}
		if slept.Err == nil { // her diary holds the upgraded record
			_ = p.home.DropUpgradeCopies(upgradeGrace) // or else her next night does
		}
		p.wakeFrom(slept)
		for _, sleeper := range sleepers {
			sleeper <- slept
		}
	})
}

func (p *Persona) wakeFrom(slept Slept) {
	problem, known := slept.Warning, false
	failed := slept.Err != nil && !errors.Is(slept.Err, diary.ErrNoPhrase) // her status tells of that one all day
	if failed {
		problem = slept.Err.Error()
		p.log.Error("her diary was not written", "cause", slept.Err)
	}
	_ = p.changeState(func(state *home.State) { // if it cannot be stored, a restart repeats the night
		known = state.NightProblem == problem || p.pulse.nightWait > 0 && disk.Unwritable(slept.Err)
		if p.pulse.nightAgain = (time.Time{}); slept.cramped || disk.Unwritable(slept.Err) {
			p.pulse.nightWait = min(max(firstTrial, 2*p.pulse.nightWait), longestNightWait)
			p.pulse.nightAgain = time.Now().Add(p.pulse.nightWait)
		} else {
			p.pulse.nightWait = 0
		}
		state.LastNight, state.NightProblem, p.pulse.asleep = time.Now(), problem, false
	})
	if failed && !known {
		p.tell(life.Main, "Something went wrong in my night: "+problem+".")
	}
	p.announce()
	p.nudge.Ring()
}
