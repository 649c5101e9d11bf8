// Package plugins keeps the installation's plugins and talks to their programs, each of which is an MCP server.
package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"eternego/home"
	"eternego/home/disk"
)

// The folders beside the plugins, each with an entry for each plugin.
const (
	acceptedFolder = ".accepted" // the manifest that the person last accepted
	cacheFolder    = ".cache"    // what its program last said
	dataFolder     = ".data"
	removedFolder  = ".removed" // its folder before it was last replaced or removed
)

// ErrUnknown is a plugin that is not there.
var ErrUnknown = errors.New("there is no plugin")

// Shelf is the plugins of a root. It opens and starts nothing until it is asked,
// and each answer is of the files as they are at that moment.
type Shelf struct {
	// Writer, if set, returns the name of a persona who can change a file, or "". No such file is run.
	Writer func(path string) string

	root    home.Root
	folder  disk.Folder
	log     *slog.Logger
	scrub   func(string) string
	ctx     context.Context
	cancel  context.CancelCauseFunc
	running sync.WaitGroup
	version atomic.Uint64
	logins  sync.Map // the latest *login of each plugin

	renewing sync.Mutex // held while a token is read and renewed
	changing sync.Mutex // one plugin comes or goes at a time; taken before mu
	mu       sync.Mutex
	slots    map[string]*slot
}

// slot is all that is known of one plugin. The shelf's mu guards it.
type slot struct {
	plugin *Plugin
	stale  bool
	cache
	runs map[string]*run // by persona, or under "" if all share one
}

// Plugin is a plugin as its files were at one moment. It never changes: after an edit the shelf has a new one.
type Plugin struct {
	// Manifest is the one in force: its own, or else the one last accepted while its own is broken or asks for more.
	Manifest
	Folder disk.Folder
	Data   disk.Folder // where its program keeps things; it outlives an update
	// Accepted is false for a folder that the person has never accepted. Its Manifest then has only an ID.
	Accepted bool
	Pending  []string // what its own manifest asks for that is not accepted
	Mistake  error    // why its own manifest cannot be used

	root       string
	stamp      string // of its files
	acceptance string // and of the accepted manifest
}

// Open returns the shelf of a root. also is hidden, beside the root's secrets, wherever a program's words are reported.
func Open(root home.Root, log *slog.Logger, also ...string) *Shelf {
	s := &Shelf{root: root, folder: root.Sub("plugins"), log: log, slots: map[string]*slot{}}
	s.scrub = func(text string) string { return root.Secrets().Scrub(text, also...) }
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	return s
}

// Close stops every program, and returns when none of their processes is left.
func (s *Shelf) Close() {
	s.mu.Lock()
	s.cancel(errStopped)
	s.mu.Unlock()
	s.running.Wait()
}

// Folder is where the plugin of that id lies, or would.
func (s *Shelf) Folder(id string) disk.Folder { return s.folder.Sub(id) }

// Version grows whenever the shelf finds that a plugin has come, gone or changed. It looks whenever it is asked for one.
func (s *Shelf) Version() uint64 { return s.version.Load() }

// All returns every plugin by id, those that cannot be used too.
func (s *Shelf) All() (all []*Plugin) {
	entries, _ := s.folder.List(".") // what cannot be listed holds no plugin
	ids := each(entries, fs.DirEntry.Name)
	s.mu.Lock()
	for id := range s.slots {
		ids = append(ids, id)
	}
	s.mu.Unlock()
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if plugin, err := s.Get(id); err == nil {
			all = append(all, plugin)
		}
	}
	return all
}

// Accepted returns the plugins that are in force, by id.
func (s *Shelf) Accepted() []*Plugin {
	return slices.DeleteFunc(s.All(), func(p *Plugin) bool { return !p.Accepted })
}

// Allowed returns those in force that a persona is allowed, in the order of her settings. If she has none it costs nothing.
func (s *Shelf) Allowed(settings *home.Config) (allowed []*Plugin) {
	for _, id := range settings.Plugins {
		if plugin, err := s.Get(id); err == nil && plugin.Accepted && !slices.Contains(allowed, plugin) {
			allowed = append(allowed, plugin)
		}
	}
	return allowed
}

