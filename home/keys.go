package home

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"eternego/home/disk"
	"eternego/home/secrets"
)

// sources returns what the personas of the root in folder share beside its files.
func sources(folder disk.Folder) *secrets.Sources {
	return &secrets.Sources{Root: folder, AWS: func() secrets.AWS {
		settings, _ := Root{Folder: folder}.Settings() // the daemon tells of a broken file
		return settings.AWS.Secrets
	}}
}

// Secrets returns the installation's secrets.
func (r Root) Secrets() *secrets.Store { return r.secretsWith("") }

// SecretsOf returns the secrets of the persona with that id, or the shared ones for none.
func (r Root) SecretsOf(id string) *secrets.Store {
	if id == "" {
		return r.Secrets()
	}
	return r.secretsWith(r.Personas().Sub(id, "secrets"))
}

func (r Root) secretsWith(own disk.Folder) *secrets.Store {
	return &secrets.Store{Own: own, Shared: r.Sub("secrets"), Sources: r.Sources}
}

// Keys returns the names of the secrets that her settings refer to. Those are eternego's to use, never hers.
func (c *Config) Keys() []string {
	text, _ := json.Marshal(c) // it was read from JSON
	names := secrets.Names(string(text))
	if name := c.Search.Key(); name != "" {
		names = append(names, name)
	}
	return names
}

// DropKeys deletes the keys of slots that an edit by hand has left unused.
func (h *Home) DropKeys() (err error) {
	h.Changing.Lock()
	defer h.Changing.Unlock()
	h.Edited()
	if config, broken := h.Config(); broken == nil { // once it is mended, it may refer to any
		err = h.dropKeys(&config)
	}
	return err
}

func (h *Home) dropKeys(config *Config) (err error) {
	used := config.Keys()
	for _, name := range h.Secrets.Stored() {
		ofSlot := slices.ContainsFunc(Slots(), func(slot string) bool { return name == KeyName(slot) })
		if (ofSlot || interim(name)) && !slices.Contains(used, name) {
			_, failed := h.Secrets.Remove(name)
			err = errors.Join(err, failed)
		}
	}
	return err
}

// Referred returns, by name, the secrets that her settings and grants refer to, wherever they lie.
// One that cannot be had now, or could not be put among her own, is left out.
func (h *Home) Referred(config *Config) map[string]string {
	values := map[string]string{}
	kept := config.Keys()
	for _, name := range kept {
		values[name], _, _ = h.Secrets.Find(name)
	}
	grants, _ := h.Grants() // a broken file allows nothing
	for _, grant := range grants {
		if name, _, _ := strings.Cut(grant.Target, "@"); grant.Kind == GrantSecret && !slices.Contains(kept, name) {
			values[name], _ = h.Secrets.Lend(name, kept)
		}
	}
	maps.DeleteFunc(values, func(name, value string) bool { return h.Secrets.Check(name, value) != nil })
	names := slices.Collect(maps.Keys(values))
	maps.DeleteFunc(values, func(name, _ string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return len(other) < len(name) && secrets.Collide(name, other) })
	})
	return values
}
