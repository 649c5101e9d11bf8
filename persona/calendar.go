package persona

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/persona/calendar"
)

// Limits on her calendar. The counts are of entries that have a time left.
const (
	MaxEntryText = 2000 // characters
	maxReminders = 10_000
	MaxSchedules = 100

	reminderGap = time.Minute // the least between two times of one entry
	scheduleGap = 5 * time.Minute
)

// Appointment is an entry as it is asked for. In a change, what it leaves empty stays.
type Appointment struct{ Kind, Text, When, Repeat string }

// Booked is an entry as it was just stored or removed.
type Booked struct {
	life.Entry
	Sentence string // says so, from the record
	Warning  string // why it would not come due as things are
}

// author is who changes her calendar. The zero author is her person.
type author struct {
	thread string // in which she does it, and her person is told
	marked bool
	allow  func(before, after *life.Entry) error // after is nil for a removal
}

// Book adds an entry to her calendar, or with an id changes that one.
func (p *Persona) Book(id int64, asked Appointment) (Booked, error) {
	return p.book(id, asked, author{})
}

// Unbook removes an entry, and stops its work if that is under way.
func (p *Persona) Unbook(id int64) (Booked, error) { return p.unbook(id, author{}) }

func (p *Persona) book(id int64, asked Appointment, by author) (booked Booked, err error) {
	err = p.sit(func(s *sitting) (err error) {
		before, verb := life.Entry{Created: s.now}, "Set"
		if id != 0 {
			if before, err = s.bookable(id); err != nil {
				return err
			}
			verb = "Changed"
		}
		e, err := asked.appliedTo(before, s.now)
		if err != nil {
			return invalid(err)
		}
		if id == 0 && by.thread != "" { // a model repeats calls, and only equal results show her the loop
			if twin, err := s.tx.Twin(&e); err != nil || twin.ID != 0 {
				booked = Booked{Entry: twin, Sentence: "Already set: " + described(&twin, s.now.Location())}
				return err
			}
		}
		if e.Text != before.Text {
			e.Outside = by.marked
		}
		if id == 0 || before.Done || before.Kind != e.Kind {
			if err := s.roomFor(e.Kind); err != nil {
				return err
			}
		}
		if by.allow != nil {
			if err := by.allow(&before, &e); err != nil {
				return err
			}
		}
		if id != 0 && (before.Done || before.Text != e.Text || before.Kind != e.Kind) {
			if err := s.withdraw(id); err != nil {
				return err
			}
		}
		if err := s.tx.SaveEntry(&e); err != nil {
			return err
		}
		booked = Booked{Entry: e, Sentence: verb + " " + described(&e, s.now.Location()), Warning: p.unkept()}
		return s.confirm(&booked, by)
	})
	if err == nil {
		p.mindCalendarBy(booked.Due)
	}
	return booked, err
}

func (p *Persona) unbook(id int64, by author) (booked Booked, err error) {
	err = p.sit(func(s *sitting) error {
		e, err := s.bookable(id)
		if err == nil && by.allow != nil {
			err = by.allow(&e, nil)
		}
		if err != nil {
			return err
		}
		booked = Booked{Entry: e, Sentence: fmt.Sprintf("Removed %s %d: %s", kindName(e.Kind), e.ID, e.Text)}
		return cmp.Or(s.remove(id, by.thread), s.confirm(&booked, by))
	})
	return booked, err
}

// unkept says why nothing in her calendar would come due, if that is so.
func (p *Persona) unkept() string {
	switch {
	case !p.running():
		return "nothing comes due until she is woken, with `eternego wake`"
	case p.roster.Brief:
		return "nothing comes due until the daemon runs; start it with `eternego launch`, or for good with `eternego service install`"
	}
	return ""
}

func (s *sitting) bookable(id int64) (life.Entry, error) {
	e, err := s.tx.Entry(id)
	switch {
	case err != nil:
	case e.ID == 0 || e.Kind == life.Webhook:
		err = refuse(ErrNotFound, "the calendar has no entry %d; its list shows the ids", id)
	case e.Kind == life.CheckIn:
		err = refuse(ErrInvalid, "entry %d is the check-in, which follows a setting; change it with `eternego config set checkin.every 4h`, or off", id)
	}
	return e, err
}

func (s *sitting) roomFor(kind string) error {
	most := map[string]int{life.Reminder: maxReminders, life.Schedule: MaxSchedules}[kind]
	count, err := s.tx.CountToCome(kind)
	if err == nil && count >= most {
		return refuse(ErrConflict, "the calendar holds %d entries of that kind, which is its limit; remove one first", most)
	}
	return err
}

// confirm tells her person what she has stored, in the same transaction, so that they need not take her word for it.
func (s *sitting) confirm(booked *Booked, by author) error {
	if by.thread == "" {
		return nil
	}
	m := told(life.ToldCalendar, booked.Sentence, booked.Outside)
	if !life.Work(by.thread) { // there she has the call's result
		m.Thread, m.Seq = by.thread, life.Aside
	}
	return s.tell(m)
}

