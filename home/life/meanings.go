package life

import (
	"context"
	"slices"
	"time"

	"eternego/home/sqlite"
)

// Edition is one wording of an instruction.
type Edition struct {
	ID        int64
	Time      time.Time
	Name      string // shared by all the editions of an instruction
	Intention string
	Text      string
	Cause     string
	Hers      bool
	Trial     string
}

const selectEditions = "SELECT id, time, name, intention, text, cause, hers, trial FROM editions "

func scanEdition(row sqlite.Row) (e Edition, err error) {
	var millis int64
	err = row.Scan(&e.ID, &millis, &e.Name, &e.Intention, &e.Text, &e.Cause, &e.Hers, &e.Trial)
	e.Time = time.UnixMilli(millis)
	return e, err
}

// Editions returns those of an instruction, oldest first.
func (db *DB) Editions(name string) ([]Edition, error) {
	return sqlite.All(db, scanEdition, selectEditions+"WHERE name = ? ORDER BY id", name)
}

// LatestEdition returns the newest edition of an instruction, or a zero one.
func (db *DB) LatestEdition(name string) (Edition, error) {
	return sqlite.One(db, scanEdition, selectEditions+"WHERE name = ? ORDER BY id DESC LIMIT 1", name)
}

// EditionOf returns the name and intention of the instruction that an edition belongs to; they are empty if it is forgotten.
func (db *DB) EditionOf(id int64) (Edition, error) {
	return sqlite.One(db, func(row sqlite.Row) (e Edition, err error) {
		err = row.Scan(&e.ID, &e.Name, &e.Intention)
		return e, err
	}, "SELECT id, name, intention FROM editions WHERE id = ?", id)
}

// Publish stores e and sets its ID and Time. Uses from before editions were kept become its own if they have its digest.
func (t *Tx) Publish(e *Edition, digest string) (err error) {
	e.Time = time.Now()
	e.ID, err = t.tx.Insert("INSERT INTO editions (time, name, intention, text, cause, hers, trial) VALUES (?, ?, ?, ?, ?, ?, ?)",
		e.Time.UnixMilli(), e.Name, e.Intention, e.Text, e.Cause, e.Hers, e.Trial)
	if err != nil {
		return err
	}
	return t.tx.Exec("UPDATE outcomes SET edition = ? WHERE edition = 0 AND intention = ? AND version = ?", e.ID, e.Intention, digest)
}

// SetTrial records how the probation of an edition ended.
func (t *Tx) SetTrial(edition int64, trial string) error {
	return t.tx.Exec("UPDATE editions SET trial = ? WHERE id = ?", trial, edition)
}

// Use is how one piece of work went: a use of an instruction, or with no Intention, a task done without one.
type Use struct {
	ID              int64
	Time            time.Time
	Intention       string
	Edition         int64
	Calls, Failures int
	Finished        bool
	Began, Ended    int64 // the ids of the messages that hold it
	Marked          bool
}

const selectUses = "SELECT id, time, intention, edition, calls, failures, finished, began, ended, marked FROM outcomes "

func scanUse(row sqlite.Row) (u Use, err error) {
	var millis int64
	err = row.Scan(&u.ID, &millis, &u.Intention, &u.Edition, &u.Calls, &u.Failures, &u.Finished, &u.Began, &u.Ended, &u.Marked)
	u.Time = time.UnixMilli(millis)
	return u, err
}

// RecordUse stores u.
func (t *Tx) RecordUse(u Use) error {
	return t.tx.Exec("INSERT INTO outcomes (time, intention, version, edition, calls, failures, finished, began, ended, marked) VALUES (?, ?, '', ?, ?, ?, ?, ?, ?, ?)",
		time.Now().UnixMilli(), u.Intention, u.Edition, u.Calls, u.Failures, u.Finished, u.Began, u.Ended, u.Marked)
}

// Uses returns how the uses of an instruction went, oldest first.
func (db *DB) Uses(intention string) ([]Use, error) {
	return sqlite.All(db, scanUse, selectUses+"WHERE intention = ? ORDER BY id", intention)
}

// UsesOf returns how the uses of an edition went, oldest first.
func (db *DB) UsesOf(edition int64) ([]Use, error) {
	return sqlite.All(db, scanUse, selectUses+"WHERE edition = ? ORDER BY id", edition)
}

