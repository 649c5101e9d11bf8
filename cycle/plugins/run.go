package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"eternego/cycle/gate"
	"eternego/home/disk"
	"eternego/home/prose"
	"eternego/home/secrets"
)

const (
	startTime = 30 * time.Second
	fetchTime = 3 * time.Minute // for a command that may have to fetch or build the program first
	fetchers  = "npx pnpx bunx pnpm yarn deno uvx uv pipx docker podman go cargo cmd"
	idleTime  = 15 * time.Minute
)

var errStopped = errors.New("was stopped")

// run is one life of a plugin's program, from its start to the end of its last process.
type run struct {
	shelf  *Shelf
	plugin *Plugin
	data   disk.Folder
	given  map[string]string // its secrets
	ctx    context.Context   // its cause is why it ended, in words that follow the plugin's name
	cancel context.CancelCauseFunc

	ready   chan struct{} // closed once session is set
	over    chan struct{} // closed once nothing of it is left
	session *mcp.ClientSession
	proxy   *gate.Proxy // if its manifest names one
	hidden  sync.Map    // tokens that it was sent, as keys
	watched sync.Map    // each func(Progress), by its token
	listing sync.Mutex

	// The shelf's mu guards these.
	holders int
	called  bool
	retired bool
	idle    *time.Timer
	suspect error         // why it ends if it has no pulse; set when a call is given up
	doubt   chan struct{} // open while its pulse is taken
}

// link is a way to a program.
type link interface {
	mcp.Transport
	// explain returns why the program cannot be talked to, given what the session saw.
	explain(err error) error
	close()
}

// way is how a server wants to be talked to.
type way string

const (
	withSession way = ""          // MCP up to 2025-11-25, which most newer servers speak too
	stateless   way = "stateless" // from 2026-07-28
	overSSE     way = "sse"       // the HTTP transport of 2024
)

// hold returns the run that serves a persona, starting one if need be. It lasts until release at least.
func (s *Shelf) hold(p *Plugin, persona string) (*run, error) {
	given, missing := s.secretsOf(p)
	if !p.PerPersona {
		persona = ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.slots[p.ID]
	switch {
	case known == nil || s.ctx.Err() != nil:
		return nil, errStopped
	case !p.Accepted:
		return nil, errUnaccepted(p)
	case !p.HasProgram():
		return nil, errors.New("has no program")
	case len(missing) > 0:
		return nil, errMissing(p, missing[0])
	}
	r := known.runs[persona]
	if r != nil && (r.plugin != p || r.ctx.Err() != nil || !maps.Equal(r.given, given)) {
		r.retire()
	}
	if r == nil || r.retired {
		last := r
		r = &run{shelf: s, plugin: p, data: p.Data.Sub(persona), given: given, ready: make(chan struct{}), over: make(chan struct{})}
		r.ctx, r.cancel = context.WithCancelCause(s.ctx)
		known.runs[persona] = r
		first := known.Way
		s.running.Go(func() { r.live(last, first) })
	}
	if r.holders++; r.idle != nil {
		r.idle.Stop()
	}
	return r, nil
}

func (r *run) release() {
	r.shelf.mu.Lock()
	defer r.shelf.mu.Unlock()
	if r.holders--; r.retired {
		r.retire()
	} else if r.holders == 0 && r.ctx.Err() == nil {
		r.takePulse()
		r.idle = time.AfterFunc(idleTime, r.leave)
	}
}

// leave is retire for a caller that does not hold the shelf's mu.
func (r *run) leave() {
	r.shelf.mu.Lock()
	defer r.shelf.mu.Unlock()
	r.retire()
}

// retire lets the calls under way finish, and then stops the program. The caller holds the shelf's mu.
func (r *run) retire() {
	if r.retired = true; r.idle != nil {
		r.idle.Stop()
	}
	if r.holders == 0 {
		r.cancel(errStopped)
	}
}

func (known *slot) retire() {
	for _, r := range known.runs {
		r.retire()
	}
}

func (r *run) live(last *run, first way) {
	defer close(r.over)
	if last != nil && last.ctx.Err() != nil { // it may still hold a port or a lock
		<-last.over
	}
	r.note(func(c *cache) { c.Junk = "" })
	if r.plugin.Proxied() {
		var err error
		if r.proxy, err = gate.OpenProxy(); err != nil {
			r.fail(fmt.Errorf("cannot be given its proxy: %w", err))
			return
		}
		defer r.proxy.Close()
	}
	limit := r.plugin.startLimit()
	starting, done := context.WithTimeoutCause(r.ctx, limit, fmt.Errorf("did not answer within %.0f seconds of its start", limit.Seconds()))
	defer done()
	through, err := r.connect(starting, first)
	if err != nil {
		r.fail(err)
		return
	}
	defer func() {
		r.shelf.running.Go(func() { _ = r.session.Close() }) // it waits for calls, which closing the link ends
		through.close()
	}()
	if err := r.list(starting); err != nil {
		r.fail(cmp.Or(context.Cause(starting), through.explain(err)))
		return
	}
	close(r.ready)
	ended := make(chan error, 1)
	r.shelf.running.Go(func() { ended <- r.session.Wait() })
	select {
	case <-r.ctx.Done():
	case err := <-ended:
		if r.plugin.URL != "" && r.held() == 0 { // servers drop idle sessions
			r.cancel(errStopped)
		}
		r.fail(through.explain(err))
	}
}

func (m *Manifest) startLimit() time.Duration {
	if len(m.Command) > 0 && slices.Contains(strings.Fields(fetchers), strings.TrimSuffix(filepath.Base(m.Command[0]), filepath.Ext(m.Command[0]))) {
		return fetchTime
	}
	return max(startTime, time.Duration(m.Timeout)*time.Second)
}

func (r *run) held() int {
	r.shelf.mu.Lock()
	defer r.shelf.mu.Unlock()
	return r.holders
}

// connect tries each way until the server takes one. The older goes first, since a server
// of the newer generation answers it with an error, while an old one may never answer the newer's probe.
func (r *run) connect(ctx context.Context, first way) (link, error) {
	ways := []way{withSession, stateless}
	if r.plugin.URL != "" {
		ways = append(ways, overSSE)
	}
	if at := slices.Index(ways, first); at > 0 {
		ways[0], ways[at] = ways[at], ways[0]
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "eternego", Version: Contract}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		ProgressNotificationHandler: func(_ context.Context, told *mcp.ProgressNotificationClientRequest) {
			r.progress(told.Params)
		},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { r.shelf.running.Go(r.listAgain) },
	})
	var failure error
	for _, way := range ways {
		through, err := r.open(way)
		if err != nil {
			return nil, err
		}
		options := &mcp.ClientSessionOptions{}
		if way != stateless {
			options.ProtocolVersion = "2025-11-25"
		}
		watching := context.AfterFunc(ctx, through.close) // a write to a program that does not read ignores ctx
		r.session, err = client.Connect(ctx, through, options)
		if watching(); err == nil {
			r.note(func(c *cache) { c.Way = way })
			return through, nil
		}
		err = cmp.Or(context.Cause(ctx), through.explain(err))
		through.close()
		if _, refused := errors.AsType[refusal](err); !refused {
			return nil, cmp.Or(failure, err)
		}
		failure = cmp.Or(failure, err)
	}
	return nil, failure
}

