package diary

import (
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"time"

	"eternego/home/disk"
)

const (
	keptNights = 14
	keptFull   = 3
	nameTime   = "2006-01-02T150405.000Z"
)

var (
	validID   = regexp.MustCompile(`^[0-9A-Za-z][\w-]*$`)
	entryName = regexp.MustCompile(`^(\d{4}-\d\d-\d\dT\d{6}\.\d{3}Z)-(?:full-(\w+)|night-of-(\w+))\.age$`)
)

// Entry is a diary entry, as its file's name describes it. Listing and pruning
// go by that, since the machine has no key; a restore does not.
type Entry struct {
	File    string    `json:"file"`
	Time    time.Time `json:"time"`
	Full    bool      `json:"full"`
	Size    int64     `json:"size"`
	Warning string    `json:"warning,omitempty"` // of what was left out, when it was just written
	base    string    // the full entry that it is, or builds on
}

func (h Header) fileName() string {
	if h.Base == "" {
		return h.Time.UTC().Format(nameTime) + "-full-" + h.Entry + ".age"
	}
	return h.Time.UTC().Format(nameTime) + "-night-of-" + h.Base + ".age"
}

func parseName(name string) (Entry, bool) {
	parts := entryName.FindStringSubmatch(name)
	if parts == nil {
		return Entry{}, false
	}
	at, err := time.Parse(nameTime, parts[1])
	return Entry{File: name, Time: at, Full: parts[2] != "", base: parts[2] + parts[3]}, err == nil
}

// List returns the entries in a diary folder, oldest first.
func List(folder disk.Folder) ([]Entry, error) {
	files, err := folder.List(".")
	entries := []Entry{}
	for _, each := range files {
		entry, ok := parseName(each.Name())
		if info, err := each.Info(); ok && err == nil {
			entry.Size = info.Size()
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// prune keeps the newest 14 entries, the last of each of the newest 14 days, 3
// full entries, and every full entry that one of those needs.
func prune(folder disk.Folder) error {
	entries, err := List(folder)
	days, needed, fulls := map[string]bool{}, map[string]bool{}, 0
	for i, entry := range slices.Backward(entries) {
		day := entry.Time.Format(time.DateOnly)
		keep := len(entries)-i <= keptNights || !days[day] && len(days) < keptNights
		days[day] = true
		if entry.Full {
			fulls++
			keep = keep || fulls <= keptFull || needed[entry.base]
		}
		if keep {
			needed[entry.base] = true
		} else {
			err = errors.Join(err, folder.Remove(entry.File))
		}
	}
	return err
}

// mirror gives to the newest entry of from, with the full entry that it needs, and prunes it alike.
func mirror(from, to disk.Folder) error {
	entries, err := List(from)
	if err != nil || len(entries) == 0 {
		return err
	}
	newest := entries[len(entries)-1]
	for _, entry := range entries {
		there, err := os.Stat(to.Path(entry.File))
		if err == nil && there.Size() == entry.Size || entry != newest && (!entry.Full || entry.base != newest.base) {
			continue
		}
		err = to.Fill(entry.File, func(copied *os.File) error {
			source, err := os.Open(from.Path(entry.File))
			if err != nil {
				return err
			}
			defer source.Close()
			_, err = io.Copy(copied, source)
			return err
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(to.Sweep(), prune(to))
}
