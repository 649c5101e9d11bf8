package hooks

import (
	"context"
	"fmt"
	"time"
)

const (
	mostWaiting = 256 // calls, for each plugin
	linger      = 2 * time.Second
)

// lane is the void calls that wait for one plugin. Its goroutine lasts while there are any.
type lane struct {
	waiting []notice
	cancel  context.CancelFunc
}

type notice struct {
	hook  Hook
	point string
	input Input
}

// Notify tells the hooks of a void point, and waits for none. Plugins are told in parallel, and each
// of things in the order that they happened. input is called at once, and only if there is a hook.
func (r *Runner) Notify(point string, input func() Input) {
	hooks := r.at(point)
	if len(hooks) == 0 {
		return
	}
	told := input()
	for _, hook := range hooks {
		if !r.queue(notice{hook, point, told}) {
			r.note(place{hook.Plugin, point}, fmt.Errorf("the plugin %s is %d hook calls behind, so it is not told of more; make its hooks quicker", hook.Plugin, mostWaiting))
		}
	}
}

// queue reports false if the plugin is too far behind.
func (r *Runner) queue(n notice) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return true
	}
	l := r.lanes[n.hook.Plugin]
	if l == nil {
		ctx, cancel := context.WithCancel(context.Background())
		if l = (&lane{cancel: cancel}); r.lanes == nil {
			r.lanes = map[string]*lane{}
		}
		r.lanes[n.hook.Plugin] = l
		r.working.Go(func() { r.drain(ctx, n.hook.Plugin, l) })
	}
	if len(l.waiting) == mostWaiting {
		return false
	}
	l.waiting = append(l.waiting, n)
	return true
}

func (r *Runner) drain(ctx context.Context, plugin string, l *lane) {
	defer l.cancel()
	for {
		r.mu.Lock()
		if len(l.waiting) == 0 || ctx.Err() != nil {
			delete(r.lanes, plugin)
			r.mu.Unlock()
			return
		}
		n := l.waiting[0]
		l.waiting = l.waiting[1:]
		r.mu.Unlock()
		_ = r.ask(ctx, n.hook, n.point, r.encode(n.point, n.input), nil) // Problems has it
	}
}

// Close gives the void calls that wait a moment to be made, as the last of a -z are, and drops the rest.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	defer time.AfterFunc(linger, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, l := range r.lanes {
			l.cancel()
		}
	}).Stop()
	r.working.Wait()
}
