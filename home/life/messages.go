package life

import (
	"cmp"
	"encoding/json"
	"iter"
	"math"
	"slices"
	"time"

	"eternego/home/sqlite"
)

// Role is who a message is from.
type Role string

// The roles.
const (
	Person    Role = "person"
	Assistant Role = "assistant"
	Tool      Role = "tool"   // a call's result
	System    Role = "system" // a reflex, or news of a question that she asked
	Note      Role = "note"   // something that she wrote down; searchable, never in a context
)

// Origin is whose words a message holds, and so how far they are trusted.
type Origin string

// The origins.
const (
	FromPerson  Origin = "person"
	FromPersona Origin = "persona"
	FromOutside Origin = "outside"
)

// Outcome is how a tool call ended.
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Failed  Outcome = "failed"
	Waiting Outcome = "waiting" // for approval
)

// Values of Seq that are no place in her context.
const (
	Inbox = 0  // she has not taken it in yet
	Aside = -1 // it is only for the record
)

// Message is one entry of a thread.
type Message struct {
	ID     int64
	Thread string
	Seq    int64
	Time   time.Time
	Role   Role
	Origin Origin
	Text   string
	Key    string // the sender's id for it
	Detail
}

// Detail is what only some messages have.
type Detail struct {
	Name       string `json:"name,omitempty"`       // of the speaker
	Attached   string `json:"attached,omitempty"`   // outside text that came with the person's words
	Folder     string `json:"folder,omitempty"`     // that the person wrote it in
	Unattended bool   `json:"unattended,omitempty"` // its sender cannot be asked anything
	Background bool   `json:"background,omitempty"` // nobody waits for the work that it begins, which stops at 80% of her budget
	Given      bool   `json:"given,omitempty"`      // an API caller's account of earlier talk; no part of her memory
	Model      string `json:"model,omitempty"`      // to answer it in place of her own
	Fleeting   bool   `json:"fleeting,omitempty"`   // its answer is of use only to a caller that waits
	Refused    bool   `json:"refused,omitempty"`    // her Mind would not take it, so it is never sent again
	Claimed    string `json:"claimed,omitempty"`    // the plugin that took it, or that answered with it, in her place
	Clipped    string `json:"clipped,omitempty"`    // what she sees of a Text too long for her
	Beside     string `json:"beside,omitempty"`     // what realize put beside it
	Marked     bool   `json:"marked,omitempty"`     // Beside holds outside text

	Files    []File `json:"files,omitempty"`
	Replaces int64  `json:"replaces,omitempty"` // the voice note that it is the transcript of
	Expanded bool   `json:"expanded,omitempty"` // what its words refer to is in Beside

	Calls     []Call          `json:"calls,omitempty"`
	Reasoning json.RawMessage `json:"reasoning,omitempty"` // opaque; only its maker can read it
	Report    bool            `json:"report,omitempty"`    // said for her by the engine, with no model
	Cut       bool            `json:"cut,omitempty"`       // she did not get to finish it

	Call    *Call   `json:"call,omitempty"` // that this is the result of
	Outcome Outcome `json:"outcome,omitempty"`
	Changed bool    `json:"changed,omitempty"` // the call may have changed something
	Echo    bool    `json:"echo,omitempty"`    // the result may repeat what she wrote beside outside text
	Loaded  int64   `json:"loaded,omitempty"`  // the Edition of an instruction that the result holds

	Shape string `json:"shape,omitempty"` // the reflex behind a SYSTEM note

	Took   int64   `json:"took,omitempty"` // milliseconds that the Call ran
	Effort *Effort `json:"effort,omitempty"`
}

// Call is her wish to use a tool.
type Call struct {
	ID     string          `json:"id"`
	Name   string          `json:"name"`
	Args   json.RawMessage `json:"args"`
	Broken string          `json:"broken,omitempty"` // why it must not run
}

// Outside reports whether the message brings outside text into a context.
func (m *Message) Outside() bool { return m.Origin == FromOutside || m.Marked }

