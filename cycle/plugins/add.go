package plugins

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"eternego/home/disk"
)

const (
	maxCopied = 1 << 30 // bytes
	maxFiles  = 100_000
)

// ErrTaken is a name that another plugin has.
var ErrTaken = errors.New("there is a plugin")

// Draft is a plugin that is not added yet.
type Draft struct {
	Manifest
	Values map[string]string // of its secrets, as far as they were given
	from   disk.Folder       // that is copied; empty if eternego writes the manifest
}

// IsURL reports whether what a person typed is meant as a server's address.
func IsURL(text string) bool { return matches(`(?i)^https?://`, text) }

// IsFolder reports whether what a person typed is a folder, or the manifest in one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || info.Name() == ManifestFile)
}

// FromFolder drafts a copy of a plugin's folder. It is a copy so that nobody who can write to the original gains by it.
func FromFolder(path string) (Draft, error) {
	if filepath.Base(path) == ManifestFile {
		path = filepath.Dir(path)
	}
	real, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) {
		return Draft{}, fmt.Errorf("there is no folder %s on eternego's machine; give the whole path of one that holds a %s", path, ManifestFile)
	}
	m, err := readManifest(disk.Folder(real))
	if err != nil {
		return Draft{}, fmt.Errorf("the plugin %s cannot be used: %w", filepath.Base(path), err)
	}
	return Draft{Manifest: m, from: disk.Folder(real)}, nil
}

// Free says why a draft cannot be added, unless it replaces the plugin of its name. One that has never worked gives way.
func (s *Shelf) Free(d *Draft) error {
	p, err := s.Get(d.ID)
	if err != nil || d.from == p.Folder || p.Accepted && p.HasProgram() && s.cacheOf(p).Stamp == "" && s.cacheOf(p).Trouble != "" {
		return nil //nolint:nilerr // there is none
	}
	return fmt.Errorf("%w called %s already; give this one another name, remove that one, or use --replace", ErrTaken, d.ID)
}

// Inherit has a server that replaces another go on with the keys that the draft does not name anew:
// a command with its secret variables, and a URL of the same origin with its headers.
func (s *Shelf) Inherit(d *Draft) {
	p, err := s.Get(d.ID)
	if err != nil || d.from != "" {
		return
	}
	origin := regexp.MustCompile(`^[^/]*//[^/?#]*`).FindString
	if origin(p.URL) != origin(d.URL) {
		return
	}
	given, _ := s.secretsOf(p)
	for _, secret := range p.Secrets {
		place := "${" + secret.Name + "}"
		if _, set := d.Env[secret.Name]; set || given[secret.Name] == "" || slices.Contains(d.secretNames(), secret.Name) {
			continue
		}
		used := d.URL == "" && !strings.Contains(strings.Join(p.Command, " "), place)
		for name, value := range p.Headers {
			if strings.Contains(value, place) && !slices.ContainsFunc(slices.Collect(maps.Keys(d.Headers)), func(own string) bool { return strings.EqualFold(own, name) }) {
				d.Headers, used = with(d.Headers, name, value), true
			}
		}
		if used {
			d.Secrets = append(d.Secrets, secret)
		}
	}
}

// Add puts a draft on the shelf, in place of any plugin of its name, whose secrets and data it takes over.
// Unless it is accepted, it stays off until Accept.
func (s *Shelf) Add(d Draft, accepted bool) (*Plugin, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	names := slices.Sorted(maps.Keys(d.Values))
	for _, name := range names {
		if err := s.checkSecret(&d.Manifest, name, d.Values[name]); err != nil {
			return nil, err
		}
	}
	if d.from != s.Folder(d.ID) {
		if err := s.place(&d); err != nil {
			return nil, fmt.Errorf("the plugin %s could not be added: %w", d.ID, err)
		}
	}
	for _, name := range names {
		if _, err := s.root.Secrets().Set(SecretName(d.ID, name), d.Values[name]); err != nil {
			return nil, err
		}
	}
	if !accepted {
		return s.Get(d.ID)
	}
	return s.accept(d.Manifest) // as it was shown, whatever the folder says by now
}

