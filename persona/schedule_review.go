package persona

import (
	"cmp"
	"fmt"
	"slices"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/persona/calendar"
)

// reviewRuns brings each live run up to date with its thread. It goes by her record alone, so a crash anywhere changes nothing.
func (s *sitting) reviewRuns() error {
	live, err := s.tx.LiveRuns()
	for i := 0; err == nil && i < len(live); i++ {
		err = s.review(&live[i])
	}
	return err
}

func (s *sitting) review(r *life.Run) error {
	e, err := s.tx.Entry(r.Entry)
	switch idle := r.State == life.RunQueued || r.State == life.RunRetrying; {
	case err != nil:
		return err
	case idle && e.ID == 0:
		return s.end(r, life.RunCancelled)
	case idle && s.stale(r):
		return s.fail(r, &e, ending{fault: tooStale, marked: e.Outside})
	case idle:
		return nil
	}
	progress, err := s.tx.Progress(r.Thread())
	if err != nil {
		return err
	}
	if progress.Busy {
		return s.move(r, life.RunRunning)
	}
	how := endingOf(progress.Messages)
	for _, m := range how.news {
		if err := s.tell(m); err != nil {
			return err
		}
		r.Said = m.ID
	}
	for _, question := range progress.Questions {
		m := told(life.ToldCalendar, fmt.Sprintf("For %s, I ask to %s\n\nAnswer in the panel, or with `eternego answer %d once` (or `always`, or `no`).",
			titled(&e), question.Question, question.ID), how.marked)
		m.Key = fmt.Sprint(life.RunPrefix, "question:", question.ID)
		if err := s.tell(m); err != nil {
			return err
		}
	}
	switch {
	case len(progress.Questions) > 0:
		return s.move(r, life.RunWaiting)
	case how.fault == "" && r.Said != 0:
		return s.end(r, life.RunReported)
	case how.fault == "":
		return s.end(r, life.RunQuiet)
	case e.ID == 0:
		return s.end(r, life.RunCancelled)
	case how.passing && r.Tries < runTries:
		return s.move(r, life.RunRetrying)
	}
	return s.fail(r, &e, how)
}

func (s *sitting) move(r *life.Run, to life.RunState) error {
	if r.State == to {
		return nil
	}
	r.State, r.Time = to, s.now
	return s.tx.SaveRun(r)
}

func (s *sitting) end(r *life.Run, as life.RunState) error {
	return cmp.Or(s.move(r, as), s.tx.CloseThread(r.Thread()))
}

// fail tells her person of the first failure in a row. The others are only in the record.
func (s *sitting) fail(r *life.Run, e *life.Entry, how ending) error {
	m := told(life.ToldCalendar, fmt.Sprintf("I failed at %s, due %s. %s", titled(e), s.show(r.Due), how.fault), how.marked)
	known, err := s.tx.Failing(e.ID)
	if known && (e.Kind == life.Webhook || e.Recurrence != "") { // single work that is set again was asked for anew
		m.Thread, m.Seq = r.Thread(), life.Aside
	} else if e.Kind == life.Webhook || !e.Done {
		m.Text += "\n\nIf it goes on failing I will not say so each time; `eternego calendar runs` shows how it does."
	}
	if err := cmp.Or(err, s.tell(m)); err != nil {
		return err
	}
	r.Said = m.ID
	return s.end(r, life.RunFailed)
}

// ending is what a thread that has settled comes to.
type ending struct {
	news    []*life.Message // for main, each with a key, so that it is told once
	marked  bool
	fault   string // why the work was not finished, if it was not
	passing bool   // eternego ended it, and another try may do
}

func endingOf(messages []life.Message) (how ending) {
	how.fault = "It was cut off."
	said, halted := "", false // what she has said since her last work, and whether a reflex has ended that
	pass := func(m *life.Message, news string) {
		next := told(life.ToldNews, news, how.marked)
		next.Key, next.Files = fmt.Sprint(life.RunPrefix, "news:", m.ID), m.Files
		how.news = append(how.news, next)
	}
	for _, m := range messages {
		how.marked = how.marked || m.Outside() || m.Attached != ""
		switch {
		case m.Role == life.System && m.Shape != "":
			halted = slices.Contains([]string{cycle.Stopped, cycle.Circle, cycle.Stuck, cycle.Looping, cycle.Long}, m.Shape)
		case m.Shape == "lapsed":
			how.fault, how.passing = m.Text, false
		case m.Role != life.Assistant || len(m.Calls) > 0:
			said, halted = "", false
		case len(m.Files) > 0: // she sent it on the way
			pass(&m, m.Text)
		case m.Report && (m.Shape != "" || m.Seq == life.Aside): // no step of the work
		case m.Report:
			how.fault, how.passing = m.Text, !halted
		case m.Cut:
			said += m.Text + "\n\n"
		case halted:
			how.fault, how.passing = cmp.Or(calendar.News(said+m.Text), "I could not get to its end."), false
		default:
			if news := calendar.News(said + m.Text); news != "" {
				pass(&m, news)
			}
			how.fault, said = "", ""
		}
	}
	return how
}