// Spoken reports whether the message is talk between her and her person.
func (m *Message) Spoken() bool { return m.Text != "" && (m.Role == Person || m.Role == Assistant) }

// Memorable reports whether the message is talk or work that consolidation must read.
func (m *Message) Memorable() bool {
	return !Work(m.Thread) && (m.Call != nil || m.Spoken() && !m.Report && !m.Given && !m.Fed())
}

// memorable is Memorable in SQL.
const memorable = lived + " AND " + notWork + ` AND (role = 'tool' OR role = 'system' AND detail != '' AND detail -> 'call' IS NOT NULL OR
	role IN ('person', 'assistant') AND text != '' AND (detail = '' OR detail -> 'report' IS NULL AND detail -> 'given' IS NULL))`

const selectMessages = "SELECT id, thread, seq, time, role, origin, text, detail FROM messages "

func scanMessage(row sqlite.Row) (m Message, err error) {
	var millis int64
	var detail []byte
	err = row.Scan(&m.ID, &m.Thread, &m.Seq, &millis, &m.Role, &m.Origin, &m.Text, &detail)
	m.Time = time.UnixMilli(millis)
	if err == nil && len(detail) > 0 {
		err = json.Unmarshal(detail, &m.Detail)
	}
	return m, err
}

func (d *Detail) encode() (string, error) {
	data, err := json.Marshal(d)
	if string(data) == "{}" {
		return "", nil
	}
	return string(data), err
}

// Add stores m and sets its ID, and its Time if it has none. If a message with
// m's Key is there already, nothing is stored, m gets that one's ID and fresh is false.
func (t *Tx) Add(m *Message) (fresh bool, err error) {
	if m.Key != "" {
		if m.ID, err = sqlite.One(t.tx, sqlite.Value[int64], "SELECT id FROM messages WHERE key = ?", m.Key); err != nil || m.ID != 0 {
			return false, err
		}
	}
	if m.Time.IsZero() {
		m.Time = time.Now()
	}
	detail, err := m.encode()
	if err != nil {
		return false, err
	}
	m.ID, err = t.tx.Insert("INSERT INTO messages (thread, seq, time, role, origin, text, key, detail) VALUES (?, ?, ?, ?, ?, ?, NULLIF(?, ''), ?)",
		m.Thread, m.Seq, m.Time.UnixMilli(), string(m.Role), string(m.Origin), m.Text, m.Key, detail)
	return err == nil, err
}

// Deliver adds m to its thread's inbox, and if it is fresh she owes the thread a turn.
func (t *Tx) Deliver(m *Message) (fresh bool, err error) {
	m.Seq = Inbox
	if fresh, err = t.Add(m); !fresh {
		return false, err
	}
	return true, t.Owe(m.Thread)
}

// Place stores m at its Seq: a new message whole, one from the inbox with the Detail that it has gained.
func (t *Tx) Place(m *Message) error {
	if m.ID == 0 {
		_, err := t.Add(m)
		return err
	}
	detail, err := m.encode()
	if err != nil {
		return err
	}
	return t.tx.Exec("UPDATE messages SET seq = ?, detail = ? WHERE id = ?", m.Seq, detail, m.ID)
}

// Inbox returns what she has not taken in yet, among the messages after that id.
func (db *DB) Inbox(thread string, after int64) ([]Message, error) {
	return sqlite.All(db, scanMessage, selectMessages+"INDEXED BY messages_by_seq WHERE thread = ? AND seq = 0 AND id > ? ORDER BY id", thread, after)
}

// Context returns what she has taken in after that seq, in the order that she did.
func (db *DB) Context(thread string, after int64) ([]Message, error) {
	return sqlite.All(db, scanMessage, selectMessages+"WHERE thread = ? AND seq > ? ORDER BY seq", thread, after)
}

