package persona

import (
	"encoding/json"
	"io/fs"
	"maps"
	"mime"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/persona/board"
)

const (
	maxSurveyed   = 20_000 // entries of a project's folder in which a command's changes are looked for
	mostArtifacts = 100    // that the board takes of a run
)

// survey is files as they were at one moment, by path. One that was not there is nil.
type survey map[string]fs.FileInfo

// traces finds the files that runs change. Runs share a folder, so a change belongs to the first call that ends after it.
type traces struct {
	mu      sync.Mutex
	calls   int // under way
	claimed survey
}

// witness returns what watches the calls of one run: the files that a tool opens for writing, and the project's folder around a command.
func (t *traces) witness(folder string, progress *board.Progress) cycle.Witness {
	return func(tool *cycle.Tool, args json.RawMessage, g *gate.Gate) (after func(ran bool)) {
		before, surveyed := survey{}, false
		t.begin()
		if tool.Name == "shell" {
			before, surveyed = surveyFolder(folder)
		}
		var opened []string
		g.Writing = func(path string) { opened, before[path] = append(opened, path), statFile(path) }
		return func(ran bool) {
			now := survey{}
			if surveyed {
				now, surveyed = surveyFolder(folder)
			}
			if !surveyed {
				maps.DeleteFunc(before, func(path string, _ fs.FileInfo) bool { return !slices.Contains(opened, path) })
			}
			for _, path := range opened {
				now[path] = statFile(path)
			}
			for _, artifact := range t.claim(before, now) {
				if progress.Artifact(artifact) != nil { // the run is over, or has all that it may
					break
				}
			}
			if ran && tool.Name != "board" { // or to declare a thing would be to touch it
				touch(progress, args)
			}
		}
	}
}

// touch records what a call's arguments name, but not what it wrote into a file.
func touch(progress *board.Progress, args json.RawMessage) {
	var named map[string]any
	_ = json.Unmarshal(args, &named) // a call that ran has sound ones
	for key, value := range named {
		if text, ok := value.(string); ok && !slices.Contains([]string{"content", "old", "new", "body", "task"}, key) {
			progress.Touched(text)
		}
	}
}

func (t *traces) begin() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.calls++; t.claimed == nil {
		t.claimed = survey{}
	}
}

// claim ends a call, and returns the changes between two surveys that no other call has taken.
func (t *traces) claim(before, now survey) (artifacts []board.ArtifactDraft) {
	t.mu.Lock()
	defer t.mu.Unlock()
	changed, gone := survey{}, survey{}
	for _, all := range []survey{before, now} {
		for path := range all {
			taken, ok := t.claimed[path]
			if unchanged(before[path], now[path]) || ok && unchanged(taken, now[path]) {
				continue
			}
			if t.claimed[path], changed[path] = now[path], now[path]; now[path] == nil {
				gone[path] = before[path]
				delete(changed, path)
			}
		}
	}
	if t.calls--; t.calls == 0 {
		t.claimed = nil
	}
	for _, path := range slices.Sorted(maps.Keys(changed))[:min(len(changed), mostArtifacts)] {
		action := "created"
		if before[path] != nil {
			action = "updated"
		}
		for from, was := range gone {
			if os.SameFile(was, now[path]) && unchanged(was, now[path]) {
				action = "moved"
				delete(gone, from)
				break
			}
		}
		artifacts = append(artifacts, artifactAt(path, action, now[path].Size()))
	}
	for _, path := range slices.Sorted(maps.Keys(gone)) {
		artifacts = append(artifacts, artifactAt(path, "deleted", 0))
	}
	return artifacts
}

func artifactAt(path, action string, size int64) board.ArtifactDraft {
	kind, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(path)), ";")
	return board.ArtifactDraft{Location: path, Title: filepath.Base(path), MediaType: kind, Size: size, Action: action}
}

func unchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func statFile(path string) fs.FileInfo {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		return info
	}
	return nil
}

// surveyFolder lists a folder's plain files, but for hidden ones and what tools leave behind. It reports false if there are too many.
func surveyFolder(folder string) (files survey, whole bool) {
	files, left := survey{}, maxSurveyed
	folder, _ = filepath.EvalSymlinks(folder) // one that is gone holds nothing
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if left--; left < 0 {
			return fs.SkipAll
		}
		if err != nil || path == folder {
			return nil //nolint:nilerr // what cannot be listed is not watched
		}
		litter := entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "__pycache__"
		if litter && entry.IsDir() {
			return fs.SkipDir
		}
		if !litter && entry.Type().IsRegular() {
			files[path] = statFile(path)
		}
		return nil
	})
	if left < 0 {
		return survey{}, false
	}
	return files, true
}
