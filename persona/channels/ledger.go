package channels

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"eternego/home"
	"eternego/home/life"
)

// keptSeen is how many commands and presses are remembered. Talk is remembered by its key in her record.
const keptSeen = 200

// place is how far a bot has come with one pairing. Her stored messages after Carried are its outbox.
type place struct {
	Pairing string    `json:"pairing"`
	Since   time.Time `json:"since"` // nothing older is sent
	Greet   bool      `json:"greet,omitempty"`

	Carried int64            `json:"carried"`
	Parts   map[string]int   `json:"parts,omitempty"`   // that have arrived, of what is not whole yet
	Draft   string           `json:"draft,omitempty"`   // the message in the chat that her next reply replaces
	Mute    int64            `json:"mute,omitempty"`    // her last reply, which may yet get a voice
	Asked   map[int64]string `json:"asked,omitempty"`   // the messages that have buttons, by question
	Pressed int64            `json:"pressed,omitempty"` // her newest message when a button was last pressed, or /stop given

	Heard string   `json:"heard,omitempty"` // the service's id of her person's last message
	Seen  []string `json:"seen,omitempty"`
}

// ledger is a place, and its copy in her record.
type ledger struct {
	life *life.DB
	bot  string
	mu   sync.Mutex
	now  place
}

func pairingOf(entry home.Channel) string {
	return fmt.Sprint(entry.Chat, " ", entry.VerifiedAt.Unix())
}

// openLedger goes on from the stored place. With none for this pairing, it starts at since. A bot that a restore
// or a conversion has left with no place at all starts from then, so that nothing is lost before it first connects.
func openLedger(db *life.DB, bot string, entry home.Channel, since time.Time) (*ledger, error) {
	l := &ledger{life: db, bot: bot}
	if err := db.Place(bot, &l.now); err != nil || l.now.Pairing == pairingOf(entry) {
		return l, err
	}
	restored, err := db.RestoredAt()
	if err != nil {
		return nil, err
	}
	if from := slices.MaxFunc([]time.Time{restored, entry.VerifiedAt}, time.Time.Compare); l.now.Pairing == "" && !from.IsZero() && from.Before(since) {
		since = from
	}
	newest, err := db.NewestBefore(since)
	if err != nil {
		return nil, err
	}
	return l, l.save(func(p *place) { *p = place{Pairing: pairingOf(entry), Since: since, Carried: newest} })
}

// place returns a copy, which later changes leave alone.
func (l *ledger) place() place {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.now
}

// note makes a change that a crash may undo. It is stored with the next save.
func (l *ledger) note(change func(*place)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.apply(change)
}

// save makes a change and stores it. If storing fails, the change holds until the daemon stops.
func (l *ledger) save(change func(*place)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.apply(change)
	return l.life.Write(func(tx *life.Tx) error { return tx.SetPlace(l.bot, l.now) })
}

func (l *ledger) apply(change func(*place)) {
	l.now.Parts, l.now.Asked = copied(l.now.Parts), copied(l.now.Asked)
	change(&l.now)
}

func copied[K comparable, V any](from map[K]V) map[K]V {
	to := map[K]V{}
	maps.Copy(to, from)
	return to
}

func (p *place) see(id string) {
	p.Seen = append(slices.Clone(p.Seen[max(0, len(p.Seen)-keptSeen+1):]), id)
}
