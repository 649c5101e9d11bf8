package gate

import (
	"io/fs"
	"path/filepath"
	"time"

	"eternego/home"
	"eternego/home/life"
)

// maxWalked is how many names in her workspace, and how many in her granted folders, are looked at before a command.
const maxWalked = 10_000

// exposed reports whether a file was last changed while she had outside text at hand, and so may hold a copy of it.
// It goes by the file's times, so it covers whatever a command wrote.
func (g *Gate) exposed(path string) bool {
	for _, at := range changeTimes(path) {
		if exposed, err := g.Home.Life.Exposed(at); exposed || err != nil {
			return true
		}
	}
	return false
}

// exposedFiles lists such files of her workspace, and what was cut from outside results, which lies in the folder spilled.
// If there is too much to look through, whole is false.
func (g *Gate) exposedFiles(spilled string) (files []string, whole bool) {
	top := real(string(g.Workspace()))
	spilled = filepath.Join(top, spilled)
	if ever, err := g.Home.Life.EverExposed(); !ever && err == nil {
		top = spilled
	}
	left := maxWalked
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error { // what cannot be listed is passed over
		if left--; left < 0 {
			return fs.SkipAll
		}
		if err == nil && entry.Type().IsRegular() && (within(path, spilled) || g.exposed(path)) {
			files = append(files, path)
		}
		return nil
	})
	return files, left >= 0
}

// grantedFolders lists every folder that a command can read by her grants, and the files that lie beside a forbidden one.
// Where it can write, each file is listed too, since it can move or link one out without opening it there.
func (g *Gate) grantedFolders() (paths []string, whole bool) {
	left := maxWalked
	for _, grant := range g.Grants {
		if grant.Kind != home.GrantRead && grant.Kind != home.GrantWrite {
			continue
		}
		for _, top := range g.folders(grant).carve(g.forbidden()) {
			_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error { // what cannot be listed is passed over
				if left--; left < 0 {
					return fs.SkipAll
				}
				if err == nil && (entry.IsDir() || path == top || grant.Kind == home.GrantWrite && entry.Type().IsRegular()) {
					paths = append(paths, path)
				}
				return nil
			})
		}
	}
	return paths, left >= 0
}

// outside lists where a command could find outside text. If there is too much to look through, whole is false.
func (g *Gate) outside(spilled string) (paths []string, whole bool) {
	granted, whole := g.grantedFolders()
	if !whole {
		return nil, false
	}
	paths, whole = g.exposedFiles(spilled)
	return append(paths, granted...), whole
}

// HoldsOutside reports whether a command could find outside text, in her workspace or by her grants.
func (g *Gate) HoldsOutside(spilled string) bool {
	files, whole := g.outside(spilled)
	return len(files) > 0 || !whole
}

// Watch is called before a command. What it returns is called once after it, and reports whether it may have read outside text there.
func (g *Gate) Watch(spilled string) (read func() bool) {
	files, whole := g.outside(spilled)
	if len(files) == 0 || !whole {
		return func() bool { return !whole }
	}
	return watch(files)
}

// Wrote is told of a call that began at that time and may have changed files. outside says whether its result is outside text.
func (g *Gate) Wrote(began time.Time, outside bool) error {
	if !outside && !g.Marked && !g.rewrites {
		return nil
	}
	return g.Home.Life.Write(func(tx *life.Tx) error { return tx.Expose(began, time.Now()) })
}
