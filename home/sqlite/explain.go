package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	codes "modernc.org/sqlite/lib"

	"eternego/home/disk"
)

// ErrUnusable is a Store that is missing or damaged. Waiting does not mend it.
var ErrUnusable = errors.New("cannot be read")

// Explain gives a fault of the store's file its cause and cure. Any other error stays as it is.
func (s *Store) Explain(err error) error {
	if errors.Is(err, ErrUnusable) || errors.Is(err, disk.ErrUnwritable) {
		return err
	}
	switch code(err) {
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
		return s.damaged(err)
	case codes.SQLITE_FULL:
		return disk.Full(fmt.Errorf("%s cannot grow", s.Path))
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_IOERR: // the last is also a disk too full for its -shm file
		if _, missing := os.Stat(s.Path); errors.Is(missing, fs.ErrNotExist) {
			return s.damaged(errors.New("it is missing"))
		}
		s.Rest() // a file that was opened read-only stays so until it is opened again
		return disk.Shut(fmt.Errorf("%s: %w", s.Path, err))
	}
	return err
}

// Unusable is Explain for a cause that means damage, unless the disk is to blame. The cure for damage would lose what is whole.
func (s *Store) Unusable(cause error) error {
	if err := s.Explain(cause); errors.Is(err, ErrUnusable) || errors.Is(err, disk.ErrUnwritable) {
		return err
	}
	return s.damaged(cause)
}

func (s *Store) damaged(cause error) error {
	return fmt.Errorf("%s %w (%w); %s", s.Path, ErrUnusable, cause, s.Cure)
}

// Verify is Check, and then a reading of the whole file.
func (s *Store) Verify() error {
	if err := s.Check(); err != nil {
		return err
	}
	if err := Verify(s.Path); err != nil {
		return s.Unusable(err)
	}
	return nil
}
