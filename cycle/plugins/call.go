package plugins

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"eternego/cycle/gate"
	"eternego/home"
)

const (
	callTime  = time.Minute
	pulseTime = 2 * time.Second // for a sign of life after a call was given up
)

// errDeadline is a call that got no answer in time.
var errDeadline = errors.New("did not answer")

// Call is one call of a tool of a plugin's program.
type Call struct {
	Plugin  string
	Tool    string     // as the program names it
	Args    any        // encodes as a JSON object
	Persona string     // her id, if it is for one
	Gate    *gate.Gate // of a call of hers; the program's proxy, if it has one, follows it
	// Deadline counts from when the program is up; ctx bounds the wait for that. Zero is the manifest's timeout.
	Deadline time.Duration
	// Progress, if set, hears what the program tells of its work, and must not block.
	// From a command all of it comes before Call returns; from a URL the last may be lost.
	Progress func(Progress)
}

// Progress is a note of work under way.
type Progress struct {
	Message     string
	Done, Total float64
}

// Result is a tool's answer, with the plugin's secrets hidden in its text.
type Result struct {
	Text       string
	Structured json.RawMessage // nil unless the tool gave structured content
	Files      []File
	Failed     bool         // the tool says that it failed, and Text says why
	Unanswered bool         // beside an error: the call was sent, so it may have run
	Refused    []home.Grant // what its proxy has lacked since her last call
}

// File is a picture, a sound or other bytes in a result.
type File struct {
	Type string // such as image/png
	Data []byte
}

// Call starts the plugin's program if need be and calls a tool. It does not ask whether anyone is allowed the plugin.
// An error is a sentence that names the plugin, or else ctx's own.
func (s *Shelf) Call(ctx context.Context, call Call) (Result, error) {
	p, err := s.Get(call.Plugin)
	if err != nil {
		return Result{}, err
	}
	result, err := s.call(ctx, p, call)
	if errors.Is(err, errForgotten) { // so it has not run
		result, err = s.call(ctx, p, call)
	}
	if err != nil && ctx.Err() != nil {
		return result, ctx.Err()
	}
	return result, p.blame(err)
}

func (p *Plugin) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the plugin %s %w", p.ID, err)
}

// up returns a run that is ready for calls, and held.
func (s *Shelf) up(ctx context.Context, p *Plugin, persona string) (*run, error) {
	for {
		r, err := s.hold(p, persona)
		if err != nil {
			return nil, err
		}
		s.mu.Lock()
		doubt := r.doubt
		s.mu.Unlock()
		select {
		case <-cmp.Or(doubt, r.ready):
		case <-r.ctx.Done():
		case <-ctx.Done():
		}
		if err = cmp.Or(ctx.Err(), context.Cause(r.ctx)); err == nil {
			return r, nil
		}
		if r.release(); doubt == nil || ctx.Err() != nil { // one that was found hung is started anew
			return nil, err
		}
	}
}

