package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"modernc.org/libc"
	sqlite "modernc.org/sqlite/lib"
)

// conn is SQLite's own interface. Its Go driver would run every statement of a text, and rewrite text in a DATE column.
type conn struct {
	tls     *libc.TLS
	db      uintptr
	scratch []uintptr // freed with it
	made    []uintptr // its statements
}

const word = unsafe.Sizeof(uintptr(0))

// limitMemory holds all of SQLite in this process to maxMemory. Nothing may have been opened yet.
func limitMemory(tls *libc.TLS) error {
	on := libc.NewVaList(int32(1))
	defer libc.Xfree(tls, on)
	if sqlite.Xsqlite3_config(tls, sqlite.SQLITE_CONFIG_MEMSTATUS, on) != sqlite.SQLITE_OK {
		return Refusal("SQLite's memory could not be limited, so no query is run; report this as a bug")
	}
	sqlite.Xsqlite3_hard_heap_limit64(tls, maxMemory)
	return nil
}

func (c *conn) text(s string) uintptr {
	p, err := libc.CString(s)
	if err != nil {
		panic(err) // out of memory, which ends only this child
	}
	c.scratch = append(c.scratch, p)
	return p
}

// slot returns room for SQLite to put a pointer in.
func (c *conn) slot() uintptr { return c.text(string(make([]byte, word))) }

func (c *conn) open(address string, mode int32) error {
	db := c.slot()
	code := sqlite.Xsqlite3_open_v2(c.tls, c.text(address), db, mode|sqlite.SQLITE_OPEN_URI|sqlite.SQLITE_OPEN_NOMUTEX, 0)
	c.db = libc.AtomicLoadPUintptr(db)
	return c.check(code)
}

func (c *conn) close() {
	for _, statement := range c.made {
		sqlite.Xsqlite3_finalize(c.tls, statement)
	}
	sqlite.Xsqlite3_close_v2(c.tls, c.db)
	for _, p := range c.scratch {
		libc.Xfree(c.tls, p)
	}
}

func (c *conn) check(code int32) error {
	said := libc.GoString(sqlite.Xsqlite3_errmsg(c.tls, c.db))
	switch code & 0xff {
	case sqlite.SQLITE_OK, sqlite.SQLITE_ROW, sqlite.SQLITE_DONE:
		return nil
	case sqlite.SQLITE_AUTH:
		return errNotSelect
	case sqlite.SQLITE_NOMEM:
		return errMemory
	case sqlite.SQLITE_TOOBIG:
		return errValue
	case sqlite.SQLITE_BUSY:
		return Refusal("the data source is being written to and stays locked; try again in a moment")
	case sqlite.SQLITE_ERROR:
		return Refusal(fmt.Sprintf("SQLite says “%.300s”; correct the query", said))
	}
	return Refusal(fmt.Sprintf("the data source cannot be read (%.300s); see that it is a sound SQLite file", said))
}

func (c *conn) script(statements string) error {
	return c.check(sqlite.Xsqlite3_exec(c.tls, c.db, c.text(statements), 0, 0, 0))
}

// prepare compiles the first statement of a text, which is 0 if it has none, and returns the rest.
func (c *conn) prepare(text uintptr) (statement, rest uintptr, err error) {
	made, tail := c.slot(), c.slot()
	err = c.check(sqlite.Xsqlite3_prepare_v2(c.tls, c.db, text, -1, made, tail))
	c.made = append(c.made, libc.AtomicLoadPUintptr(made))
	return libc.AtomicLoadPUintptr(made), libc.AtomicLoadPUintptr(tail), err
}

func (c *conn) bind(statement uintptr, at int32, value any) error {
	switch value := value.(type) {
	case string:
		return c.check(sqlite.Xsqlite3_bind_text(c.tls, statement, at, c.text(value), int32(len(value)), 0))
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return c.check(sqlite.Xsqlite3_bind_int64(c.tls, statement, at, whole))
		}
		real, _ := value.Float64() // one too large is infinite
		return c.check(sqlite.Xsqlite3_bind_double(c.tls, statement, at, real))
	}
	return c.check(sqlite.Xsqlite3_bind_null(c.tls, statement, at))
}

// step moves to the next row, if there is one.
func (c *conn) step(statement uintptr) (bool, error) {
	code := sqlite.Xsqlite3_step(c.tls, statement)
	return code == sqlite.SQLITE_ROW, c.check(code)
}

func (c *conn) insert(table string, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	statement, _, err := c.prepare(c.text("INSERT INTO " + table + " VALUES (?" + strings.Repeat(", ?", len(rows[0])-1) + ")"))
	for _, row := range rows {
		for i := 0; err == nil && i < len(row); i++ {
			err = c.bind(statement, int32(i+1), row[i])
		}
		if err != nil {
			return err
		}
		_, err = c.step(statement)
		err = cmp.Or(err, c.check(sqlite.Xsqlite3_reset(c.tls, statement)))
	}
	return err
}

// cell returns a value of the row at hand, with text cut to so many bytes, and the room that it takes.
func (c *conn) cell(statement uintptr, at int32, most int) (value any, size int) {
	const small = 12
	switch sqlite.Xsqlite3_column_type(c.tls, statement, at) {
	case sqlite.SQLITE_INTEGER:
		return json.Number(strconv.FormatInt(sqlite.Xsqlite3_column_int64(c.tls, statement, at), 10)), small
	case sqlite.SQLITE_FLOAT:
		real := sqlite.Xsqlite3_column_double(c.tls, statement, at)
		if math.IsInf(real, 0) {
			return map[bool]string{true: "∞", false: "-∞"}[real > 0], small
		}
		written, _ := json.Marshal(real) // it is finite, and SQLite has no NaN
		return json.Number(written), small
	case sqlite.SQLITE_BLOB:
		return fmt.Sprintf("(%d bytes)", sqlite.Xsqlite3_column_bytes(c.tls, statement, at)), small
	case sqlite.SQLITE_TEXT:
		start := sqlite.Xsqlite3_column_text(c.tls, statement, at)
		text := libc.GoBytes(start, int(sqlite.Xsqlite3_column_bytes(c.tls, statement, at)))
		if most > 0 && len(text) > most {
			return strings.ToValidUTF8(string(text[:most]), "") + "…", most + small
		}
		return string(text), len(text) + small
	}
	return nil, small
}
