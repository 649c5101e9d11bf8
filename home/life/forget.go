package life

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"sync"
	"time"

	"eternego/home/sqlite"
)

// Gap stands in a message where something was forgotten. It has no letter, so no phrase is found in it.
const Gap = "[…]"

// Phrase is what is to be forgotten.
type Phrase interface {
	Quotes(text string) []string // the sentences that hold it
	Redact(text string) string   // with a Gap for each of those
	Cut(text string) string      // with nothing for them
}

// The kinds of Trace.
const (
	InMessage  = "message"
	InChange   = "change"
	InDigest   = "digest"
	InVersion  = "version"
	InApproval = "approval"
	InContext  = "context" // a stored prompt, a note on unfinished work, or a thread's name
	InOutcome  = "outcome"
	InCalendar = "calendar"
	InFile     = "file"
)

// Trace is one thing that holds a phrase.
type Trace struct {
	Kind   string
	Place  string    // a thread, a file or a day
	Time   time.Time // zero if it has none
	Quotes []string  // the sentences that go
}

// Forgetting is one pass over all of her record. It works a page at a time, so
// its memory is bounded, and one that is interrupted can be run again.
type Forgetting struct {
	Phrase Phrase
	Remove bool // false only looks
	Found  func(Trace)
	// Version returns what is to stay of an earlier version of a file, and the sentences that go.
	Version func(file string, data []byte) (kept []byte, quotes []string)
	// Rewriting is told of messages before they are changed.
	Rewriting func(ids []int64) error
	// Recording deletes a file of her media in which words that go are spoken.
	Recording func(name string) error

	db     *DB
	quotes []string // gathered from the row at hand
}

