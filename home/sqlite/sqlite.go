// Package sqlite opens the databases of a home so that an idle one costs nothing.
package sqlite

import (
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// DB is a database whose file is closed after a minute without use. Each
// statement is prepared once, and writers take turns without polling.
type DB struct {
	pool       *sql.DB
	writing    sync.Mutex
	statements sync.Map
}

// Open opens an existing file at its first use, with the given pragmas.
func Open(path string, pragmas ...string) *DB {
	query := url.Values{
		"mode": {"rw"}, "_txlock": {"immediate"},
		"_pragma": append([]string{"busy_timeout(10000)", "secure_delete(1)", "trusted_schema(0)"}, pragmas...),
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	pool, _ := sql.Open("sqlite", address.String()) // fails only for a driver that is not linked in
	pool.SetConnMaxIdleTime(time.Minute)
	return &DB{pool: pool}
}

// Rest closes the file now. The next use opens it again.
func (db *DB) Rest() {
	db.pool.SetMaxIdleConns(0)
	db.pool.SetMaxIdleConns(2)
}

// Close closes the database for good.
func (db *DB) Close() error { return db.pool.Close() }

// Script runs statements outside any transaction.
func (db *DB) Script(statements string, args ...any) error {
	_, err := db.pool.Exec(statements, args...)
	return err
}

// Querier is a DB or a Tx.
type Querier interface {
	Prepared(query string) (*sql.Stmt, error)
}

// Explainer is a Querier that gives the faults of its file their cause and cure.
type Explainer interface {
	Explain(error) error
}

// Prepared returns the statement for query.
func (db *DB) Prepared(query string) (*sql.Stmt, error) {
	if known, ok := db.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	statement, err := db.pool.Prepare(query)
	if err == nil {
		db.statements.Store(query, statement)
	}
	return statement, err
}

// Tx is a transaction that writes.
type Tx struct {
	db    *DB
	tx    *sql.Tx
	fresh map[string]*sql.Stmt // statements that the DB does not know yet
}

// Write commits all that change did, or none of it.
func (db *DB) Write(change func(*Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	tx, err := db.pool.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after a commit
	t := &Tx{db, tx, map[string]*sql.Stmt{}}
	if err := change(t); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for query := range t.fresh {
		_, _ = db.Prepared(query) // only now: sooner, it would open a second connection
	}
	return nil
}

// Prepared returns the statement for query, within the transaction.
func (t *Tx) Prepared(query string) (*sql.Stmt, error) {
	if statement, ok := t.fresh[query]; ok {
		return statement, nil
	}
	if known, ok := t.db.statements.Load(query); ok {
		return t.tx.Stmt(known.(*sql.Stmt)), nil
	}
	statement, err := t.tx.Prepare(query)
	if err == nil {
		t.fresh[query] = statement
	}
	return statement, err
}

// Script runs several statements.
func (t *Tx) Script(statements string) error {
	_, err := t.tx.Exec(statements)
	return err
}

// Exec runs one statement.
func (t *Tx) Exec(query string, args ...any) error {
	_, err := t.Insert(query, args...)
	return err
}

// Insert runs one statement and returns the id of the row that it added.
func (t *Tx) Insert(query string, args ...any) (int64, error) {
	statement, err := t.Prepared(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// Row is one row of a result.
type Row interface{ Scan(into ...any) error }

// All returns what scan makes of each row.
func All[T any](q Querier, scan func(Row) (T, error), query string, args ...any) (_ []T, err error) {
	if store, ok := q.(Explainer); ok {
		defer func() { err = store.Explain(err) }()
	}
	statement, err := q.Prepared(query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		each, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, each)
	}
	return all, rows.Err()
}

// One returns what scan makes of the first row, or the zero value if there is none.
func One[T any](q Querier, scan func(Row) (T, error), query string, args ...any) (first T, err error) {
	all, err := All(q, scan, query, args...)
	if len(all) > 0 {
		first = all[0]
	}
	return first, err
}

// Value scans a row of one column.
func Value[T any](row Row) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// Damaged reports whether err says that the file is not a sound database.
func Damaged(err error) bool {
	return code(err) == codes.SQLITE_CORRUPT || code(err) == codes.SQLITE_NOTADB
}

// code is SQLite's primary code for err, or 0.
func code(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}
