package persona

import (
	"cmp"
	"strings"
	"time"

	"eternego/home/life"
	"eternego/home/prose"
	"eternego/persona/calendar"
)

const (
	checkInTalk = 6   // messages of main that a check-in is shown
	checkInLine = 400 // characters of each
)

// fitCheckIn keeps an entry for her next check-in while her settings ask for one.
func (s *sitting) fitCheckIn() error {
	all, err := s.tx.Entries(life.CheckIn)
	if err != nil {
		return err
	}
	e := life.Entry{Kind: life.CheckIn, Text: "Check in", Created: s.now}
	if len(all) > 0 {
		e = all[0]
	}
	if s.checkIn.Interval() == 0 {
		if e.ID == 0 {
			return nil
		}
		return s.remove(e.ID, "")
	}
	was := e
	if every := "every " + s.checkIn.Every; e.Recurrence != every || e.Due.Sub(s.nextCheckIn()) > wrongBy {
		e.Recurrence, e.Due = every, s.nextCheckIn()
	}
	// One that is due in quiet hours, because they or her zone have changed or the machine was off, waits for their end.
	at := e.Due.In(s.now.Location())
	if at.Before(s.now) {
		at = s.now
	}
	if allowed := s.checkIn.Allowed(at); allowed.After(at) {
		e.Due = allowed
	}
	if e == was {
		return nil
	}
	return s.tx.SaveEntry(&e)
}

func (s *sitting) nextCheckIn() time.Time {
	return s.checkIn.Allowed(s.now.Add(s.checkIn.Interval()).Truncate(time.Second))
}

// queueCheckIn shows her the end of her talk, which a thread of its own would not have. Nobody waits for one, so she makes none while she is sick.
func (s *sitting) queueCheckIn(f *firing) error {
	if s.unable != "" {
		return s.skip(f.ID, f.due, 1)
	}
	talk, err := s.tx.LastTalk(checkInTalk)
	outside, unknown := s.tx.Marked(life.Main) // her replies may repeat some
	var before []life.Message
	if len(talk) > 0 {
		lines := []string{"Your last talk with your person:"}
		for _, m := range talk {
			who := map[life.Role]string{life.Person: "they", life.Assistant: "you"}[m.Role]
			lines, outside = append(lines, "["+s.show(m.Time)+"] "+who+": "+prose.Brief(m.Text, checkInLine)), outside || m.Origin == life.FromOutside
		}
		recap := told(life.ToldCalendar, strings.Join(lines, "\n"), outside)
		recap.Role, recap.Report = life.System, false
		before = append(before, *recap)
	}
	return cmp.Or(err, unknown, s.open(&f.Entry, f.due, life.Message{Text: calendar.Opening("It is time for your check-in.", calendar.CheckIn())}, before...))
}
