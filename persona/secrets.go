package persona

import (
	"fmt"
	"slices"

	"eternego/home/secrets"
)

// Keyring is the secrets of one persona, or of the installation. Nothing of it returns a value.
type Keyring struct {
	store *secrets.Store
	kept  []string // the names that her settings refer to
}

// Secrets returns her keyring, which shows the installation's secrets too and changes only hers.
func (p *Persona) Secrets() Keyring {
	config, _ := p.home.Config() // her status tells of a broken one
	return Keyring{p.home.Secrets, config.Keys()}
}

// Secrets returns the installation's keyring.
func (r *Roster) Secrets() Keyring { return Keyring{store: r.Root.Secrets()} }

// ReloadSecrets has AWS, and its settings, read anew.
func (r *Roster) ReloadSecrets() { r.Root.Sources.Reload() }

// List returns the secrets by name. The warning says why some may be missing.
func (k Keyring) List() (all []secrets.Glimpse, warning string) {
	all, problem := k.store.List(k.kept)
	if problem != nil {
		warning = k.store.Scrub(problem.Error())
	}
	return append([]secrets.Glimpse{}, all...), warning
}

// Set stores a secret in a file. The warning says so if another source answers in its place.
func (k Keyring) Set(name, value string) (warning string, err error) {
	if err := k.store.Check(name, value); err != nil {
		return "", invalid(err)
	}
	if _, err := k.store.Set(name, value); err != nil {
		return "", err
	}
	if source := k.store.Ahead(name, k.kept); source != "" {
		warning = fmt.Sprintf("%s is saved, but the one in %s comes first; remove it there", name, source)
	}
	return warning, nil
}

// Remove deletes a secret that Set stored. The warning says so if her settings are left without it.
func (k Keyring) Remove(name string) (warning string, err error) {
	removed, err := k.store.Remove(name)
	if err != nil {
		return "", err
	}
	if !removed {
		return "", refuse(ErrNotFound, "no secret %q is saved there; `eternego secret list` shows where each lies, and --shared means the installation's", name)
	}
	if slices.Contains(k.kept, name) {
		if _, _, missing := k.store.Find(name); missing != nil {
			warning = "her settings refer to " + name + ", which is now missing"
		}
	}
	return warning, nil
}

// Scrubber returns what hides her present secrets and the token in a text.
func (p *Persona) Scrubber() func(text string) string { return p.home.Secrets.Scrubber(p.roster.Token) }
