package persona

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/refusal"
	"eternego/organs/media"
)

// The kinds of WorkspaceEntry. A link is what it leads to, unless that is outside her workspace.
const (
	IsFile   = "file"
	IsFolder = "folder"
	IsOther  = "other" // a link that leads out or nowhere, a pipe, a socket or a device; it can only be deleted
)

// manyEntries is the most entries of a listing that are all looked at. Beyond it only those of one page are.
const manyEntries = 2000

// WorkspaceEntry is one thing in her workspace.
type WorkspaceEntry struct {
	Path string // from the top of it, with slashes
	Kind string
	Size int64
	Time time.Time
}

// Name is the last part of its path.
func (e WorkspaceEntry) Name() string { return path.Base(e.Path) }

// inWorkspace calls use with her workspace, which no name or link can leave, and the clean form of a path within it.
func (p *Persona) inWorkspace(given string, use func(root *os.Root, name string) error) error {
	name := path.Clean(filepath.ToSlash(given))
	if !filepath.IsLocal(name) || len(name) > 4096 || strings.ContainsRune(name, 0) {
		return refuse(ErrInvalid, "%.120q is not inside her workspace; give a path from its top, such as notes/plan.md", given)
	}
	err := p.home.Workspace.In(func(root *os.Root) error { return use(root, name) })
	if !refusal.Is(err) && errors.Is(err, fs.ErrNotExist) {
		return absent(name)
	}
	return err
}

func absent(name string) error {
	return refuse(ErrNotFound, "her workspace has no %.120q; it may have been moved or deleted, so look in its folder again", name)
}

func entryAt(root *os.Root, name string) (WorkspaceEntry, error) {
	info, err := root.Stat(name)
	if err != nil {
		if info, err = root.Lstat(name); err != nil {
			return WorkspaceEntry{}, absent(name)
		}
	}
	entry := WorkspaceEntry{Path: name, Kind: IsOther, Time: info.ModTime()}
	if info.IsDir() {
		entry.Kind = IsFolder
	} else if info.Mode().IsRegular() {
		entry.Kind, entry.Size = IsFile, info.Size()
	}
	return entry, nil
}

// openKind opens a file or a folder. It never waits, even if she puts a pipe in its place meanwhile.
func openKind(root *os.Root, name, kind string) (*os.File, fs.FileInfo, error) {
	entry, err := entryAt(root, name)
	if err != nil {
		return nil, nil, err
	}
	wrong := refuse(ErrInvalid, "%.120q is not a plain %s of her workspace; choose one that is", name, kind)
	if entry.Kind != kind {
		return nil, nil, wrong
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("%.120q cannot be opened (%w); check its permissions", name, errors.Unwrap(err))
	}
	info, err := file.Stat()
	if err != nil || kind == IsFile && !info.Mode().IsRegular() || kind == IsFolder && !info.IsDir() {
		_ = file.Close() // nothing was read
		return nil, nil, wrong
	}
	return file, info, nil
}

// WorkspaceEntry returns what lies at a path of her workspace; "" is its top.
func (p *Persona) WorkspaceEntry(name string) (entry WorkspaceEntry, err error) {
	err = p.inWorkspace(name, func(root *os.Root, name string) error {
		entry, err = entryAt(root, name)
		return err
	})
	return entry, err
}

// Workspace returns up to limit of a folder's entries whose names hold find, after skipping offset, and how many
// there are. They go by name, with hidden names last, and folders first unless there are thousands.
func (p *Persona) Workspace(folder, find string, offset, limit int) (page []WorkspaceEntry, total int, err error) {
	err = p.inWorkspace(folder, func(root *os.Root, folder string) error {
		dir, _, err := openKind(root, folder, IsFolder)
		if err != nil {
			return err
		}
		defer dir.Close()
		names, err := dir.Readdirnames(-1) // within a Root, ReadDir looks at every entry
		names = inOrder(names, find)
		if total = len(names); total > manyEntries {
			names, offset = window(names, offset, limit), 0
		}
		for _, name := range names {
			if entry, gone := entryAt(root, path.Join(folder, name)); gone == nil {
				page = append(page, entry)
			}
		}
		if total <= manyEntries {
			rank := func(e WorkspaceEntry) int {
				if e.Kind == IsFolder && e.Name()[0] != '.' {
					return 0
				}
				return 1
			}
			slices.SortStableFunc(page, func(a, b WorkspaceEntry) int { return rank(a) - rank(b) })
		}
		page = window(page, offset, limit)
		return err
	})
	return page, total, err
}

func window[T any](all []T, offset, limit int) []T {
	rest := all[min(max(offset, 0), len(all)):]
	return rest[:min(limit, len(rest))]
}

