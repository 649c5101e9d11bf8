package home

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"
)

const daemonFile = "daemon.json"

// Daemon is daemon.json: where the running daemon listens. Only the lock says whether one runs.
type Daemon struct {
	URL    string `json:"url"`
	PID    int    `json:"pid"`
	Listen string `json:"listen,omitempty"` // as its command line said, with the port that it got
}

// Daemon reads daemon.json, and is empty when there is none.
func (r Root) Daemon() Daemon {
	var daemon Daemon
	_ = r.ReadJSON(daemonFile, &daemon) // an unreadable file names no daemon
	return daemon
}

// Announce tells commands where the daemon listens.
func (r Root) Announce(daemon Daemon) error { return r.WriteJSON(daemonFile, daemon) }

// Lock is ownership of the root. The system releases it when the process dies.
type Lock struct {
	root Root
	held []*flock.Flock
}

// TryOwn takes the root for a short command, or returns nil if another process has it.
func (r Root) TryOwn() (*Lock, error) {
	owner := flock.New(r.Path("root.lock"))
	if got, err := owner.TryLock(); !got {
		return nil, err
	}
	return r.owned(owner)
}

// OwnAsDaemon takes the root, waiting for a short command but refusing a second daemon.
func (r Root) OwnAsDaemon(ctx context.Context) (*Lock, error) {
	daemon, owner := flock.New(r.Path("daemon.lock")), flock.New(r.Path("root.lock"))
	// A daemon killed while it started a command leaves its lock with that child for a moment.
	moment, done := context.WithTimeout(ctx, time.Second)
	defer done()
	got, err := daemon.TryLockContext(moment, 10*time.Millisecond)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, err
	}
	if !got {
		where := "is starting"
		if running := r.Daemon(); running.URL != "" {
			where = fmt.Sprintf("is at %s, process %d", running.URL, running.PID)
		}
		return nil, fmt.Errorf("a daemon is already running for %s (it %s); use it with `eternego launch`, or stop it first", r.Folder, where)
	}
	if _, err := owner.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, errors.Join(err, daemon.Unlock())
	}
	return r.owned(owner, daemon)
}

// owned clears away what a killed owner left.
func (r Root) owned(held ...*flock.Flock) (*Lock, error) {
	lock := &Lock{r, held}
	if err := errors.Join(r.Remove(daemonFile), r.Sweep(), r.Personas().Sweep(), r.finishReplacing()); err != nil {
		return nil, errors.Join(err, lock.Release())
	}
	return lock, nil
}

// Release gives the root up.
func (l *Lock) Release() error {
	err := l.root.Remove(daemonFile)
	for _, lock := range l.held {
		err = errors.Join(err, lock.Unlock())
	}
	return err
}
