package persona

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/home/refusal"
	"eternego/persona/calendar"
)

const (
	lateAfter = 2 * time.Minute
	dueAtOnce = 100 // entries in one transaction
	lateApart = 3   // late reminders that each get a message; more share one
	keptTold  = 20  // of each shape, that she has before her at her next turn
)

// agenda is what her calendar's timer goes by. It is apart from her goroutine, so that a long turn
// or night holds no reminder up, and has a goroutine only while something is due. The Persona's mu guards it.
type agenda struct {
	timer   *time.Timer
	next    time.Time      // when to look again; zero is never
	zone    *time.Location // that her entries were last fitted to
	checkIn home.CheckIn   // that her check-in was last fitted to
	since   time.Time      // when it was first looked at in this run
	keeping bool
	wait    time.Duration // after a fault
}

// mindCalendar has her calendar kept if something is due or her settings have changed, and otherwise sets its timer. It reads no record.
func (p *Persona) mindCalendar() { p.mindCalendarBy(time.Time{}) }

// mindCalendarBy is mindCalendar with news of something that is due at that time.
func (p *Persona) mindCalendarBy(at time.Time) {
	config, _ := p.home.Config() // her status tells of a broken one
	p.mu.Lock()
	defer p.mu.Unlock()
	a, r := &p.pulse.agenda, p.run
	if a.next = sooner(a.next, at.Round(0)); r == nil || a.since.IsZero() || a.keeping || r.ctx.Err() != nil || config.Name == "" {
		return
	}
	changed := a.wait == 0 && (a.zone != config.Zone() || a.checkIn != config.CheckIn)
	if a.stop(); changed || !a.next.IsZero() && !a.next.After(time.Now()) {
		a.keeping = true
		r.all.Go(p.keepCalendar)
	} else if !a.next.IsZero() {
		a.timer = time.AfterFunc(time.Until(a.next), p.mindCalendar)
	}
}

func (p *Persona) stopCalendar() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pulse.agenda.stop()
}

func (a *agenda) stop() {
	if a.timer != nil {
		a.timer.Stop()
	}
}

// sooner takes a zero time for never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// keepCalendar does what is due. Her goroutine calls it once, when she starts, and mindCalendar from then on.
func (p *Persona) keepCalendar() {
	config, _ := p.home.Config() // her status tells of a broken one
	p.mu.Lock()
	a := &p.pulse.agenda
	a.keeping, a.next, a.checkIn, a.since = true, time.Time{}, config.CheckIn, sooner(a.since, time.Now().Round(0))
	since := a.since
	p.mu.Unlock()
	var next time.Time
	err := cycle.Contain(p.log, func() (err error) {
		next, err = p.calendarRound(&config, since)
		return err
	})
	p.mu.Lock()
	if a.keeping = false; err == nil {
		a.wait = 0
	} else {
		a.wait = min(max(firstTrial, 2*a.wait), longestTrial)
		if disk.Unwritable(err) {
			a.wait = min(a.wait, diskTrial)
		}
		next = time.Now().Add(a.wait)
		p.log.Error("her calendar was not kept", "cause", err)
	}
	p.mu.Unlock()
	p.blameStorage(err)
	p.mindCalendarBy(next)
}

func (p *Persona) calendarRound(config *home.Config, since time.Time) (next time.Time, err error) {
	if err := p.rewind(); err != nil {
		return next, err
	}
	idle, err := p.home.Life.CalendarIdle()
	if err != nil {
		return next, err
	}
	if idle && config.CheckIn.Interval() == 0 {
		p.zoned(config.Zone())
		return next, nil
	}
	var overdue []life.Run
	err = p.sit(func(s *sitting) (err error) {
		if err = s.fitCheckIn(); err == nil {
			err = s.reviewRuns()
		}
		if err == nil {
			err = s.fireDue()
		}
		if err == nil {
			next, overdue, err = s.beginRuns(since)
		}
		return err
	})
	for i := 0; err == nil && i < len(overdue); i++ {
		err = p.giveUpRun(overdue[i])
	}
	if err != nil {
		return next, err
	}
	first, err := p.home.Life.ToCome(1)
	for _, e := range first {
		next = sooner(next, e.Due)
	}
	return next, err
}

// rezone keeps what was set by the clock at that time of the clock, when her person's zone has changed.
func (p *Persona) rezone() error {
	config, broken := p.home.Config()
	if config.Name == "" { // nothing can be timed without her zone
		return refusal.Of(ErrConflict, broken)
	}
	zone := config.Zone()
	p.mu.Lock()
	fitted := p.pulse.agenda.zone == zone
	p.mu.Unlock()
	if fitted {
		return nil
	}
	err := p.home.Life.Write(func(tx *life.Tx) error {
		return tx.Rezone(func(wall time.Time) time.Time { return calendar.In(wall, zone) })
	})
	if err == nil {
		p.zoned(zone)
		p.mindCalendarBy(time.Now())
	}
	return err
}

