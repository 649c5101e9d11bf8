package persona

import (
	"errors"
	"slices"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/home"
)

// health writes down what changes, as it changes: at most a line a minute while she works, and nothing while she rests.
type health struct {
	mu      sync.Mutex
	is      home.Condition // empty until she has begun
	since   time.Time
	working map[string]time.Time // by thread: since when, as far as that is not written down
	worked  time.Time            // the last minute that is written down as one of work
	faulted home.HealthMark
}

// Minute is one minute of her health.
type Minute struct {
	At        time.Time
	Condition home.Condition // at its end
	Worked    bool
	Faults    []home.HealthMark
}

// mark is called with health.mu held.
func (p *Persona) mark(mark home.HealthMark) {
	mark.Brief = p.roster.Brief
	_ = p.home.HealthLog().Add(mark) // it only leaves a gap in a chart; a full disk is told of elsewhere
}

// noteCondition writes down her last condition, if she is in another now.
func (p *Persona) noteCondition() {
	h := &p.health
	h.mu.Lock()
	defer h.mu.Unlock()
	is, now := home.Stopped, time.Now()
	switch status := p.Brief(); {
	case status.Status == home.Sick:
		is = home.Ailing
	case status.Status == home.Hibernate:
		is = home.Hibernating
	case status.Running:
		is = home.Running
	}
	if is == h.is {
		return
	}
	if restarted := h.is == home.Stopped && now.Sub(h.since) < time.Second; h.is != "" && !restarted {
		p.mark(home.HealthMark{Time: now, Was: h.is})
	}
	h.is, h.since = is, now
}

// closeHealth ends a stop, since she runs again at the next start.
func (p *Persona) closeHealth() {
	p.health.mu.Lock()
	defer p.health.mu.Unlock()
	if p.health.is == home.Stopped {
		p.mark(home.HealthMark{Time: time.Now(), Was: home.Stopped})
	}
	p.health.is = ""
}

// noteHealth follows her events. Stages alone are not work, so a night with nothing to do leaves no mark.
func (p *Persona) noteHealth(event *cycle.Event) {
	switch event.Type {
	case cycle.Status:
		p.noteCondition()
		return
	case cycle.Stage, cycle.Usage, cycle.ToolEnd, cycle.Done, cycle.Error:
	default:
		return
	}
	h, now := &p.health, time.Now()
	h.mu.Lock()
	defer h.mu.Unlock()
	since, busy := h.working[event.Thread]
	if !busy {
		since = now
	}
	if event.Type == cycle.Usage || event.Type != cycle.Stage && busy {
		if minute := now.Truncate(time.Minute); !minute.Equal(h.worked) || since.Before(minute) {
			p.mark(home.HealthMark{Time: now, Since: since})
			h.worked = minute
		}
		since = now
	}
	switch {
	case event.Type == cycle.Done || event.Type == cycle.Error || event.Type == cycle.Stage && event.Stage == "":
		delete(h.working, event.Thread)
	case busy || event.Type == cycle.Stage:
		if h.working == nil {
			h.working = map[string]time.Time{}
		}
		h.working[event.Thread] = since
	}
	// An error with no stage before it is only word that she is still sick.
	if event.Type == cycle.Error && busy && event.Code != "interrupted" && event.Code != "budget" {
		config, _ := p.home.Config() // her status tells of a broken one
		if event.Code != h.faulted.Fault || !now.Truncate(time.Minute).Equal(h.faulted.Time.Truncate(time.Minute)) {
			h.faulted = home.HealthMark{Time: now, Fault: event.Code, Provider: config.Thinking.Provider}
			p.mark(h.faulted)
		}
	}
}

// Busy reports whether any persona is in a turn, or has a command running beside one.
func (r *Roster) Busy() bool {
	return slices.ContainsFunc(r.All(), func(p *Persona) bool {
		p.health.mu.Lock()
		working := len(p.health.working) > 0
		p.health.mu.Unlock()
		return working || len(p.Jobs()) > 0
	})
}

