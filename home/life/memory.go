package life

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"eternego/home/sqlite"
)

// Consolidation is one reading of her messages into memory.
type Consolidation struct {
	ID     int64
	UpTo   int64  // the last message that it read
	Day    string // of that message, as 2006-01-02
	Digest string
}

// Consolidated returns the id of the last message that she has consolidated, or 0.
func (db *DB) Consolidated() (int64, error) {
	return sqlite.One(db, sqlite.Value[int64], "SELECT up_to FROM consolidations ORDER BY id DESC LIMIT 1")
}

// Consolidate records c.
func (t *Tx) Consolidate(c Consolidation) error {
	return t.tx.Exec("INSERT INTO consolidations (time, up_to, day, digest) VALUES (?, ?, ?, ?)", time.Now().UnixMilli(), c.UpTo, c.Day, c.Digest)
}

// Unarchived returns the consolidations whose digests are not in history/ yet.
func (db *DB) Unarchived() ([]Consolidation, error) {
	return sqlite.All(db, func(row sqlite.Row) (c Consolidation, err error) {
		err = row.Scan(&c.ID, &c.UpTo, &c.Day, &c.Digest)
		return c, err
	}, "SELECT id, up_to, day, digest FROM consolidations WHERE NOT archived ORDER BY id")
}

// Archived records that the digest of a consolidation is in history/, and makes it searchable.
func (t *Tx) Archived(c Consolidation) error {
	if c.Digest != "" {
		if err := t.WriteDown("history/"+c.Day, c.Digest); err != nil {
			return err
		}
	}
	return t.tx.Exec("UPDATE consolidations SET archived = 1 WHERE id = ?", c.ID)
}

// Change is one line put into, taken out of or replaced in an identity file.
type Change struct {
	ID      int64
	Time    time.Time
	File    string // its key
	Old     string
	New     string
	Sources []int64 // the messages behind it
	Cause   string
	State   string
	Undoes  int64 // the change that an Undo takes back
}

// Why a change was made.
const (
	Consolidated = "consolidated"
	Remembered   = "remembered"
	Squeezed     = "squeezed" // out of a file that was full
	Undo         = "undo"     // by her person; stored with the other change's id after it
)

// The states of a change.
const (
	Pending = "pending"
	Applied = "applied"
	Undone  = "undone"
)

const selectChanges = "SELECT id, time, file, old, new, sources, cause, state FROM changes "

func scanChange(row sqlite.Row) (c Change, err error) {
	var millis int64
	var sources []byte
	if err := row.Scan(&c.ID, &millis, &c.File, &c.Old, &c.New, &sources, &c.Cause, &c.State); err != nil {
		return c, err
	}
	c.Time = time.UnixMilli(millis)
	if id, ok := strings.CutPrefix(c.Cause, Undo+" "); ok {
		c.Cause = Undo
		c.Undoes, _ = strconv.ParseInt(id, 10, 64) // Record wrote it
	}
	err = json.Unmarshal(sources, &c.Sources)
	return c, err
}

// Record stores a change, as pending unless it has a State. Its new line stays
// searchable, whatever later becomes of the file.
func (t *Tx) Record(c Change) error {
	if c.Undoes != 0 {
		c.Cause = Undo + " " + strconv.FormatInt(c.Undoes, 10)
	}
	err := t.tx.Exec("INSERT INTO changes (time, file, old, new, sources, cause, state) VALUES (?, ?, ?, ?, ?, ?, ?)",
		time.Now().UnixMilli(), c.File, c.Old, c.New, sqlite.JSON(append([]int64{}, c.Sources...)), c.Cause, cmp.Or(c.State, Pending))
	if err != nil || c.New == "" {
		return err
	}
	return t.WriteDown(c.File, c.New)
}