// Forget makes that pass. No turn may be under way if it removes anything.
func (db *DB) Forget(ctx context.Context, f Forgetting) error {
	f.db = db
	for _, step := range []func(context.Context) error{f.changes, f.messages, f.digests, f.versions, f.approvals, f.outcomes, f.calendar, f.prefixes, f.threads, f.editions, f.proposals} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Purge rewrites the file and empties its log, so that no free space in either holds what was removed.
func (db *DB) Purge() error {
	return db.file.Alone(func() error {
		if err := db.file.Script("VACUUM"); err != nil {
			return err
		}
		flushed, err := db.Flush()
		if err == nil && !flushed {
			err = errors.New("another program is reading " + db.file.Path)
		}
		return err
	})
}

// DropPrefixes has every prompt begun anew, so that no reasoning made under an earlier one is sent again.
func (t *Tx) DropPrefixes() error { return t.tx.Exec("DELETE FROM prefixes") }

// holds reports whether text holds the phrase, and gathers where.
func (f *Forgetting) holds(text string) bool {
	quotes := f.Phrase.Quotes(text)
	f.quotes = append(f.quotes, quotes...)
	return len(quotes) > 0
}

func (f *Forgetting) redact(text string) string {
	if f.holds(text) {
		return f.Phrase.Redact(text)
	}
	return text
}

func (f *Forgetting) cut(text string) string {
	if f.holds(text) {
		return f.Phrase.Cut(text)
	}
	return text
}

// redactJSON reads through escapes, and leaves JSON of the same shape.
func (f *Forgetting) redactJSON(data json.RawMessage) json.RawMessage {
	if len(data) == 0 { // as in most messages
		return data
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	before := len(f.quotes)
	if decoder.Decode(&value) != nil {
		return data
	}
	if value = f.redactValue(value); len(f.quotes) == before {
		return data
	}
	return json.RawMessage(sqlite.JSON(value))
}

func (f *Forgetting) redactValue(value any) any {
	switch value := value.(type) {
	case string:
		return f.redact(value)
	case json.Number:
		if f.holds(string(value)) {
			return Gap
		}
	case []any:
		for i := range value {
			value[i] = f.redactValue(value[i])
		}
	case map[string]any:
		for key, each := range value {
			if value[key] = f.redactValue(each); f.holds(key) {
				delete(value, key)
			}
		}
	}
	return value
}

// found reports the row at hand if it holds the phrase, and says whether it is to be rewritten.
func (f *Forgetting) found(kind, place string, at time.Time) bool {
	quotes := f.quotes
	if f.quotes = nil; len(quotes) > 0 {
		f.Found(Trace{kind, place, at, quotes})
	}
	return len(quotes) > 0 && f.Remove
}

// rewrite is a statement that takes the phrase out of a row.
type rewrite struct {
	query string
	args  []any
}

// visited is a row by its id, and what is to become of it.
type visited struct {
	id       int64
	rewrites []rewrite
}

func (v visited) with(query string, args ...any) visited {
	v.rewrites = append(v.rewrites, rewrite{query, args})
	return v
}

func (f *Forgetting) commit(rows []visited, tell func(ids []int64) error) error {
	var ids []int64
	for _, row := range rows {
		if len(row.rewrites) > 0 {
			ids = append(ids, row.id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	if tell != nil {
		if err := tell(ids); err != nil {
			return err
		}
	}
	return f.db.Write(func(tx *Tx) error {
		for _, row := range rows {
			for _, each := range row.rewrites {
				if err := tx.tx.Exec(each.query, each.args...); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// sweep visits every row that query selects.
func (f *Forgetting) sweep(ctx context.Context, query string, tell func([]int64) error, visit func(sqlite.Row) (visited, error)) error {
	const page = 1000
	for after := int64(math.MinInt64); ctx.Err() == nil; {
		rows, err := sqlite.All(f.db, visit, query+" WHERE rowid > ? ORDER BY rowid LIMIT ?", after, page)
		if err == nil {
			err = f.commit(rows, tell)
		}
		if err != nil || len(rows) < page {
			return err
		}
		after = rows[page-1].id
	}
	return ctx.Err()
}

// messages keeps every row and every call's id and name, so that each call still has its result.
func (f *Forgetting) messages(ctx context.Context) error {
	return f.sweep(ctx, selectMessages, f.Rewriting, func(row sqlite.Row) (visited, error) {
		m, err := scanMessage(row)
		if err != nil {
			return visited{}, err
		}
		words := m.Text
		if m.Role == Note {
			m.Text = f.cut(m.Text)
		} else if m.Text = f.redact(m.Text); f.holds(m.Name) {
			m.Name = ""
		}
		m.Attached, m.Clipped, m.Beside = f.redact(m.Attached), f.redact(m.Clipped), f.redact(m.Beside)
		m.Folder = f.redact(m.Folder)
		for i := range m.Calls {
			f.redactCall(&m.Calls[i])
		}
		if m.Call != nil {
			f.redactCall(m.Call)
		}
		f.redactJSON(m.Reasoning)
		if err := f.files(&m, words); err != nil {
			return visited{}, err
		}
		if !f.found(InMessage, m.Thread, m.Time) {
			return visited{id: m.ID}, nil
		}
		m.Reasoning = nil // it is signed, so it cannot be mended
		detail, err := m.encode()
		return visited{id: m.ID}.with("UPDATE messages SET text = ?, detail = ? WHERE id = ?", m.Text, detail, m.ID), err
	})
}

func (f *Forgetting) redactCall(call *Call) {
	call.Args, call.Broken = f.redactJSON(call.Args), f.redact(call.Broken)
}

// changes cuts lines as their files are cut, so that what is left of a change can still be undone.
func (f *Forgetting) changes(ctx context.Context) error {
	return f.sweep(ctx, selectChanges, nil, func(row sqlite.Row) (visited, error) {
		c, err := scanChange(row)
		v := visited{id: c.ID}
		switch c.Old, c.New = f.cut(c.Old), f.cut(c.New); {
		case !f.found(InChange, c.File, c.Time):
			return v, err
		case c.Old == c.New:
			return v.with("DELETE FROM changes WHERE id = ?", c.ID), err
		}
		return v.with("UPDATE changes SET old = ?, new = ? WHERE id = ?", c.Old, c.New, c.ID), err
	})
}

func (f *Forgetting) digests(ctx context.Context) error {
	return f.sweep(ctx, "SELECT id, time, day, digest FROM consolidations", nil, func(row sqlite.Row) (v visited, err error) {
		var millis int64
		var day, digest string
		err = row.Scan(&v.id, &millis, &day, &digest)
		if digest = f.cut(digest); f.found(InDigest, day, time.UnixMilli(millis)) {
			v = v.with("UPDATE consolidations SET digest = ? WHERE id = ?", digest, v.id)
		}
		return v, err
	})
}

func (f *Forgetting) versions(ctx context.Context) error {
	return f.sweep(ctx, "SELECT id, time, file, data FROM versions", nil, func(row sqlite.Row) (v visited, err error) {
		var millis int64
		var file string
		var data []byte
		err = row.Scan(&v.id, &millis, &file, &data)
		switch data, f.quotes = f.Version(file, data); {
		case !f.found(InVersion, file, time.UnixMilli(millis)):
			return v, err
		case len(data) == 0:
			return v.with("DELETE FROM versions WHERE id = ?", v.id), err
		}
		return v.with("UPDATE versions SET data = ? WHERE id = ?", data, v.id), err
	})
}

// approvals cancels a question whose call has not begun: what is left of it is not what was asked about.
func (f *Forgetting) approvals(ctx context.Context) error {
	return f.sweep(ctx, "SELECT "+approvalColumns+" FROM approvals", nil, func(row sqlite.Row) (visited, error) {
		a, err := scanApproval(row)
		a.Question, a.Args = f.redact(a.Question), f.redactJSON(a.Args)
		for _, need := range a.Needs {
			f.holds(need.Target)
		}
		if !f.found(InApproval, a.Thread, a.Time) {
			return visited{id: a.ID}, err
		}
		return visited{id: a.ID}.with(`UPDATE approvals SET question = ?, args = ?, needs = '[]', task = 0,
			state = IIF(state IN ('open', 'approved'), 'cancelled', state) WHERE id = ?`, a.Question, string(a.Args), a.ID), err
	})
}

func (f *Forgetting) outcomes(ctx context.Context) error {
	return f.sweep(ctx, "SELECT id, time, intention FROM outcomes", nil, func(row sqlite.Row) (v visited, err error) {
		var millis int64
		var intention string
		err = row.Scan(&v.id, &millis, &intention)
		if f.holds(intention); f.found(InOutcome, "meanings", time.UnixMilli(millis)) {
			v = v.with("DELETE FROM outcomes WHERE id = ?", v.id)
		}
		return v, err
	})
}

// calendar deletes an entry whole: what is left of a task is not what was asked for.
func (f *Forgetting) calendar(ctx context.Context) error {
	return f.sweep(ctx, "SELECT id, created, kind, text FROM calendar", nil, func(row sqlite.Row) (v visited, err error) {
		var millis int64
		var kind, text string
		if err = row.Scan(&v.id, &millis, &kind, &text); f.holds(text) {
			f.quotes = []string{text}
		}
		if f.found(InCalendar, kind, time.UnixMilli(millis)) {
			v = v.with("DELETE FROM calendar WHERE id = ?", v.id)
		}
		return v, err
	})
}

func (f *Forgetting) prefixes(ctx context.Context) error {
	return f.sweep(ctx, "SELECT rowid, thread, text FROM prefixes", nil, func(row sqlite.Row) (v visited, err error) {
		var thread, text string
		err = row.Scan(&v.id, &thread, &text)
		if f.holds(text); f.found(InContext, thread, time.Time{}) {
			v = v.with("DELETE FROM prefixes WHERE thread = ?", thread)
		}
		return v, err
	})
}

// threadKind is the part of a thread's name that eternego chose, and goes by.
var threadKind = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + Main + `$|` + Notes + `$|cli:|feed:|` + RunPrefix + `\d+$|` + ErrandPrefix + `[a-z]+:[a-z2-7]+$)`)
})

// threads cuts her notes on unfinished work, and renames a side thread whose name holds the phrase.
func (f *Forgetting) threads(context.Context) error {
	rows, err := sqlite.All(f.db, func(row sqlite.Row) (v visited, err error) {
		var name, carry string
		err = row.Scan(&v.id, &name, &carry)
		carry = f.cut(carry)
		kind := threadKind().FindString(name)
		renamed := f.holds(name[len(kind):])
		if !f.found(InContext, name, time.Time{}) {
			return v, err
		}
		if v = v.with("UPDATE threads SET carry = ? WHERE name = ?", carry, name); renamed {
			anew := fmt.Sprint(kind, Gap, v.id)
			v = v.with("DELETE FROM prefixes WHERE thread = ?", name).
				with("UPDATE threads SET name = ? WHERE name = ?", anew, name).
				with("UPDATE messages SET thread = ? WHERE thread = ?", anew, name).
				with("UPDATE approvals SET thread = ? WHERE thread = ?", anew, name)
		}
		return v, err
	}, "SELECT MIN(id), thread, COALESCE((SELECT carry FROM threads WHERE name = thread), '') FROM messages GROUP BY thread")
	if err != nil {
		return err
	}
	return f.commit(rows, nil)
}
