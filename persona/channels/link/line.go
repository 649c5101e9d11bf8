package link

import (
	"context"
	"iter"
	"slices"
	"sync"
)

// Line is what has been read from a socket and waits its turn. With it a reader goes on while a message is
// slow to be taken, and so answers the service in time. One goroutine puts, and one takes.
type Line[T any] struct {
	places  chan struct{}
	mu      sync.Mutex
	waiting []T
}

// NewLine returns an empty line.
func NewLine[T any]() *Line[T] { return &Line[T]{places: make(chan struct{}, 64)} }

// Put waits for room, or fails with the error of ctx.
func (l *Line[T]) Put(ctx context.Context, next T) error {
	l.mu.Lock()
	l.waiting = append(l.waiting, next)
	l.mu.Unlock()
	select {
	case l.places <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close says that nothing more will be put.
func (l *Line[T]) Close() { close(l.places) }

// All takes one after another, until the line is closed and empty.
func (l *Line[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for range l.places {
			l.mu.Lock()
			first := l.waiting[0]
			l.waiting = slices.Delete(l.waiting, 0, 1)
			l.mu.Unlock()
			if !yield(first) {
				return
			}
		}
	}
}

// Waiting returns what has not been taken, and leaves it in the line.
func (l *Line[T]) Waiting() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.waiting)
}
