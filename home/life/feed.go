package life

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"eternego/home/sqlite"
)

//go:embed feed.sql
var feedSchema string

// FedPrefix starts the thread and the key of every message that she was fed.
const FedPrefix = "feed:"

// lived is the opposite of Fed in SQL, word for word as the index messages_lived has it.
const lived = `NOT (seq = -1 AND thread GLOB 'feed:*')`

// Fed reports whether the message is from an old conversation. She consolidates those only when asked to.
func (m *Message) Fed() bool { return m.Seq == Aside && strings.HasPrefix(m.Thread, FedPrefix) }

// Span is the first and the last id of a run of messages.
type Span [2]int64

// Feeding stores the messages of one feed, each once however often it is fed.
// After an error it is of no more use.
type Feeding struct {
	Added int // messages that she did not have

	db      *DB
	runs    []run
	thread  string           // of the last run
	claimed map[int64]uint64 // a bit for each message of the record that is one of this feed's
	repeats map[string]int   // how often some keys have come; it only saves looking
}

type run struct {
	Span
	time int64
}

// maxRepeats bounds the memory of Feeding.repeats.
const maxRepeats = 1 << 17

// Feeding begins a feed.
func (db *DB) Feeding() *Feeding {
	return &Feeding{db: db, claimed: map[int64]uint64{}, repeats: map[string]int{}}
}

// Store adds the next messages of the feed in one transaction.
func (f *Feeding) Store(messages []Message) error {
	return f.db.Write(func(tx *Tx) error {
		for i := range messages {
			m := &messages[i]
			if err := f.claim(tx, m); err != nil {
				return err
			}
			if last := len(f.runs) - 1; last >= 0 && f.thread == m.Thread && f.runs[last].Span[1]+1 == m.ID {
				f.runs[last].Span[1] = m.ID
			} else {
				f.runs, f.thread = append(f.runs, run{Span{m.ID, m.ID}, m.Time.UnixMilli()}), m.Thread
			}
		}
		return nil
	})
}

// claim finds m in the record, or adds it. A key that has come before in this
// feed is the same thing said again, and is numbered.
func (f *Feeding) claim(tx *Tx, m *Message) error {
	key := m.Key
	for n := f.repeats[key]; ; n++ {
		if n > 0 {
			m.Key = fmt.Sprint(key, "+", n)
		}
		fresh, err := tx.Add(m)
		if err != nil {
			return err
		}
		word, bit := m.ID/64, uint64(1)<<(m.ID%64)
		if f.claimed[word]&bit != 0 {
			continue
		}
		if f.claimed[word] |= bit; fresh {
			f.Added++
		}
		if len(f.repeats) >= maxRepeats {
			clear(f.repeats)
		}
		if n > 0 {
			f.repeats[key] = n + 1
		}
		return nil
	}
}

// Finish records which messages the feed holds, and returns its id.
func (f *Feeding) Finish() (id string, err error) {
	// Exports list the newest conversation first, and a later fact must be read after the one that it replaces.
	slices.SortStableFunc(f.runs, func(a, b run) int { return cmp.Compare(a.time, b.time) })
	spans := make([]Span, len(f.runs))
	for i, each := range f.runs {
		spans[i] = each.Span
	}
	text := sqlite.JSON(spans)
	id = fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))
	return id, f.db.Write(func(tx *Tx) error { return tx.tx.Exec("INSERT OR IGNORE INTO feeds VALUES (?, ?)", id, text) })
}

// Feed returns the messages of a feed, oldest conversation first, or none if there is no such feed.
func (db *DB) Feed(id string) (spans []Span, err error) {
	text, err := sqlite.One(db, sqlite.Value[[]byte], "SELECT spans FROM feeds WHERE id = ?", id)
	if err == nil && text != nil {
		err = json.Unmarshal(text, &spans)
	}
	return spans, err
}

// Unread returns the fed messages of spans that she has not consolidated, in the order of spans.
func (db *DB) Unread(spans []Span) iter.Seq2[Message, error] {
	return db.walk("WHERE id NOT IN fed_read AND", spans...)
}

// CountUnread returns the most messages that Unread can, without reading any. It is exact unless some were deleted.
func (db *DB) CountUnread(spans []Span) (int, error) {
	return sqlite.One(db, sqlite.Value[int], `SELECT COALESCE(sum(last - first + 1 - (SELECT count(*) FROM fed_read WHERE message BETWEEN first AND last)), 0)
		FROM (SELECT value ->> 0 AS first, value ->> 1 AS last FROM json_each(?))`, sqlite.JSON(spans))
}

// MarkRead records that she has consolidated fed messages.
func (t *Tx) MarkRead(messages []Message) error {
	ids := make([]int64, len(messages))
	for i := range messages {
		ids[i] = messages[i].ID
	}
	return t.tx.Exec("INSERT OR IGNORE INTO fed_read SELECT value FROM json_each(?)", sqlite.JSON(ids))
}
