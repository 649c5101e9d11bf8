package panel

import (
	"context"
	"slices"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/home/bell"
	"eternego/panel/pages"
	"eternego/persona/board"
)

// stirEvery is the least time between two frames about the board, since a page reads itself again for each.
const stirEvery = 150 * time.Millisecond

// stirs gathers what changes on the board until a socket takes it, so that a thousand changes are one frame.
type stirs struct {
	ready  bell.Bell
	cancel func()
	taken  time.Time

	mu      sync.Mutex
	changed map[int64]bool // the runs whose logs grew, and 0 for anything else
}

func (s *stirs) hear(stir board.Stir) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed[stir.Run] = true
	s.ready.Ring()
}

// Next waits for a change. It has no events to give: take says what it was.
func (s *stirs) Next(ctx context.Context) ([]cycle.Event, error) {
	time.Sleep(time.Until(s.taken.Add(stirEvery)))
	select {
	case <-s.ready:
		s.taken = time.Now()
		return nil, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stirs) Close() { s.cancel() }

func (s *stirs) take() map[int64]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := s.changed
	s.changed = map[int64]bool{}
	return changed
}

// board tells a page that the board changed, with its mark in the roster, or that only the log of a run did.
func (s sockets) board() source {
	listener := &stirs{ready: bell.New(), changed: map[int64]bool{}}
	listener.cancel = s.roster.Board().Subscribe(listener.hear)
	whole := func() []frame { return []frame{{Event: cycle.Event{Type: "board"}, HTML: pages.BoardMark(s.roster)}} }
	return source{listener, slices.Values(whole()), func([]cycle.Event) (frames []frame) {
		changed := listener.take()
		if changed[0] {
			return whole()
		}
		for run := range changed {
			frames = append(frames, frame{Event: cycle.Event{Type: "board_run"}, ID: run})
		}
		return frames
	}}
}
