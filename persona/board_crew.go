package persona

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/sqlite"
	"eternego/persona/board"
)

// afterSickness is how long she gets no run once her Mind has failed in one, unless her person mends it sooner.
const afterSickness = 5 * time.Minute

// crew is the roster as the board sees it.
type crew struct {
	roster *Roster
	traces traces
}

// Board returns the board, which opens its file when it is first used. Unless the roster is Brief, its todos are worked.
func (r *Roster) Board() *board.Board { return r.board }

// runBoard starts the runner, and returns what stops it and every run.
func (r *Roster) runBoard() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.board.Serve(ctx)
	}()
	return func() {
		cancel()
		<-done
	}
}

// RunOf returns the live run of the board that a call is part of, however far its work was delegated, or 0.
func (*Roster) RunOf(s *cycle.Scope) int64 { return lineageOf(s).board }

// ThreadsIn returns the threads in which she is at work on a live run of the board, be it hers or delegated to her.
func (p *Persona) ThreadsIn(run int64) (names []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, th := range p.threads {
		if th.errand == nil {
			continue
		}
		if above, _ := th.errand.Lineage.(lineage); above.board == run {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (c *crew) Member(idOrName string) (board.Member, bool) {
	p := c.roster.byID(strings.ToLower(idOrName))
	if p == nil && uuid.Validate(idOrName) != nil { // a deleted one's id is asked for often, and names are slow to look through
		if named := c.roster.named(idOrName); len(named) == 1 {
			p = named[0]
		}
	}
	if p == nil {
		return board.Member{}, false
	}
	config, _ := p.home.Config() // unavailable tells of a broken one
	return board.Member{ID: p.ID(), Name: p.Name(), Model: config.Thinking.Model, Capabilities: config.Capabilities, Unable: p.unavailable()}, true
}

// unavailable says why she takes no errand now, with the cure, or is "".
func (p *Persona) unavailable() string {
	config, broken := p.home.Config()
	p.mu.Lock()
	state, running := p.state, p.run != nil || p.roster.Brief // a short command starts her when she is needed
	p.mu.Unlock()
	switch {
	case config.Name == "":
		return fmt.Sprintf("A persona's settings cannot be read: %v.", broken)
	case state.Status == home.Hibernate:
		return config.Name + " is hibernating; wake her."
	case state.Status == home.Sick:
		return config.Name + " is sick: " + state.Cause + "."
	case !running:
		return config.Name + " is stopped; wake her."
	}
	return ""
}

// Work does a run as an errand. What is no fault of the todo costs it no attempt.
func (c *crew) Work(ctx context.Context, job board.Job, progress *board.Progress) (board.Result, error) {
	p := c.roster.byID(job.Persona)
	if p == nil {
		return board.Result{}, &board.Later{Reason: "Its persona has been deleted; give the lane another."}
	}
	begun := false
	result, err := p.Errand(ctx, Errand{
		Kind: life.ForBoard, From: "the board", Text: job.Message, Outside: job.Outside, Standing: job.About, Folder: job.Folder, Background: true,
		Began: func(thread string) { progress.Began(thread, "", "") },
		Events: func(event cycle.Event) {
			begun = begun || slices.Contains([]string{cycle.TextDelta, cycle.ThinkingDelta, cycle.ToolStart, cycle.Usage}, event.Type)
			logEvent(progress, &event)
		},
		Waiting:  progress.Waiting,
		format:   job.Format,
		question: job.Question,
		prompted: func(thread, system string) { progress.Began(thread, "", system) },
		lineage:  lineage{run: true, board: job.Run, guest: c.roster.guest(p, job.Keys), witness: c.traces.witness(job.Folder, progress)},
	})
	progress.Began(result.Thread, result.Model, "")
	switch {
	case errors.Is(err, ErrBudget):
		now := time.Now().In(p.Zone())
		err = &board.Later{Reason: err.Error() + ".", Until: time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())}
	case disk.Unwritable(err) || errors.Is(err, ErrSick) && p.cramped():
		err = &board.Later{Reason: disk.Explain(err).Error() + "."}
	case errors.Is(err, ErrSick) || errors.Is(err, sqlite.ErrUnusable):
		err = &board.Later{Reason: err.Error() + ".", Until: time.Now().Add(afterSickness)}
	case errors.Is(err, ErrHibernating):
		err = &board.Later{Reason: err.Error() + "."}
	case errors.Is(err, ErrStopped) && ctx.Err() == nil: // in her thread; it must not simply start again
		err = errors.Join(err, c.roster.board.Stop(board.Person(), job.Todo))
	}
	if later, ok := errors.AsType[*board.Later](err); ok {
		later.Unbegun = !begun
	}
	return board.Result{Reply: result.Reply, Answer: result.Answer, Review: job.Review, Outside: result.Outside}, err
}

// logEvent puts into a run's log what a person would want to see of it.
func logEvent(progress *board.Progress, event *cycle.Event) {
	switch event.Type {
	case cycle.TextDelta:
		progress.Event(board.RunEvent{Kind: board.EventText, Text: event.Text})
	case cycle.ThinkingDelta:
		progress.Event(board.RunEvent{Kind: board.EventThinking, Text: event.Thinking})
	case cycle.ToolStart:
		progress.Event(board.RunEvent{Kind: board.EventTool, Tool: event.ToolName, Text: string(event.Args)})
	case cycle.ToolEnd:
		progress.Event(board.RunEvent{Kind: board.EventResult, Tool: event.ToolName, Text: event.Result, Failed: !event.OK && !event.Waiting})
	case cycle.Usage:
		progress.Tokens(int64(event.InputTokens), int64(event.OutputTokens))
	case cycle.Error:
		progress.Event(board.RunEvent{Kind: board.EventError, Text: event.Error, Failed: true})
	case cycle.Approval:
		text := map[life.ApprovalState]string{
			life.Asked: "She asks to ", life.Approved: "You allowed her to ", life.Denied: "You did not allow her to ",
		}[event.Approval.State]
		if text != "" {
			progress.Event(board.RunEvent{Kind: board.EventApproval, Tool: event.Approval.Tool, Text: text + event.Approval.Question})
		}
	}
}
