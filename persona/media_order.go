package persona

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/home/disk"
)

// datedFile is a plain file, and when it was written.
type datedFile struct {
	name string
	time int64
}

func newerFirst(a, b datedFile) int {
	if a.time == b.time {
		return strings.Compare(a.name, b.name)
	}
	return cmp.Compare(b.time, a.time)
}

// mediaOrder keeps the order of a large folder, since finding it takes a look at every file.
// After a change it looks only at the names that are new, because a file of her media is never replaced.
type mediaOrder struct {
	mu    sync.Mutex
	asOf  time.Time // of the folder; zero if a change might not have moved that
	files []datedFile
}

// newestFirst returns the plain files in folder. They are shared: do not change them.
func (o *mediaOrder) newestFirst(folder disk.Folder) (files []datedFile, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	err = folder.In(func(root *os.Root) error {
		files, err = o.look(root)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return files, err
}

// drop forgets a file that was deleted, since it gets the same name if it is sent again.
func (o *mediaOrder) drop(name string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.asOf, o.files = time.Time{}, slices.DeleteFunc(slices.Clone(o.files), func(file datedFile) bool { return file.name == name })
}

func (o *mediaOrder) look(root *os.Root) ([]datedFile, error) {
	dir, info, err := openKind(root, ".", IsFolder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if info.ModTime().Equal(o.asOf) {
		return o.files, nil
	}
	const tick = 2 * time.Second // of the coarsest file system; a change within it leaves the time as it is
	settled := time.Since(info.ModTime()) > tick
	names, err := dir.Readdirnames(-1)
	if err != nil {
		return nil, err
	}
	fresh, files := make(map[string]bool, len(names)), make([]datedFile, 0, len(names))
	for _, name := range names {
		fresh[name] = true
	}
	for _, file := range o.files {
		if fresh[file.name] {
			files = append(files, file)
			delete(fresh, file.name)
		}
	}
	for name := range fresh {
		if info, gone := root.Lstat(name); gone == nil && info.Mode().IsRegular() {
			files = append(files, datedFile{name, info.ModTime().UnixNano()})
		}
	}
	slices.SortFunc(files, newerFirst)
	if o.asOf, o.files = (time.Time{}), nil; len(files) > manyEntries {
		if o.files = files; settled {
			o.asOf = info.ModTime()
		}
	}
	return files, nil
}
