package board

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/home/bell"
	"eternego/home/prose"
	"eternego/home/sqlite"
)

const (
	leaseTime  = 120 * time.Second
	renewEvery = 10 * time.Second
	leastHold  = time.Minute // after a run that ended with Later
	afterFault = time.Minute // before what failed is tried again

	shutDown = "eternego was shut down."
)

// Serve is the runner, and takes the nightly snapshot. It returns when ctx has ended and every run is stopped.
func (b *Board) Serve(ctx context.Context) {
	var all sync.WaitGroup
	defer all.Wait()
	all.Go(func() {
		b.repeat(ctx, "tell of a hand-back", b.toTell, func() (time.Time, error) { return time.Time{}, b.tellAll(ctx) })
	})
	all.Go(func() { b.repeat(ctx, "take the nightly snapshot", b.toCopy, b.nightly()) })
	b.repeat(ctx, "start a run", b.changed, func() (time.Time, error) {
		if b.crewChanged.Swap(false) {
			b.publish(Stir{}) // reasons follow from who can work
		}
		for ctx.Err() == nil {
			run, next, err := b.claim(ctx)
			if run == nil {
				return next, err
			}
			all.Go(func() { b.supervise(run) })
		}
		return time.Time{}, nil
	})
}

// repeat does step now, at each ring of wake, and at the time that step names, if it names one.
func (b *Board) repeat(ctx context.Context, what string, wake bell.Bell, step func() (time.Time, error)) {
	var told string
	for {
		next, err := step()
		if err != nil && ctx.Err() == nil {
			if next = time.Now().Add(afterFault); err.Error() != told {
				b.Log.Error("the board could not "+what, "error", err)
			}
			told = err.Error()
		}
		var due <-chan time.Time
		if !next.IsZero() {
			due = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-due:
		}
	}
}

// claim records the start of a run of the next ready todo. If there is none, it says when to look again without being woken.
func (b *Board) claim(ctx context.Context) (run *Progress, next time.Time, err error) {
	stirs, err := skim(b, System(), func(v *view) ([]Stir, error) {
		if v.skimmed && v.outlookNow().Queued > 0 {
			if err := b.loadTodos(); err != nil {
				return nil, err
			}
		}
		t, worker := v.ready()
		if next = v.retry; t == nil {
			return nil, nil
		}
		return b.transact(v, func(c *change) error {
			claimed, err := c.claim(t, worker)
			c.committed = append(c.committed, func() {
				run = claimed
				run.publish, run.serving = b.publish, ctx.Done()
				run.ctx, run.cancel = context.WithCancel(ctx)
				c.live[t.ID], c.lastRun[worker.ID] = run, run.claim.ID
			})
			return err
		})
	})
	b.publish(stirs...)
	return run, next, err
}

func (c *change) claim(t *todo, worker Member) (*Progress, error) {
	job, err := c.job(t)
	words, unread := c.textsOf(t)
	if err = cmp.Or(err, unread); err != nil {
		return nil, err
	}
	c.edit(t)
	t.Requested, t.LastRun = false, c.now.UnixMilli()
	run := claim{Lease: c.now.Add(leaseTime), Touches: t.Touches, Arrivals: t.Arrivals, Keys: strings.Join(job.Keys, " "), Run: Run{
		Todo: t.ID, Project: t.Project, Lane: c.postOf(t).lane.Name, LaneID: t.Lane, Persona: worker.ID, PersonaName: worker.Name, Model: worker.Model,
		Status: RunLive, Outside: job.Outside, Started: c.now, System: job.About + "\n\n" + job.Format, Message: job.Message,
	}}
	run.ID = c.saveRun(run)
	c.exec("INSERT INTO prompts VALUES (?, ?, ?)", run.ID, run.System, run.Message)
	job.Run, job.Persona = run.ID, worker.ID
	given := TodoDraft{Title: t.Title, Description: words.Description, Acceptance: words.Acceptance}
	return &Progress{claim: run, run: run.Run, job: job, given: given, urgent: bell.New(), locations: map[string]bool{}}, nil
}

// ending is what Crew.Work returned.
type ending struct {
	Result
	err error
}

