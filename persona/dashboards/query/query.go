// Package query runs one SELECT on a data source that it cannot change. Each runs in a child
// process, because SQLite limits memory only for a whole process, and a child can always be ended.
package query

import (
	"bytes"
	"encoding/json"
	"time"
)

// The limits of every query.
const (
	maxTime    = 20 * time.Second
	maxMemory  = 256 << 20
	maxValue   = 1 << 20 // bytes of one text, blob or row, also on the way to the result
	MaxColumns = 100
)

// Source is a database to read: the file at Path, or one that Schema makes anew for each query.
type Source struct {
	Path   string
	Schema string
	Rows   map[string][][]any // for the tables of Schema
	// Fill copies into those tables from the file at Path, which is called "stored" and is gone before the query is read.
	Fill string
}

// Request is one query. With no SQL it asks for the name, column and type of each column of the source.
type Request struct {
	Source Source
	SQL    string
	Values map[string]string // :key is a number if it is written as one, and @key is always text
	Rows   int               // that are kept at most,
	Bytes  int               // and bytes in all,
	Cell   int               // and bytes of one text; 0 for all of it
}

// Figures is the rows of a table. A cell is text, a json.Number or nil.
type Figures struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows" doc:"A cell is text, a number or null."`
	More    bool     `json:"more,omitempty" doc:"There were more rows than are kept."`
}

// UnmarshalJSON keeps each number to its last digit.
func (f *Figures) UnmarshalJSON(data []byte) error {
	type plain Figures
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*plain)(f))
}

// Refusal is a fault of the query or its source, as a sentence for the person.
type Refusal string

func (r Refusal) Error() string { return string(r) }

const (
	errNotSelect Refusal = "a data source can only be read; write one SELECT"
	errSeveral   Refusal = "that is more than one statement; write one SELECT"
	errTime      Refusal = "the query took more than 20 seconds; narrow it, or give the source an index"
	errMemory    Refusal = "the query needs more than 256 MiB of memory; narrow it, sort fewer columns, or add a LIMIT"
	errValue     Refusal = "the query makes a value or row of more than 1 MiB; select less of it"
	errColumns   Refusal = "the query has more than 100 columns; name those that you need"
)

type answer struct {
	Figures *Figures `json:",omitempty"`
	Refusal Refusal  `json:",omitempty"`
}