// inOrder sorts those of names that hold find. Letter case does not count.
func inOrder(names []string, find string) []string {
	type keyed struct{ key, name string }
	find = strings.ToLower(strings.TrimSpace(find))
	all := make([]keyed, 0, len(names))
	for _, name := range names {
		if key := strings.ToLower(name); strings.Contains(key, find) {
			if key[0] == '.' {
				key = "\xff" + key
			}
			all = append(all, keyed{key, name})
		}
	}
	slices.SortFunc(all, func(a, b keyed) int {
		if order := strings.Compare(a.key, b.key); order != 0 {
			return order
		}
		return strings.Compare(a.name, b.name)
	})
	for i, each := range all {
		names[i] = each.name
	}
	return names[:len(all)]
}

// OpenWorkspace returns a plain file of her workspace, which the caller closes.
func (p *Persona) OpenWorkspace(name string) (file *os.File, found Media, err error) {
	err = p.inWorkspace(name, func(root *os.Root, name string) error {
		var info fs.FileInfo
		if file, info, err = openKind(root, name, IsFile); err == nil {
			found = Media{path.Base(name), media.TypeOf(file), info.Size(), info.ModTime()}
		}
		return err
	})
	return file, found, err
}

// DeleteWorkspace removes a file, or a folder with all in it. Of a link it removes only the link.
func (p *Persona) DeleteWorkspace(name string) error {
	return p.inWorkspace(name, func(root *os.Root, name string) error {
		if name == "." {
			return refuse(ErrInvalid, "her workspace itself stays; name a file or a folder in it")
		}
		if _, err := entryAt(root, name); err != nil {
			return err
		}
		if err := root.RemoveAll(name); err != nil {
			return fmt.Errorf("%.120q was not all deleted (%w); check its permissions", name, errors.Unwrap(err))
		}
		return nil
	})
}

// PutWorkspace stores a file in a folder of her workspace. It replaces nothing: a name that is
// taken gets a number. Like a file that is sent to her, it is outside text when she reads it.
func (p *Persona) PutWorkspace(folder, name string, content io.Reader) (entry WorkspaceEntry, err error) {
	if name = name[strings.LastIndexAny(name, `/\`)+1:]; name == "" || name == "." || name == ".." || len(name) > 240 || disk.IsPartial(name) || strings.ContainsRune(name, 0) {
		return entry, refuse(ErrInvalid, "a file cannot be called %.120q; give it a plain name of at most 240 bytes", name)
	}
	err = p.inWorkspace(folder, func(root *os.Root, folder string) error {
		dir, _, err := openKind(root, folder, IsFolder)
		if err != nil {
			return err
		}
		defer dir.Close()
		partial := path.Join(folder, disk.PartialName())
		defer root.Remove(partial) //nolint:errcheck // it is gone if all went well
		if err := disk.Replace(root, partial, func(file *os.File) error { return takeIn(file, content) }); err != nil {
			return err
		}
		if name, err = reserve(root, path.Join(folder, disk.Portable(name))); err != nil {
			return err
		}
		began := time.Now()
		err = errors.Join(root.Chtimes(partial, began, began), p.home.Workspace.Move(partial, name))
		if err = cmp.Or(err, p.home.Life.Write(func(tx *life.Tx) error { return tx.Expose(began, time.Now()) })); err != nil {
			return errors.Join(err, root.Remove(name))
		}
		entry, err = entryAt(root, name)
		return err
	})
	if err != nil && !refusal.Is(err) {
		err = fmt.Errorf("the file could not be kept (%w); check the disk's space and the folder's permissions, and send it again", err)
	}
	return entry, err
}

func takeIn(file *os.File, content io.Reader) error {
	size, err := io.Copy(file, io.LimitReader(content, home.MaxMedia+1))
	if _, ours := errors.AsType[*fs.PathError](err); err != nil && !ours {
		return refuse(ErrInvalid, "the file did not arrive whole (%v); send it again, with at most 200 MiB at once", err)
	} else if size > home.MaxMedia {
		return invalid(home.ErrTooLarge)
	}
	return err
}

// reserve makes an empty file under the first free one of "a.txt", "a (2).txt" and so on.
func reserve(root *os.Root, wanted string) (string, error) {
	extension := path.Ext(strings.TrimLeft(path.Base(wanted), "."))
	for name, n := wanted, 2; ; n++ {
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return name, file.Close()
		}
		if _, free := root.Lstat(name); free != nil {
			return "", err
		}
		name = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(wanted, extension), n, extension)
	}
}

// keepMarks keeps outside text marked through a restore into h. The marks go by the times of files: what was unpacked
// since began has new ones, and the workspace of the living persona, if any, holds files that are newer than the restored record.
func keepMarks(h *home.Home, living *Persona, began time.Time) error {
	var stretches [][2]time.Time
	if living != nil {
		stretches, _ = living.home.Life.Exposures() // her record may be damaged; that is what a restore is for
	}
	ever, err := h.Life.EverExposed()
	if err != nil {
		return err
	}
	if ever {
		stretches = append(stretches, [2]time.Time{began, time.Now()})
	}
	return h.Life.Write(func(tx *life.Tx) (err error) {
		for _, each := range stretches {
			err = cmp.Or(err, tx.Expose(each[0], each[1]))
		}
		return err
	})
}
