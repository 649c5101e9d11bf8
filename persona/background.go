package persona

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/cycle/tools"
	"eternego/home/life"
)

const (
	maxJobs       = 4
	maxJobsAnHour = 30 // each outcome wakes her, so without this she could keep herself going for ever
	jobProgress   = 30 * time.Second
	maxOutcome    = 8000 // characters of output in the message; the rest goes to her workspace
)

var errEnded = errors.New("she ended it")

// background is her commands that outlast a turn. Whoever takes one off her record tells of its end, so that is told once.
type background struct {
	mu      sync.Mutex // never held while her record is written
	jobs    []*job
	started []time.Time // in the last hour
}

type job struct {
	tools.Job
	cancel context.CancelCauseFunc
}

func (b *background) all() []*job {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.jobs)
}

func (b *background) admit(j *job) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.started = slices.DeleteFunc(b.started, func(at time.Time) bool { return time.Since(at) >= time.Hour })
	switch {
	case len(b.jobs) >= maxJobs:
		return fmt.Errorf("%d commands run in the background already; end one, or wait for its outcome", maxJobs)
	case len(b.started) >= maxJobsAnHour:
		return fmt.Errorf("you have started %d background commands within an hour; use shell, or tell your person", maxJobsAnHour)
	}
	b.jobs, b.started = append(b.jobs, j), append(b.started, j.Began)
	return nil
}

func (b *background) drop(j *job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.jobs = slices.DeleteFunc(b.jobs, func(each *job) bool { return each == j })
}

// Jobs returns the commands that she has running in the background, oldest first.
func (p *Persona) Jobs() (jobs []tools.Job) {
	for _, j := range p.background.all() {
		jobs = append(jobs, j.Job)
	}
	return jobs
}

// keeper is the tools.Keeper of every persona.
type keeper struct{ roster *Roster }

func (k keeper) Jobs(s *cycle.Scope) []tools.Job {
	if p := k.roster.byID(s.Home.ID); p != nil && !s.Gate.Guest() { // a guest's work starts none
		return p.Jobs()
	}
	return nil
}

func (k keeper) Start(ctx context.Context, s *cycle.Scope, command *tools.Command) (int64, error) {
	fleeting, err := s.Home.Life.Fleeting(s.Thread.Name)
	if err != nil {
		return 0, err
	}
	p := k.roster.byID(s.Home.ID)
	if fleeting || life.Scheduled(s.Thread.Name) || k.roster.Brief || p == nil { // a run ends with its turn
		return 0, tools.ErrNoLater
	}
	return p.startJob(ctx, s, command)
}

// startJob records a command and then starts it. It is called in a turn.
func (p *Persona) startJob(ctx context.Context, s *cycle.Scope, command *tools.Command) (int64, error) {
	p.mu.Lock()
	r := p.run
	p.mu.Unlock()
	if r == nil {
		return 0, context.Canceled
	}
	running, cancel := context.WithCancelCause(r.ctx)
	done := make(chan struct{})
	j := &job{tools.Job{Command: command, Thread: s.Thread.Name, Began: time.Now(), End: func() { cancel(errEnded); <-done }}, cancel}
	exposes := command.Outside || s.Gate.Marked
	// This holds the thread's brake, so a Stop either ends ctx before it or finds the job after it.
	err := p.arrive(j.Thread, false, func(tx *life.Tx) (bool, error) {
		named := life.Message{Thread: j.Thread, Role: life.System, Origin: life.FromPersona, Text: cycle.Brief(tools.BackgroundTool, j.args())}
		if err := cmp.Or(ctx.Err(), running.Err(), tx.BeginCommand(&named)); err != nil {
			return false, err
		}
		if j.ID = named.ID; exposes {
			if err := tx.Expose(j.Began, j.Began.Add(command.Limit)); err != nil {
				return false, err
			}
		}
		return false, p.background.admit(j)
	}, nil)
	if err != nil {
		p.background.drop(j)
		cancel(nil)
		close(done)
		return 0, err
	}
	budget := min(s.Budget, maxOutcome)
	r.all.Go(func() {
		defer close(done)
		defer cancel(nil)
		defer p.background.drop(j)
		if err := cycle.Contain(p.log, func() error { return p.runJob(running, j, budget, exposes) }); err != nil {
			p.log.Error("the end of a background command was not stored", "thread", j.Thread, "cause", err)
		}
	})
	return j.ID, nil
}

