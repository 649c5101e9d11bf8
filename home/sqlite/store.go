package sqlite

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"sync"

	"eternego/home/disk"
)

// Format is what a kind of Store holds.
type Format struct {
	// Steps[n] takes a file from version n to n+1. A released one is never edited.
	Steps []string
	// Cure tells the person what to do about a damaged file.
	Cure string
}

// Store is a DB whose contents cannot be rebuilt. A write that has returned survives a power cut.
// It is checked and migrated at its first use; a missing, damaged or newer file fails every use and is left untouched.
type Store struct {
	*DB
	Format
	Path string

	checking sync.Mutex
	checked  bool
}

// OpenStore returns the store at path, and touches nothing yet.
func OpenStore(path string, format Format, pragmas ...string) *Store {
	durable := []string{"synchronous(FULL)", "fullfsync(1)"} // a plain sync on macOS leaves the data in the drive's cache
	return &Store{DB: Open(path, append(durable, pragmas...)...), Format: format, Path: path}
}

// Create makes the file, whole or not at all. If there is one, the error is fs.ErrExist.
func (s *Store) Create() error {
	s.checking.Lock()
	defer s.checking.Unlock()
	if _, err := os.Lstat(s.Path); !errors.Is(err, os.ErrNotExist) {
		return cmp.Or[error](err, &os.PathError{Op: "create", Path: s.Path, Err: os.ErrExist})
	}
	draft := OpenStore(s.Path+".new", s.Format)
	_ = os.Remove(draft.Path + "-journal") // from a crash
	if err := empty(draft.Path); err != nil {
		return err
	}
	if err := errors.Join(draft.migrate(0), draft.Close()); err != nil {
		return draft.Explain(err)
	}
	return os.Rename(draft.Path, s.Path)
}

// Check says why the store cannot be used, if it cannot.
func (s *Store) Check() error {
	s.checking.Lock()
	defer s.checking.Unlock()
	if s.checked {
		return nil
	}
	version, err := One(s.DB, Value[int], "PRAGMA user_version")
	switch {
	case err != nil:
		return s.Unusable(err)
	case version == 0:
		return s.Unusable(errors.New("it is empty"))
	case version > len(s.Steps):
		return fmt.Errorf("%s was written by a newer eternego; upgrade eternego to open it", s.Path)
	case version < len(s.Steps):
		before := fmt.Sprintf("%s.before-%d", s.Path, len(s.Steps))
		_ = os.Remove(before) // from a migration that was interrupted
		if err = s.copyTo(before); err == nil {
			err = s.migrate(version)
		}
		if err != nil {
			_ = os.Remove(before) // it only takes room
			return fmt.Errorf("%s could not be upgraded and is unchanged: %w", s.Path, s.Unusable(err))
		}
	}
	if err := s.Script("PRAGMA journal_mode = WAL"); err != nil {
		return s.Unusable(err)
	}
	s.checked = true
	return nil
}

func (s *Store) migrate(from int) error {
	return s.DB.Write(func(tx *Tx) error {
		for _, step := range s.Steps[from:] {
			if err := tx.Script(step); err != nil {
				return err
			}
		}
		return tx.Script(fmt.Sprintf("PRAGMA user_version = %d", len(s.Steps)))
	})
}

// Prepared makes the store a Querier.
func (s *Store) Prepared(query string) (*sql.Stmt, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	return s.DB.Prepared(query)
}

// Write commits all that change did, or none of it.
func (s *Store) Write(change func(*Tx) error) error {
	if err := s.Check(); err != nil {
		return err
	}
	return s.Explain(s.DB.Write(change))
}

// Snapshot writes a consistent copy to a new file at path while the store is in use.
func (s *Store) Snapshot(path string) error {
	if err := s.Check(); err != nil {
		return err
	}
	return s.Explain(s.copyTo(path))
}

func (s *Store) copyTo(path string) error {
	if err := empty(path); err != nil {
		return err
	}
	return s.Script("VACUUM INTO ?", path)
}

// empty makes a private file for SQLite to fill.
func empty(path string) error {
	err := os.WriteFile(path, nil, 0o600)
	if errors.Is(err, os.ErrPermission) {
		return disk.Shut(err)
	}
	return disk.Explain(err)
}
