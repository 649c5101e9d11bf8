package life

import (
	"time"

	"eternego/home/sqlite"
)

// Entry is one thing in her calendar.
type Entry struct {
	ID         int64
	Kind       string // reminder or schedule
	Text       string
	Due        time.Time
	Recurrence string // hourly, daily, weekly, monthly, or empty
	Created    time.Time
	Done       bool // it came due and reached her
}

// Plan stores e.
func (t *Tx) Plan(e Entry) error {
	return t.tx.Exec("INSERT INTO calendar (kind, text, due, recurrence, created, done) VALUES (?, ?, ?, ?, ?, ?)",
		e.Kind, e.Text, e.Due.UnixMilli(), e.Recurrence, e.Created.UnixMilli(), e.Done)
}

// Calendar returns every entry, in the order that they come due.
func (db *DB) Calendar() ([]Entry, error) {
	return sqlite.All(db, func(row sqlite.Row) (e Entry, err error) {
		var due, created int64
		err = row.Scan(&e.ID, &e.Kind, &e.Text, &due, &e.Recurrence, &created, &e.Done)
		e.Due, e.Created = time.UnixMilli(due), time.UnixMilli(created)
		return e, err
	}, "SELECT id, kind, text, due, recurrence, created, done FROM calendar ORDER BY due, id")
}
