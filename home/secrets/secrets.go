// Package secrets keeps keys in private files, so that everything else can hold a reference.
package secrets

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"eternego/home/disk"
)

// placeholder matches what local servers are given in place of a key. Such words are too ordinary to hide in text.
var placeholder = regexp.MustCompile(`^(?:.{0,5}|[a-z]{0,9}|lm-studio|not-needed|no-key)$`)

// Hide returns text with a secret's value replaced.
func Hide(text, value string) string {
	if placeholder.MatchString(value) {
		return text
	}
	return strings.ReplaceAll(text, value, "[secret]")
}

var reference = regexp.MustCompile(`^\$\{secrets:([\w.-]+(?:/[\w.-]+)*)\}$`)

// Ref returns the reference to the secret of that name, such as providers/thinking/apiKey.
func Ref(name string) string { return "${secrets:" + name + "}" }

// Name returns the name in a reference, and whether text is one.
func Name(text string) (string, bool) {
	if match := reference.FindStringSubmatch(text); match != nil {
		return match[1], true
	}
	return "", false
}

// Store is the secrets that one persona can refer to: her own, then the installation's.
type Store struct{ Own, Shared disk.Folder }

// Set stores a secret of her own and returns its reference.
func (s Store) Set(name, value string) (string, error) {
	return Ref(name), s.Own.Write(name, []byte(strings.TrimSpace(value)+"\n"))
}

// Resolve returns the value behind a reference. An empty reference is an empty value.
func (s Store) Resolve(ref string) (string, error) {
	name, ok := Name(ref)
	if !ok {
		return "", nil
	}
	for _, folder := range []disk.Folder{s.Own, s.Shared} {
		if value, err := folder.ReadText(name); err != nil || value != "" {
			return strings.TrimSpace(value), err
		}
	}
	return "", fmt.Errorf("the secret %s is missing; give the key again, or put it in %s", name, s.Own.Path(name))
}

// Scrub returns text with every stored secret, and each of also, hidden.
func (s Store) Scrub(text string, also ...string) string {
	values := slices.Concat(also, all(s.Own), all(s.Shared))
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	for _, value := range values {
		text = Hide(text, value)
	}
	return text
}

// all skips what it cannot read: that cannot have reached any text either.
func all(folder disk.Folder) (values []string) {
	_ = folder.In(func(root *os.Root) error {
		return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if data, err := root.ReadFile(name); !errors.Is(err, fs.ErrPermission) {
					values = append(values, strings.TrimSpace(disk.Text(data)))
				}
			}
			return nil
		})
	})
	return values
}
