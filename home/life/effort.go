package life

import (
	"cmp"
	"math"
	"slices"

	"eternego/home/sqlite"
)

// Effort is what a turn took. It is stored with the message that ends the turn, and holds nobody's words.
type Effort struct {
	Stages map[string]int64 `json:"stages,omitempty"` // milliseconds in each
	Steps  int              `json:"steps,omitempty"`
	Failed int              `json:"failed,omitempty"` // of the steps
	Calls  int              `json:"calls,omitempty"`  // that a model answered
	Input  int              `json:"input,omitempty"`
	Cached int              `json:"cached,omitempty"`
	Output int              `json:"output,omitempty"`
	Cost   float64          `json:"cost,omitempty"`
	Priced int              `json:"priced,omitempty"` // the calls that Cost covers
}

// Step reports whether the message shows something that she did: a call's result, or words whose files or references she opened.
func (m *Message) Step() bool {
	return m.Call != nil || m.Expanded || m.Role == Person && slices.ContainsFunc(m.Files, func(f File) bool { return !f.Voice })
}

// EndsTurn reports whether the message is the last of a turn. Those of an older eternego have no Effort.
func (m *Message) EndsTurn() bool {
	return m.Effort != nil || m.Role == Assistant && m.Seq > 0 && len(m.Calls) == 0 && !m.Cut && m.Shape == ""
}

// Steps returns the last limit steps, without their text, of the turn that ends at that seq. A seq of 0 is the turn that has not ended.
func (db *DB) Steps(thread string, seq int64, limit int) (steps []Message, err error) {
	const page = 16
	for seq = cmp.Or(seq, math.MaxInt64); seq > 0; {
		some, err := sqlite.All(db, scanMessage, `SELECT id, thread, seq, time, role, origin, '', detail FROM messages INDEXED BY messages_by_seq
			WHERE thread = ? AND seq > 0 AND seq < ? ORDER BY seq DESC LIMIT ?`, thread, seq, page)
		if seq = 0; err != nil {
			return nil, err
		}
		for _, m := range some {
			if seq = m.Seq; m.EndsTurn() || len(steps) == limit {
				seq = 0
				break
			}
			if m.Step() {
				steps = append(steps, m)
			}
		}
	}
	slices.Reverse(steps)
	return steps, nil
}

// Following returns the first limit spoken messages of a thread after that id, in order.
func (db *DB) Following(thread string, after int64, limit int) ([]Message, error) {
	return sqlite.All(db, scanMessage, selectMessages+`INDEXED BY messages_by_thread
		WHERE thread = ? AND id > ? AND role IN ('person', 'assistant') AND text != '' ORDER BY id LIMIT ?`, thread, after, limit)
}

// Mentions reports whether any message carries or names a file of her media.
func (db *DB) Mentions(file string) (bool, error) {
	return sqlite.One(db, sqlite.Value[bool], "SELECT 1 FROM messages WHERE instr(detail, ?1) OR instr(text, ?1) ORDER BY id DESC LIMIT 1", file)
}
