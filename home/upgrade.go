package home

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"eternego/home/disk"
	"eternego/home/sqlite"
)

// UndoUpgrades puts back the databases that a newer release has migrated since that time, from the copies that it made first.
// A record that has gained a message stays as it is, and is named in the error. Any other database is kept beside, as NAME.newer.
func (r Root) UndoUpgrades(ctx context.Context, since time.Time) error {
	lock, err := r.OwnAsDaemon(ctx)
	if err != nil {
		return err
	}
	ids, err := r.IDs()
	err = errors.Join(err, undoUpgrades(r.Folder, since))
	for _, id := range ids {
		err = errors.Join(err, undoUpgrades(r.Personas().Sub(id, "home"), since))
	}
	return errors.Join(err, lock.Release())
}

func undoUpgrades(folder disk.Folder, since time.Time) error {
	const coarsest = 2 * time.Second // of a file system's clock
	files, err := folder.List(".")
	for _, file := range files {
		name, _, isCopy := strings.Cut(file.Name(), ".before-")
		if info, gone := file.Info(); isCopy && gone == nil && info.ModTime().After(since.Add(-coarsest)) {
			err = errors.Join(err, undoUpgrade(folder, name, file.Name()))
		}
	}
	return err
}

func undoUpgrade(folder disk.Folder, name, before string) error {
	// Closing a database takes its write-ahead log in, so that the file is all there is to it.
	read := func(name, query string) (int64, error) {
		db := sqlite.Open(folder.Path(name))
		value, err := sqlite.One(db, sqlite.Value[int64], query)
		return value, errors.Join(err, db.Close())
	}
	version, err := read(name, "PRAGMA user_version")
	if err != nil || before != fmt.Sprint(name, ".before-", version) { // the migration did not get past the copy
		return err
	}
	if name != LifeFile {
		if err := folder.Move(name, name+".newer"); err != nil {
			return err
		}
		return folder.Move(before, name)
	}
	const newest = "SELECT COALESCE(MAX(id), 0) FROM messages"
	has, err := read(name, newest)
	if had, failed := read(before, newest); has != had || err != nil || failed != nil {
		return fmt.Errorf("%s has gained messages in the newer format, so it is kept whole and waits for a release that reads it", folder.Path(name))
	}
	return folder.Move(before, name)
}
