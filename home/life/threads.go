package life

import "eternego/home/sqlite"

// Main is her one continuous conversation with her person.
const Main = "main"

// Thread is where a thread's context begins. After Tail it holds plain talk, after Whole everything.
type Thread struct {
	Name        string
	Busy        bool
	Tail, Whole int64
	Carry       string // unfinished work from before Whole
	Model       string // that her person has named for it
	Tier        string // that her person has named for its next turn
}

// Spares reports whether recall should not bring m into the thread's context: all of it is there or about to be, or her Mind refused it.
func (t Thread) Spares(m *Message) bool {
	return m.Refused || m.Thread == t.Name && m.Clipped == "" && (m.Seq == Inbox || m.Seq > t.Whole || m.Seq > t.Tail && m.Attached == "")
}

// Thread returns the thread of that name, new or not.
func (db *DB) Thread(name string) (Thread, error) {
	thread, err := sqlite.One(db, func(row sqlite.Row) (t Thread, err error) {
		err = row.Scan(&t.Busy, &t.Tail, &t.Whole, &t.Carry, &t.Model, &t.Tier)
		return t, err
	}, "SELECT busy, tail, whole, carry, model, tier FROM threads WHERE name = ?", name)
	thread.Name = name
	return thread, err
}

// UseModel names the model of a thread; "" is her own.
func (t *Tx) UseModel(thread, model string) error {
	return t.tx.Exec("INSERT INTO threads (name, model) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET model = ?2", thread, model)
}

// UseTier names the tier of a thread's next turn; "" is none.
func (t *Tx) UseTier(thread, tier string) error {
	return t.tx.Exec("INSERT INTO threads (name, tier) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET tier = ?2", thread, tier)
}

// Owed lists the threads that she owes a turn.
func (db *DB) Owed() ([]string, error) {
	return sqlite.All(db, sqlite.Value[string], "SELECT name FROM threads WHERE busy")
}

// Owe records that she owes thread a turn. Restarts are counted anew, so that no fresh message is given up for them.
func (t *Tx) Owe(thread string) error {
	return t.tx.Exec("INSERT INTO threads (name, busy) VALUES (?, 1) ON CONFLICT DO UPDATE SET busy = 1, resumes = 0", thread)
}

// Settle ends a turn. She still owes another if something has arrived
// meanwhile, and what was granted for the task lasts while a question is open.
func (t *Tx) Settle(thread string) error {
	err := t.tx.Exec(`UPDATE threads SET busy =
		EXISTS (SELECT 1 FROM messages WHERE thread = ?1 AND seq = 0 AND role != 'assistant') OR
		EXISTS (SELECT 1 FROM approvals WHERE thread = ?1 AND `+live+` AND state = 'approved') WHERE name = ?1`, thread)
	if err != nil {
		return err
	}
	return t.tx.Exec(`UPDATE approvals SET task = 0 WHERE thread = ?1 AND `+live+` AND task AND NOT EXISTS
		(SELECT 1 FROM approvals WHERE thread = ?1 AND `+live+` AND state IN ('open', 'approved'))`, thread)
}

// Resumed counts one more restart in the middle of a thread's turn, and returns the count.
func (t *Tx) Resumed(thread string) (int, error) {
	return sqlite.One(t.tx, sqlite.Value[int], "UPDATE threads SET resumes = resumes + 1 WHERE name = ? RETURNING resumes", thread)
}

// Progressed sets the count of restarts back to nothing.
func (t *Tx) Progressed(thread string) error {
	return t.tx.Exec("UPDATE threads SET resumes = 0 WHERE name = ? AND resumes", thread)
}

// Uncleared lists the threads whose contexts hold more than plain talk.
func (db *DB) Uncleared() ([]string, error) {
	return sqlite.All(db, sqlite.Value[string], "SELECT name FROM threads WHERE EXISTS (SELECT 1 FROM messages WHERE thread = name AND seq > whole AND "+notWork+")")
}

// Carry stores her note on a thread's unfinished work.
func (t *Tx) Carry(thread, note string) error {
	return t.tx.Exec("UPDATE threads SET carry = ? WHERE name = ?", note, thread)
}

// Clear moves the beginning of a thread's context.
func (t *Tx) Clear(thread Thread) error {
	err := t.tx.Exec("UPDATE threads SET tail = ?, whole = ? WHERE name = ?", thread.Tail, thread.Whole, thread.Name)
	if err != nil {
		return err
	}
	return t.tx.Exec("DELETE FROM prefixes WHERE thread = ?", thread.Name)
}

// Abandon cancels every open question and unfinished turn, so that a copy of
// her does nothing that the original may have done already. No word is dropped.
func (t *Tx) Abandon() error {
	return t.tx.Script(`
		UPDATE approvals SET task = 0, state = IIF(state IN ('open', 'approved', 'running'), 'cancelled', state) WHERE ` + live + `;
		UPDATE messages SET seq = -1 WHERE seq = 0 AND thread IN (SELECT name FROM threads WHERE busy);
		UPDATE threads SET busy = 0, resumes = 0 WHERE busy;
		DELETE FROM prefixes`)
}

// Prefix is the start of a thread's prompt, kept so that it stays the same from call to call.
type Prefix struct {
	Text  string
	Basis string // a digest of the files and tools that it is still good for
	Since int64  // reasoning up to this seq was made under another prefix
}

// Prefix returns a thread's prefix, or a zero one.
func (db *DB) Prefix(thread string) (Prefix, error) {
	return sqlite.One(db, func(row sqlite.Row) (p Prefix, err error) {
		err = row.Scan(&p.Text, &p.Basis, &p.Since)
		return p, err
	}, "SELECT text, basis, since FROM prefixes WHERE thread = ?", thread)
}

// SetPrefix stores a thread's prefix.
func (t *Tx) SetPrefix(thread string, p Prefix) error {
	return t.tx.Exec("INSERT OR REPLACE INTO prefixes VALUES (?, ?, ?, ?)", thread, p.Text, p.Basis, p.Since)
}
