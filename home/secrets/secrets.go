// Package secrets finds and keeps keys, so that everything else can hold a reference.
package secrets

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"eternego/home/disk"
)

// maxValue is the most bytes in a secret.
const maxValue = 64 << 10

// notText is what bytes of another encoding are read as.
const notText = "\x00\uFFFD"

// Source is where a secret's value lies.
type Source string

// The sources, in the order in which they are tried.
const (
	InDotEnv      Source = ".env"
	InEnvironment Source = "environment"
	InAWS         Source = "aws"
	InOwn         Source = "persona"
	InShared      Source = "installation"
)

// ErrMissing is a secret that no source has.
var ErrMissing = errors.New("is missing")

// Store is the secrets that one persona can refer to. With no Own, it is the installation's alone.
type Store struct {
	Own, Shared disk.Folder
	Sources     *Sources // nil leaves only the environment and the files

	mu   sync.Mutex
	lent []string // values that she has been lent, which are hidden however ordinary they look
}

func (s *Store) written() disk.Folder {
	if s.Own == "" {
		return s.Shared
	}
	return s.Own
}

// Set stores a secret in a file and returns its reference.
func (s *Store) Set(name, value string) (string, error) {
	return Ref(name), s.written().Write(name, []byte(strings.TrimSpace(value)+"\n"))
}

// Check says why Set should not be given what the person typed, if it should not.
func (s *Store) Check(name, value string) error {
	switch value = strings.TrimSpace(value); {
	case value == "":
		return errors.New("the value is empty; give it on stdin, or at the prompt")
	case len(value) > maxValue || strings.ContainsAny(value, notText):
		return errors.New("a secret is text of at most 64 KiB; encode other bytes in base64")
	}
	for other := range files(s.written()) {
		if Collide(name, other) {
			return fmt.Errorf("%s cannot lie beside the secret %s, since one would be the other's folder; choose another name", name, other)
		}
	}
	return CheckName(name)
}

// Stored returns the names of the secrets that Set has stored.
func (s *Store) Stored() []string { return slices.Sorted(maps.Keys(files(s.written()))) }

// Collide reports whether two secrets cannot both be files, because one would be the other's folder.
func Collide(a, b string) bool { return strings.HasPrefix(a, b+"/") || strings.HasPrefix(b, a+"/") }

// Remove deletes a secret that Set stored, and reports whether there was one.
func (s *Store) Remove(name string) (bool, error) {
	folder := s.written()
	if _, there := files(folder)[name]; !there {
		return false, nil
	}
	err := folder.Remove(name)
	for at := len(name); at > 0; at = strings.LastIndex(name[:at], "/") {
		_ = os.Remove(folder.Path(name[:at])) // an empty folder would keep its name from a secret
	}
	return true, err
}

// Resolve returns the value behind a reference that her person wrote. An empty reference is an empty value.
func (s *Store) Resolve(ref string) (string, error) {
	name, ok := Name(ref)
	if !ok {
		return "", nil
	}
	value, _, err := s.Find(name)
	return value, err
}

// Find returns the value of a secret that her person named, and where it lies.
func (s *Store) Find(name string) (string, Source, error) {
	// Every persona has these names, so no source that they share may answer in place of her own file.
	if savedWithHer(name) {
		if value, err := read(s.Own, name); err != nil || value != "" {
			return value, InOwn, err
		}
	}
	keys := variables(name)
	return s.find(name, keys, append(keys, offered+keys[0]))
}

// find returns the first hit. inFile and inEnvironment are the variables that may answer in .env and outside it.
func (s *Store) find(name string, inFile, inEnvironment []string) (string, Source, error) {
	file := s.Sources.dotEnv()
	for _, key := range inFile {
		if value := file.values[key]; value != "" {
			return value, InDotEnv, nil
		}
	}
	for _, key := range inEnvironment {
		if value := strings.TrimSpace(os.Getenv(key)); value != "" {
			s.Sources.saw(value)
			return value, InEnvironment, nil
		}
	}
	if value, err := s.Sources.fromAWS(name); err != nil || value != "" {
		return value, InAWS, err
	}
	if value, err := read(s.Own, name); err != nil || value != "" {
		return value, InOwn, err
	}
	if value, err := read(s.Shared, name); err != nil || value != "" {
		return value, InShared, err
	}
	if file.mistake != nil {
		return "", "", fmt.Errorf("the secret %s %w, and %w", name, ErrMissing, file.mistake)
	}
	return "", "", fmt.Errorf("the secret %s %w; give it with `eternego secret set %[1]s`", name, ErrMissing)
}

