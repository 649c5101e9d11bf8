package recall

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/sqlite"
)

const (
	vectorsFile = "vectors.db"
	// vectorsVersion changes whenever the schema or what is embedded does; the vectors are then made anew.
	vectorsVersion = 1
	blockSize      = 256  // ids of messages to a row of sketches
	maxBlocks      = 2048 // the newest rows of sketches that a search reads
)

// An entry of a block is the low byte of a message's id, and its sketch.
const vectorsSchema = `
CREATE TABLE maker (model TEXT NOT NULL, probe BLOB NOT NULL, progress INTEGER NOT NULL) STRICT;
CREATE TABLE vectors (message INTEGER PRIMARY KEY, vector BLOB NOT NULL) STRICT;
CREATE TABLE sketches (block INTEGER PRIMARY KEY, entries BLOB NOT NULL) STRICT;
CREATE TABLE rewritten (message INTEGER PRIMARY KEY) STRICT;
INSERT INTO maker VALUES ('', x'', 0);`

// Keeps reports whether a file of the cache is one that Index.Forget cleans in place, because it is costly to make anew.
func Keeps(name string) bool { return strings.HasPrefix(name, vectorsFile) }

// vectors is what one embedding model made of her messages.
type vectors struct {
	cache    disk.Folder
	life     *life.DB
	building chan struct{} // held for one batch, across the call to the model

	mu       sync.Mutex // never held across a call to the model
	db       *sqlite.DB // nil until first used
	model    string
	probe    vector    // what the model made of probeText
	progress int64     // the id of the last message looked at
	era      int       // counts the times that a batch or a search under way became void
	changes  int       // of model, since all was last embedded
	shunned  time.Time // until when searches do not wait for a model that hung
	closed   bool
}

func (v *vectors) close() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.closed = true
	return v.release()
}

func (v *vectors) release() error {
	if v.db == nil {
		return nil
	}
	defer func() { v.db = nil }()
	return v.db.Close()
}

func (v *vectors) discard() error {
	v.era++
	return errors.Join(v.release(), removeDatabase(v.cache, vectorsFile))
}

func (v *vectors) connect() {
	v.db = sqlite.Open(v.cache.Path(vectorsFile), "journal_mode(WAL)", "synchronous(NORMAL)")
}

// open keeps vectors that fit this release and this record, and otherwise starts with none.
func (v *vectors) open() error {
	newest, err := v.life.Newest()
	if err != nil {
		return err
	}
	v.connect()
	if found, err := sqlite.One(v.db, sqlite.Value[int], "PRAGMA user_version"); err == nil && found == vectorsVersion {
		fits, err := sqlite.One(v.db, func(row sqlite.Row) (bool, error) {
			err := row.Scan(&v.model, (*[]byte)(&v.probe), &v.progress)
			return v.progress <= newest, err
		}, "SELECT model, probe, progress FROM maker")
		if fits && err == nil {
			return nil
		}
	}
	return v.restart("", vector{})
}

// restart drops every vector, and makes room for those of model.
func (v *vectors) restart(model string, probe vector) error {
	if err := errors.Join(v.discard(), v.cache.Make(), os.WriteFile(v.cache.Path(vectorsFile), nil, 0o600)); err != nil {
		return err
	}
	v.connect()
	v.model, v.probe, v.progress = model, probe, 0
	err := v.db.Write(func(tx *sqlite.Tx) error {
		if err := tx.Script(fmt.Sprintf("%s PRAGMA user_version = %d", vectorsSchema, vectorsVersion)); err != nil || model == "" {
			return err
		}
		return tx.Exec("UPDATE maker SET model = ?, probe = ?", model, []byte(probe))
	})
	if err != nil {
		return errors.Join(err, v.discard())
	}
	return nil
}

// step runs use on the open vectors. If they turn out damaged they are dropped, and the next step starts afresh.
func (v *vectors) step(use func() error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.stepLocked(use)
}

func (v *vectors) stepLocked(use func() error) error {
	if v.closed {
		return os.ErrClosed
	}
	if v.db == nil {
		if err := v.open(); err != nil {
			return err
		}
	}
	err := use()
	if _, gone := os.Stat(v.cache.Path(vectorsFile)); err != nil && (sqlite.Damaged(err) || gone != nil) {
		return errors.Join(err, errDropped, v.discard())
	}
	return err
}

// madeBy reports whether the vectors are those of a model that makes this of probeText. Its name is not
// enough: one that is pulled again may have other weights, and some servers answer to any name.
func (v *vectors) madeBy(model string, probe []float32) bool {
	return v.model == model && v.probe.same(probe)
}