func (j *job) args() json.RawMessage {
	args, _ := json.Marshal(map[string]string{"command": j.Text}) // strings encode
	return args
}

func (p *Persona) runJob(ctx context.Context, j *job, budget int, exposes bool) error {
	call := life.Call{ID: fmt.Sprint("background-", j.ID), Name: tools.BackgroundTool, Args: j.args()}
	brief := cycle.Brief(call.Name, call.Args)
	printed, failure := j.Run(ctx, jobProgress, func(message string) {
		p.emit(cycle.Event{Type: cycle.ToolProgress, Thread: j.Thread, ToolCallID: call.ID, ToolName: call.Name, Audience: cycle.User, Message: brief + ": " + message})
	})
	if exposes {
		if err := p.home.Life.Write(func(tx *life.Tx) error { return tx.Expose(j.Began, time.Now()) }); err != nil {
			return err
		}
	}
	switch {
	case errors.Is(failure, errEnded) || errors.Is(failure, cycle.ErrStopped):
		return p.home.Life.Write(func(tx *life.Tx) error {
			_, err := tx.EndCommand(j.ID)
			return err
		})
	case errors.Is(failure, context.Canceled):
		return p.tellInterrupted(j.ID, j.Thread, brief)
	}
	news := life.Message{Thread: j.Thread, Role: life.System, Origin: life.FromPersona, Detail: life.Detail{Call: &call, Outcome: life.OK, Changed: true, Background: true}}
	how := "has finished"
	if failure != nil {
		how, news.Outcome = "has failed ("+p.cycle.Scrub(failure.Error())+")", life.Failed
	}
	if exposes { // her night may have cleared the mark since she wrote the command
		news.Origin = life.FromOutside
	}
	news.Text = fmt.Sprintf("`%s`, id %d, %s after %v. Go on from there, or tell your person. %s",
		brief, j.ID, how, time.Since(j.Began).Round(time.Second), p.cycle.Quoted("Its output", printed, budget, exposes))
	deliver := func(tx *life.Tx) (bool, error) {
		if ours, err := tx.EndCommand(j.ID); !ours {
			return false, err
		}
		return tx.Deliver(&news)
	}
	err := p.arrive(j.Thread, false, deliver, func() { p.background.drop(j) })
	if errors.Is(err, ErrConflict) { // she is being stopped just now, and finds it when she runs again
		err = p.home.Life.Write(func(tx *life.Tx) error {
			_, err := deliver(tx)
			return err
		})
	}
	return err
}

// stopJobs kills the commands of a thread, in the transaction that stores its Stop.
func (p *Persona) stopJobs(tx *life.Tx, thread string) error {
	for _, j := range p.background.all() {
		if j.Thread != thread {
			continue
		}
		j.cancel(cycle.ErrStopped)
		ours, err := tx.EndCommand(j.ID)
		if ours {
			_, err = tx.Add(&life.Message{
				Thread: thread, Role: life.System, Origin: life.FromPersona, Detail: life.Detail{Shape: "cancelled"},
				Text: "Stop has killed `" + cycle.Brief(tools.BackgroundTool, j.args()) + "` before it finished.",
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tellInterrupted wakes nobody and calls no model, so nothing can come of it but the report.
func (p *Persona) tellInterrupted(id int64, thread, brief string) error {
	told := notice(thread, "interrupted", "`"+brief+"` was interrupted when I was stopped or restarted. I do not know how far it got, and I have not run it again.")
	err := p.home.Life.Write(func(tx *life.Tx) error {
		ours, err := tx.EndCommand(id)
		if ours {
			_, err = tx.Add(told)
		}
		return err
	})
	if err == nil && told.ID != 0 {
		p.emit(cycle.Event{Type: cycle.Stored, Thread: thread, Said: told})
	}
	return err
}

// resumeJobs reports the commands that a crash cut off.
func (p *Persona) resumeJobs() error {
	recorded, err := p.home.Life.Commands()
	for _, named := range recorded {
		if err == nil && !slices.ContainsFunc(p.background.all(), func(j *job) bool { return j.ID == named.ID }) {
			err = p.tellInterrupted(named.ID, named.Thread, named.Text)
		}
	}
	return err
}
