package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"modernc.org/libc"
	sqlite "modernc.org/sqlite/lib"
)

const childFlag = "--query-child"

// Any program that links this package can be its own child, a test too.
func init() {
	if len(os.Args) == 2 && os.Args[1] == childFlag {
		serve(os.Stdin, os.Stdout)
		os.Exit(0)
	}
}

// serve answers requests until there are no more, which is also so when the daemon is gone.
func serve(in io.Reader, out io.Writer) {
	tls := libc.NewTLS()
	unlimited := limitMemory(tls)
	requests, answers := json.NewDecoder(in), json.NewEncoder(out)
	requests.UseNumber()
	answers.SetEscapeHTML(false)
	for {
		var request Request
		if requests.Decode(&request) != nil {
			return
		}
		orphaned := time.AfterFunc(2*maxTime, func() { os.Exit(1) }) // a daemon would have ended it
		var done answer
		err := unlimited
		if err == nil {
			done.Figures, err = run(tls, &request)
		}
		if orphaned.Stop(); err != nil {
			done = answer{Refusal: Refusal(err.Error())}
		}
		if answers.Encode(done) != nil {
			return
		}
	}
}

const listColumns = `SELECT t.name, c.name, c.type FROM pragma_table_list t, pragma_table_info(t.name) c
	WHERE t.schema = 'main' AND t.type != 'shadow' AND t.name NOT GLOB 'sqlite_*' ORDER BY t.name, c.cid`

func run(tls *libc.TLS, request *Request) (*Figures, error) {
	c := &conn{tls: tls}
	defer c.close()
	if err := c.load(&request.Source); err != nil {
		return nil, err
	}
	var statement uintptr
	var err error
	if request.SQL == "" {
		statement, _, err = c.prepare(c.text(listColumns))
	} else if statement, err = c.confined(request.SQL); err == nil {
		err = c.bindAll(statement, request.Values)
	}
	if err != nil {
		return nil, err
	}
	return c.read(statement, request)
}

// Sorts stay in memory, where they are limited, and leave nothing in a temp folder.
const settings = "PRAGMA busy_timeout = 5000; PRAGMA trusted_schema = 0; PRAGMA temp_store = MEMORY; PRAGMA mmap_size = 1073741824;"

func (c *conn) load(source *Source) error {
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(source.Path), "/"), RawQuery: "mode=ro"}
	if source.Schema == "" {
		if err := c.open(file.String(), sqlite.SQLITE_OPEN_READONLY); err != nil {
			return err
		}
		return c.script(settings)
	}
	if err := cmp.Or(c.open(":memory:", sqlite.SQLITE_OPEN_READWRITE), c.script(settings+source.Schema+"; BEGIN")); err != nil {
		return err
	}
	for table, rows := range source.Rows {
		if err := c.insert(table, rows); err != nil {
			return err
		}
	}
	if err := c.script("COMMIT"); err != nil || source.Path == "" {
		return err
	}
	return c.script("ATTACH '" + strings.ReplaceAll(file.String(), "'", "''") + "' AS stored; BEGIN; " + source.Fill + "; COMMIT; DETACH stored")
}

// authorize is asked by SQLite about all that a statement would do, its views included. selecting is set once it has shown itself a SELECT.
func authorize(_ *libc.TLS, selecting uintptr, action int32, first, second, _, _ uintptr) int32 {
	allowed := false
	switch action {
	case sqlite.SQLITE_SELECT:
		libc.AtomicStorePUintptr(selecting, 1)
		allowed = true
	case sqlite.SQLITE_RECURSIVE:
		allowed = true
	case sqlite.SQLITE_READ: // but not the raw pages, which hold what was deleted
		allowed = !strings.EqualFold(libc.GoString(first), "sqlite_dbpage")
	case sqlite.SQLITE_FUNCTION:
		allowed = !strings.EqualFold(libc.GoString(second), "load_extension")
	case sqlite.SQLITE_PRAGMA: // a full-text table asks this of its own accord
		allowed = libc.AtomicLoadPUintptr(selecting) != 0 && libc.GoString(first) == "data_version"
	}
	if allowed {
		return sqlite.SQLITE_OK
	}
	return sqlite.SQLITE_DENY
}

// confined compiles a query on a connection that from now on can only read what it has open.
func (c *conn) confined(query string) (uintptr, error) {
	if err := c.script("PRAGMA query_only = 1"); err != nil {
		return 0, err
	}
	sqlite.Xsqlite3_limit(c.tls, c.db, sqlite.SQLITE_LIMIT_ATTACHED, 0)
	sqlite.Xsqlite3_limit(c.tls, c.db, sqlite.SQLITE_LIMIT_LENGTH, maxValue)
	selecting, callback := c.slot(), authorize
	sqlite.Xsqlite3_set_authorizer(c.tls, c.db, *(*uintptr)(unsafe.Pointer(&callback)), selecting) // how the driver passes a function too
	statement, rest, err := c.prepare(c.text(query))
	switch {
	case err != nil:
		return 0, err
	case strings.ContainsRune(query, 0), statement == 0, libc.AtomicLoadPUintptr(selecting) == 0,
		sqlite.Xsqlite3_stmt_readonly(c.tls, statement) == 0, sqlite.Xsqlite3_stmt_isexplain(c.tls, statement) != 0:
		return 0, errNotSelect
	}
	if next, _, err := c.prepare(rest); next != 0 || err != nil {
		return 0, errSeveral
	}
	return statement, nil
}

// Number returns text as a number, if nothing of it is lost that way, as the zeros of 007 would be.
func Number(text string) (json.Number, bool) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return json.Number(text), strconv.FormatInt(whole, 10) == text
	}
	real, err := strconv.ParseFloat(text, 64)
	return json.Number(text), err == nil && strings.Contains(text, ".") && strconv.FormatFloat(real, 'f', -1, 64) == text
}

func (c *conn) bindAll(statement uintptr, values map[string]string) error {
	for i := range sqlite.Xsqlite3_bind_parameter_count(c.tls, statement) {
		name := cmp.Or(libc.GoString(sqlite.Xsqlite3_bind_parameter_name(c.tls, statement, i+1)), "?")
		text, known := values[name[1:]]
		if !known {
			return Refusal(fmt.Sprintf("nothing fills %.60s in the query; write a filter's key in braces, like {region}", name))
		}
		var value any = text
		if number, ok := Number(text); ok && name[0] != '@' {
			value = number
		}
		if err := c.bind(statement, i+1, value); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) read(statement uintptr, request *Request) (*Figures, error) {
	figures := &Figures{Rows: [][]any{}}
	width := sqlite.Xsqlite3_column_count(c.tls, statement)
	if width > MaxColumns {
		return nil, errColumns
	}
	for i := range width {
		figures.Columns = append(figures.Columns, fmt.Sprintf("%.200s", libc.GoString(sqlite.Xsqlite3_column_name(c.tls, statement, i))))
	}
	for room := request.Bytes; ; {
		if more, err := c.step(statement); !more {
			return figures, err
		}
		row := make([]any, width)
		for i := int32(0); i < width && room >= 0; i++ {
			var size int
			row[i], size = c.cell(statement, i, request.Cell)
			room -= size
		}
		if sqlite.Xsqlite3_errcode(c.tls, c.db) == sqlite.SQLITE_NOMEM { // a text that did not fit came as none
			return nil, errMemory
		}
		if figures.More = room < 0 || len(figures.Rows) == request.Rows; figures.More {
			return figures, nil
		}
		figures.Rows = append(figures.Rows, row)
	}
}
