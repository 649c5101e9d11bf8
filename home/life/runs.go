package life

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"eternego/home/sqlite"
)

// RunPrefix starts the name of the thread of each run of scheduled work.
const RunPrefix = "calendar:"

// Scheduled reports whether a thread is that of a run of scheduled work. Its news is told in main.
func Scheduled(thread string) bool { return strings.HasPrefix(thread, RunPrefix) }

// The shapes of what her calendar tells her person.
const (
	ToldReminder = "reminder"
	ToldNews     = "news"     // her own words at the end of a run
	ToldCalendar = "calendar" // about an entry or a run
)

// RunState is how far a run has come.
type RunState string

// A run of work is live in the first four states, and ends in one of the others.
const (
	RunQueued    RunState = "queued"
	RunRunning   RunState = "running"
	RunWaiting   RunState = "waiting" // for approval
	RunRetrying  RunState = "retrying"
	RunSent      RunState = "sent"     // a reminder
	RunReported  RunState = "reported" // she had news
	RunQuiet     RunState = "quiet"    // she had none
	RunFailed    RunState = "failed"
	RunSkipped   RunState = "skipped"
	RunCancelled RunState = "cancelled"
)

// liveRun repeats the condition of the index calendar_runs_live, so that SQLite uses it.
const liveRun = "state IN ('queued', 'running', 'waiting', 'retrying')"

// Run is what came of one time that an entry was due.
type Run struct {
	ID, Entry int64
	Due       time.Time
	Time      time.Time // when it came into its state
	State     RunState
	Skipped   int // how many times a skip stands for; Due is the first of them
	Tries     int
	Said      int64 // the message that tells what came of it
}

// Thread is where she does its work.
func (r *Run) Thread() string { return RunPrefix + strconv.FormatInt(r.ID, 10) }

const runColumns = "r.id, r.entry, r.due, r.time, r.state, r.skipped, r.tries, r.said"

func (r *Run) scan(row sqlite.Row, more ...any) error {
	var due, millis int64
	err := row.Scan(append([]any{&r.ID, &r.Entry, &due, &millis, &r.State, &r.Skipped, &r.Tries, &r.Said}, more...)...)
	r.Due, r.Time = time.UnixMilli(due), time.UnixMilli(millis)
	return err
}

// SaveRun stores r, and gives a new one its ID.
func (t *Tx) SaveRun(r *Run) (err error) {
	r.ID, err = t.tx.Insert("INSERT OR REPLACE INTO calendar_runs VALUES (NULLIF(?, 0), ?, ?, ?, ?, ?, ?, ?)",
		r.ID, r.Entry, r.Due.UnixMilli(), r.Time.UnixMilli(), string(r.State), r.Skipped, r.Tries, r.Said)
	return err
}

// LiveRuns returns the runs that have not ended, oldest first.
func (t *Tx) LiveRuns() ([]Run, error) {
	return sqlite.All(t.tx, func(row sqlite.Row) (r Run, err error) {
		err = r.scan(row)
		return r, err
	}, "SELECT "+runColumns+" FROM calendar_runs r INDEXED BY calendar_runs_live WHERE "+liveRun+" ORDER BY id")
}

// RunsSince counts the runs of an entry that were due after that time.
func (t *Tx) RunsSince(entry int64, since time.Time) (int, error) {
	return sqlite.One(t.tx, sqlite.Value[int], "SELECT COUNT(*) FROM calendar_runs INDEXED BY calendar_runs_by_due WHERE due > ? AND entry = ?", since.UnixMilli(), entry)
}

// Failing reports whether the last run of an entry that got anywhere failed.
func (t *Tx) Failing(entry int64) (bool, error) {
	return sqlite.One(t.tx, sqlite.Value[bool],
		"SELECT state = 'failed' FROM calendar_runs WHERE entry = ? AND state IN ('failed', 'quiet', 'reported') ORDER BY id DESC LIMIT 1", entry)
}

// Reported returns the newest limit pieces of news that came of an entry, oldest first.
func (t *Tx) Reported(entry int64, limit int) ([]Message, error) {
	return sqlite.All(t.tx, scanMessage, selectMessages+`WHERE id IN
		(SELECT said FROM calendar_runs WHERE entry = ? AND state = 'reported' ORDER BY id DESC LIMIT ?) ORDER BY id`, entry, limit)
}

// Progress is all that the record holds of a run's thread.
type Progress struct {
	Busy      bool
	Messages  []Message  // in the order that they were stored, whether or not she has taken them in
	Questions []Approval // that are open
}