// editBlocks replaces the sketches of messages, or takes them out where made has no vector.
func editBlocks(tx *sqlite.Tx, ids []int64, made map[int64][]float32) error {
	blocks := map[int64][]int64{}
	for _, id := range ids {
		blocks[id/blockSize] = append(blocks[id/blockSize], id)
	}
	for block, ids := range blocks {
		old, err := sqlite.One(tx, sqlite.Value[[]byte], "SELECT entries FROM sketches WHERE block = ?", block)
		if err != nil {
			return err
		}
		entries := []byte{}
		for entry := range slices.Chunk(old, 1+sketchSize) {
			if !slices.Contains(ids, block*blockSize+int64(entry[0])) {
				entries = append(entries, entry...)
			}
		}
		for _, id := range ids {
			if made[id] != nil {
				entries = appendSketch(append(entries, byte(id%blockSize)), made[id])
			}
		}
		if len(entries) == 0 {
			err = tx.Exec("DELETE FROM sketches WHERE block = ?", block)
		} else {
			err = tx.Exec("INSERT OR REPLACE INTO sketches VALUES (?, ?)", block, entries)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// put stores what was made of a batch. The caller is in a step.
func (v *vectors) put(work *unembedded, all [][]float32) error {
	if work.upTo == v.progress && len(work.rewritten) == 0 {
		return nil
	}
	err := v.db.Write(func(tx *sqlite.Tx) error {
		made := map[int64][]float32{}
		for i, id := range work.ids {
			if made[id] = all[i]; all[i] == nil {
				continue
			}
			if err := tx.Exec("INSERT OR REPLACE INTO vectors VALUES (?, ?)", id, []byte(quantize(made[id]))); err != nil {
				return err
			}
		}
		return errors.Join(editBlocks(tx, work.ids, made), tx.Exec("UPDATE maker SET progress = ?", work.upTo),
			tx.Exec("DELETE FROM rewritten WHERE message IN (SELECT value FROM json_each(?))", sqlite.JSON(work.rewritten)))
	})
	if err == nil {
		v.progress = work.upTo
	}
	return err
}

// forget is Index.Forget for the vectors, from which a text can be partly rebuilt.
func (v *vectors) forget(remove func(rewriting func([]int64) error) error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.era++
	_, missing := os.Stat(v.cache.Path(vectorsFile))
	clean := func(work func() error) error {
		if missing != nil || v.stepLocked(work) != nil { // what cannot be cleaned goes whole
			missing = os.ErrNotExist
			return v.discard()
		}
		return nil
	}
	err := remove(func(ids []int64) error {
		return clean(func() error {
			return v.db.Write(func(tx *sqlite.Tx) error {
				return errors.Join(editBlocks(tx, ids, nil),
					tx.Exec("DELETE FROM vectors WHERE message IN (SELECT value FROM json_each(?))", sqlite.JSON(ids)),
					tx.Exec("INSERT OR IGNORE INTO rewritten SELECT value FROM json_each(?) WHERE value <= ?", sqlite.JSON(ids), v.progress))
			})
		})
	})
	// Closing its last connection empties the log into the file and deletes it.
	return errors.Join(err, clean(func() error { return errors.Join(v.db.Script("VACUUM"), v.release()) }))
}

// nearest returns the messages whose sketches come closest to meant. The caller is in a step.
func (v *vectors) nearest(meant []float32, most int) ([]int64, error) {
	best := newBest(meant, most)
	var entries []byte
	_, err := sqlite.All(v.db, func(row sqlite.Row) (none struct{}, err error) {
		var block int64
		err = row.Scan(&block, &entries)
		for entry := range slices.Chunk(entries[:len(entries)-len(entries)%(1+sketchSize)], 1+sketchSize) {
			best.offer(block*blockSize+int64(entry[0]), (*[sketchSize]byte)(entry[1:]))
		}
		return none, err
	}, "SELECT block, entries FROM sketches ORDER BY block DESC LIMIT ?", maxBlocks)
	return best.ids(), err
}

// cosines returns how close to meant each of the messages is that has a vector. The caller is in a step.
func (v *vectors) cosines(meant []float32, ids []int64) (map[int64]float64, error) {
	cosines := map[int64]float64{}
	_, err := sqlite.All(v.db, func(row sqlite.Row) (none struct{}, err error) {
		var id int64
		var stored []byte
		if err = row.Scan(&id, &stored); len(stored) == len(meant) {
			cosines[id] = vector(stored).cosine(meant)
		}
		return none, err
	}, "SELECT message, vector FROM vectors WHERE message IN (SELECT value FROM json_each(?))", sqlite.JSON(ids))
	return cosines, err
}
