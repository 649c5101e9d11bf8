package meanings

import (
	"embed"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/home"
	"eternego/home/disk"
)

// Where an instruction comes from. Any source but the first two is a skill's.
const (
	Own     = "own"
	BuiltIn = "builtin"
	Shared  = "shared" // the skills folder in the root

	ofPlugin = "plugin:" // and its id
)

//go:embed builtin/*.md
var builtinFiles embed.FS

var builtins = sync.OnceValue(func() (all []*Instruction) {
	places, _ := fs.Glob(builtinFiles, "builtin/*.md") // they are embedded
	for _, place := range places {
		instruction, _ := readBuiltin(place)
		all = append(all, instruction)
	}
	return all
})

func readBuiltin(place string) (*Instruction, Document) {
	data, _ := builtinFiles.ReadFile(place) // it is embedded
	return parse(place, disk.Text(data))
}

// Library is the skills on this machine. Each folder is read once for all personas, and only when one of them thinks.
type Library struct {
	// Plugged, if set, returns the folders of instructions of the plugins that a persona is allowed.
	Plugged func(*home.Home) []Plugged

	user string

	mu       sync.Mutex
	shelves  map[[2]string]*shelf // by folder and bound
	programs map[string]bool      // whether each is on PATH
	looked   time.Time            // when programs was begun
}

// Plugged is one plugin's instructions.
type Plugged struct {
	Plugin string
	Folder string
	Bound  string // the plugin's own folder, beyond which no link is followed
}

// InRoot reports whether an entry is a skill that lies in the root, where no grant lets her write.
func (e Entry) InRoot() bool { return e.Source == Shared || strings.HasPrefix(e.Source, ofPlugin) }

// NewLibrary returns the library of the person whose home folder is user. With "" it looks in none.
func NewLibrary(user string) *Library { return &Library{user: user, shelves: map[[2]string]*shelf{}} }

// source is a shelf as one persona has it.
type source struct {
	name    string
	shelf   *shelf
	outside bool // what is on it is outside text: it belongs to a project, or she could have written it
}

// sources returns a persona's shelves of skills. Where two hold the same name, the earlier one's counts.
func (l *Library) sources(h *home.Home, settings home.Skills, grants []home.Grant) (trusted, outside []source) {
	var granted, writable []string
	for _, grant := range grants {
		if folder := l.expand(grant.Target); folder != "" && (grant.Kind == home.GrantRead || grant.Kind == home.GrantWrite) {
			if granted = append(granted, real(folder)); grant.Kind == home.GrantWrite {
				writable = append(writable, granted[len(granted)-1])
			}
		}
	}
	var added []string
	add := func(name, folder, project string) {
		if folder = l.expand(folder); folder == "" || slices.Contains(added, folder) {
			return
		}
		added = append(added, folder)
		if project == "" && name != Shared { // no grant reaches into the root
			resolved := real(folder)
			for _, each := range append(writable, string(h.Workspace)) {
				if inside(folder, each) || inside(resolved, each) {
					project = each
				}
			}
		}
		if project == "" {
			trusted = append(trusted, source{name, l.shelf(folder, ""), false})
		} else {
			outside = append(outside, source{name, l.shelf(folder, project), true})
		}
	}
	add(Shared, h.Root.Path("skills"), "")
	if l.Plugged != nil {
		for _, each := range l.Plugged(h) {
			trusted = append(trusted, source{ofPlugin + each.Plugin, l.shelf(each.Folder, real(each.Bound)), false})
		}
	}
	for _, folder := range settings.Folders {
		add("folder", folder, "")
	}
	for _, known := range []struct {
		name, folder string
		wanted       bool
	}{
		{"ethos", "~/.ethos/skills", true}, {"claude", "~/.claude/skills", true},
		{"openclaw", "~/.openclaw/skills", settings.OpenClaw}, {"openclaw", "~/.openclaw/workspace/skills", settings.OpenClaw},
		{"opencode", "~/.config/opencode/skills", settings.OpenCode}, {"hermes", "~/.hermes/skills", settings.Hermes},
	} {
		if known.wanted {
			add(known.name, known.folder, "")
		}
	}
	for _, project := range granted {
		add("project", filepath.Join(project, ".claude", "skills"), project)
		add("project", filepath.Join(project, ".opencode", "skills"), project)
	}
	return trusted, outside
}

// expand returns a whole path, or "" if there is none.
func (l *Library) expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && l.user != "" {
		path = filepath.Join(l.user, rest)
	}
	if !filepath.IsAbs(path) {
		return ""
	}
	return filepath.Clean(path)
}

func real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func (l *Library) shelf(folder, bound string) *shelf {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := [2]string{folder, bound}
	if l.shelves[key] == nil {
		l.shelves[key] = &shelf{folder: folder, bound: bound}
	}
	return l.shelves[key]
}

// installed reports whether a program is on PATH, as of the last minute or the last thorough look.
func (l *Library) installed(program string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.programs == nil || time.Since(l.looked) > time.Minute {
		l.programs, l.looked = map[string]bool{}, time.Now()
	}
	found, known := l.programs[program]
	if !known {
		_, err := exec.LookPath(program)
		found = err == nil
		l.programs[program] = found
	}
	return found
}

func (l *Library) forgetPrograms() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.programs = nil
}