// remove deletes an entry. Its runs are stopped, but for the one in thread, which may have news still to tell.
func (s *sitting) remove(id int64, thread string) error {
	live, err := s.tx.LiveRuns()
	for _, r := range live {
		if r.Entry == id && r.Thread() != thread {
			s.stop = append(s.stop, r.Thread())
			err = cmp.Or(err, s.cancelQuestions(r.Thread()))
		}
	}
	return cmp.Or(err, s.tx.RemoveEntry(id))
}

// withdraw cancels the runs of an entry that wait for their turn, another try or her Mind, since they would do what it no longer says.
func (s *sitting) withdraw(id int64) error {
	live, err := s.tx.LiveRuns()
	for _, r := range live {
		if r.Entry == id && r.State != life.RunWaiting && (r.State != life.RunRunning || s.unable != "") {
			s.stop = append(s.stop, r.Thread())
			err = cmp.Or(err, s.cancelQuestions(r.Thread()), s.end(&r, life.RunCancelled))
		}
	}
	return err
}

func (s *sitting) cancelQuestions(thread string) error {
	closed, err := s.tx.CancelQuestions(thread)
	for i := range closed {
		s.events = append(s.events, cycle.Event{Type: cycle.Approval, Thread: thread, Approval: &closed[i]})
	}
	return err
}

// appliedTo returns what the appointment makes of e, which is blank if it is new.
func (a Appointment) appliedTo(e life.Entry, now time.Time) (_ life.Entry, err error) {
	if e.ID != 0 && a == (Appointment{}) {
		return e, errors.New("nothing to change was given; give a new text, time, repeat or kind")
	}
	switch strings.ToLower(strings.TrimSpace(cmp.Or(a.Kind, e.Kind))) {
	case "", life.Reminder:
		e.Kind = life.Reminder
	case "work", life.Schedule:
		e.Kind = life.Schedule
	default:
		return e, fmt.Errorf("%.40q is not a kind of entry; choose reminder or work", a.Kind)
	}
	if e.Text, err = entryText(cmp.Or(a.Text, e.Text)); err != nil {
		return e, err
	}
	if repeat := calendar.Tidy(cmp.Or(a.Repeat, e.Recurrence)); e.ID == 0 || e.Done || a.When != "" || repeat != e.Recurrence {
		was := e.Start
		if e.ID != 0 && (was == "" || repeat != e.Recurrence) { // another rule goes on from its next time
			was = calendar.StartAt(calendar.Time{At: e.Due, Wall: e.Wall})
		}
		var first calendar.Time
		if e.Start, first, err = calendar.Begin(a.When, repeat, was, now); err != nil {
			return e, err
		}
		e.Recurrence, e.Due, e.Wall, e.Done = repeat, first.At, first.Wall, false
	}
	if least := map[string]time.Duration{life.Reminder: reminderGap, life.Schedule: scheduleGap}[e.Kind]; seriesOf(&e, now.Location()).Gap() < least {
		return e, fmt.Errorf("%q is too often, since a reminder can repeat once a minute and work every five; choose a longer time", e.Recurrence)
	}
	return e, nil
}

func entryText(text string) (string, error) {
	text = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n"))
	if text == "" || utf8.RuneCountInString(text) > MaxEntryText {
		return "", fmt.Errorf("give a text of 1 to %d characters that says what it is for", MaxEntryText)
	}
	return text, nil
}

// seriesOf returns the times of an entry. One from the Python Eternego gets its start here, and one that cannot be read comes once.
func seriesOf(e *life.Entry, zone *time.Location) *calendar.Series {
	if e.Start == "" && e.Recurrence != "" {
		e.Start = calendar.StartAt(calendar.OnTheClock(e.Due.In(zone)))
	}
	series, err := calendar.Read(e.Start, e.Recurrence, zone)
	if err != nil || e.Kind == life.CheckIn {
		series, _ = calendar.Read(calendar.StartAt(calendar.Time{At: e.Due}), "", zone) // with no repeat it is read
	}
	return series
}

func kindName(kind string) string {
	return map[string]string{life.Reminder: "reminder", life.Schedule: "scheduled work", life.CheckIn: "check-in", life.Webhook: "webhook"}[kind]
}

// timing says when an entry is next due, and the time after that.
func timing(e *life.Entry, zone *time.Location) string {
	when := calendar.Show(e.Due.In(zone))
	if e.Recurrence == "" {
		return when
	}
	if then := seriesOf(e, zone).First(e.Due.Add(time.Second)); !then.At.IsZero() {
		return fmt.Sprintf("%s, repeating `%s` (then %s)", when, e.Recurrence, calendar.Show(then.At))
	}
	return when
}

func described(e *life.Entry, zone *time.Location) string {
	return fmt.Sprintf("%s %d for %s: %s", kindName(e.Kind), e.ID, timing(e, zone), e.Text)
}
