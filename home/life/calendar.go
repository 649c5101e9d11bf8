package life

import (
	"time"

	"eternego/home/sqlite"
)

// The kinds of Entry.
const (
	Reminder = "reminder" // its text is sent as it is
	Schedule = "schedule" // its text is work for her
	CheckIn  = "checkin"  // follows from her settings
	Webhook  = "webhook"  // is never due, and runs when it is called
)

// Entry is one thing in her calendar.
type Entry struct {
	ID         int64
	Kind       string
	Text       string
	Due        time.Time // its next time, or its last
	Recurrence string
	Created    time.Time
	Done       bool      // it has no time left
	Start      string    // what its times are reckoned from; empty is Due
	Wall       time.Time // what her person's clock shows at Due, as if in UTC; zero if it is tied to no clock
	Outside    bool      // its text was written with outside text before her
	Key        string    // the hash of a webhook's key
}

const selectEntries = "SELECT id, kind, text, due, recurrence, created, done, start, wall, outside, key FROM calendar "

func scanEntry(row sqlite.Row) (e Entry, err error) {
	var due, created, wall int64
	err = row.Scan(&e.ID, &e.Kind, &e.Text, &due, &e.Recurrence, &created, &e.Done, &e.Start, &wall, &e.Outside, &e.Key)
	if e.Due, e.Created = time.UnixMilli(due), time.UnixMilli(created); wall != 0 {
		e.Wall = time.UnixMilli(wall).UTC()
	}
	return e, err
}

// Plan stores an entry that was made elsewhere. One that is done was sent when it was due.
func (t *Tx) Plan(e Entry) error {
	if err := t.SaveEntry(&e); err != nil || !e.Done {
		return err
	}
	return t.SaveRun(&Run{Entry: e.ID, Due: e.Due, Time: e.Due, State: RunSent})
}

// SaveEntry stores e, and gives a new one its ID.
func (t *Tx) SaveEntry(e *Entry) (err error) {
	var wall int64
	if !e.Wall.IsZero() {
		wall = e.Wall.UnixMilli()
	}
	e.ID, err = t.tx.Insert(`INSERT OR REPLACE INTO calendar (id, kind, text, due, recurrence, created, done, start, wall, outside, key)
		VALUES (NULLIF(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		e.ID, e.Kind, e.Text, e.Due.UnixMilli(), e.Recurrence, e.Created.UnixMilli(), e.Done, e.Start, wall, e.Outside, e.Key)
	return err
}

// RemoveEntry deletes an entry, and those of its runs that have ended.
func (t *Tx) RemoveEntry(id int64) error {
	if err := t.tx.Exec("DELETE FROM calendar WHERE id = ?", id); err != nil {
		return err
	}
	return t.tx.Exec("DELETE FROM calendar_runs WHERE entry = ? AND NOT "+liveRun, id)
}

// Entry returns the entry with that id, or a zero one.
func (t *Tx) Entry(id int64) (Entry, error) {
	return sqlite.One(t.tx, scanEntry, selectEntries+"WHERE id = ?", id)
}

// Twin returns an entry to come that says what e says and is due less than a minute from it, or a zero one.
func (t *Tx) Twin(e *Entry) (Entry, error) {
	return sqlite.One(t.tx, scanEntry, selectEntries+"WHERE NOT done AND due > ? AND due < ? AND kind = ? AND text = ? AND recurrence = ? LIMIT 1",
		e.Due.Add(-time.Minute).UnixMilli(), e.Due.Add(time.Minute).UnixMilli(), e.Kind, e.Text, e.Recurrence)
}

// Entries returns every entry of a kind that has few.
func (t *Tx) Entries(kind string) ([]Entry, error) {
	return sqlite.All(t.tx, scanEntry, selectEntries+"WHERE kind = ? ORDER BY id", kind)
}

// CountToCome returns how many entries of a kind have a time left.
func (t *Tx) CountToCome(kind string) (int, error) {
	return sqlite.One(t.tx, sqlite.Value[int], "SELECT COUNT(*) FROM calendar WHERE kind = ? AND done = 0", kind)
}

// Due returns the first limit entries that are due at now.
func (t *Tx) Due(now time.Time, limit int) ([]Entry, error) {
	return sqlite.All(t.tx, scanEntry, selectEntries+"WHERE NOT done AND due <= ? ORDER BY due, id LIMIT ?", now.UnixMilli(), limit)
}

// Rezone makes each entry that is tied to the clock due when at says that the clock shows its time.
func (t *Tx) Rezone(at func(wall time.Time) time.Time) error {
	all, err := sqlite.All(t.tx, func(row sqlite.Row) (e [3]int64, err error) {
		err = row.Scan(&e[0], &e[1], &e[2])
		return e, err
	}, "SELECT id, due, wall FROM calendar WHERE NOT done AND wall")
	for _, each := range all {
		if due := at(time.UnixMilli(each[2])).UnixMilli(); due != each[1] && err == nil {
			err = t.tx.Exec("UPDATE calendar SET due = ? WHERE id = ?", due, each[0])
		}
	}
	return err
}

// Calendar returns every entry, in the order that they come due.
func (db *DB) Calendar() ([]Entry, error) {
	return sqlite.All(db, scanEntry, selectEntries+"ORDER BY due, id")
}

// ToCome returns the first limit entries that have a time left, in the order that they come due. A limit of -1 is none.
func (db *DB) ToCome(limit int) ([]Entry, error) {
	return sqlite.All(db, scanEntry, selectEntries+"WHERE NOT done ORDER BY due, id LIMIT ?", limit)
}

// CalendarIdle reports whether nothing is to come and no run is live.
func (db *DB) CalendarIdle() (bool, error) {
	return sqlite.One(db, sqlite.Value[bool], "SELECT NOT EXISTS (SELECT 1 FROM calendar WHERE NOT done) AND NOT EXISTS (SELECT 1 FROM calendar_runs WHERE "+liveRun+")")
}

// Webhooks returns her webhooks, oldest first.
func (db *DB) Webhooks() ([]Entry, error) {
	return sqlite.All(db, scanEntry, selectEntries+"WHERE kind = 'webhook' ORDER BY id")
}

// Digests returns what she wrote of the days from first to last, which are written as 2006-01-02.
func (db *DB) Digests(first, last string) ([]Consolidation, error) {
	return sqlite.All(db, func(row sqlite.Row) (c Consolidation, err error) {
		err = row.Scan(&c.Day, &c.Digest)
		return c, err
	}, "SELECT day, group_concat(digest, char(10, 10) ORDER BY id) FROM consolidations WHERE digest != '' AND day BETWEEN ? AND ? GROUP BY day", first, last)
}
