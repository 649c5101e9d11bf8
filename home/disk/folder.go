// Package disk is the one way that eternego reads and writes its own files:
// confined to a folder, private to the user, and durable.
package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Folder is an absolute path. No name given to its methods can leave it,
// by ".." or by a symbolic link.
type Folder string

const partial = ".partial-"

// IsPartial reports whether name is what an interrupted write left behind.
func IsPartial(name string) bool { return strings.HasPrefix(filepath.Base(name), partial) }

// PartialName returns a fresh name for something that is not whole yet.
func PartialName() string { return partial + rand.Text()[:12] }

// Path returns where name lies, for programs and libraries that take only paths.
func (f Folder) Path(name ...string) string {
	return filepath.Join(string(f), filepath.Join(name...))
}

// Sub returns the folder of that name inside f.
func (f Folder) Sub(name ...string) Folder { return Folder(f.Path(name...)) }

// Make creates the folder and its parents, open to the user alone.
func (f Folder) Make() error { return refused(os.MkdirAll(string(f), 0o700)) }

// In calls use with the folder open.
func (f Folder) In(use func(*os.Root) error) error {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root)
}

// Read returns a file's bytes.
func (f Folder) Read(name string) (data []byte, err error) {
	err = f.In(func(root *os.Root) error {
		data, err = root.ReadFile(name)
		return err
	})
	return data, err
}

// ReadText returns a file as text. A missing file is empty.
func (f Folder) ReadText(name string) (string, error) {
	data, err := f.Read(name)
	return Text(data), unlessMissing(err)
}

// ReadExact is ReadText by the rules of ExactText.
func (f Folder) ReadExact(name string) (string, error) {
	data, err := f.Read(name)
	if err != nil {
		return "", unlessMissing(err)
	}
	return ExactText(f.Path(name), data)
}

// List returns the entries of a folder inside f, by name. A missing folder is empty.
func (f Folder) List(name string) (entries []fs.DirEntry, err error) {
	if name == "." { // this leads nowhere else, and within a Root each entry would be looked at
		entries, err = os.ReadDir(string(f))
		return entries, unlessMissing(err)
	}
	err = f.In(func(root *os.Root) error {
		entries, err = fs.ReadDir(root.FS(), name)
		return err
	})
	return entries, unlessMissing(err)
}

// Remove deletes a file or a whole folder inside f, if it is there.
func (f Folder) Remove(name string) error {
	return unlessMissing(f.In(func(root *os.Root) error { return refused(root.RemoveAll(name)) }))
}

// Sweep deletes what interrupted writes left directly in f. No write may be under way.
func (f Folder) Sweep() error {
	entries, err := f.List(".")
	for _, entry := range entries {
		if IsPartial(entry.Name()) {
			err = errors.Join(err, f.Remove(entry.Name()))
		}
	}
	return err
}

// Write replaces a file with data, as Replace does.
func (f Folder) Write(name string, data []byte) error {
	return f.Fill(name, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// Fill replaces a file with what fill writes, as Replace does.
func (f Folder) Fill(name string, fill func(*os.File) error) error {
	if err := f.Make(); err != nil {
		return err
	}
	return f.In(func(root *os.Root) error { return Replace(root, name, fill) })
}

// Move renames something inside f, durably.
func (f Folder) Move(from, to string) error {
	return f.In(func(root *os.Root) error {
		if err := root.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return refused(err)
		}
		return rename(root, from, to)
	})
}

// Replace is the one durable write. After a failure or a crash, name holds
// either all that it held before or all that fill wrote. It keeps the mode of
// the file that it replaces; a new file is private.
func Replace(root *os.Root, name string, fill func(*os.File) error) (err error) {
	dir := filepath.Dir(name)
	if err := root.MkdirAll(dir, 0o700); err != nil {
		return refused(err)
	}
	temp := filepath.Join(dir, PartialName())
	file, err := root.OpenFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return refused(err)
	}
	defer func() {
		if err != nil {
			_ = file.Close()
			_ = root.Remove(temp)
		}
	}()
	if old, missing := root.Stat(name); missing == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err := fill(file); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return rename(root, temp, name)
}

func rename(root *os.Root, from, to string) error {
	if err := whenFree(func() error { return root.Rename(from, to) }); err != nil {
		return refused(err)
	}
	return syncFolder(root, filepath.Dir(to))
}

func syncFolder(root *os.Root, name string) error {
	if runtime.GOOS == "windows" { // it cannot sync a folder
		return nil
	}
	dir, err := root.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