// Undo records the change that takes c back. What c put in is no longer among
// her notes, or recall would go on offering what her person has struck out.
func (t *Tx) Undo(c Change) error {
	err := t.tx.Exec("UPDATE messages SET text = '' WHERE thread = ? AND text != '' AND text IN (?, ?) AND detail ->> 'name' = ?", Notes, c.New, c.Old, c.File)
	if err == nil {
		err = t.SetChangeState(c.ID, Undone)
	}
	if err != nil {
		return err
	}
	return t.Record(Change{File: c.File, Old: c.New, New: c.Old, Undoes: c.ID})
}

// Change returns the change with that id, or a zero one.
func (db *DB) Change(id int64) (Change, error) {
	return sqlite.One(db, scanChange, selectChanges+"WHERE id = ?", id)
}

// Changes returns the newest limit changes before that id, oldest first. A before of 0 is the present.
func (db *DB) Changes(before int64, limit int) ([]Change, error) {
	changes, err := sqlite.All(db, scanChange, selectChanges+"WHERE id < ? ORDER BY id DESC LIMIT ?", cmp.Or(before, math.MaxInt64), limit)
	slices.Reverse(changes)
	return changes, err
}

// UndoOf returns the newest change that took back the one with that id, or a zero one.
func (db *DB) UndoOf(id int64) (Change, error) {
	return sqlite.One(db, scanChange, selectChanges+"WHERE id > ? AND cause = ? ORDER BY id DESC LIMIT 1", id, Undo+" "+strconv.FormatInt(id, 10))
}

// Notes is the thread that holds what she wrote down.
const Notes = "memory"

// WriteDown keeps text, which she wrote in the named place, where recall finds it.
func (t *Tx) WriteDown(place, text string) error {
	_, err := t.Add(&Message{Thread: Notes, Seq: Aside, Role: Note, Origin: FromPersona, Text: text, Detail: Detail{Name: place}})
	return err
}

// Noted is a text, and the place where it is written.
type Noted struct{ Place, Text string }

// NoteOnce writes down those of all that are not empty and not written down yet. With none it writes nothing.
func (db *DB) NoteOnce(all []Noted) error {
	if len(all) == 0 {
		return nil
	}
	texts, err := sqlite.All(db, sqlite.Value[string], "SELECT text FROM messages WHERE thread = ?", Notes)
	known := map[string]bool{"": true}
	for _, text := range texts {
		known[text] = true
	}
	if all = slices.DeleteFunc(all, func(n Noted) bool { return known[n.Text] }); err != nil || len(all) == 0 {
		return err
	}
	return db.Write(func(tx *Tx) (err error) {
		for _, each := range all {
			err = cmp.Or(err, tx.WriteDown(each.Place, each.Text))
		}
		return err
	})
}

// PendingChanges returns the changes that are recorded and not applied, in order.
func (db *DB) PendingChanges() ([]Change, error) {
	return sqlite.All(db, scanChange, selectChanges+"WHERE state = 'pending' ORDER BY id")
}

// SetChangeState moves a change to another state.
func (t *Tx) SetChangeState(id int64, state string) error {
	return t.tx.Exec("UPDATE changes SET state = ? WHERE id = ?", state, id)
}

// OnlyRemoves records that a change puts no line in.
func (t *Tx) OnlyRemoves(id int64) error {
	return t.tx.Exec("UPDATE changes SET new = '' WHERE id = ?", id)
}

// Additions returns the changes that put a line into a file, oldest first.
func (db *DB) Additions(file string) ([]Change, error) {
	return sqlite.All(db, scanChange, selectChanges+"WHERE file = ? AND new != '' ORDER BY id", file)
}

// KeepVersion stores what a file held before it is replaced.
func (t *Tx) KeepVersion(file string, data []byte) error {
	return t.tx.Exec("INSERT INTO versions (time, file, data) VALUES (?, ?, ?)", time.Now().UnixMilli(), file, data)
}

// Versions returns what a file held before, oldest first.
func (db *DB) Versions(file string) ([][]byte, error) {
	return sqlite.All(db, sqlite.Value[[]byte], "SELECT data FROM versions WHERE file = ? ORDER BY id", file)
}