// noteUptime writes down how the daemon has been until a time.
func (r *Roster) noteUptime(was home.Condition, until time.Time) {
	if r.Brief {
		return
	}
	if err := r.Root.HealthLog().Add(home.HealthMark{Time: until, Was: was}); err != nil {
		r.Log.Warn("the daemon's hours were not written down", "cause", err)
	}
}

// downtime is what has been since the daemon's last mark, if it does not run.
func downtime(marks []home.HealthMark) home.Condition {
	if len(marks) > 0 && marks[len(marks)-1].Was != home.Running {
		return home.Unknown
	}
	return home.Off
}

func (r *Roster) noteStart() {
	if !r.Brief {
		marks, _ := r.Root.HealthLog().Marks() // noteUptime tells of a file that cannot be used
		r.noteUptime(downtime(marks), time.Now())
	}
}

// noteSlumber takes the machine to have slept for as long as the wall clock has run ahead of the timers.
func (r *Roster) noteSlumber(now time.Time, drift time.Duration) {
	if drift >= time.Minute {
		r.noteUptime(home.Running, now.Add(-drift))
		r.noteUptime(home.Off, now)
	}
}

// conditionAt returns the condition at a time and when that ended, which is zero for the present one.
func conditionAt(marks []home.HealthMark, at time.Time, present home.Condition) (home.Condition, time.Time) {
	next, _ := slices.BinarySearchFunc(marks, at, func(mark home.HealthMark, at time.Time) int { return mark.Time.Compare(at) })
	if next == len(marks) {
		return present, time.Time{}
	}
	return marks[next].Was, marks[next].Time
}

func byTime(a, b home.HealthMark) int { return a.Time.Compare(b.Time) }

// Health returns each minute of her last 24 hours, oldest first. The last is the one under way.
func (p *Persona) Health() ([]Minute, error) {
	daemon, unread := p.home.Root.HealthLog().Marks()
	up := home.Running
	if p.roster.Brief {
		up = downtime(daemon)
	}
	p.health.mu.Lock()
	marks, err := p.home.HealthLog().Marks()
	is, now := p.health.is, time.Now()
	for _, since := range p.health.working {
		marks = append(marks, home.HealthMark{Time: now, Since: since, Brief: p.roster.Brief})
	}
	p.health.mu.Unlock()
	ahead := func(mark home.HealthMark) bool { return mark.Time.After(now.Add(time.Minute)) } // the clock may have been set back
	daemon, marks = slices.DeleteFunc(daemon, ahead), slices.DeleteFunc(marks, ahead)
	slices.SortStableFunc(daemon, byTime)
	slices.SortStableFunc(marks, byTime)
	changes := slices.DeleteFunc(slices.Clone(marks), func(mark home.HealthMark) bool { return mark.Was == "" })
	signs := slices.DeleteFunc(slices.Clone(marks), func(mark home.HealthMark) bool { return mark.Brief }) // of the daemon's life

	minutes := make([]Minute, home.HealthSpan/time.Minute)
	first := now.Truncate(time.Minute).Add(time.Minute - home.HealthSpan)
	for i := range minutes {
		m := &minutes[i]
		m.At = first.Add(time.Duration(i) * time.Minute)
		end := m.At.Add(time.Minute)
		m.Condition, _ = conditionAt(changes, end, is)
		machine, until := conditionAt(daemon, end, up)
		if _, sign := conditionAt(signs, m.At, ""); machine == home.Unknown && !sign.IsZero() && (until.IsZero() || sign.Before(until)) {
			machine = home.Running
		}
		if m.Condition != home.Absent && machine != home.Running {
			m.Condition = machine
		}
	}
	for _, mark := range marks {
		if mark.Time.Before(first) {
			continue
		}
		last := int(mark.Time.Sub(first) / time.Minute)
		if mark.Fault != "" && last < len(minutes) {
			minutes[last].Faults = append(minutes[last].Faults, mark)
		}
		for i := max(0, int(mark.Since.Sub(first)/time.Minute)); !mark.Since.IsZero() && i <= min(last, len(minutes)-1); i++ {
			minutes[i].Worked = true
		}
	}
	return minutes, errors.Join(err, unread)
}
