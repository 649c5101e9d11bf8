package life

import (
	"encoding/json"
	"time"

	"eternego/home/sqlite"
)

// Place reads into place how far a bot has carried her conversation. It is left as it is for a new bot.
func (db *DB) Place(bot string, place any) error {
	kept, err := sqlite.One(db, sqlite.Value[string], "SELECT place FROM channels WHERE bot = ?", bot)
	if err != nil || kept == "" {
		return err
	}
	return json.Unmarshal([]byte(kept), place)
}

// SetPlace keeps how far a bot has carried her conversation.
func (t *Tx) SetPlace(bot string, place any) error {
	return t.tx.Exec("INSERT OR REPLACE INTO channels VALUES (?, ?)", bot, sqlite.JSON(place))
}

// Outbox returns up to limit of the things that she has said in main after that id, in order, with their keys.
func (db *DB) Outbox(after int64, limit int) ([]Message, error) {
	return sqlite.All(db, scanKeyed, selectKeyed+`INDEXED BY messages_by_thread
		WHERE thread = 'main' AND id > ? AND role = 'assistant' AND text != '' ORDER BY id LIMIT ?`, after, limit)
}

const selectKeyed = "SELECT id, thread, seq, time, role, origin, text, detail, COALESCE(key, '') FROM messages "

func scanKeyed(row sqlite.Row) (Message, error) {
	var key string
	m, err := scanMessage(keyed{row, &key})
	m.Key = key
	return m, err
}

// keyed is a row with one more column than its reader knows.
type keyed struct {
	sqlite.Row
	key *string
}

func (k keyed) Scan(into ...any) error { return k.Row.Scan(append(into, k.key)...) }

// LastSpoken returns the ID, Key and Text of her person's last message in main before that id.
func (db *DB) LastSpoken(before int64) (Message, error) {
	return sqlite.One(db, func(row sqlite.Row) (m Message, err error) {
		err = row.Scan(&m.ID, &m.Key, &m.Text)
		return m, err
	}, `SELECT id, COALESCE(key, ''), text FROM messages INDEXED BY messages_by_thread
		WHERE thread = 'main' AND id < ? AND role = 'person' ORDER BY id DESC LIMIT 1`, before)
}

// NewestBefore returns the id of the newest message that is older than t, or 0.
func (db *DB) NewestBefore(t time.Time) (int64, error) {
	return sqlite.One(db, sqlite.Value[int64], "SELECT id FROM messages WHERE time < ? OR time > ? ORDER BY id DESC LIMIT 1",
		t.UnixMilli(), time.Now().Add(time.Minute).UnixMilli()) // one from the future came before the clock went back
}

// RestoredAt returns when she last came back from her diary, or a zero time.
func (db *DB) RestoredAt() (time.Time, error) {
	millis, err := db.Mark(restoredMark)
	if millis == 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(millis), err
}

// Holds reports whether a message with that key is stored.
func (db *DB) Holds(key string) (bool, error) {
	return sqlite.One(db, sqlite.Value[bool], "SELECT 1 FROM messages WHERE key = ?", key)
}

// Approval returns the question with that id in any state, or a zero one.
func (db *DB) Approval(id int64) (Approval, error) {
	return sqlite.One(db, scanApproval, "SELECT "+approvalColumns+" FROM approvals WHERE id = ?", id)
}
