package life

import (
	"strings"

	"eternego/home/sqlite"
)

// ErrandPrefix starts the name of the thread of each errand. Its kind and a random word follow.
const ErrandPrefix = "errand:"

// The kinds of errand, by who asks.
const (
	ForBoard     = "board"
	ForPersona   = "delegated"
	ForClient    = "mcp"
	ForDashboard = "dashboard"
)

// ToldBoard is the shape of her news that a todo is handed back.
const ToldBoard = "board"

// Errand reports whether a thread holds work that something other than her person asked of her.
func Errand(thread string) bool { return strings.HasPrefix(thread, ErrandPrefix) }

// ErrandKind returns the kind of an errand's thread, and "" for any other.
func ErrandKind(thread string) string {
	if !Errand(thread) {
		return ""
	}
	kind, _, _ := strings.Cut(thread[len(ErrandPrefix):], ":")
	return kind
}

// Work reports whether a thread is scheduled work or an errand. Such a thread is a record of
// work and no part of her memory: it is never consolidated, archived or searched.
func Work(thread string) bool { return Scheduled(thread) || Errand(thread) }

// Occasion says what the work of such a thread is, in her words.
func Occasion(thread string) string {
	switch ErrandKind(thread) {
	case ForBoard:
		return "a todo on the board"
	case ForPersona:
		return "work that another persona gave me"
	case ForClient:
		return "a question from another assistant"
	case ForDashboard:
		return "a panel of a dashboard"
	}
	return "work in my calendar"
}

// notWork is the opposite of Work in SQL.
const notWork = "thread NOT GLOB '" + RunPrefix + "*' AND thread NOT GLOB '" + ErrandPrefix + "*'"

// Opening reports whether the message begins work. It stands where her person's words would, and is not theirs.
func (m *Message) Opening() bool { return m.Role == Person && m.Origin != FromPerson && Work(m.Thread) }

// Errands returns the newest limit errands, each with the start of what was asked.
func (db *DB) Errands(limit int) ([]Lately, error) {
	return sqlite.All(db, scanLately, `SELECT thread, time, substr(text, 1, 200) FROM messages WHERE id IN (
		SELECT id FROM threads CROSS JOIN messages INDEXED BY messages_by_seq ON thread = name AND seq = 1
		WHERE name > ?1 AND name < ?1 || '~' ORDER BY id DESC LIMIT ?2) ORDER BY id DESC`, ErrandPrefix, limit)
}

// Outstanding reports, as of one moment, whether she owes a thread a turn, and its oldest open question if it has one.
func (db *DB) Outstanding(thread string) (owed bool, question string, err error) {
	_, err = sqlite.One(db, func(row sqlite.Row) (struct{}, error) { return struct{}{}, row.Scan(&owed, &question) },
		`SELECT busy, COALESCE((SELECT question FROM approvals WHERE thread = ?1 AND `+live+` AND state = 'open' ORDER BY id LIMIT 1), '')
		FROM threads WHERE name = ?1`, thread)
	return owed, question, err
}