// Conversation returns the newest limit spoken messages of a thread with
// after < id < before, oldest first. A before of 0 is the present.
func (db *DB) Conversation(thread string, after, before int64, limit int) ([]Message, error) {
	messages, err := sqlite.All(db, scanKeyed, selectKeyed+`INDEXED BY messages_by_thread
		WHERE thread = ? AND id > ? AND id < ? AND role IN ('person', 'assistant') AND text != '' ORDER BY id DESC LIMIT ?`,
		thread, after, cmp.Or(before, math.MaxInt64), limit)
	slices.Reverse(messages)
	return messages, err
}

// Between returns up to limit messages of every thread with after < id <= upTo, in order.
func (db *DB) Between(after, upTo int64, limit int) ([]Message, error) {
	return sqlite.All(db, scanMessage, selectMessages+"WHERE id > ? AND id <= ? ORDER BY id LIMIT ?", after, upTo, limit)
}

// All returns the messages of every thread with after < id <= upTo, in order.
func (db *DB) All(after, upTo int64) iter.Seq2[Message, error] {
	return db.walk("WHERE", Span{after + 1, upTo})
}

// Lived returns the messages of every thread with after < id <= upTo, in order, but for those that she was fed and those of Work.
func (db *DB) Lived(after, upTo int64) iter.Seq2[Message, error] {
	return db.walk("INDEXED BY messages_lived WHERE "+lived+" AND "+notWork+" AND", Span{after + 1, upTo})
}

// walk returns the messages of spans that meet a condition, which ends in WHERE or AND. It reads a page at a time, and an error is the last thing that it yields.
func (db *DB) walk(condition string, spans ...Span) iter.Seq2[Message, error] {
	const page = 100
	query := selectMessages + condition + " id >= ? AND id <= ? ORDER BY id LIMIT ?"
	return func(yield func(Message, error) bool) {
		for _, span := range spans {
			for more := true; more; {
				messages, err := sqlite.All(db, scanMessage, query, span[0], span[1], page)
				if err != nil {
					yield(Message{}, err)
					return
				}
				for _, m := range messages {
					if span[0] = m.ID + 1; !yield(m, nil) {
						return
					}
				}
				more = len(messages) == page
			}
		}
	}
}

// Messages returns those of ids that exist, by id.
func (db *DB) Messages(ids []int64) ([]Message, error) {
	return sqlite.All(db, scanMessage, selectMessages+"WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id", sqlite.JSON(ids))
}

// Fleeting reports whether a thread was begun by a caller that waits for its answer.
func (db *DB) Fleeting(thread string) (bool, error) {
	return sqlite.One(db, sqlite.Value[bool], `SELECT IIF(detail = '', 0, detail -> 'fleeting' IS NOT NULL) FROM messages INDEXED BY messages_by_thread
		WHERE thread = ? AND role = 'person' ORDER BY id DESC LIMIT 1`, thread)
}

// Newest returns the id of the newest message, or 0.
func (db *DB) Newest() (int64, error) {
	return sqlite.One(db, sqlite.Value[int64], "SELECT id FROM messages ORDER BY id DESC LIMIT 1")
}

// NewestBeyond returns the id of the newest message that is not in the context of thread, or 0.
func (db *DB) NewestBeyond(thread Thread) (int64, error) {
	return sqlite.One(db, sqlite.Value[int64],
		"SELECT id FROM messages NOT INDEXED WHERE thread != ? OR (seq != 0 AND seq <= ?) ORDER BY id DESC LIMIT 1", thread.Name, thread.Whole)
}

// Unconsolidated returns the newest memorable message up to that id that she has not consolidated, or a zero Message.
func (db *DB) Unconsolidated(upTo int64) (Message, error) {
	return sqlite.One(db, scanMessage, selectMessages+`INDEXED BY messages_lived WHERE id <= ? AND
		id > COALESCE((SELECT up_to FROM consolidations ORDER BY id DESC LIMIT 1), 0) AND `+memorable+" ORDER BY id DESC LIMIT 1", upTo)
}
