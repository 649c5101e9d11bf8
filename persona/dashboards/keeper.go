// Package dashboards keeps the installation's dashboards, and refreshes their panels by hand or on a schedule.
package dashboards

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"eternego/cycle/plugins"
	"eternego/home"
	"eternego/home/refusal"
	"eternego/home/sqlite"
	"eternego/persona/dashboards/query"
)

func invalid(format string, args ...any) error {
	return refusal.New(refusal.ErrInvalid, format, args...)
}
func missing(format string, args ...any) error {
	return refusal.New(refusal.ErrNotFound, format, args...)
}

// Host is the personas, as dashboards need them.
type Host interface {
	// Find returns the id of the persona with that id or name. For "" it is that of the first, if there is anyone.
	Find(who string) (string, error)
	// Who returns her name and zone, or "" and the machine's if she is not here. It never waits.
	Who(id string) (name string, zone *time.Location)
	// Ask has her answer a prompt in a fresh thread.
	Ask(context.Context, Question) (PanelContent, error)
	// Rows returns the rows of a built-in source that is about personas, by table.
	Rows(source string) (map[string][][]any, error)
	// Changed tells open pages of a panel's content, or with panel 0 of anything about a dashboard. It never waits.
	Changed(dashboard, panel int64)
}

// Question is a prompt on its way to her.
type Question struct {
	Persona, Dashboard, Text string
	Outside, Scheduled       bool
	Waiting                  func(question string)
}

// Keeper is every dashboard of a root. It is safe for concurrent use.
type Keeper struct {
	host    Host
	root    home.Root
	plugins *plugins.Shelf
	log     *slog.Logger
	store   *sqlite.Store
	runner  *query.Runner
	recent  recent
	found   sync.Once // the file has been looked for

	ctx       context.Context
	cancel    context.CancelFunc
	all       sync.WaitGroup
	asking    chan struct{} // a turn for each prompt that is refreshed by hand
	scheduled chan struct{} // and the one for those that are not

	mu    sync.Mutex // one change at a time; never held while a panel is refreshed
	jobs  map[int64]*job
	timed bool // schedules are kept
	timer *time.Timer

	copying *time.Timer // runs while the copy lacks a change
}

// Open touches nothing yet. The caller owns the root.
func Open(root home.Root, shelf *plugins.Shelf, host Host, log *slog.Logger) *Keeper {
	k := &Keeper{
		host: host, root: root, plugins: shelf, log: log, runner: query.NewRunner(), jobs: map[int64]*job{},
		store: sqlite.OpenStore(root.Path(file), format(), "foreign_keys(1)"), asking: make(chan struct{}, 4), scheduled: make(chan struct{}, 1),
	}
	k.ctx, k.cancel = context.WithCancel(context.Background())
	return k
}

// Close ends every refresh, which leaves its panel as it was.
func (k *Keeper) Close() error {
	k.mu.Lock()
	if k.cancel(); k.timer != nil {
		k.timer.Stop()
	}
	k.mu.Unlock()
	k.all.Wait()
	k.copyIfDue()
	k.runner.Rest()
	k.recent.drop()
	return k.store.Close()
}