// RecentUses returns the newest limit pieces of work of any kind, oldest first.
func (db *DB) RecentUses(limit int) ([]Use, error) {
	uses, err := sqlite.All(db, scanUse, selectUses+"ORDER BY id DESC LIMIT ?", limit)
	slices.Reverse(uses)
	return uses, err
}

// Work returns the first limit messages of a use, from its own thread.
func (db *DB) Work(u Use, limit int) ([]Message, error) {
	return sqlite.All(db, scanMessage, selectMessages+`INDEXED BY messages_by_thread
		WHERE thread = (SELECT thread FROM messages WHERE id = ?1) AND id >= ?1 AND id <= ?2 AND seq > 0 ORDER BY id LIMIT ?3`, u.Began, u.Ended, limit)
}

// The states of a Proposal.
const (
	Proposed  = "open"
	Accepted  = "accepted"
	Rejected  = "rejected"
	Overtaken = "overtaken" // the instruction changed first
)

// Proposal is a change to an instruction that does nothing until her person accepts it.
type Proposal struct {
	ID        int64
	Time      time.Time
	Name      string
	Intention string
	Base      int64 // the edition that it replaces; 0 for a new instruction
	Text      string
	Lesson    string
	Cause     string
	Reason    string
	Marked    bool // it was written with outside text before her
	State     string
}

const selectProposals = "SELECT id, time, name, intention, base, text, lesson, cause, reason, marked, state FROM proposals "

func scanProposal(row sqlite.Row) (p Proposal, err error) {
	var millis int64
	err = row.Scan(&p.ID, &millis, &p.Name, &p.Intention, &p.Base, &p.Text, &p.Lesson, &p.Cause, &p.Reason, &p.Marked, &p.State)
	p.Time = time.UnixMilli(millis)
	return p, err
}

// Proposals returns those in any of states, oldest first.
func (db *DB) Proposals(states ...string) ([]Proposal, error) {
	return sqlite.All(db, scanProposal, selectProposals+"WHERE state IN (SELECT value FROM json_each(?)) ORDER BY id", sqlite.JSON(states))
}

// Proposal returns the one with that id, or a zero one.
func (db *DB) Proposal(id int64) (Proposal, error) {
	return sqlite.One(db, scanProposal, selectProposals+"WHERE id = ?", id)
}

// Propose stores p as open and sets its ID.
func (t *Tx) Propose(p *Proposal) (err error) {
	p.Time, p.State = time.Now(), Proposed
	p.ID, err = t.tx.Insert("INSERT INTO proposals (time, name, intention, base, text, lesson, cause, reason, marked, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		p.Time.UnixMilli(), p.Name, p.Intention, p.Base, p.Text, p.Lesson, p.Cause, p.Reason, p.Marked, p.State)
	return err
}

// CloseProposal moves a proposal to another state.
func (t *Tx) CloseProposal(id int64, state string) error {
	return t.tx.Exec("UPDATE proposals SET state = ? WHERE id = ?", state, id)
}

// Overtake closes the open proposals about an instruction.
func (t *Tx) Overtake(name string) error {
	return t.tx.Exec("UPDATE proposals SET state = ? WHERE state = ? AND name = ?", Overtaken, Proposed, name)
}

// editions cuts texts as their files are cut, so that an instruction is not then taken for edited by hand.
func (f *Forgetting) editions(ctx context.Context) error {
	return f.sweep(ctx, selectEditions, nil, func(row sqlite.Row) (visited, error) {
		e, err := scanEdition(row)
		v, about := visited{id: e.ID}, f.holds(e.Intention) || f.holds(e.Name)
		switch e.Text = f.cut(e.Text); {
		case !f.found(InVersion, "meanings", e.Time):
			return v, err
		case about:
			return v.with("DELETE FROM editions WHERE id = ?", e.ID), err
		}
		return v.with("UPDATE editions SET text = ? WHERE id = ?", e.Text, e.ID), err
	})
}

// proposals deletes one whole: what is left of it is not what she proposed.
func (f *Forgetting) proposals(ctx context.Context) error {
	return f.sweep(ctx, selectProposals, nil, func(row sqlite.Row) (visited, error) {
		p, err := scanProposal(row)
		for _, text := range []string{p.Name, p.Intention, p.Text, p.Lesson, p.Reason} {
			f.holds(text)
		}
		if f.found(InVersion, "proposals", p.Time) {
			return visited{id: p.ID}.with("DELETE FROM proposals WHERE id = ?", p.ID), err
		}
		return visited{id: p.ID}, err
	})
}
