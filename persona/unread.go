package persona

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/home/life"
)

// UnreadChanged is the type of the roster's event for a persona whose Unread has changed.
const UnreadChanged = "unread"

const (
	unreadFile    = "unread.json"
	unreadPause   = 100 * time.Millisecond // a reply that is seen at once is never written
	unreadIDs     = 100                    // of one thread
	unreadThreads = 50
)

// Unread is what her person has not looked at.
type Unread struct {
	Messages int            `json:"messages" doc:"Of hers. At most 100 are counted in a thread."`
	Threads  map[string]int `json:"threads,omitempty" doc:"That they are in, and how many in each."`
	Waiting  bool           `json:"waiting" doc:"A question waits for approval."`
}

// marks is her Unread. It has a small file in her cache, so that the roster opens no
// database. That file is not synced: a power cut may cost a mark, and never a message.
type marks struct {
	counting sync.Mutex // held while her questions are looked up; taken before mu

	mu     sync.Mutex
	loaded bool
	saved  string
	saving *time.Timer
	kept   keptMarks
}

type keptMarks struct {
	Threads map[string][]int64 `json:"threads,omitempty"`
	Asked   int64              `json:"asked,omitempty"` // Unix time of her newest open question
}

// lockMarks returns her marks, which the caller unlocks.
func (p *Persona) lockMarks() *marks {
	m := &p.marks
	m.mu.Lock()
	if !m.loaded {
		m.loaded, m.saved = true, "{}"
		data, _ := os.ReadFile(p.home.Cache.Path(unreadFile)) // without it nothing is unread
		if json.Unmarshal(data, &m.kept) == nil {
			m.saved = string(data)
		}
		maps.DeleteFunc(m.kept.Threads, func(_ string, ids []int64) bool { return len(ids) == 0 })
	}
	return m
}

// Unread returns what her person has not looked at. It opens no database.
func (p *Persona) Unread() (unread Unread) {
	m := p.lockMarks()
	defer m.mu.Unlock()
	unread.Threads, unread.Waiting = map[string]int{}, !lapsed(time.Unix(m.kept.Asked, 0))
	for thread, ids := range m.kept.Threads {
		unread.Threads[thread], unread.Messages = len(ids), unread.Messages+len(ids)
	}
	return unread
}

func (p *Persona) changeMarks(change func(*keptMarks) (changed bool)) {
	m := p.lockMarks()
	changed := change(&m.kept)
	if changed && m.saving == nil {
		m.saving = time.AfterFunc(unreadPause, p.saveMarks)
	}
	m.mu.Unlock()
	if changed {
		p.roster.events.send(cycle.Event{Type: UnreadChanged, Persona: p.ID()})
	}
}

// saveMarks writes any change that waits.
func (p *Persona) saveMarks() {
	m := &p.marks
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.saving == nil {
		return
	}
	m.saving.Stop()
	m.saving = nil
	data, _ := json.Marshal(m.kept) // names and numbers always encode
	if string(data) == m.saved {
		return
	}
	if err := errors.Join(p.home.Cache.Make(), os.WriteFile(p.home.Cache.Path(unreadFile), data, 0o600)); err != nil {
		p.log.Warn("her unread marks were not stored", "cause", err)
		return
	}
	m.saved = string(data)
}

// markUnread takes note of an event that bears on her Unread.
func (p *Persona) markUnread(event *cycle.Event) {
	switch {
	case event.Type == cycle.Approval:
		p.markQuestions()
	case event.Type != cycle.Stored || strings.HasPrefix(event.Thread, "api:") || life.Errand(event.Thread): // a single call, whose caller has her answer
	case event.Said.Role == life.Assistant:
		p.changeMarks(func(k *keptMarks) bool {
			k.add(event.Thread, event.Said.ID)
			return true
		})
	case event.Said.Origin == life.FromPerson && event.Said.Replaces == 0:
		p.seen(event.Thread, event.Said.ID)
	}
}

func (k *keptMarks) add(thread string, id int64) {
	if k.Threads == nil {
		k.Threads = map[string][]int64{}
	}
	ids := append(k.Threads[thread], id)
	if k.Threads[thread] = ids[max(0, len(ids)-unreadIDs):]; len(k.Threads) <= unreadThreads {
		return
	}
	stalest := thread
	for name, ids := range k.Threads {
		if name != life.Main && (stalest == life.Main || slices.Max(ids) < slices.Max(k.Threads[stalest])) {
			stalest = name
		}
	}
	delete(k.Threads, stalest)
}

func (p *Persona) markQuestions() {
	p.marks.counting.Lock()
	defer p.marks.counting.Unlock()
	open, err := p.home.Life.Questions()
	if err != nil {
		return // her status tells of a record that cannot be read
	}
	var asked int64
	for _, question := range open {
		asked = max(asked, question.Time.Unix())
	}
	p.changeMarks(func(k *keptMarks) (changed bool) {
		changed, k.Asked = k.Asked != asked, asked
		return changed
	})
}

// Seen says that her person has seen a thread up to the message with that id, or all of it for 0.
func (p *Persona) Seen(thread string, upTo int64) {
	m := p.lockMarks()
	newest := slices.Max(append([]int64{0}, m.kept.Threads[thread]...))
	m.mu.Unlock()
	if upTo > 0 && upTo < newest {
		if later, err := p.Since(thread, upTo, 1); err != nil || len(later) > 0 { // or else what is marked has left her record
			newest = upTo
		}
	}
	p.seen(thread, newest)
}

func (p *Persona) seen(thread string, upTo int64) {
	p.changeMarks(func(k *keptMarks) bool {
		had := len(k.Threads[thread])
		left := slices.DeleteFunc(k.Threads[thread], func(id int64) bool { return id <= upTo })
		if len(left) > 0 {
			k.Threads[thread] = left
		} else {
			delete(k.Threads, thread)
		}
		return len(left) < had
	})
}
