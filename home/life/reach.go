package life

import (
	"time"

	"eternego/home/sqlite"
)

// longestExposure bounds a stretch that Expose records.
const longestExposure = 25 * time.Hour

// BeginCommand stores m, which names a background command, and records that command as running under m's ID.
func (t *Tx) BeginCommand(m *Message) error {
	m.Seq = Aside
	if _, err := t.Add(m); err != nil {
		return err
	}
	return t.tx.Exec("INSERT INTO running VALUES (?)", m.ID)
}

// EndCommand records that a command runs no more, and reports false if someone else has done so first.
func (t *Tx) EndCommand(id int64) (bool, error) {
	return sqlite.One(t.tx, sqlite.Value[bool], "DELETE FROM running WHERE message = ? RETURNING 1", id)
}

// Commands returns the messages of the commands that are recorded as running.
func (db *DB) Commands() ([]Message, error) {
	return sqlite.All(db, scanMessage, selectMessages+"WHERE id IN (SELECT message FROM running) ORDER BY id")
}

// Expose records that files changed between two times may hold outside text. With the same beginning, it moves the end.
func (t *Tx) Expose(began, ended time.Time) error {
	const lag = 20 * time.Millisecond // the clock that stamps files ticks more coarsely
	return t.tx.Exec("INSERT OR REPLACE INTO exposures VALUES (?, ?)", began.Add(-lag).UnixMicro(), ended.UnixMicro())
}

// Exposed reports whether a time lies in a stretch that Expose recorded.
func (db *DB) Exposed(at time.Time) (bool, error) {
	return sqlite.One(db, sqlite.Value[bool], "SELECT 1 FROM exposures WHERE began BETWEEN ?1 AND ?2 AND ended >= ?2 LIMIT 1",
		at.Add(-longestExposure).UnixMicro(), at.UnixMicro())
}

// EverExposed reports whether Expose has recorded anything.
func (db *DB) EverExposed() (bool, error) {
	return sqlite.One(db, sqlite.Value[bool], "SELECT 1 FROM exposures LIMIT 1")
}

// Exposures returns the beginning and the end of each stretch that Expose recorded.
func (db *DB) Exposures() ([][2]time.Time, error) {
	return sqlite.All(db, func(row sqlite.Row) ([2]time.Time, error) {
		var began, ended int64
		err := row.Scan(&began, &ended)
		return [2]time.Time{time.UnixMicro(began), time.UnixMicro(ended)}, err
	}, "SELECT began, ended FROM exposures")
}
