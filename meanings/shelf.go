package meanings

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
	"sync"
	"syscall"
	"time"

	"eternego/home/disk"
)

const (
	glance   = 64     // files and folders of a shelf that one beat looks at
	maxDepth = 3      // of folders, as in scope/group/x/SKILL.md
	maxSeen  = 20_000 // files and folders on a shelf
	settling = 2 * time.Second
)

// shelf is a folder of instructions, and what was last found in it. It holds no steps.
type shelf struct {
	folder string
	bound  string // if not empty, nothing that really lies beyond it is read
	own    bool   // it is a persona's meanings/

	mu    sync.Mutex
	found []*Instruction // replaced, never changed
	seen  []sighting     // the folder itself first
	next  int            // the one of them that is looked at next
}

// sighting is a file or folder as it was when it was read.
type sighting struct {
	path        string
	size, time  int64
	unsettled   bool // it was so fresh that another change might not move its time
	instruction *Instruction
}

func sight(path string) (sighting, fs.FileInfo) {
	info, err := os.Stat(path)
	if err != nil {
		return sighting{path: path, size: -1}, nil
	}
	return sighting{path: path, size: info.Size(), time: info.ModTime().UnixNano(), unsettled: time.Since(info.ModTime()).Abs() < settling}, info
}

func (s sighting) holds(now sighting) bool {
	return !s.unsettled && s.size == now.size && s.time == now.time
}

// list returns what is on the shelf. Unless it is to be thorough, it looks only at the folder and at the next
// few of the things in it, and reads again if one has changed; so a beat's cost does not grow with the shelf.
func (s *shelf) list(thorough bool) []*Instruction {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := func(at int) bool {
		now, _ := sight(s.seen[at].path)
		return !s.seen[at].holds(now)
	}
	stale := thorough || len(s.seen) == 0 || changed(0)
	for looked := 0; !stale && looked < min(glance, len(s.seen)-1); looked++ {
		s.next = s.next%(len(s.seen)-1) + 1
		stale = changed(s.next)
	}
	if stale {
		before := make(map[string]sighting, len(s.seen))
		for _, each := range s.seen {
			before[each.path] = each
		}
		s.found, s.seen, s.next = nil, nil, 0
		s.walk(".", 0, before)
	}
	return s.found
}

// reread has the next list read a file again, whatever its size and time.
func (s *shelf) reread(place string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for at := range s.seen {
		s.seen[at].unsettled = s.seen[at].unsettled || at == 0 || s.seen[at].path == s.path(place)
	}
}

func (s *shelf) path(place string) string { return filepath.Join(s.folder, filepath.FromSlash(place)) }

func (s *shelf) walk(folder string, depth int, before map[string]sighting) {
	seen, info := sight(s.path(folder))
	if s.seen = append(s.seen, seen); info == nil || !info.IsDir() {
		return
	}
	entries, err := os.ReadDir(seen.path)
	if err != nil {
		s.found = append(s.found, s.refused(folder, unreadable(err)))
	}
	if at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return isSkillFile(e.Name()) }); at >= 0 && (!s.own || depth > 0) {
		skill := entries[at].Name() // all else lies beside it, but a stray one at the top hides no folder
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() != skill && (depth > 0 || e.Type().IsRegular()) })
	}
	for _, entry := range entries {
		name := entry.Name()
		switch place, stem := path.Join(folder, name), strings.ToLower(markdownStem(name)); {
		case len(s.seen) >= maxSeen:
			if depth == 0 {
				s.found = append(s.found, s.refused(".", "it holds over 20,000 files and folders, and the rest are not read; keep only skills in it"))
			}
			return
		case name[0] == '.' || strings.HasPrefix(name, "~$") || entry.IsDir() && (name == "pending" || name == "node_modules"):
		case stem != "" && !entry.IsDir():
			if s.own || stem == "skill" || depth == 0 && !slices.Contains([]string{"readme", "license", "changelog"}, stem) {
				s.take(place, before)
			}
		case depth < maxDepth && entry.Type()&(fs.ModeDir|fs.ModeSymlink|fs.ModeIrregular) != 0: // the last is a junction on Windows
			s.walk(place, depth+1, before)
		}
	}
}

