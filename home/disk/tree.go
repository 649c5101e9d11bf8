package disk

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// syncsAtOnce lets a file system serve many syncs with one flush of its disk.
const syncsAtOnce = 64

// Tree is a folder that is being filled with many files, and that nobody reads before it is whole.
type Tree struct {
	root    *os.Root
	folders map[string]bool
	syncing errgroup.Group
}

// Plant calls fill with f as a Tree. If it returns nil, all that was added is on the disk; if not, the caller discards the folder.
func (f Folder) Plant(fill func(*Tree) error) error {
	if err := f.Make(); err != nil {
		return err
	}
	return f.In(func(root *os.Root) error {
		t := &Tree{root: root, folders: map[string]bool{".": true}}
		t.syncing.SetLimit(syncsAtOnce)
		err := fill(t)
		for folder := range t.folders {
			t.syncing.Go(func() error { return syncFolder(root, folder) })
		}
		return errors.Join(err, t.syncing.Wait())
	})
}

// Add makes a private file of what fill writes.
func (t *Tree) Add(name string, fill func(*os.File) error) error {
	if folder := filepath.Dir(name); !t.folders[folder] {
		if err := t.root.MkdirAll(folder, 0o700); err != nil {
			return refused(err)
		}
		for ; !t.folders[folder]; folder = filepath.Dir(folder) {
			t.folders[folder] = true
		}
	}
	file, err := t.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return refused(err)
	}
	if err := fill(file); err != nil {
		return errors.Join(err, file.Close())
	}
	t.syncing.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
	return nil
}
