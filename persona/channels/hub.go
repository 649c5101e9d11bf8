package channels

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/cycle/hooks"
	"eternego/home"
)

// Options is what every channel of a roster goes by.
type Options struct {
	Kinds   []Kind        // with none, no channel is ever connected
	Silence time.Duration // as in Account
	Pace    time.Duration // between edits of a draft, and before the first retry; 0 is what the services allow
}

// usualPace is within Slack's 50 edits a minute, which is the strictest of the limits.
const usualPace = 1500 * time.Millisecond

// Words is a message of her person's.
type Words struct {
	Key, Text string
	Outside   string   // text that came with it and is someone else's
	Files     []string // of her media
	Voice     bool
}

// Persona is what her channels ask of her. A remark is for her person, and no part of her record.
type Persona interface {
	// Obey runs text if it is a slash command. It was written on a service of that kind.
	Obey(ctx context.Context, kind, text string, interim func(remark string)) (remark string, obeyed bool)
	// Hear stores words, or remarks on why they cannot be. After an error they are offered again.
	Hear(Words) (remark string, err error)
	// Keep puts a file among her media.
	Keep(name string, content io.Reader) (kept string, err error)
	// Answer closes a question.
	Answer(question int64, answer string) (remark string, err error)
	// Changed says that her channels' Condition has.
	Changed()
}

// Hub is the channels of one persona. It is safe for concurrent use, and only Close waits.
type Hub struct {
	Options
	Home     *home.Home
	Her      Persona
	Commands func() []Command // for the services' menus, as they are now
	Hooks    *hooks.Runner
	Log      *slog.Logger

	all    sync.WaitGroup
	mu     sync.Mutex
	on     bool
	closed bool
	links  []*link
	gone   chan struct{} // closed once every link that was stopped has ended
}

// Condition is how one channel is.
type Condition struct {
	ID          string    `json:"id" doc:"Its type, with a number from the second of a type on."`
	Kind        string    `json:"type"`
	Label       string    `json:"label"`
	Chat        string    `json:"name" doc:"The chat that it is paired with."`
	Paired      bool      `json:"verified"`
	With        string    `json:"with,omitempty" doc:"What the paired account was called."`
	Bot         string    `json:"bot,omitempty" doc:"Its name, once the service has said it."`
	Running     bool      `json:"running" doc:"False while she hibernates or is stopped, and with no daemon."`
	LastReceive time.Time `json:"last_receive,omitzero" doc:"When a receive last completed, even an empty one."`
	Trouble     string    `json:"trouble,omitempty" doc:"Its cause and its cure."`
}

// State is the Condition in a word or two.
func (h Condition) State() string {
	switch {
	case !h.Running:
		return "off"
	case h.Trouble != "":
		return "in trouble"
	case !h.Paired:
		return "not paired"
	case h.LastReceive.IsZero():
		return "connecting"
	}
	return "connected"
}

// Silent reports whether receives have long stopped completing. A sound connection completes one every minute.
func (h Condition) Silent() bool {
	return !h.LastReceive.IsZero() && time.Since(h.LastReceive) > 5*time.Minute
}

// Problem is its Trouble, for a list that is about more than channels.
func (h Condition) Problem() string { return "her " + h.Label + " channel: " + h.Trouble }

func (o Options) kind(name string) (Kind, bool) {
	if at := slices.IndexFunc(o.Kinds, func(k Kind) bool { return k.Name == name }); at >= 0 {
		return o.Kinds[at], true
	}
	return Kind{Name: name, Label: name}, false
}

// Switch connects her channels, or disconnects them. Those that are in trouble or silent begin anew.
func (h *Hub) Switch(on bool) {
	h.mu.Lock()
	h.on = on
	h.mu.Unlock()
	h.sync(func(l *link) bool { return l.condition().Trouble != "" || l.condition().Silent() })
}

// Sync has the connections follow her settings.
func (h *Hub) Sync() { h.sync(func(*link) bool { return false }) }

func (h *Hub) sync(anew func(*link) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var wanted []home.Channel
	if h.on && !h.closed && len(h.Kinds) > 0 {
		config, _ := h.Home.Config() // her status tells of a broken one
		wanted = config.Channels
	}
	h.links = slices.DeleteFunc(h.links, func(l *link) bool {
		if slices.ContainsFunc(wanted, l.serves) && !anew(l) {
			return false
		}
		l.cancel()
		earlier, gone := h.gone, make(chan struct{})
		h.gone = gone
		h.all.Go(func() {
			await(earlier)
			await(l.done)
			close(gone)
		})
		return true
	})
	for _, entry := range wanted {
		if h.linkOf(entry) == nil {
			l, ctx := newLink(h, entry)
			h.links = append(h.links, l)
			gone := h.gone
			h.all.Go(func() {
				defer close(l.done)
				await(gone) // two connections of one bot would each take the other for a rival
				l.run(ctx)
			})
		}
	}
}

func await(done chan struct{}) {
	if done != nil {
		<-done
	}
}

// linkOf is called with mu held.
func (h *Hub) linkOf(entry home.Channel) *link {
	if at := slices.IndexFunc(h.links, func(l *link) bool { return l.serves(entry) }); at >= 0 {
		return h.links[at]
	}
	return nil
}

// Close disconnects her channels for good. A part that is on its way is given a moment to arrive.
func (h *Hub) Close() {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	h.Sync()
	h.all.Wait()
}

// Notice is given each of her events.
func (h *Hub) Notice(event *cycle.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, l := range h.links {
		if l.notice(event); event.Type == cycle.Status || event.Type == cycle.Done {
			l.relist.Ring()
		}
	}
}

// Remark says something in every paired chat that her record could not take.
func (h *Hub) Remark(text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, l := range h.links {
		if l.entry.Chat != "" {
			l.remark(text)
		}
	}
}

// Conditions returns how the channels of config are, in its order.
func (h *Hub) Conditions(config *home.Config) []Condition {
	h.mu.Lock()
	defer h.mu.Unlock()
	all := []Condition{}
	for i, id := range config.ChannelIDs() {
		var condition Condition
		entry := config.Channels[i]
		if l := h.linkOf(entry); l != nil {
			condition = l.condition()
		}
		kind, _ := h.kind(entry.Type)
		condition.ID, condition.Kind, condition.Label = id, kind.Name, kind.Label
		condition.Chat, condition.Paired, condition.With = entry.Chat, entry.Chat != "", entry.With
		all = append(all, condition)
	}
	return all
}

func (o Options) pace() time.Duration { return cmp.Or(o.Pace, usualPace) }
