// Package life is life.db, the record of all that happened to a persona. A
// write that has returned survives a power cut.
package life

import (
	"database/sql"
	"embed"
	"errors"
	"io/fs"
	"sync"

	"eternego/home/sqlite"
)

//go:embed schema.sql
var schema string

//go:embed step2
var steps embed.FS

// migrations[n] takes a record from version n to n+1. A released one is never edited.
var migrations = sync.OnceValue(func() []string { return []string{schema + feedSchema, step("step2")} })

// step joins the SQL files of a folder, by name.
func step(folder string) (script string) {
	names, _ := fs.Glob(steps, folder+"/*.sql") // they are embedded
	for _, name := range names {
		text, _ := steps.ReadFile(name)
		script += string(text)
	}
	return script
}

// DB is one persona's record. It is safe for concurrent use.
type DB struct {
	file   *sqlite.Store
	ledger ledger
}

// Open returns the record at path, which is checked and migrated at its first use.
func Open(path string) *DB {
	format := sqlite.Format{Steps: migrations(), Cure: "bring her back from her diary with `eternego restore --replace`"}
	return &DB{file: sqlite.OpenStore(path, format, "cache_size(-512)")}
}

// Create makes the file of a new record.
func (db *DB) Create() error { return db.file.Create() }

// Check says why the record cannot be used, if it cannot.
func (db *DB) Check() error { return db.file.Check() }

// Prepared makes the record a sqlite.Querier.
func (db *DB) Prepared(query string) (*sql.Stmt, error) { return db.file.Prepared(query) }

// Tx is a change to the record.
type Tx struct{ tx *sqlite.Tx }

// Write commits all that change did, or none of it.
func (db *DB) Write(change func(*Tx) error) error {
	var used []Usage
	err := db.file.Write(func(inner *sqlite.Tx) error {
		tx := &Tx{inner}
		used = db.ledger.take()
		if err := tx.addUsage(used); err != nil {
			return err
		}
		return change(tx)
	})
	if err != nil {
		db.ledger.giveBack(used)
	}
	return err
}

// Snapshot writes a consistent copy to a new file at path while she goes on living.
func (db *DB) Snapshot(path string) error { return db.file.Snapshot(path) }

// Flush moves the write-ahead log into the file and empties it. It reports
// whether it could; a reader may be in the way.
func (db *DB) Flush() (bool, error) {
	if err := db.saveUsage(); err != nil {
		return false, err
	}
	return sqlite.One(db, func(row sqlite.Row) (bool, error) {
		var busy, pages, moved int
		err := row.Scan(&busy, &pages, &moved)
		return busy == 0, err
	}, "PRAGMA wal_checkpoint(TRUNCATE)")
}

// Rest closes the file until the next use.
func (db *DB) Rest() { db.file.Rest() }

// Close closes the record for good.
func (db *DB) Close() error { return errors.Join(db.saveUsage(), db.file.Close()) }

// Mark returns a number kept under name, or 0.
func (db *DB) Mark(name string) (int64, error) {
	return sqlite.One(db, sqlite.Value[int64], "SELECT value FROM marks WHERE name = ?", name)
}

// SetMark keeps a number under name.
func (t *Tx) SetMark(name string, value int64) error {
	return t.tx.Exec("INSERT OR REPLACE INTO marks VALUES (?, ?)", name, value)
}