// refusal is a server that is there and turned a request down.
type refusal struct{ error }

func (r *run) open(way way) (link, error) {
	if r.plugin.URL != "" {
		return r.reach(way)
	}
	return r.spawn()
}

// fail ends the run, and with it every call under way.
func (r *run) fail(cause error) {
	if r.ctx.Err() == nil && !errors.Is(cause, errStopped) {
		cause = r.trouble(cause)
	}
	r.cancel(cause)
}

// trouble has a cause shown until the plugin works again, and returns it as it is shown.
func (r *run) trouble(cause error) error {
	words := oneLine(r.shelf.scrub(r.hide(cause.Error())), 600)
	r.shelf.log.Warn("a plugin failed", "plugin", r.plugin.ID, "cause", words)
	r.note(func(c *cache) {
		if c.Tried = time.Now(); c.Trouble == "" {
			c.Since = c.Tried
		}
		c.Trouble, c.Failed = words, r.plugin.edition()
	})
	return errors.New(words)
}

// hide takes out of the program's words all that it was given in secret.
func (r *run) hide(text string) string {
	for _, value := range r.given {
		text = secrets.Hide(text, value)
	}
	r.hidden.Range(func(token, _ any) bool {
		text = secrets.Hide(text, token.(string))
		return true
	})
	return text
}

// expand fills in the placeholders of a manifest. Any other ${…} stays, since it may be meant for a shell.
func (r *run) expand(text string) string {
	pairs := []string{"${plugin}", string(r.plugin.Folder), "${data}", string(r.data)}
	if r.proxy != nil {
		pairs = append(pairs, proxyPlace, r.proxy.URL)
	}
	for _, name := range r.plugin.secretNames() {
		pairs = append(pairs, "${"+name+"}", r.given[name])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// oneLine makes a program's words fit to show: at most that many characters, none of which can steer a terminal.
func oneLine(text string, most int) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }), " ")
	return prose.Clip(text, most)
}
