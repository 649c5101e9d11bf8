package persona

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/cycle/plugins"
	"eternego/cycle/tools"
	"eternego/home"
	"eternego/home/python"
	"eternego/meanings"
	"eternego/organs"
	"eternego/organs/documents"
	"eternego/organs/providers"
	"eternego/persona/board"
	"eternego/persona/channels"
	"eternego/persona/dashboards"
)

// crowd is the number of personas past which each closes her database at once after a start.
const crowd = 16

// Options is what a roster is given. Its caller owns the root.
type Options struct {
	Root  home.Root
	Log   *slog.Logger
	Token string // of the API; hidden wherever it turns up
	// Brief is for a short command: only a persona that is asked for runs, and she keeps no timers and resumes nothing.
	Brief bool
	// User is the person's home folder, where other products keep their skills. If it is empty none is looked for.
	User string

	OpenOrgan func(organs.Config) (organs.Organ, error) // providers.Open if nil
	Net       gate.Net
	Channels  channels.Options
}

// Roster is every persona of a root.
type Roster struct {
	Options
	Plugins   *plugins.Shelf
	board     *board.Board
	stopBoard func()
	tools     []*cycle.Tool
	skills    *meanings.Library
	events    broadcast
	watcher   *home.Watcher
	resuming  chan struct{}
	sealing   chan struct{}

	Dashboards *dashboards.Keeper
	pdfs       *documents.Reader

	admitting sync.Mutex // one persona comes or goes at a time
	keying    sync.Mutex // one change to the keys of the MCP server at a time
	mu        sync.Mutex
	personas  map[string]*Persona
}

// Open finds every persona, and converts any that the Python Eternego left.
// One whose files are broken is there, and sick.
func Open(options Options) (*Roster, error) {
	if options.OpenOrgan == nil {
		options.OpenOrgan = providers.Open
	}
	r := &Roster{
		Options: options, tools: tools.All(), personas: map[string]*Persona{},
		resuming: make(chan struct{}, 2), sealing: make(chan struct{}, 2), stopBoard: func() {},
	}
	r.Plugins = plugins.Open(r.Root, r.Log, r.Token)
	r.Plugins.Writer = r.writer
	r.board = board.Open(r.Root.Folder, &crew{roster: r})
	r.board.Log = r.Log
	r.tools = append(r.tools, r.calendarTool(), tools.Background(keeper{r}), r.draftPersona(), r.draftTeam(), r.delegate())
	r.tools = append(r.tools, r.boardTool())
	r.openDashboards()
	r.skills = meanings.NewLibrary(r.User)
	r.skills.Plugged = r.pluggedInstructions
	ready, unconverted, err := python.Survey(r.Root)
	if err != nil {
		return nil, err
	}
	for _, id := range ready {
		r.personas[id] = newPersona(r, r.Root.Home(id))
	}
	for _, id := range unconverted {
		r.personas[id] = r.adopt(id)
	}
	r.noteStart()
	return r, nil
}

// Begin starts every persona that is not hibernating, the board and the dashboards' timers, unless the roster is Brief.
func (r *Roster) Begin() {
	if r.Brief {
		return
	}
	for _, p := range r.All() {
		p.begin()
	}
	r.stopBoard = r.runBoard()
	r.Dashboards.KeepTime()
}

// Watch has hand edits picked up from now on.
func (r *Roster) Watch() {
	r.admitting.Lock()
	defer r.admitting.Unlock()
	r.watcher = home.NewWatcher()
	for _, p := range r.All() {
		r.watcher.Watch(p.home, p.edited)
	}
}

// begin starts a persona that has just been opened.
func (p *Persona) begin() {
	p.changing.Lock()
	defer p.changing.Unlock()
	p.beginLocked()
}

func (p *Persona) beginLocked() {
	if !p.begun {
		p.begun = true
		p.start()
		p.noteCondition()
		p.switchChannels()
	}
}

// admit adds the persona whose home has just settled. The caller holds admitting.
func (r *Roster) admit(id string) *Persona {
	p := newPersona(r, r.Root.Home(id))
	p.health.is = home.Absent
	if r.watcher != nil {
		r.watcher.Watch(p.home, p.edited)
	}
	r.mu.Lock()
	r.personas[id] = p
	r.mu.Unlock()
	p.begin()
	p.announce()
	return p
}