func (p *Persona) zoned(zone *time.Location) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pulse.agenda.zone = zone
}

// sitting is one transaction on her calendar, and what is to follow once it is committed.
type sitting struct {
	tx      *life.Tx
	now     time.Time // in her person's zone
	checkIn home.CheckIn
	unable  string // why she cannot think, if she cannot

	events     []cycle.Event
	call, stop []string // threads
}

// sit commits all that work does to her calendar together with all that it tells her person, so each is told exactly once.
func (p *Persona) sit(work func(*sitting) error) error {
	if err := p.rezone(); err != nil {
		return err
	}
	status := p.Brief()
	s := &sitting{checkIn: status.Config.CheckIn, unable: status.Cause}
	err := p.home.Life.Write(func(tx *life.Tx) error {
		s.tx, s.now = tx, time.Now().In(status.Config.Zone())
		return work(s)
	})
	if err != nil {
		return err
	}
	for _, event := range s.events {
		if p.emit(event); event.Type == cycle.Stored {
			for _, file := range event.Said.Files {
				p.emit(p.cycle.Sending(event.Said, file))
			}
		}
	}
	for _, name := range s.call {
		th := p.hold(name)
		p.call(th)
		p.release(th)
	}
	for _, name := range s.stop {
		p.abandon(name)
		p.mindCalendarBy(s.now)
	}
	return nil
}

// told is something for main that wakes nobody, and that she has before her at her next turn there.
func told(shape, text string, outside bool) *life.Message {
	m := notice(life.Main, shape, text)
	if outside {
		m.Origin = life.FromOutside
	}
	return m
}

// tell stores m, unless its Key is there already.
func (s *sitting) tell(m *life.Message) error {
	fresh, err := s.tx.Add(m)
	if !fresh {
		return err
	}
	s.events = append(s.events, cycle.Event{Type: cycle.Stored, Thread: m.Thread, Said: m})
	return s.tx.Thin(m.Shape, keptTold)
}

// firing is an entry that has come due, and the times before that one which it has passed over.
type firing struct {
	life.Entry
	first, due time.Time
	skipped    int
}

func (s *sitting) late(f *firing) bool { return s.now.Sub(f.due) > lateAfter || f.skipped > 0 }

// fireDue moves each entry that is due on to its next time after now, and acts on it once.
func (s *sitting) fireDue() error {
	due, err := s.tx.Due(s.now, dueAtOnce)
	if err != nil {
		return err
	}
	var late []*firing
	for _, e := range due {
		f, err := s.advance(e)
		switch {
		case err != nil:
		case e.Kind != life.Reminder:
			err = s.queue(f)
		case s.late(f):
			late = append(late, f)
		default:
			err = s.remind(f)
		}
		if err != nil {
			return err
		}
	}
	if len(late) > lateApart {
		return s.remind(late...)
	}
	for _, f := range late {
		err = cmp.Or(err, s.remind(f))
	}
	return err
}

func (s *sitting) advance(e life.Entry) (*firing, error) {
	f := &firing{first: e.Due}
	var next calendar.Time
	if f.due, f.skipped, next = seriesOf(&e, s.now.Location()).CatchUp(e.Due, s.now); e.Kind == life.CheckIn {
		next.At = s.nextCheckIn()
	}
	e.Due, e.Wall, e.Done = cmp.Or(next.At, f.due), next.Wall, next.At.IsZero()
	if f.Entry = e; f.skipped > 0 {
		if err := s.skip(e.ID, f.first, f.skipped); err != nil {
			return nil, err
		}
	}
	return f, s.tx.SaveEntry(&e)
}

func (s *sitting) skip(entry int64, first time.Time, times int) error {
	return s.tx.SaveRun(&life.Run{Entry: entry, Due: first, Time: s.now, State: life.RunSkipped, Skipped: times})
}

// remind sends reminders in one message.
func (s *sitting) remind(all ...*firing) error {
	var lines []string
	outside := false
	for _, f := range all {
		line := "Reminder"
		if s.late(f) {
			line += " (late: it was due " + s.show(f.due)
			if f.skipped > 0 {
				line += fmt.Sprintf(", and %s before that", prose.Count(f.skipped, "time"))
			}
			line += ")"
		}
		lines, outside = append(lines, line+": "+f.Text), outside || f.Outside
	}
	m := told(life.ToldReminder, strings.Join(lines, "\n\n"), outside)
	err := s.tell(m)
	for _, f := range all {
		r := life.Run{Entry: f.ID, Due: f.due, Time: s.now, State: life.RunSent}
		if len(all) == 1 {
			r.Said = m.ID
		}
		err = cmp.Or(err, s.tx.SaveRun(&r))
	}
	return err
}

func (s *sitting) show(t time.Time) string { return calendar.Show(t.In(s.now.Location())) }