func (s *Shelf) call(ctx context.Context, p *Plugin, call Call) (Result, error) {
	r, err := s.up(ctx, p, call.Persona)
	if err != nil {
		return Result{}, err
	}
	defer r.release()
	s.mu.Lock()
	r.called = true
	s.mu.Unlock()
	proxied := r.proxy != nil && call.Gate != nil
	if proxied {
		r.proxy.Follow(call.Gate)
	}
	params := &mcp.CallToolParams{Name: call.Tool, Arguments: call.Args}
	if call.Progress != nil {
		token := rand.Text()
		params.SetProgressToken(token)
		r.watched.Store(token, call.Progress)
		defer r.watched.Delete(token)
	}
	limit := cmp.Or(call.Deadline, time.Duration(p.Timeout)*time.Second, callTime)
	ctx, done := context.WithTimeout(ctx, limit)
	defer done()
	answer, err := bounded(ctx, r, func() (*mcp.CallToolResult, error) { return r.session.CallTool(ctx, params) })
	unanswered := Result{Unanswered: true}
	lost, unreachable := errors.AsType[*outage](err)
	switch {
	case err == nil:
		result := r.result(answer)
		if proxied {
			result.Refused = r.proxy.Refused()
		}
		return result, nil
	case errors.Is(err, errForgotten):
		r.leave()
		return Result{}, errForgotten
	case ctx.Err() != nil:
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.suspect = errStopped; errors.Is(ctx.Err(), context.DeadlineExceeded) {
			r.suspect = fmt.Errorf("hung in a call of %s, and was ended", call.Tool)
		}
		return unanswered, fmt.Errorf("%w the call of %s within %g seconds", errDeadline, call.Tool, limit.Seconds())
	case unreachable && r.ctx.Err() == nil: // the calls beside it may yet be answered
		defer r.leave()
		return unanswered, r.trouble(lost)
	case answered(err):
		return Result{Text: r.hide(err.Error()), Failed: true}, nil
	}
	select { // if the program has ended, that is the better cause
	case <-r.ctx.Done():
		return unanswered, context.Cause(r.ctx)
	case <-time.After(2 * graceTime):
		return unanswered, fmt.Errorf("gave an answer that is not MCP (%s)", oneLine(r.hide(err.Error()), 300))
	}
}

// bounded returns when ctx or the run ends even if ask does not, as when the program has stopped reading.
func bounded[T any](ctx context.Context, r *run, ask func() (T, error)) (none T, _ error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := ask()
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return none, ctx.Err()
	case <-r.ctx.Done():
		return none, r.ctx.Err()
	}
}

// answered reports whether err is the server's own answer. The SDK gives its own failures the codes left out here.
func answered(err error) bool {
	wire, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && wire.Code != -32004 && wire.Code != -32005 && !errors.Is(err, mcp.ErrConnectionClosed)
}

// takePulse ends a program that is stuck in a call which was given up, so that the next call gets a fresh one.
// The caller holds the shelf's mu, and no call is under way.
func (r *run) takePulse() {
	if r.suspect == nil || r.doubt != nil {
		return
	}
	s, cause, doubt := r.shelf, r.suspect, make(chan struct{})
	r.suspect, r.doubt = nil, doubt
	s.running.Go(func() {
		ctx, done := context.WithTimeout(r.ctx, pulseTime)
		defer done()
		// Any answer will do, also that there is no such method.
		if _, _ = bounded(ctx, r, func() (any, error) { return nil, r.session.Ping(ctx, nil) }); ctx.Err() != nil {
			r.fail(cause)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		r.doubt = nil
		close(doubt)
	})
}

func (r *run) progress(told *mcp.ProgressNotificationParams) {
	if token, ok := told.ProgressToken.(string); ok {
		if hear, ok := r.watched.Load(token); ok {
			hear.(func(Progress))(Progress{r.hide(told.Message), told.Progress, told.Total})
		}
	}
}

func (r *run) result(answer *mcp.CallToolResult) Result {
	result := Result{Failed: answer.IsError}
	var texts []string
	for _, part := range answer.Content {
		switch part := part.(type) {
		case *mcp.TextContent:
			texts = append(texts, part.Text)
		case *mcp.ImageContent:
			result.Files = append(result.Files, File{part.MIMEType, part.Data})
		case *mcp.AudioContent:
			result.Files = append(result.Files, File{part.MIMEType, part.Data})
		case *mcp.ResourceLink:
			texts = append(texts, strings.TrimSpace(part.Name+" "+part.URI+" "+part.Description))
		case *mcp.EmbeddedResource:
			if held := part.Resource; held != nil && len(held.Blob) > 0 {
				result.Files = append(result.Files, File{held.MIMEType, held.Blob})
			} else if held != nil {
				texts = append(texts, held.Text)
			}
		}
	}
	if data, err := json.Marshal(answer.StructuredContent); err == nil && answer.StructuredContent != nil {
		result.Structured = json.RawMessage(r.hide(string(data)))
	}
	result.Text = cmp.Or(r.hide(strings.Join(texts, "\n")), string(result.Structured))
	return result
}