// Get returns one plugin, or ErrUnknown.
func (s *Shelf) Get(id string) (*Plugin, error) {
	id = strings.ToLower(id)
	s.mu.Lock()
	defer s.mu.Unlock()
	var info fs.FileInfo
	if id != "" && id[0] != '.' && !strings.ContainsAny(id, `/\:`) {
		info, _ = os.Lstat(s.folder.Path(id))
	}
	known := s.slots[id]
	if info == nil || info.Mode().IsRegular() {
		s.forget(id)
		return nil, fmt.Errorf("%w called %.40q; `eternego plugin list` shows what there is", ErrUnknown, id)
	}
	if known == nil {
		known = &slot{cache: s.readCache(id), runs: map[string]*run{}}
		s.slots[id] = known
	}
	acceptance := stampOf(s.folder.Path(acceptedFolder, id+".json"))
	if p := known.plugin; p == nil || known.stale || p.acceptance != acceptance || p.stamp != p.stampFiles() {
		known.plugin = s.load(id, info.IsDir())
		known.plugin.acceptance, known.stale = acceptance, false
		known.retire()
		s.version.Add(1)
	}
	return known.plugin, nil
}

// forget lets go of a plugin that is gone. The caller holds mu.
func (s *Shelf) forget(id string) {
	if known := s.slots[id]; known != nil {
		for _, r := range known.runs {
			r.cancel(errStopped)
		}
		delete(s.slots, id)
		s.version.Add(1)
	}
}

func (s *Shelf) load(id string, isFolder bool) *Plugin {
	p := &Plugin{Folder: s.Folder(id), Data: s.folder.Sub(dataFolder, id), root: string(s.root.Folder)}
	p.ID = id
	before := stampOf(p.Folder.Path(ManifestFile))
	defer func() {
		if p.stamp = p.stampFiles(); before != stampOf(p.Folder.Path(ManifestFile)) {
			p.stamp = "" // it was saved meanwhile, so it is read again
		}
	}()
	if !isFolder { // whoever can write where it leads could run anything
		p.Mistake = fmt.Errorf("%s is a link, and a plugin must lie there itself; remove it, and have `eternego plugin add FOLDER` make a copy", p.Folder)
		return p
	}
	if text, _ := s.folder.Sub(acceptedFolder).ReadText(id + ".json"); text != "" {
		if accepted, err := parseManifest(id, text); err == nil { // or else it must be accepted anew
			p.Manifest, p.Accepted = accepted, true
		}
	}
	own, err := s.readOwn(id)
	if p.Mistake = err; err != nil {
		return p
	}
	granted := p.Asks()
	p.Pending = slices.DeleteFunc(own.Asks(), func(ask string) bool { return slices.Contains(granted, ask) })
	if p.Accepted && len(p.Pending) == 0 {
		p.Manifest = own
	}
	return p
}

func (s *Shelf) readOwn(id string) (Manifest, error) {
	own, err := readManifest(s.Folder(id))
	if err == nil && own.ID != id {
		err = fmt.Errorf("%s says that its id is %s; give the folder and the id one name", s.Folder(id).Path(ManifestFile), own.ID)
	}
	return own, err
}

// Accept puts a plugin's own manifest in force, with all that it asks for.
// Unless shown is nil, it fails if the manifest asks for anything new that shown lacks.
func (s *Shelf) Accept(id string, shown []string) (*Plugin, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	p, err := s.Get(id)
	if err != nil {
		return nil, err
	}
	own, err := s.readOwn(p.ID)
	if err = cmp.Or(p.Mistake, err); err != nil {
		return nil, fmt.Errorf("the plugin %s cannot be used: %w", p.ID, err)
	}
	seen := slices.Concat(shown, p.Asks())
	if shown != nil && slices.ContainsFunc(own.Asks(), func(ask string) bool { return !slices.Contains(seen, ask) }) {
		return nil, fmt.Errorf("the plugin %s has changed since it was shown; look at it again", p.ID)
	}
	return s.accept(own)
}

func (s *Shelf) accept(m Manifest) (*Plugin, error) {
	if err := s.folder.Sub(acceptedFolder).WriteJSON(m.ID+".json", m); err != nil {
		return nil, err
	}
	s.mu.Lock()
	if known := s.slots[m.ID]; known != nil { // a file's time may be too coarse to show this write
		known.stale = true
	}
	s.mu.Unlock()
	return s.Get(m.ID)
}
