package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/home/prose"
)

// BackgroundTool is the name of the tool that Background makes.
const BackgroundTool = "background"

const (
	usualBackground   = 6 * time.Hour
	longestBackground = 24 * time.Hour
	shownSoFar        = 4000 // bytes from the end of a running command's output
)

// ErrNoLater says that nothing will be there to hear of a command's end, so the call must wait for it.
var ErrNoLater = errors.New("nothing outlasts this turn")

// Job is a command in the background.
type Job struct {
	*Command
	ID     int64
	Thread string
	Began  time.Time
	End    func() // kills it and waits for that; no message comes of it
}

// Keeper runs commands that outlast the turn that began them.
type Keeper interface {
	// Start returns at once. The command's outcome reaches the scope's thread as a message.
	Start(context.Context, *cycle.Scope, *Command) (id int64, err error)
	// Jobs returns those of the scope's persona, oldest first.
	Jobs(*cycle.Scope) []Job
}

// Background returns the tool for long commands.
func Background(keeper Keeper) *cycle.Tool {
	type args struct {
		Command string `json:"command,omitempty" jsonschema:"to start, as for shell"`
		reach
		Timeout int   `json:"timeout,omitempty" jsonschema:"seconds, default 6 hours, at most 24"`
		ID      int64 `json:"id,omitempty" jsonschema:"of a running one, to see its output so far"`
		End     bool  `json:"end,omitempty" jsonschema:"kill that one"`
	}
	const description = "Start a long command and go on; its outcome comes as a message. With no args, list those that run."
	return cycle.NewTool(BackgroundTool, description, cycle.Runs, func(ctx context.Context, s *cycle.Scope, a args) (string, error) {
		if a.ID != 0 || a.End || strings.TrimSpace(a.Command) == "" {
			return attend(s, keeper.Jobs(s), a.ID, a.End)
		}
		command, err := allowed(s, a.Command, a.reach, timeLimit(a.Timeout, usualBackground, longestBackground))
		if err != nil {
			return "", err
		}
		command.Outside = command.Outside || s.Gate.HoldsOutside(cycle.SpilledOutside) // its mark is recorded before it starts
		id, err := keeper.Start(ctx, s, command)
		if errors.Is(err, ErrNoLater) {
			return command.await(ctx, s)
		}
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("started with id %d. Its outcome will come as a message, so do not wait or poll: tell your person, and end your turn or do something else.", id), nil
	}).Rare("{command}: start a long shell command, {id, end?}: see or kill it")
}

// attend shows or ends the job with that id, and with none lists them all.
func attend(s *cycle.Scope, jobs []Job, id int64, end bool) (string, error) {
	var listed []string
	for _, job := range jobs {
		ran := time.Since(job.Began).Round(time.Second)
		if job.ID != id {
			listed = append(listed, fmt.Sprintf("id %d, for %v: %.200s", job.ID, ran, prose.Line(job.Text)))
			continue
		}
		state := "still running"
		if end {
			job.End()
			state = "killed"
		}
		s.Outside = job.Outside
		text := s.Home.Secrets.Scrub(job.Output()) // before it is cut, which could leave half of one
		if len(text) > shownSoFar {
			text = "…" + text[len(text)-shownSoFar:]
		}
		return fmt.Sprintf("%s after %v, with %d lines of output\n%s", state, ran, job.Lines(), text), nil
	}
	list := cmp.Or(strings.Join(listed, "\n"), "nothing runs in the background")
	if id != 0 || end {
		return list, errors.New("no running command has that id; one that has ended reports by itself")
	}
	return list, nil
}