// Progress returns how far the work in a thread has come. While she owes it a turn, that is all that it says.
func (t *Tx) Progress(thread string) (p Progress, err error) {
	if p.Busy, err = sqlite.One(t.tx, sqlite.Value[bool], "SELECT busy FROM threads WHERE name = ?", thread); err != nil || p.Busy {
		return p, err
	}
	if p.Messages, err = sqlite.All(t.tx, scanMessage, selectMessages+"INDEXED BY messages_by_thread WHERE thread = ? ORDER BY id", thread); err != nil {
		return p, err
	}
	p.Questions, err = sqlite.All(t.tx, scanApproval, selectApprovals+" AND thread = ? AND state = 'open' ORDER BY id", thread)
	return p, err
}

// LastTalk returns the newest limit messages of her conversation with her person, oldest first.
func (t *Tx) LastTalk(limit int) ([]Message, error) {
	talk, err := sqlite.All(t.tx, scanMessage, selectMessages+`INDEXED BY messages_by_thread
		WHERE thread = 'main' AND role IN ('person', 'assistant') AND text != '' ORDER BY id DESC LIMIT ?`, limit)
	slices.Reverse(talk)
	return slices.DeleteFunc(talk, func(m Message) bool { return m.Refused }), err
}

// Marked reports whether the context of a thread holds outside text.
func (t *Tx) Marked(thread string) (bool, error) {
	return sqlite.One(t.tx, sqlite.Value[bool], `SELECT 1 FROM messages WHERE thread = ?1 AND seq > (SELECT whole FROM threads WHERE name = ?1)
		AND (origin = 'outside' OR detail != '' AND detail ->> 'marked') LIMIT 1`, thread)
}

// Has reports whether there is a message with that Key.
func (t *Tx) Has(key string) (bool, error) {
	return sqlite.One(t.tx, sqlite.Value[bool], "SELECT 1 FROM messages WHERE key = ?", key)
}

// CloseThread drops what only another turn in a thread would need. Its messages stay.
func (t *Tx) CloseThread(thread string) error {
	if err := t.tx.Exec("DELETE FROM threads WHERE name = ?", thread); err != nil {
		return err
	}
	return t.tx.Exec("DELETE FROM prefixes WHERE thread = ?", thread)
}

// Thin leaves only the newest keep reports of a shape in main's inbox, so that a long absence does not flood her context.
// The others stay in the conversation.
func (t *Tx) Thin(shape string, keep int) error {
	return t.tx.Exec(`UPDATE messages SET seq = -1 WHERE id IN (SELECT id FROM messages INDEXED BY messages_by_seq
		WHERE thread = 'main' AND seq = 0 AND role = 'assistant' AND detail != '' AND detail ->> 'shape' = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`, shape, keep)
}

const restoredMark = "restored"

// Restored cancels the runs that had not ended when her diary was written, and records that the work due until now may have been done.
func (t *Tx) Restored(now time.Time) error {
	if err := t.tx.Exec("UPDATE calendar_runs SET state = 'cancelled' WHERE " + liveRun); err != nil {
		return err
	}
	if err := t.tx.Exec("DELETE FROM channels"); err != nil { // what waited to be sent may have been
		return err
	}
	return t.SetMark(restoredMark, now.UnixMilli())
}

// RestoredAt returns when she last came back from her diary.
func (t *Tx) RestoredAt() (time.Time, error) {
	millis, err := sqlite.One(t.tx, sqlite.Value[int64], "SELECT value FROM marks WHERE name = ?", restoredMark)
	return time.UnixMilli(millis), err
}

// Past is a run with its entry's kind and text, and the text of the message that tells of it.
type Past struct {
	Run
	Kind, Text, Result string
}

// Runs returns the newest limit runs that were due from start until before end, oldest first. An entry of 0 is every entry.
func (db *DB) Runs(entry int64, start, end time.Time, limit int) ([]Past, error) {
	all, err := sqlite.All(db, func(row sqlite.Row) (p Past, err error) {
		err = p.scan(row, &p.Kind, &p.Text, &p.Result)
		return p, err
	}, "SELECT "+runColumns+`, c.kind, c.text, COALESCE((SELECT text FROM messages WHERE id = r.said), '')
		FROM calendar_runs r JOIN calendar c ON c.id = r.entry WHERE r.due >= ?2 AND r.due < ?3 AND ?1 IN (0, r.entry) ORDER BY r.due DESC, r.id DESC LIMIT ?4`,
		entry, start.UnixMilli(), end.UnixMilli(), limit)
	slices.Reverse(all)
	return all, err
}

// LastStates returns the state of the newest run of each entry that has a time left and has had one.
func (db *DB) LastStates() (map[int64]RunState, error) {
	states := map[int64]RunState{}
	_, err := sqlite.All(db, func(row sqlite.Row) (entry int64, err error) {
		var state RunState
		err = row.Scan(&entry, &state)
		states[entry] = state
		return entry, err
	}, `SELECT entry, state FROM calendar_runs WHERE id IN
		(SELECT (SELECT MAX(id) FROM calendar_runs WHERE entry = c.id) FROM calendar c WHERE NOT done AND kind != 'reminder')`)
	return states, err
}