func (s *shelf) take(place string, before map[string]sighting) {
	seen, _ := sight(s.path(place))
	if old := before[seen.path]; old.holds(seen) && old.instruction != nil && !old.instruction.broken {
		seen.instruction = old.instruction
	} else {
		seen.instruction, _ = s.read(place)
	}
	s.seen, s.found = append(s.seen, seen), append(s.found, seen.instruction)
}

// read returns the file at place as it is now. What cannot be used comes back broken, with its Problem.
func (s *shelf) read(place string) (*Instruction, Document) {
	bound := s.bound
	if bound != "" {
		bound = real(bound)
	}
	file, folder, err := s.locate(place, bound)
	var data []byte
	if err == nil {
		data, err = readWithin(cmp.Or(bound, filepath.Dir(file)), file)
	}
	text := disk.Text(data)
	switch {
	case err != nil:
		return s.refused(place, unreadable(err)), Document{}
	case len(data) > MaxSize:
		return s.refused(place, "it is over 1 MiB; keep the steps in it, and the rest in files beside a SKILL.md"), Document{}
	case strings.ContainsRune(text, 0) || strings.HasPrefix(text, `{\rtf`):
		return s.refused(place, "it is not plain text, or is UTF-16 with no byte order mark; save it as plain UTF-8"), Document{}
	case strings.TrimSpace(text) == "":
		return s.refused(place, "it is empty; write a heading and the steps in it"), Document{}
	}
	i, doc := parse(place, text)
	if i.File, i.folder = file, folder; folder != "" && !s.own && i.name == "" { // as in Claude Code
		i.Intention = filepath.Base(filepath.Dir(s.path(place)))
		i.Name, i.gist = Name(i.Intention), gistOf(i.Intention)
		matter, body := splitFront(text)
		doc.Steps, doc.head = strings.TrimSpace(body), entitled(i.Intention, matter)
	}
	switch {
	case i.Name == "":
		return s.refused(place, "its heading has no word in it; say there what it is for"), Document{}
	case i.Problem == "" && strings.ContainsRune(text, '\uFFFD'):
		i.Problem = "it is not UTF-8, so some of its letters are lost; save it as UTF-8"
	case s.own && i.Problem != "": // its steps are still what the person wants
		i.unmet = ""
	}
	return i, doc
}

// locate follows the links to a file. A skill's folder may be a link, but no link in it leads anywhere else.
func (s *shelf) locate(place, bound string) (file, folder string, err error) {
	if file, err = filepath.EvalSymlinks(s.path(place)); err != nil {
		return "", "", err
	}
	if isSkillFile(path.Base(place)) && (!s.own || path.Dir(place) != ".") {
		folder, err = filepath.EvalSymlinks(filepath.Dir(s.path(place)))
	}
	if err == nil && (markdownStem(filepath.Base(file)) == "" || !inside(file, folder) || !inside(file, bound)) {
		err = errLink
	}
	return file, folder, err
}

var errLink = errors.New("it is a link that leads out of its folder; put the file itself there")

// inside reports whether path lies in folder. Everything lies in "".
func inside(path, folder string) bool { return folder == "" || disk.Within(path, folder) }

// readWithin reads up to a byte more than MaxSize of a plain file, and never waits on a pipe.
func readWithin(folder, path string) (data []byte, err error) {
	name, err := filepath.Rel(folder, path)
	if err != nil {
		return nil, err
	}
	err = disk.Folder(folder).In(func(root *os.Root) error {
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
			return cmp.Or(err, errors.New("not a plain file"))
		}
		data, err = io.ReadAll(io.LimitReader(file, MaxSize+1))
		return err
	})
	return data, err
}

func unreadable(err error) string {
	if errors.Is(err, errLink) {
		return err.Error()
	}
	return fmt.Sprintf("it cannot be read (%v); make it a plain file or folder that you own", cmp.Or(errors.Unwrap(err), err))
}

func (s *shelf) refused(place, problem string) *Instruction {
	intention := cmp.Or(stem(place), filepath.Base(s.path(place)))
	return &Instruction{Name: Name(intention), Intention: intention, File: s.path(place), Problem: problem, place: place, broken: true}
}