// supervise has the crew work a run, renews its lease until it is stopped, and finishes it once.
// If the crew does not let go of a stopped run, its lease lapses, and what comes later is dropped.
func (b *Board) supervise(run *Progress) {
	defer run.cancel()
	ended := make(chan ending, 1)
	go func() { ended <- b.work(run) }()
	renewal := time.NewTicker(renewEvery)
	defer renewal.Stop()
	var end ending
	for lease, working := run.claim.Lease, true; working; {
		select {
		case end = <-ended:
			working = false
			continue
		case <-renewal.C:
		case <-run.urgent:
		}
		if run.ctx.Err() == nil {
			lease = time.Now().Add(leaseTime)
			if err := b.renew(run, lease); err != nil {
				b.Log.Error("the board could not save a run's progress", "run", run.claim.ID, "error", err)
			}
		} else if working = time.Now().Before(lease); !working {
			run.stop(shutDown)
		}
	}
	for { // her work is paid for, so a full disk does not throw it away
		err := b.end(run, end)
		if err == nil {
			return
		}
		b.Log.Error("the board could not finish a run", "run", run.claim.ID, "error", err)
		select {
		case <-renewal.C:
		case <-run.serving:
			return // the next start lapses it
		}
	}
}

func (b *Board) work(run *Progress) (end ending) {
	defer func() {
		if fault := recover(); fault != nil {
			b.Log.Error("a run panicked", "run", run.claim.ID, "panic", fault, "stack", string(debug.Stack()))
			end.err = fmt.Errorf("eternego met a fault of its own (%v)", fault)
		}
		if run.ctx.Err() != nil {
			run.stop(shutDown) // unless it has a reason already
		}
	}()
	_, err := os.Stat(run.job.Folder)
	if strings.HasPrefix(run.job.Folder, b.root.Path(projectsFolder)) { // a chosen one that is gone may be on a disk that is not plugged in
		err = os.MkdirAll(run.job.Folder, 0o700)
	}
	if err != nil {
		return ending{err: fmt.Errorf("the project's folder cannot be used (%w); choose another in the project's settings", err)}
	}
	end.Result, end.err = b.crew.Work(run.ctx, run.job, run)
	return end
}

// holds reports whether the run is live, and its todo still there.
func (w *world) holds(run *Progress) bool {
	return w.live[run.claim.Todo] == run && w.todos[run.claim.Todo] != nil
}

func (b *Board) renew(run *Progress, lease time.Time) error {
	return b.do(System(), func(c *change) error {
		if c.holds(run) {
			kept := c.keep(run, false)
			kept.Lease = lease
			c.saveRun(kept)
		}
		return nil
	})
}

// end finishes a run, if it is still live.
func (b *Board) end(run *Progress, end ending) error {
	return b.do(System(), func(c *change) error {
		if c.live[run.claim.Todo] != run {
			return nil
		}
		o := judge(run.stopped(), end.Result, end.err)
		c.committed = append(c.committed, func() {
			run.update(func() { run.over = true })
			delete(c.live, run.claim.Todo)
			if o.later != nil {
				b.holds.Store(run.claim.Persona, Later{Reason: o.later.Reason, Until: slices.MaxFunc([]time.Time{o.later.Until, c.now.Add(leastHold)}, time.Time.Compare)})
				c.stirAll()
			}
		})
		if !c.holds(run) {
			return nil
		}
		kept := c.keep(run, end.Outside)
		kept.Reply, kept.Outside = prose.Clip(end.Reply, 2*maxText), kept.Outside || end.Outside
		return c.finish(kept, o, true)
	})
}

// tellAll tells of each hand-back, and only then forgets it. One that cannot be told does not hold up the others.
func (b *Board) tellAll(ctx context.Context) error {
	type untold struct {
		id int64
		HandBack
	}
	all, err := skim(b, System(), func(v *view) ([]untold, error) {
		return rows(v, func(row sqlite.Row) (u untold, err error) {
			err = scanNumbered(row, &u.HandBack, &u.id)
			return u, err
		}, "SELECT id, doc FROM untold ORDER BY id")
	})
	for _, each := range all {
		failed := ctx.Err()
		if failed == nil {
			failed = b.crew.Tell(ctx, each.HandBack)
		}
		if failed == nil {
			failed = b.do(System(), func(c *change) error {
				c.exec("DELETE FROM untold WHERE id = ?", each.id)
				return nil
			})
		}
		err = cmp.Or(err, failed)
	}
	return err
}