// dismiss closes a persona and takes her off the roster. The caller holds admitting.
func (r *Roster) dismiss(p *Persona) error {
	r.mu.Lock()
	delete(r.personas, p.ID())
	r.mu.Unlock()
	if r.watcher != nil {
		r.watcher.Forget(p.home)
	}
	r.board.Wake()
	return p.close()
}

// Delete removes a persona with her workspace and secrets. Her diary stays.
func (r *Roster) Delete(p *Persona) error {
	r.admitting.Lock()
	defer r.admitting.Unlock()
	if r.byID(p.ID()) != p {
		return refuse(ErrNotFound, "she is gone already")
	}
	defer r.events.send(cycle.Event{Type: Deleted, Persona: p.ID()})
	defer r.revokeDelegation(p.Name())
	if err := r.Root.WriteJSON(leaveFile(p.ID()), p.leave()); err != nil { // deleting her may be how room is made
		p.log.Warn("what she was allowed is not noted for a restore", "cause", err)
	}
	return errors.Join(r.dismiss(p), r.Plugins.Dismiss(p.ID()), p.home.Delete())
}

// Close stops every persona. Each goes on from her record at the next start.
func (r *Roster) Close() error {
	r.admitting.Lock()
	defer r.admitting.Unlock()
	if r.watcher != nil {
		r.watcher.Close()
	}
	r.stopBoard()
	err := r.Dashboards.Close()
	for _, p := range r.All() {
		err = errors.Join(err, p.close())
	}
	r.Plugins.Close()
	err = errors.Join(err, r.board.Close())
	r.noteUptime(home.Running, time.Now())
	r.events.close()
	return err
}

func (r *Roster) byID(id string) *Persona {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.personas[id]
}

func (r *Roster) size() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.personas)
}

func (r *Roster) crowded() bool { return r.size() > crowd }

// All returns the personas, by name.
func (r *Roster) All() []*Persona {
	r.mu.Lock()
	all := slices.Collect(maps.Values(r.personas))
	r.mu.Unlock()
	names := make(map[*Persona]string, len(all))
	for _, p := range all {
		names[p] = strings.ToLower(p.Name()) + p.ID()
	}
	slices.SortFunc(all, func(a, b *Persona) int { return strings.Compare(names[a], names[b]) })
	return all
}

func (r *Roster) named(name string) []*Persona {
	return slices.DeleteFunc(r.All(), func(p *Persona) bool { return !sameName(p.Name(), name) })
}

func sameName(a, b string) bool { return strings.EqualFold(norm.NFC.String(a), norm.NFC.String(b)) }

// Only stands for the one persona that there is.
const Only = "-"

// Find returns the persona with that id or name, in any letter case.
func (r *Roster) Find(who string) (*Persona, error) {
	found := []*Persona{r.byID(strings.ToLower(who))}
	switch {
	case found[0] != nil:
	case who == Only:
		found = r.All()
	default:
		found = r.named(who)
	}
	switch {
	case len(found) == 1:
		found[0].begin()
		return found[0], nil
	case len(found) > 1 && who == Only:
		return nil, refuse(ErrInvalid, "there are %d personas; say which, as with `--persona %s`, and `eternego list` shows them all", len(found), found[0].typed())
	case len(found) > 1:
		return nil, refuse(ErrInvalid, "%d personas have that name; give her id, which `eternego list` shows", len(found))
	case who == Only:
		return nil, refuse(ErrNotFound, "there is no persona yet; make one with `eternego create NAME`")
	default:
		return nil, refuse(ErrNotFound, "there is no persona called %q; `eternego list` shows who there is", who)
	}
}

// Listen returns the changes of status and the ends of turns of every persona, without their words.
func (r *Roster) Listen() *Listener {
	l, _ := r.events.listen("")
	return l
}

// KeepTime has every persona look at her timers whenever the machine has slept
// or its clock was set, since timers count neither. It returns when ctx ends.
func (r *Roster) KeepTime(ctx context.Context) {
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := time.Now()
		if drift := now.Round(0).Sub(last.Round(0)) - now.Sub(last); drift.Abs() > time.Second {
			r.noteSlumber(now, drift)
			r.Dashboards.KeepTime()
			r.board.KeepTime()
			for _, p := range r.All() {
				p.clockWasSet(drift < 0)
			}
		}
		last = now
	}
}