// Lend returns the value of a secret that her Mind named. It is never one of eternego's own keys,
// nor one of kept, nor a variable of the environment that was not set for her.
func (s *Store) Lend(name string, kept []string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	if !lendable(name, kept) {
		return "", fmt.Errorf("the secret %s is a key of eternego's own, which is never lent", name)
	}
	value, _, err := s.findOffered(name)
	if err != nil {
		return "", err
	}
	if len(value) < shortestLent {
		return "", fmt.Errorf("the secret %s is too short to be kept out of results; it needs %d characters", name, shortestLent)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.lent, value) {
		s.lent = append(s.lent, value)
	}
	return value, nil
}

func (s *Store) findOffered(name string) (string, Source, error) {
	return s.find(name, []string{key(name), offered + key(name)}, []string{offered + key(name)})
}

// Ahead returns the source that answers for name in place of any file, or "". kept is as for Lend.
func (s *Store) Ahead(name string, kept []string) Source {
	find := s.Find
	if lendable(name, kept) {
		find = s.findOffered
	}
	if _, source, err := find(name); err == nil && source != InOwn && source != InShared {
		return source
	}
	return ""
}

// Glimpse is what may be shown of a secret.
type Glimpse struct {
	Name     string `json:"name"`
	Source   Source `json:"source" enum:".env,environment,aws,persona,installation"`
	Tail     string `json:"tail" doc:"Its last four characters; empty if it is short, or in AWS."`
	Lendable bool   `json:"lendable" doc:"She may ask to use it in a request or a command."`
}

// List returns the secrets of every source by name, with what kept it from seeing more. kept is as for Lend.
func (s *Store) List(kept []string) (all []Glimpse, problem error) {
	add := func(source Source, values map[string]string) {
		for name, value := range values {
			entry := Glimpse{name, source, Tail(value), source != InEnvironment}
			if rest, ok := strings.CutPrefix(name, offered); ok && (source == InDotEnv || source == InEnvironment) {
				entry.Name, entry.Lendable = rest, true
			}
			entry.Lendable = entry.Lendable && lendable(entry.Name, kept) && CheckName(entry.Name) == nil
			all = append(all, entry)
		}
	}
	file := s.Sources.dotEnv()
	inAWS, err := s.Sources.namesInAWS()
	add(InDotEnv, file.values)
	add(InEnvironment, environment())
	add(InAWS, inAWS)
	add(InOwn, files(s.Own))
	add(InShared, files(s.Shared))
	slices.SortStableFunc(all, func(a, b Glimpse) int { return strings.Compare(key(a.Name), key(b.Name)) })
	return all, errors.Join(file.mistake, err)
}

// environment returns the variables whose names say that they are secrets of eternego's.
func environment() map[string]string {
	values := map[string]string{}
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); value != "" && (strings.HasPrefix(name, offered) || ownKey(name)) {
			values[name] = strings.TrimSpace(value)
		}
	}
	return values
}

// read returns "" unless name is a file.
func read(folder disk.Folder, name string) (string, error) {
	if folder == "" {
		return "", nil
	}
	value, err := folder.ReadText(name)
	if err != nil {
		if info, missing := os.Stat(folder.Path(name)); missing == nil && info.IsDir() || missing != nil && !errors.Is(missing, fs.ErrPermission) {
			return "", nil
		}
	}
	return strings.TrimSpace(value), err
}

// files skips what it cannot read: that cannot have reached any text either.
func files(folder disk.Folder) map[string]string {
	values := map[string]string{}
	_ = folder.In(func(root *os.Root) error {
		return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink) && !disk.IsPartial(name) {
				if data, err := root.ReadFile(name); err == nil {
					values[name] = strings.TrimSpace(disk.Text(data))
				}
			}
			return nil
		})
	})
	return values
}
