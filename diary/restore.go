package diary

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"filippo.io/age"

	"eternego/home/disk"
)

// Night is one state of hers that can be restored.
type Night struct {
	Header
	Files    []string // the entry, and then the full entry that it needs, if it is not one
	identity age.Identity
}

// found is a file in a diary folder, opened or not.
type found struct {
	Header
	path string
	err  error
}

func (f found) opens() bool { return f.err == nil }

// shelf opens the header of each age file among paths, and returns them oldest first.
func shelf(ctx context.Context, paths []string, identity age.Identity) (all []found) {
	for _, path := range paths {
		r, err := openEntry(ctx, path, identity)
		if err == nil {
			all = append(all, found{Header: r.Header, path: path})
			r.close()
		} else if named, ok := parseName(filepath.Base(path)); ok || sealed(path) {
			all = append(all, found{Header{Time: named.Time}, path, err})
		}
	}
	slices.SortStableFunc(all, func(a, b found) int { return a.Time.Compare(b.Time) })
	return all
}

func sealed(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const magic = "age-encryption.org/"
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

func filesIn(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}

func otherWords(err error) bool {
	_, is := errors.AsType[*age.NoIdentityMatchError](err)
	return is
}

func refusal(path string, cause error) error {
	switch _, onDisk := errors.AsType[*fs.PathError](cause); {
	case errors.Is(cause, errNewer):
		return fmt.Errorf("%s was written by a newer eternego; upgrade eternego to open it", filepath.Base(path))
	case otherWords(cause):
		return fmt.Errorf("%s is newer than what these words open; give her newest phrase or, if the file is damaged, name an earlier entry's file", filepath.Base(path))
	case onDisk || errors.Is(cause, context.Canceled):
		return fmt.Errorf("%s could not be unpacked (%w); free some disk space or mend the cause, and try again", filepath.Base(path), cause)
	default:
		return fmt.Errorf("%s is cut short or altered (%s); use another copy of it, or name an earlier entry's file",
			filepath.Base(path), strings.ReplaceAll(cause.Error(), "\n", "; "))
	}
}

// Choose finds what to restore from path: the newest night in a diary folder,
// the newest up to a day (2006-01-02) if one is given, or the night of one file.
// It never passes over a newer entry that it cannot open.
func Choose(ctx context.Context, path, day string, phrase Phrase) (Night, error) {
	all, identity, err := open(ctx, path, phrase)
	if err != nil {
		return Night{}, err
	}
	candidates := all
	if day != "" {
		until, err := time.ParseInLocation(time.DateOnly, day, time.Local)
		if err != nil {
			return Night{}, fmt.Errorf("%q is not a day; write it like 2027-01-31", day)
		}
		candidates = slices.DeleteFunc(slices.Clone(all), func(f found) bool { return !f.When().Before(until.AddDate(0, 0, 1)) })
		if len(candidates) == 0 {
			return Night{}, fmt.Errorf("the diary has no entry as old as %s; its oldest is of %s", day, all[0].Time.Local().Format(time.DateOnly))
		}
	}
	newest := candidates[len(candidates)-1]
	// One that has lost its name and does not open may be the newest too.
	if at := slices.IndexFunc(candidates, func(f found) bool { return f.err != nil && f.Time.IsZero() && !otherWords(f.err) }); at >= 0 && day == "" {
		newest = candidates[at]
	}
	if newest.err != nil {
		return Night{}, refusal(newest.path, newest.err)
	}
	if newest.Base != "" && len(all) == 1 { // a night named by its file: its full entry lies beside it
		beside, _ := filesIn(filepath.Dir(newest.path))
		all = shelf(ctx, beside, identity)
	}
	return night(newest, all, identity)
}

// open returns the entries at path, oldest first, if the phrase opens any.
func open(ctx context.Context, path string, phrase Phrase) ([]found, age.Identity, error) {
	info, err := os.Stat(path)
	paths := []string{path}
	if err == nil && info.IsDir() {
		paths, err = filesIn(path)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s cannot be read (%w); give the path of a diary folder or an exported file", path, errors.Unwrap(err))
	}
	identity, err := phrase.Identity()
	if err != nil {
		return nil, nil, err
	}
	all := shelf(ctx, paths, identity)
	if len(all) == 0 && info.IsDir() { // a folder of diaries: hers is the one that the words open
		folders, _ := os.ReadDir(path)
		for _, folder := range folders {
			if inside, _ := filesIn(filepath.Join(path, folder.Name())); !slices.ContainsFunc(all, found.opens) && len(inside) > 0 {
				all = shelf(ctx, inside, identity)
			}
		}
	}
	switch {
	case len(all) == 0:
		return nil, nil, errors.New("there is no diary entry there; give the folder that holds her .age files (diary/<her id>), or an exported file")
	case !slices.ContainsFunc(all, found.opens) && slices.ContainsFunc(all, func(f found) bool { return otherWords(f.err) }):
		return nil, nil, phrase.Wrong()
	}
	return all, identity, nil
}

func night(chosen found, all []found, identity age.Identity) (Night, error) {
	n := Night{chosen.Header, []string{chosen.path}, identity}
	if chosen.Base == "" {
		return n, nil
	}
	at := slices.IndexFunc(all, func(f found) bool { return f.Entry == chosen.Base && f.Base == "" })
	if at < 0 {
		return n, fmt.Errorf("%s needs the full entry %s, which is missing or damaged; bring the whole diary folder", filepath.Base(chosen.path), chosen.Base)
	}
	n.Files = append(n.Files, all[at].path)
	return n, nil
}

// read passes each of her files of that night to keep, and checks that none is missing.
func (n Night) read(ctx context.Context, keep keeper) error {
	var missing manifest
	for _, path := range n.Files {
		r, err := openEntry(ctx, path, n.identity)
		if err != nil {
			return refusal(path, err)
		}
		listed, held, err := r.readAll(func(member *tar.Header, content io.Reader) error {
			if _, wanted := missing[member.Name]; keep == nil || missing != nil && !wanted {
				return nil
			}
			return keep(member, content)
		})
		if r.close(); err != nil {
			return refusal(path, err)
		}
		if missing == nil {
			missing = listed
		}
		maps.DeleteFunc(missing, func(name, hash string) bool { return held[name] == hash })
	}
	for name := range missing {
		return refusal(n.Files[0], fmt.Errorf("%s is missing", name))
	}
	return nil
}

// Unpack writes her files into an empty folder, which the caller discards if it fails.
func (n Night) Unpack(ctx context.Context, into disk.Folder) error {
	return into.Plant(func(tree *disk.Tree) error {
		return n.read(ctx, func(member *tar.Header, content io.Reader) error {
			return tree.Add(member.Name, func(file *os.File) error {
				if member.Mode&0o100 != 0 {
					_ = file.Chmod(0o700) // some file systems have no modes
				}
				_, err := io.CopyN(file, content, member.Size)
				return err
			})
		})
	})
}

// Verdict is whether one entry can be restored.
type Verdict struct {
	File    string    `json:"file"`
	Time    time.Time `json:"time"`
	OK      bool      `json:"ok"`
	Earlier bool      `json:"earlier,omitempty"` // it is from before these words were hers
	Problem string    `json:"problem,omitempty"`
}

// Verify reads every entry at path to its end.
func Verify(ctx context.Context, path string, phrase Phrase) ([]Verdict, error) {
	all, identity, err := open(ctx, path, phrase)
	var verdicts []Verdict
	for i, each := range all {
		problem := errors.New("it opens with other words, or its beginning is damaged")
		if each.err == nil {
			var n Night
			if n, problem = night(each, all, identity); problem == nil {
				problem = n.read(ctx, nil)
			}
		} else if !otherWords(each.err) {
			problem = refusal(each.path, each.err)
		}
		verdict := Verdict{File: filepath.Base(each.path), Time: each.Time, OK: problem == nil}
		if verdict.Earlier = otherWords(each.err) && i < slices.IndexFunc(all, found.opens); verdict.Earlier {
			verdict.Problem = "it is under her earlier words"
		} else if problem != nil {
			verdict.Problem = problem.Error()
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts, err
}
