package life

import (
	"time"

	"eternego/home/sqlite"
)

// Stamp is the layout of what tells a fresh thread's name from that of the thread before it.
const Stamp = ":20060102-150405"

// Lately is a thread and the last thing said in it.
type Lately struct {
	Name string    `json:"name"`
	Time time.Time `json:"time"`
	Said string    `json:"said" doc:"The start of the last message."`
}

func scanLately(row sqlite.Row) (l Lately, err error) {
	var millis int64
	err = row.Scan(&l.Name, &millis, &l.Said)
	l.Time = time.UnixMilli(millis)
	return l, err
}

// Threads returns the limit threads that were talked in last, but for those of single API calls and of Work.
func (db *DB) Threads(limit int) ([]Lately, error) {
	return sqlite.All(db, scanLately, `SELECT name, time, substr(text, 1, 200) FROM threads JOIN messages ON id = (SELECT id FROM messages INDEXED BY messages_by_thread
		WHERE thread = name AND role IN ('person', 'assistant') AND text != '' ORDER BY id DESC LIMIT 1)
		WHERE name NOT GLOB 'api:*' AND `+notWork+` AND name NOT GLOB ? ORDER BY id DESC LIMIT ?`, FedPrefix+"*", limit)
}

// Latest returns the newest thread whose name is stem and a Stamp, or else stem.
func (db *DB) Latest(stem string) (string, error) {
	return sqlite.One(db, sqlite.Value[string], `SELECT COALESCE(max(name), ?1) FROM threads WHERE name > ?1 || ':' AND name < ?1 || ';' AND
		substr(name, length(?1) + 2) GLOB '[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]-[0-9][0-9][0-9][0-9][0-9][0-9]'`, stem)
}

// Begin records a thread in which nothing has been said yet.
func (t *Tx) Begin(thread string) error {
	return t.tx.Exec("INSERT OR IGNORE INTO threads (name) VALUES (?)", thread)
}
