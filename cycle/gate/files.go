package gate

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"eternego/home"
)

//go:embed forbidden.txt
var forbiddenPaths string

// forbidden returns what no grant opens, each both as named and where it really lies.
func (g *Gate) forbidden() []string {
	paths := []string{string(g.Home.Root.Folder), real(string(g.Home.Root.Memory()))}
	user := sync.OnceValues(userFolder)
	for name := range strings.Lines(forbiddenPaths) {
		path := expandWith(user, strings.TrimSpace(name))
		if !filepath.IsAbs(path) {
			continue
		}
		paths = append(paths, path)
		if _, err := os.Lstat(path); err == nil {
			paths = append(paths, real(path))
		}
	}
	return paths
}

func userFolder() (string, error) {
	user, err := os.UserHomeDir()
	return real(user), err
}

func expand(path string) string { return expandWith(userFolder, path) }

func expandWith(folder func() (string, error), path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		if user, err := folder(); err == nil {
			return filepath.Join(user, rest)
		}
	}
	return path
}

// real follows the links in as much of a clean, absolute path as exists.
func real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(real(parent), filepath.Base(path))
	}
	return path
}

// resolve returns where a path of hers leads.
func (g *Gate) resolve(path string) string { return real(g.whole(path)) }

// whole returns a path of hers from the top of the disk, with no link followed. A relative one starts where she works.
func (g *Gate) whole(path string) string {
	if path = expand(path); !filepath.IsAbs(path) {
		path = filepath.Join(g.start(path), path)
	}
	return filepath.Clean(path)
}

func asCompared(path string) string {
	if runtime.GOOS != "linux" { // their file systems ignore letter case
		return strings.ToLower(path)
	}
	return path
}

func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(asCompared(path), asCompared(folder))
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || strings.HasSuffix(folder, string(filepath.Separator)))
}

func under(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(path, folder) })
}

func holdsAny(folder string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(path, folder) })
}

// checkFolder returns where one folder lies, if it can be granted.
func (g *Gate) checkFolder(path string) (string, error) {
	if err := checkPlain(path); err != nil {
		return "", err
	}
	if !filepath.IsAbs(expand(path)) {
		return "", fmt.Errorf("%q is not a full path; give the folder's whole path", path)
	}
	path = g.resolve(path)
	if under(path, g.forbidden()) {
		return "", fmt.Errorf("%s holds keys or personas, so it cannot be granted; choose another folder", path)
	}
	return path, nil
}

// Place is a file or folder that she may use. Nothing opened through Root can leave what she was allowed.
type Place struct {
	Root    *os.Root
	Name    string // within Root
	Path    string
	Foreign bool // it is neither in her workspace nor in her home
	hidden  func(path string) bool
	exposed func(path string) bool // nil outside her workspace
}

// Hidden reports whether a name within Root is something that she may never see.
func (p *Place) Hidden(name string) bool { return p.hidden(filepath.Join(p.Root.Name(), name)) }

// Exposed reports whether a name within Root is a file of her workspace that she may have copied outside text into.
func (p *Place) Exposed(name string) bool {
	return p.exposed != nil && p.exposed(filepath.Join(p.Root.Name(), name))
}

// Open returns the place that path names, for reading or also for writing. The caller closes its Root.
func (g *Gate) Open(path string, write bool) (*Place, error) {
	if len(path) > 4096 {
		return nil, fmt.Errorf("the path is %d bytes long, which no file's is", len(path))
	}
	place := &Place{Path: g.resolve(path), hidden: func(string) bool { return false }}
	if g.Folder != "" && within(g.whole(path), g.Folder) && !within(place.Path, g.Folder) { // another could have planted it, to borrow her grants
		return nil, fmt.Errorf("%w: %s is behind a link that leaves the project's folder; say so in your reply if it is needed", ErrNever, path)
	}
	folder := real(string(g.Workspace()))
	files, memory := real(string(g.Home.Files)), real(string(g.Home.Root.Memory()))
	if file, ok := home.FindIdentityFile(filepath.Base(place.Path)); ok && file.Common && filepath.Dir(place.Path) == files && g.Home.Shares() {
		place.Path = filepath.Join(memory, file.Name()) // to her it is still a file of her home
	}
	if within(place.Path, memory) && g.Home.Shares() {
		files = memory
	}
	switch {
	case within(place.Path, folder):
		place.exposed, g.rewrites = g.exposed, g.rewrites || write && g.exposed(place.Path)
		if err := g.Workspace().Make(); err != nil {
			return nil, err
		}
	case g.Guest() && within(place.Path, files) && g.skill(place.Path) == "":
		return nil, Closed("your home")
	case g.Guest() && within(place.Path, real(string(g.Home.Workspace))):
		return nil, Closed("your usual workspace")
	case within(place.Path, files) && !write:
		folder = files
		// Merely opening and closing it would drop the locks that SQLite holds on it.
		place.hidden = func(path string) bool { return strings.HasPrefix(strings.ToLower(filepath.Base(path)), home.LifeFile) }
	case within(place.Path, files):
		return nil, fmt.Errorf("%w: your home is read-only; use remember to keep something", ErrNever)
	case g.InProject(place.Path):
		folder, place.Foreign = g.Folder, true // another may have copied outside text into it
	case !write && g.skill(place.Path) != "":
		folder = g.skill(place.Path)
	default:
		forbidden := g.forbidden()
		place.Foreign, place.hidden = true, func(path string) bool { return under(path, forbidden) }
		var err error
		if !place.hidden(place.Path) {
			if folder, err = g.grantedFolder(place.Path, write, forbidden); err != nil {
				return nil, err
			}
		}
	}
	if place.hidden(place.Path) {
		return nil, fmt.Errorf("%w: %s is private, whatever is granted", ErrNever, path)
	}
	if write && g.Writing != nil {
		g.Writing(place.Path)
	}
	var err error
	if place.Name, err = filepath.Rel(folder, place.Path); err == nil {
		place.Root, err = os.OpenRoot(folder)
	}
	return place, err
}

// grantedFolder returns the folder to confine the use of path to. Within a
// grant it is the widest that holds nothing forbidden, so that a link made
// after this check leads nowhere that she could not go anyway.
func (g *Gate) grantedFolder(path string, write bool, forbidden []string) (string, error) {
	need, verb := home.Grant{Kind: home.GrantRead, Target: path}, "read"
	if write {
		need.Kind, verb = home.GrantWrite, "write"
	}
	folder := path
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		folder = filepath.Dir(path)
	}
	if !g.granted(need) {
		return "", cmp.Or[error](checkPlain(folder), &Question{verb + " " + path, []home.Grant{{Kind: need.Kind, Target: folder}}})
	}
	for parent := filepath.Dir(folder); parent != folder; folder, parent = parent, filepath.Dir(parent) {
		_, missing := os.Stat(folder)
		if missing == nil && (!g.granted(home.Grant{Kind: need.Kind, Target: parent}) || holdsAny(parent, forbidden)) {
			break
		}
	}
	return folder, nil
}
