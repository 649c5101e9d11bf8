package tools

import (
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
	maxOutput      = 16 << 20
)

func shell() *cycle.Tool {
	type args struct {
		Command string `json:"command"`
		Folder  string `json:"folder,omitempty" jsonschema:"to work outside your workspace"`
		Write   bool   `json:"write,omitempty" jsonschema:"in that folder"`
		Network bool   `json:"network,omitempty"`
		Timeout int    `json:"timeout,omitempty" jsonschema:"seconds, default 120"`
	}
	const description = "Run a command in a sandbox: your workspace only, no network unless you set it. Commands in one reply run at once; join dependent steps with &&."
	return cycle.NewTool("shell", description, cycle.Runs, func(ctx context.Context, s *cycle.Scope, a args) (string, error) {
		policy, err := s.Gate.Shell(a.Command, a.Folder, a.Write, a.Network)
		if err != nil {
			return "", err
		}
		limit := usualTimeout
		if a.Timeout > 0 {
			limit = time.Duration(min(a.Timeout, int(longestTimeout.Seconds()))) * time.Second
		}
		ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("killed after its timeout of %v", limit))
		defer cancel()
		s.Outside = s.Gate.Ventures(policy, a.Command) || strings.Contains(a.Command, cycle.SpilledOutside)
		s.Progress(cycle.Internal, "started in "+policy.Dir)
		var out output
		var reporting sync.WaitGroup
		reporting.Go(func() { out.report(ctx, s) })
		status, err := sandbox.Run(ctx, policy, a.Command, &out)
		cancel()
		reporting.Wait()
		if err == nil && status != 0 {
			err = fmt.Errorf("exit status %d", status)
			if text := out.String(); !policy.Bare && (strings.Contains(text, "Permission denied") || strings.Contains(text, "Operation not permitted")) {
				err = fmt.Errorf("%w (if the sandbox is in the way, set folder, write or network, or use the file tools)", err)
			}
		}
		return out.String(), err
	})
}

// output keeps what a command prints, up to maxOutput.
type output struct {
	mu      sync.Mutex
	kept    strings.Builder
	dropped int
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	fits := min(len(p), maxOutput-o.kept.Len())
	o.kept.Write(p[:fits])
	o.dropped += len(p) - fits
	return len(p), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dropped > 0 {
		return fmt.Sprintf("%s\n[%d more bytes were not kept; send such output to a file]", o.kept.String(), o.dropped)
	}
	return o.kept.String()
}

// report tells the person now and then that a long command is still at work.
func (o *output) report(ctx context.Context, s *cycle.Scope) {
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for passed := progressEvery; ; passed += progressEvery {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			o.mu.Lock()
			lines := strings.Count(o.kept.String(), "\n")
			o.mu.Unlock()
			s.Progress(cycle.User, fmt.Sprintf("still running after %v, %d lines of output", passed, lines))
		}
	}
}
