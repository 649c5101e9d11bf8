package board

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"eternego/home/prose"
)

// projectsFolder, in the root, holds the folders that the person did not choose.
const projectsFolder = "projects"

func (v *view) folderOf(p *project) string {
	if filepath.IsAbs(p.Folder) {
		return p.Folder
	}
	return v.root.Path(filepath.FromSlash(p.Folder))
}

// setFolder gives a project the folder that the person chose, or for "" one under the root.
func (c *change) setFolder(p *project, chosen string) error {
	if chosen = strings.TrimSpace(chosen); chosen == "" {
		if p.Folder == "" || filepath.IsAbs(p.Folder) {
			p.Folder = c.freeFolder(p.Name, true)
		}
		return os.MkdirAll(c.folderOf(p), 0o700)
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(chosen)+"/", "~/"); ok {
		home, _ := os.UserHomeDir() // without one, the path is refused below
		chosen = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(chosen) {
		return refuse(ErrInvalid, "the folder %q is not a full path; give one from the top of the disk, or from ~", prose.Clip(chosen, maxTitle))
	}
	path, err := filepath.EvalSymlinks(chosen)
	if info, unseen := os.Stat(path); err != nil || unseen != nil || !info.IsDir() {
		return refuse(ErrInvalid, "there is no folder %q; make it first, or leave it out to get a new one", prose.Clip(chosen, maxTitle))
	}
	if inside, err := filepath.Rel(string(c.root), path); err == nil && filepath.IsLocal(inside) {
		if path = filepath.ToSlash(inside); !strings.HasPrefix(path, projectsFolder+"/") {
			return refuse(ErrInvalid, "%s is one of eternego's own folders; choose another", chosen)
		}
	}
	p.Folder = path
	return nil
}

// freeFolder names a folder under the root that no project has. If it must be fresh, a deleted project's is not taken over either.
func (v *view) freeFolder(name string, fresh bool) string {
	words := strings.FieldsFunc(strings.ToLower(prose.Clip(name, 40)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	base := projectsFolder + "/" + cmp.Or(strings.Join(words, "-"), "project")
	taken := map[string]bool{}
	for _, p := range v.projects {
		taken[p.Folder] = true
	}
	for n, folder := 2, base; ; n, folder = n+1, fmt.Sprintf("%s-%d", base, n) {
		_, missing := os.Lstat(v.root.Path(folder))
		if !taken[folder] && (!fresh || missing != nil) && filepath.IsLocal(folder) { // on Windows, "con" is not
			return folder
		}
	}
}
