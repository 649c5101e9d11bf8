// Package persona is her life: her goroutine, her status, her nights, and the
// roster of all personas. Every surface calls the use cases written here.
package persona

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"eternego/cycle"
	"eternego/cycle/hooks"
	"eternego/home"
	"eternego/home/bell"
	"eternego/home/life"
	"eternego/persona/channels"
)

// Persona is one continuous identity. Its methods are safe for concurrent use.
type Persona struct {
	roster  *Roster
	home    *home.Home
	cycle   *cycle.Cycle
	log     *slog.Logger
	events  broadcast
	hub     *channels.Hub
	hooks   *hooks.Runner
	body    body
	health  health
	nudge   bell.Bell     // her goroutine has something to look at
	writing chan struct{} // held while her diary is written

	background background
	marks      marks
	gallery    mediaOrder
	delegated  atomic.Int64 // tasks of other personas that she has under way

	changing sync.Mutex // one change of lifecycle at a time; taken before mu
	begun    bool       // guarded by changing

	mu       sync.Mutex
	state    home.State
	run      *run // nil while she is not running
	threads  map[string]*thread
	pulse    pulse
	settling *time.Timer // runs out when edits to her files have paused
	gone     bool        // deleted, replaced or closed
}

// run is one stretch of her running, and every goroutine that belongs to it.
type run struct {
	ctx    context.Context
	cancel context.CancelFunc
	all    sync.WaitGroup
}

func newPersona(roster *Roster, h *home.Home) *Persona {
	p := &Persona{
		roster: roster, home: h, log: roster.Log.With("persona", h.ID), body: body{home: h, open: roster.OpenOrgan, host: roster},
		nudge: bell.New(), writing: make(chan struct{}, 1),
		threads: map[string]*thread{life.Main: {name: life.Main, holders: 1}},
	}
	p.hooks = p.newHooks()
	p.hub = p.newHub()
	p.cycle = cycle.New(cycle.Body{
		Home: h, Organ: p.body.organ, Tools: roster.tools, Net: roster.Net, Emit: p.emit, Halt: p.stopJobs, Log: p.log,
		Skills: roster.skills, Brief: roster.Brief, Hooks: p.hooks, Host: roster, Lent: p.lent,
		Scrub: func(text string) string { return h.Secrets.Scrub(text, roster.Token) },
	})
	_, _ = h.Files.Sweep(), h.Cache.Remove(guestRooms) // now, before anything can be writing there; what stays only takes room
	var err error
	if p.state, err = h.State(); err != nil {
		p.state = home.State{Status: home.Sick, Cause: fmt.Sprintf("%v, or just wake her, which writes it anew", err)}
	}
	return p
}

// ID is her id, which never changes.
func (p *Persona) ID() string { return p.home.ID }

// Name is her name, or her id while she has no config that can be read.
func (p *Persona) Name() string {
	config, _ := p.home.Config() // her status tells of a broken one
	return cmp.Or(config.Name, p.ID())
}

// typed is how a command names her: by her id, if a shell might make something else of her name.
func (p *Persona) typed() string {
	if name := p.Name(); !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return name
	}
	return p.ID()
}

// Zone is her person's time zone.
func (p *Persona) Zone() *time.Location {
	config, _ := p.home.Config() // her status tells of a broken one
	return config.Zone()
}

// Root is the installation that she lives in.
func (p *Persona) Root() home.Root { return p.home.Root }
