package tools

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/cycle/sandbox"
)

const (
	usualTimeout   = 2 * time.Minute
	longestTimeout = time.Hour
	progressEvery  = 5 * time.Second
	maxOutput      = 16 << 20 // half from the start, and at most half from the end
)

// reach is what a command asks for beyond her workspace.
type reach struct {
	Folder  string `json:"folder,omitempty" jsonschema:"to work outside your workspace"`
	Write   bool   `json:"write,omitempty" jsonschema:"in that folder"`
	Network bool   `json:"network,omitempty"`
}

func shell() *cycle.Tool {
	type args struct {
		Command string `json:"command"`
		reach
		Timeout int `json:"timeout,omitempty" jsonschema:"seconds, default 120"`
	}
	const description = "Run a command in a sandbox: your workspace only, no network unless you set it. Commands in one reply run at once; join dependent steps with &&."
	return cycle.NewTool("shell", description, cycle.Runs, func(ctx context.Context, s *cycle.Scope, a args) (string, error) {
		command, err := allowed(s, a.Command, a.reach, timeLimit(a.Timeout, usualTimeout, longestTimeout))
		if err != nil {
			return "", err
		}
		return command.await(ctx, s)
	})
}

func timeLimit(seconds int, usual, longest time.Duration) time.Duration {
	if seconds <= 0 {
		return usual
	}
	return time.Duration(min(seconds, int(longest.Seconds()))) * time.Second
}

// Command is one that the gate has let through. It runs once.
type Command struct {
	Text    string
	Limit   time.Duration
	Outside bool // what it prints is outside text
	policy  sandbox.Policy
	out     output
}

func allowed(s *cycle.Scope, text string, asked reach, limit time.Duration) (*Command, error) {
	policy, err := s.Gate.Shell(text, asked.Folder, asked.Write, asked.Network)
	if err != nil {
		return nil, err
	}
	return &Command{Text: text, Limit: limit, Outside: s.Gate.Ventures(policy), policy: policy}, nil
}

// await runs the command within a call.
func (c *Command) await(ctx context.Context, s *cycle.Scope) (string, error) {
	if s.Outside = c.Outside; !s.Outside {
		read := s.Gate.Watch(cycle.SpilledOutside)
		defer func() { s.Outside = read() }()
	}
	s.Progress(cycle.Internal, "started in "+c.policy.Dir)
	return c.Run(ctx, progressEvery, func(message string) { s.Progress(cycle.User, message) })
}

// Run returns what the command printed, once none of its processes is left. It tells progress every so often meanwhile.
func (c *Command) Run(ctx context.Context, every time.Duration, progress func(string)) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Limit, fmt.Errorf("killed after its timeout of %v", c.Limit))
	defer cancel()
	var reporting sync.WaitGroup
	reporting.Go(func() {
		ticker := time.NewTicker(every)
		defer ticker.Stop()
		for passed := every; ; passed += every {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				progress(fmt.Sprintf("still running after %v, %d lines of output", passed, c.Lines()))
			}
		}
	})
	status, err := sandbox.Run(ctx, c.policy, c.Text, &c.out)
	cancel()
	reporting.Wait()
	text := c.Output()
	if err == nil && status != 0 {
		err = fmt.Errorf("exit status %d", status)
		if !c.policy.Bare && (strings.Contains(text, "Permission denied") || strings.Contains(text, "Operation not permitted")) {
			err = fmt.Errorf("%w (if the sandbox is in the way, set folder, write or network, or use the file tools)", err)
		}
	}
	return text, err
}

// Lines counts the lines that the command has printed so far.
func (c *Command) Lines() int {
	c.out.mu.Lock()
	defer c.out.mu.Unlock()
	return c.out.lines
}

// Output returns what the command has printed so far.
func (c *Command) Output() string {
	o := &c.out
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dropped > 0 {
		return fmt.Sprintf("%s\n[%d bytes were not kept here; send such output to a file]\n%s", o.kept[:maxOutput/2], o.dropped, o.kept[maxOutput/2:])
	}
	return string(o.kept)
}

// output keeps the start of what a command prints, and the end, where errors stand.
type output struct {
	mu             sync.Mutex
	kept           []byte
	lines, dropped int
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lines += bytes.Count(p, []byte("\n"))
	if o.kept = append(o.kept, p...); len(o.kept) > maxOutput {
		end := o.kept[len(o.kept)-maxOutput/4:]
		o.dropped += len(o.kept) - maxOutput/2 - len(end)
		o.kept = append(o.kept[:maxOutput/2], end...)
	}
	return len(p), nil
}
