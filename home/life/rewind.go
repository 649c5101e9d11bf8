package life

import (
	"time"

	"eternego/home/sqlite"
)

// LastRunAt returns what the clock said at the newest run.
func (db *DB) LastRunAt() (time.Time, error) {
	millis, err := sqlite.One(db, sqlite.Value[int64], "SELECT time FROM calendar_runs ORDER BY id DESC LIMIT 1")
	return time.UnixMilli(millis), err
}

// MovedAfter returns the entries that came due while the clock was past a time.
// Of those that have no time left it returns only the ones that came later than late.
func (t *Tx) MovedAfter(after time.Time, late time.Duration) ([]Entry, error) {
	return sqlite.All(t.tx, scanEntry, selectEntries+`WHERE kind != 'webhook' AND EXISTS
		(SELECT 1 FROM calendar_runs r WHERE r.entry = calendar.id AND r.time > ? AND (NOT calendar.done OR r.time - r.due > ?))`, after.UnixMilli(), late.Milliseconds())
}

// RewindRuns keeps a live run from waiting for a time that the clock has gone back from.
func (t *Tx) RewindRuns(now time.Time) error {
	return t.tx.Exec("UPDATE calendar_runs SET time = ?1 WHERE time > ?1 AND "+liveRun, now.UnixMilli())
}

// Ran reports whether the work of an entry was begun for that very time.
func (t *Tx) Ran(entry int64, due time.Time) (bool, error) {
	return sqlite.One(t.tx, sqlite.Value[bool],
		"SELECT 1 FROM calendar_runs INDEXED BY calendar_runs_by_due WHERE due = ? AND entry = ? AND state != 'skipped' LIMIT 1", due.UnixMilli(), entry)
}
