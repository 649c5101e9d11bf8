// Package recall finds what she heard, said or wrote down: by its words, with no
// model, and by its meaning too if it is given one. Its indexes follow her record
// from the cache, and can be deleted at any time.
package recall

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"unicode/utf8"

	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/sqlite"
)

const (
	indexFile = "index.db"
	// version changes whenever the schema or the making of terms does; the index is then built anew.
	version    = 1
	batch      = 2000
	batchBytes = 4 << 20
	maxStems   = 50_000 // that are remembered from one batch to the next
)

// A line is a searchable message. Lines are numbered without gaps, so that
// n-1 and n+1 are a line's neighbours however many tool calls lay between.
const schema = `
CREATE TABLE lines (n INTEGER PRIMARY KEY, message INTEGER NOT NULL UNIQUE, time INTEGER NOT NULL,
  length INTEGER NOT NULL, role TEXT NOT NULL, speaker TEXT NOT NULL, thread TEXT NOT NULL, traits INTEGER NOT NULL, novel INTEGER NOT NULL) STRICT;
CREATE INDEX lines_by_time ON lines (time);
CREATE VIRTUAL TABLE terms USING fts5(text, content='', detail=none, columnsize=0, tokenize='ascii');
CREATE TABLE speakers (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE progress (message INTEGER NOT NULL) STRICT;
INSERT INTO progress VALUES (0);`

// Index is one persona's search index.
type Index struct {
	cache disk.Folder
	life  *life.DB

	mu      sync.Mutex // held for each step of indexing or searching
	db      *sqlite.DB // nil until first used
	indexed int64      // the id of the last message looked at
	closed  bool

	vectors *vectors // its lock is taken after mu
}

// Open returns the index of record, kept in cache. It opens nothing yet.
func Open(cache disk.Folder, record *life.DB) *Index {
	return &Index{cache: cache, life: record, vectors: &vectors{cache: cache, life: record, building: make(chan struct{}, 1)}}
}

// Close waits for the step under way and closes the index for good.
func (x *Index) Close() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.closed = true
	return errors.Join(x.release(), x.vectors.close())
}

// Forget runs remove, which changes messages in her record and names them to rewriting
// first, while nothing is indexed or searched. Nothing that was made of their old words
// is left: the index of words is built anew at its next use, and so are their vectors.
func (x *Index) Forget(remove func(rewriting func(ids []int64) error) error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed {
		return os.ErrClosed
	}
	if err := x.discard(); err != nil {
		return err
	}
	return x.vectors.forget(remove)
}

func (x *Index) release() error {
	if x.db == nil {
		return nil
	}
	defer func() { x.db = nil }()
	return x.db.Close()
}

func (x *Index) discard() error {
	return errors.Join(x.release(), removeDatabase(x.cache, indexFile))
}

func removeDatabase(cache disk.Folder, name string) error {
	return errors.Join(cache.Remove(name), cache.Remove(name+"-wal"), cache.Remove(name+"-shm"))
}

func (x *Index) connect() {
	x.db = sqlite.Open(x.cache.Path(indexFile), "journal_mode(WAL)", "synchronous(NORMAL)")
}

// open keeps an index that fits this release and this record, and otherwise starts one.
func (x *Index) open() error {
	newest, err := x.life.Newest()
	if err != nil {
		return err
	}
	x.connect()
	if found, err := sqlite.One(x.db, sqlite.Value[int], "PRAGMA user_version"); err == nil && found == version {
		if x.indexed, err = sqlite.One(x.db, sqlite.Value[int64], "SELECT message FROM progress"); err == nil && x.indexed <= newest {
			return nil
		}
	}
	if err := errors.Join(x.discard(), x.cache.Make(), os.WriteFile(x.cache.Path(indexFile), nil, 0o600)); err != nil {
		return err
	}
	x.connect()
	x.indexed = 0
	err = x.db.Write(func(tx *sqlite.Tx) error {
		return tx.Script(fmt.Sprintf("%s PRAGMA user_version = %d", schema, version))
	})
	if err != nil {
		return errors.Join(err, x.discard())
	}
	return nil
}

// step runs use on the open index. One that turns out damaged is dropped, and the next step starts afresh.
func (x *Index) step(use func() error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed {
		return os.ErrClosed
	}
	if x.db == nil {
		if err := x.open(); err != nil {
			return err
		}
	}
	err := use()
	if _, gone := os.Stat(x.cache.Path(indexFile)); err != nil && (sqlite.Damaged(err) || gone != nil) {
		return errors.Join(err, errDropped, x.discard())
	}
	return err
}

var errDropped = errors.New("the search index was damaged and will be built anew")

// CatchUp indexes all that her record holds.
func (x *Index) CatchUp(ctx context.Context) error {
	newest, err := x.life.Newest()
	if err != nil {
		return err
	}
	return x.catchUpTo(ctx, newest)
}

func (x *Index) catchUpTo(ctx context.Context, id int64) error {
	stems := stemmer{}
	for done := false; !done; {
		if len(stems) > maxStems {
			clear(stems)
		}
		err := x.step(func() (err error) {
			if done = x.indexed >= id; done {
				return nil
			}
			return x.indexBatch(id, stems)
		})
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func searchable(m *life.Message) bool {
	gone := m.Text == "" || m.Text == life.Gap && m.Attached == ""
	return !gone && !life.Work(m.Thread) && (m.Role == life.Note || m.Spoken() && (!m.Report || m.Shape == life.ToldNews) && !m.Given)
}

func (x *Index) indexBatch(upTo int64, stems stemmer) error {
	var messages []life.Message
	size := 0
	for m, err := range x.life.All(x.indexed, upTo) {
		if err != nil {
			return err
		}
		messages, size = append(messages, m), size+len(m.Text)+len(m.Attached)
		if len(messages) == batch || size > batchBytes {
			upTo = m.ID
			break
		}
	}
	talk, err := x.talkSoFar(stems)
	if err != nil {
		return err
	}
	speakers := map[string]bool{"": true}
	err = x.db.Write(func(tx *sqlite.Tx) error {
		for _, m := range messages {
			if !searchable(&m) {
				continue
			}
			speaker := ""
			if m.Role != life.Note {
				speaker = Fold(m.Name)
			}
			if !speakers[speaker] {
				speakers[speaker] = true
				if err := tx.Exec("INSERT OR IGNORE INTO speakers VALUES (?)", speaker); err != nil {
					return err
				}
			}
			if err := addLine(tx, &m, speaker, talk.read(&m)); err != nil {
				return err
			}
		}
		return tx.Exec("UPDATE progress SET message = ?", upTo)
	})
	if err == nil {
		x.indexed = upTo
	}
	return err
}

func addLine(tx *sqlite.Tx, m *life.Message, speaker string, read reading) error {
	n, err := tx.Insert("INSERT INTO lines (message, time, length, role, speaker, thread, traits, novel) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		m.ID, m.Time.UnixMilli(), utf8.RuneCountInString(m.Text), string(m.Role), speaker, m.Thread, int(read.traits), read.novel)
	if err != nil {
		return err
	}
	return tx.Exec("INSERT INTO terms (rowid, text) VALUES (?, ?)", n, strings.Join(read.terms, " "))
}
