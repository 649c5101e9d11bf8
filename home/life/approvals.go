package life

import (
	"encoding/json"
	"time"

	"eternego/home/sqlite"
)

// Grant is one thing that she may be allowed: a kind, and a folder, host or power.
type Grant struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`
}

// ApprovalState is how far a question has come.
type ApprovalState string

// A question is open, then either approved, running and done, or closed in one of the other ways.
const (
	Asked     ApprovalState = "open"
	Approved  ApprovalState = "approved"
	Running   ApprovalState = "running"
	Done      ApprovalState = "done"
	Denied    ApprovalState = "denied"
	Lapsed    ApprovalState = "lapsed"
	Cancelled ApprovalState = "cancelled"
)

// Approval is a question to the person about one exact call.
type Approval struct {
	ID       int64           `json:"id"`
	Thread   string          `json:"thread"`
	Time     time.Time       `json:"time"`
	Tool     string          `json:"tool"`
	Args     json.RawMessage `json:"args"`
	Question string          `json:"question"`
	Needs    []Grant         `json:"needs"`
	State    ApprovalState   `json:"state"`
	Task     bool            `json:"-"` // Needs are granted until the task ends
}

// live repeats the condition of the index approvals_live, so that SQLite uses it.
const live = "(state IN ('open', 'approved', 'running') OR task)"

const (
	approvalColumns = "id, thread, time, tool, args, question, needs, state, task"
	selectApprovals = "SELECT " + approvalColumns + " FROM approvals WHERE " + live
)

func scanApproval(row sqlite.Row) (a Approval, err error) {
	var millis int64
	var needs []byte
	if err := row.Scan(&a.ID, &a.Thread, &millis, &a.Tool, (*[]byte)(&a.Args), &a.Question, &needs, &a.State, &a.Task); err != nil {
		return a, err
	}
	a.Time = time.UnixMilli(millis)
	err = json.Unmarshal(needs, &a.Needs)
	return a, err
}

// Approvals returns a thread's questions that are not over, or whose grant still holds.
func (db *DB) Approvals(thread string) ([]Approval, error) {
	return sqlite.All(db, scanApproval, selectApprovals+" AND thread = ? ORDER BY id", thread)
}

// Questions returns the open questions of every thread, oldest first.
func (db *DB) Questions() ([]Approval, error) {
	return sqlite.All(db, scanApproval, selectApprovals+" AND state = 'open' ORDER BY +id")
}

// Ask stores a as an open question and sets its ID.
func (t *Tx) Ask(a *Approval) (err error) {
	a.Time, a.State = time.Now(), Asked
	a.ID, err = t.tx.Insert("INSERT INTO approvals (thread, time, tool, args, question, needs, state) VALUES (?, ?, ?, ?, ?, ?, 'open')",
		a.Thread, a.Time.UnixMilli(), a.Tool, string(a.Args), a.Question, sqlite.JSON(a.Needs))
	return err
}

// Advance moves a to another state, and reports false if someone else has moved it first.
func (t *Tx) Advance(a *Approval, to ApprovalState) (bool, error) {
	moved, err := sqlite.One(t.tx, sqlite.Value[bool],
		"UPDATE approvals SET state = ?, task = ? WHERE id = ? AND state = ? RETURNING 1", string(to), a.Task, a.ID, string(a.State))
	if moved {
		a.State = to
	}
	return moved, err
}

// CancelQuestions closes a thread's questions whose calls have not begun, and returns them.
func (t *Tx) CancelQuestions(thread string) ([]Approval, error) {
	return sqlite.All(t.tx, scanApproval, "UPDATE approvals SET state = 'cancelled', task = 0 WHERE "+live+
		" AND thread = ? AND state IN ('open', 'approved') RETURNING "+approvalColumns, thread)
}
