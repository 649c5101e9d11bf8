package sqlite

import (
	"errors"
	"fmt"

	"eternego/home/prose"
)

// ErrUnsound is the error of a file that is no whole database.
var ErrUnsound = errors.New("it is damaged")

// Verify reads every page of the database at path, on a connection of its own, so that no page in memory hides a bad one.
func Verify(path string) error {
	db := Open(path, "cache_size(-512)")
	verdict, err := One(db, Value[string], "PRAGMA integrity_check(1)")
	if Damaged(err) {
		err = fmt.Errorf("%w: %w", ErrUnsound, err)
	} else if err == nil && verdict != "ok" {
		err = fmt.Errorf("%w: %s", ErrUnsound, prose.Line(verdict))
	}
	return errors.Join(err, db.Close())
}
