package python

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"eternego/home"
	"eternego/home/disk"
)

// readyPrefix and her id name a converted persona who is whole but not in her
// place yet. Unlike a draft, she is not swept away after a crash.
const readyPrefix = ".converted-"

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Survey lists the personas of a root: those of this eternego, and those that
// need ConvertInPlace first. It costs one stat for each of the former.
func Survey(root home.Root) (ready, unconverted []string, err error) {
	ids, err := root.IDs()
	if err != nil {
		return nil, nil, err
	}
	entries, err := root.Personas().List(".")
	for _, entry := range entries {
		if id, halfway := strings.CutPrefix(entry.Name(), readyPrefix); halfway && id != "" && id[0] != '.' {
			unconverted = append(unconverted, id)
		}
	}
	for _, id := range ids {
		switch base := root.Personas().Sub(id); {
		case slices.Contains(unconverted, id):
		case ours(base):
			ready = append(ready, id)
		case exists(base.Path("home", "config.json")): // of one that it deleted, the Python Eternego leaves the workspace
			unconverted = append(unconverted, id)
		}
	}
	return ready, unconverted, err
}

// ours reports whether base is the folder of a persona of this eternego, however much of it is lost or broken.
func ours(base disk.Folder) bool {
	if exists(base.Path("home", home.LifeFile)) || exists(base.Path("state.json")) || exists(base.Path("cache", "config.json")) {
		return true
	}
	config, _ := base.Sub("home").ReadText("config.json") // converting her says why it cannot be read
	return strings.Contains(config, `"format"`)
}

// swap is the moves within a root that put a converted persona in the place of her original.
type swap struct {
	root                home.Root
	ready, place, aside string
}

func swapOf(root home.Root, id string) swap {
	return swap{root, filepath.Join("personas", readyPrefix+id), filepath.Join("personas", id), filepath.Join("python", id)}
}

// ConvertInPlace converts a persona whom Survey has listed, and moves her
// original to python/<id> in the root, where no persona can read. If it fails she
// is as she was; after a crash, calling it again finishes. The caller owns the root.
func ConvertInPlace(root home.Root, id, soul string) (notes []string, err error) {
	s := swapOf(root, id)
	if s.has(s.place) { // or else a crash came after the first move
		if err := s.abandon(); err != nil {
			return nil, explained(err)
		}
		if ours(root.Personas().Sub(id)) {
			return nil, nil
		}
		if notes, err = s.prepare(id, soul); err != nil {
			return nil, err
		}
	}
	for _, move := range s.moves() {
		if err := s.move(move[0], move[1]); err != nil {
			return nil, fmt.Errorf("her folder could not be moved (%w); close whatever has it open", errors.Join(err, s.undo()))
		}
	}
	_ = root.Personas().Sub(id, "workspace").Make() // if she had none; her first use of it tries again
	return append(notes, "her original home, with its keys in clear, is in "+root.Path(s.aside)), nil
}

func (s swap) has(name string) bool { return exists(s.root.Path(name)) }

// prepare makes the converted persona beside her original, which it only reads.
func (s swap) prepare(id, soul string) (notes []string, err error) {
	where := s.root.Sub(s.place, "home")
	original, err := os.OpenRoot(string(where))
	if err != nil {
		return nil, &flaw{string(where), unreadable(err), "make it a folder that you own"}
	}
	defer original.Close()
	draft, err := s.root.NewDraft()
	defer draft.Discard()
	if err != nil {
		return nil, explained(err)
	}
	draft.ID = id
	if notes, err = (&conversion{ctx: context.Background(), from: original.FS(), to: draft.Home, soul: soul, where: where}).run(); err != nil {
		return nil, err
	}
	err = errors.Join(draft.Close(), draft.Base.Remove("workspace"))
	if err == nil { // she may have been converted before, and copied in again
		err = s.move(s.aside, s.aside+time.Now().Format("-20060102-150405.000"))
	}
	if err == nil {
		err = s.move(filepath.Join("personas", filepath.Base(string(draft.Base))), s.ready)
	}
	if err != nil {
		return nil, explained(err)
	}
	return notes, nil
}

// moves lists each move's source and target. The first decides: from then on she is the converted one.
func (s swap) moves() [][2]string {
	return [][2]string{
		{s.place, s.aside},
		{filepath.Join(s.aside, "workspace"), filepath.Join(s.ready, "workspace")},
		{s.ready, s.place},
	}
}

// move does nothing if there is nothing to move, so it can be made twice.
func (s swap) move(from, to string) error {
	if !s.has(from) {
		return nil
	}
	return s.root.Move(from, to)
}

// undo takes back the moves that were made.
func (s swap) undo() error {
	for _, move := range slices.Backward(s.moves()) {
		if s.has(move[0]) {
			continue
		}
		if err := s.move(move[1], move[0]); err != nil {
			return err
		}
	}
	if !s.has(s.place) {
		return nil // the converted one is all that there is of her
	}
	return s.abandon()
}

// abandon deletes a converted persona who never took her place, but no workspace that she was given.
func (s swap) abandon() error {
	doomed := filepath.Join("personas", disk.PartialName())
	err := s.move(filepath.Join(s.ready, "workspace"), filepath.Join(s.aside, "workspace"))
	if err == nil {
		err = s.move(s.ready, doomed)
	}
	if err == nil {
		err = s.root.Remove(doomed)
	}
	return err
}
