package persona

import (
	"cmp"
	"time"

	"eternego/home/life"
)

// wrongBy is how far the clock must go back to count as corrected. Short of that she waits for it, and nothing comes twice.
const wrongBy = 24 * time.Hour

// rewind brings back the entries that a clock which ran far ahead has moved on, so that each comes at its true time.
func (p *Persona) rewind() error {
	last, err := p.home.Life.LastRunAt()
	if err != nil || time.Until(last) < wrongBy {
		return err
	}
	return p.sit(func(s *sitting) error {
		moved, err := s.tx.MovedAfter(s.now.Add(wrongBy), wrongBy)
		for _, e := range moved {
			next := seriesOf(&e, s.now.Location()).First(s.now)
			if e.Kind != life.CheckIn && !next.At.IsZero() && (e.Done || next.At.Before(e.Due)) {
				e.Due, e.Wall, e.Done = next.At, next.Wall, false
				err = cmp.Or(err, s.tx.SaveEntry(&e))
			}
		}
		return cmp.Or(err, s.tx.RewindRuns(s.now))
	})
}
