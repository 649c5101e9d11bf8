package query

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"eternego/home/disk"
)

const (
	mostChildren = 4
	linger       = 20 * time.Second // that a child waits for another query
)

// Runner runs queries, as many at a time as there are cores, up to four. At rest it has no child.
type Runner struct {
	patience time.Duration
	turns    chan struct{}

	mu      sync.Mutex
	idle    []*child
	resting *time.Timer
}

// NewRunner starts nothing yet.
func NewRunner() *Runner {
	return &Runner{patience: maxTime, turns: make(chan struct{}, min(runtime.NumCPU(), mostChildren))}
}

type child struct {
	*exec.Cmd
	requests io.Writer
	answers  *json.Decoder
}

func spawn() (*child, error) {
	program, err := disk.Self()
	if err != nil {
		return nil, err
	}
	c := &child{Cmd: exec.Command(program, childFlag)}
	c.Env = []string{}
	if zone, set := os.LookupEnv("TZ"); set {
		c.Env = append(c.Env, "TZ="+zone)
	}
	requests, unwritable := c.StdinPipe()
	answers, unreadable := c.StdoutPipe()
	if err := cmp.Or(unwritable, unreadable); err != nil {
		return nil, err
	}
	c.requests, c.answers = requests, json.NewDecoder(answers)
	return c, c.Start()
}

func (c *child) end() { _, _ = c.Process.Kill(), c.Wait() } // it has nothing to save

// Run returns the rows of a query. Its time counts from when it has its turn.
func (r *Runner) Run(ctx context.Context, request Request) (*Figures, error) {
	select {
	case r.turns <- struct{}{}:
		defer func() { <-r.turns }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	c, err := r.take()
	if err != nil {
		return nil, fmt.Errorf("the process that runs queries does not start (%w); restart eternego", err)
	}
	limited, cancel := context.WithTimeoutCause(ctx, r.patience, errTime)
	defer cancel()
	spare := context.AfterFunc(limited, func() { _ = c.Process.Kill() }) // which ends the read below
	var done answer
	if err = json.NewEncoder(c.requests).Encode(request); err == nil {
		err = c.answers.Decode(&done)
	}
	if spare() && err == nil && done.Refusal != errMemory {
		r.keep(c)
	} else {
		c.end()
	}
	switch {
	case err != nil:
		return nil, cmp.Or[error](context.Cause(limited), Refusal("the query made its reader fail; try again, and if it fails again see that the source is a sound SQLite file"))
	case done.Refusal != "":
		return nil, done.Refusal
	}
	return done.Figures, nil
}

func (r *Runner) take() (*child, error) {
	r.mu.Lock()
	if last := len(r.idle) - 1; last >= 0 {
		defer r.mu.Unlock()
		c := r.idle[last]
		r.idle = r.idle[:last]
		return c, nil
	}
	r.mu.Unlock()
	return spawn()
}

func (r *Runner) keep(c *child) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.idle = append(r.idle, c); r.resting != nil {
		r.resting.Stop()
	}
	r.resting = time.AfterFunc(linger, r.Rest)
}

// Rest ends the children that wait for a query.
func (r *Runner) Rest() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.idle {
		c.end()
	}
	if r.idle = nil; r.resting != nil {
		r.resting.Stop()
	}
}
