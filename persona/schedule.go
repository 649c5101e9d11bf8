package persona

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/persona/calendar"
)

const (
	runsAtOnce  = 2
	runPatience = time.Hour // for her Mind to come back
	runTries    = 3         // of work that eternego ends for her, as a spent budget does
	retryAfter  = 20 * time.Minute
	staleAfter  = 7 * 24 * time.Hour // work that has been due for longer is not done unasked

	keptReports = 3    // of an entry, that its next run is shown
	keptReport  = 1500 // characters of each
)

const tooStale = "It has waited for more than a week, so I have not gone on with it."

// stale reports whether a run was left for so long, as by hibernation, that it may no longer be wanted.
func (s *sitting) stale(r *life.Run) bool { return s.now.Sub(r.Time) > staleAfter }

// queue records a run of work that has come due, or why there is none.
func (s *sitting) queue(f *firing) error {
	live, err := s.tx.LiveRuns()
	if err != nil {
		return err
	}
	restored, err := s.tx.RestoredAt()
	if err != nil {
		return err
	}
	done, err := s.tx.Ran(f.ID, f.due) // before the clock went back
	if err != nil {
		return err
	}
	switch {
	case done || slices.ContainsFunc(live, func(r life.Run) bool { return r.Entry == f.ID }):
		return s.skip(f.ID, f.due, 1)
	case f.Kind == life.CheckIn:
		return s.queueCheckIn(f)
	case f.due.Before(restored) && !restored.After(s.now):
		return s.passOver(f, "that is before I was restored from my diary, so it may have been done")
	case s.now.Sub(f.first) > staleAfter:
		return s.passOver(f, "it has waited for more than a week")
	}
	occasion := fmt.Sprintf("Scheduled work %d in your calendar is due.", f.ID)
	if s.late(f) {
		occasion = fmt.Sprintf("Scheduled work %d in your calendar is late: it was due %s.", f.ID, s.show(f.due))
	}
	return s.open(&f.Entry, f.due, life.Message{Text: calendar.Opening(occasion, f.Text)})
}

func (s *sitting) passOver(f *firing, because string) error {
	next := "Tell me if you still want it."
	if !f.Done {
		next = "Its next time is " + s.show(f.Due) + "."
	}
	m := told(life.ToldCalendar, fmt.Sprintf("I have not done %s, due %s: %s. %s", titled(&f.Entry), s.show(f.due), because, next), f.Outside)
	if err := s.tell(m); err != nil {
		return err
	}
	return s.tx.SaveRun(&life.Run{Entry: f.ID, Due: f.due, Time: s.now, State: life.RunSkipped, Skipped: 1, Said: m.ID})
}

func titled(e *life.Entry) string {
	switch {
	case e.ID == 0:
		return "work that has since been removed"
	case e.Kind == life.CheckIn:
		return "my check-in"
	}
	return fmt.Sprintf("%s %d (“%s”)", kindName(e.Kind), e.ID, prose.Brief(e.Text, 80))
}

// open queues a run, with what it needs to know in a thread of its own. Its opening stands where her
// person's words would and is not theirs, by its origin. What she wrote herself comes apart from it,
// since a URL in an opening is one that she was given.
func (s *sitting) open(e *life.Entry, due time.Time, opening life.Message, before ...life.Message) error {
	r := life.Run{Entry: e.ID, Due: due, Time: s.now, State: life.RunQueued}
	reports, err := s.tx.Reported(e.ID, keptReports)
	err = cmp.Or(err, s.tx.SaveRun(&r))
	var all []*life.Message
	for _, report := range reports {
		all = append(all, told(life.ToldNews, "after an earlier run, on "+s.show(report.Time)+": "+prose.Brief(report.Text, keptReport), report.Outside()))
	}
	for i := range before {
		all = append(all, &before[i])
	}
	if opening.Role, opening.Origin, opening.Background = life.Person, life.FromPersona, true; e.Outside {
		opening.Origin = life.FromOutside
	}
	for _, m := range append(all, &opening) {
		m.Thread = r.Thread()
		_, failed := s.tx.Add(m)
		err = cmp.Or(err, failed)
	}
	return err
}