func (s *Shelf) place(d *Draft) (err error) {
	if err := cmp.Or(s.folder.Make(), s.folder.Sweep()); err != nil {
		return err
	}
	draft := disk.PartialName()
	defer s.folder.Remove(draft) //nolint:errcheck // the next Sweep takes what stays
	if d.from == "" {
		err = s.folder.Sub(draft).WriteJSON(ManifestFile, d.Manifest)
	} else if disk.Within(string(s.folder), string(d.from)) {
		err = errors.New("its folder holds eternego's own; give the plugin a folder to itself")
	} else {
		err = copyFolder(string(d.from), s.folder.Path(draft))
	}
	if err == nil {
		err = s.setAside(d.ID)
	}
	if err == nil {
		err = s.folder.Move(draft, d.ID)
	}
	return err
}

// setAside stops a plugin and takes it off the shelf. Its folder may be the only copy of someone's work, so the last one is kept.
func (s *Shelf) setAside(id string) error {
	s.mu.Lock()
	var runs []*run
	if known := s.slots[id]; known != nil {
		runs = slices.Collect(maps.Values(known.runs))
	}
	s.forget(id)
	s.mu.Unlock()
	for _, r := range runs {
		<-r.over
	}
	err := errors.Join(s.folder.Sub(acceptedFolder).Remove(id+".json"), s.folder.Sub(cacheFolder).Remove(id+".json"))
	if _, missing := os.Lstat(s.folder.Path(id)); missing != nil || err != nil {
		return err
	}
	if err := s.folder.Sub(removedFolder).Remove(id); err != nil {
		return err
	}
	defer s.Get(id) //nolint:errcheck // it lets go of whatever was started meanwhile
	return s.folder.Move(id, filepath.Join(removedFolder, id))
}

// Remove takes a plugin away with its secrets. Its data and its last folder are kept, unless purge is set, now or later.
func (s *Shelf) Remove(id string, purge bool) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	id = strings.ToLower(id)
	_, err := s.Get(id)
	if err != nil && (!purge || CheckID(id) != nil || !disk.Exists(s.folder.Path(removedFolder, id))) {
		return err
	}
	if err = errors.Join(s.setAside(id), s.root.Sub("secrets", "plugins").Remove(id)); purge {
		err = errors.Join(err, s.folder.Sub(dataFolder).Remove(id), s.folder.Sub(removedFolder).Remove(id))
	}
	return err
}

// Dismiss stops the programs that a persona has to herself, and deletes their data.
func (s *Shelf) Dismiss(persona string) (err error) {
	for _, p := range s.All() {
		var hers *run
		s.mu.Lock()
		if known := s.slots[p.ID]; known != nil {
			hers = known.runs[persona]
		}
		if s.mu.Unlock(); hers != nil {
			hers.cancel(errStopped)
			<-hers.over
		}
		if p.PerPersona {
			err = errors.Join(err, p.Data.Remove(persona))
		}
	}
	return err
}

// copyFolder leaves out .git. A link that leads out of the folder becomes the file that it leads to.
func copyFolder(from, to string) error {
	files, bytes := 0, int64(0)
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(from, path) // it lies within
		copied := filepath.Join(to, name)
		if files++; entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		} else if entry.IsDir() {
			return os.MkdirAll(copied, 0o700)
		}
		if target, err := os.Readlink(path); err == nil && !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
			return os.Symlink(target, copied)
		}
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a file that can be copied; take it out of the folder", path)
		}
		if bytes += info.Size(); bytes > maxCopied || files > maxFiles {
			return errors.New("its folder holds more than 1 GiB or 100,000 files; leave out what it does not need")
		}
		content, err := os.Open(path)
		if err != nil {
			return err
		}
		defer content.Close()
		file, err := os.OpenFile(copied, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|info.Mode()&0o100)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	})
}