// beginRuns sets going as many runs as there is room for, one of an entry at a time. It returns when to look
// again, and the runs that have waited too long for her Mind. Time while eternego was down, before since, does not count.
func (s *sitting) beginRuns(since time.Time) (next time.Time, overdue []life.Run, err error) {
	live, err := s.tx.LiveRuns()
	running := map[int64]bool{}
	for _, r := range live {
		if r.State == life.RunRunning {
			running[r.Entry] = true
		}
	}
	for i := 0; err == nil && i < len(live); i++ {
		r := &live[i]
		if r.State == life.RunQueued || r.State == life.RunRetrying {
			var from time.Time
			if from, err = s.earliest(r); from.After(s.now) {
				next = sooner(next, from)
			} else if err == nil && len(running) < runsAtOnce && !running[r.Entry] {
				running[r.Entry], err = true, s.begin(r)
			}
		}
		if r.State != life.RunRunning {
			continue
		}
		if limit := slices.MaxFunc([]time.Time{r.Time, since}, time.Time.Compare).Add(runPatience); limit.After(s.now) && !s.stale(r) {
			next = sooner(next, limit)
		} else {
			overdue = append(overdue, *r)
		}
	}
	return next, overdue, err
}

// earliest returns when a run may begin: another try after its pause, and a check-in outside quiet hours.
func (s *sitting) earliest(r *life.Run) (time.Time, error) {
	from := s.now
	if retry := r.Time.Add(retryAfter); r.State == life.RunRetrying && retry.After(from) {
		from = retry.In(from.Location())
	}
	e, err := s.tx.Entry(r.Entry)
	if e.Kind == life.CheckIn {
		from = s.checkIn.Allowed(from)
	}
	return from, err
}

func (s *sitting) begin(r *life.Run) error {
	if r.State == life.RunRetrying {
		progress, err := s.tx.Progress(r.Thread())
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(progress.Messages, func(m life.Message) bool { return m.Background }); at >= 0 {
			first := progress.Messages[at]
			again := life.Message{Thread: r.Thread(), Role: life.Person, Origin: first.Origin, Text: first.Text + "\n\nThis is another try. Do not repeat what is done already."}
			again.Background, again.Attached = true, first.Attached
			if _, err := s.tx.Add(&again); err != nil {
				return err
			}
		}
	}
	if r.State, r.Tries = life.RunRunning, r.Tries+1; s.unable == "" { // a queue behind a Mind that is down fails together
		r.Time = s.now
	}
	s.call = append(s.call, r.Thread())
	return cmp.Or(s.tx.SaveRun(r), s.tx.Owe(r.Thread()))
}

// giveUpRun ends a run that waits for her Mind. One that is at work is left to it.
func (p *Persona) giveUpRun(r life.Run) error {
	th := p.hold(r.Thread())
	defer p.release(th)
	return p.whenQuiet(th.name, func() error {
		report := tooStale
		err := p.sit(func(s *sitting) error {
			if progress, err := s.tx.Progress(th.name); err != nil || !progress.Busy { // it may have ended just now
				return err
			}
			if r.Tries = runTries; !s.stale(&r) {
				report = "I could not think: " + cmp.Or(s.unable, "it got no turn for an hour") + "."
			}
			return cmp.Or(s.tx.SaveRun(&r), s.cancelQuestions(th.name))
		})
		if err == nil {
			err = p.cycle.GiveUp(th.name, report)
		}
		if err != nil {
			return err
		}
		p.mu.Lock()
		th.owed = false
		p.mu.Unlock()
		p.mindCalendarBy(time.Now())
		return nil
	})
}

// overhear takes note of what bears on her calendar, and reports whether listeners get the event.
// Of a run's words they get only its news, whole, when its turn ends.
func (p *Persona) overhear(event *cycle.Event) (pass bool) {
	if event.Type == cycle.Status { // her settings may have changed
		p.mindCalendar()
	}
	if !life.Scheduled(event.Thread) {
		return true
	}
	switch event.Type {
	case cycle.Stored:
		if event.Said.Report { // a turn that was given up ends with no other event
			p.mindCalendarBy(time.Now())
		}
		return false
	case cycle.TextDelta, cycle.ThinkingDelta, cycle.Sent:
		return false
	case cycle.Done:
		if event.Text = calendar.News(event.Text); event.Text != "" {
			p.events.send(cycle.Event{Type: cycle.TextDelta, Persona: event.Persona, Thread: event.Thread, Heard: event.Heard, Text: event.Text})
		}
		fallthrough
	case cycle.Error, cycle.Approval:
		p.mindCalendarBy(time.Now())
	}
	return true
}
