package persona

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/secrets"
	"eternego/organs/providers"
)

// ServerModels lists the models of the server that a choice for a slot names. It sends the key that saving the choice would.
func (p *Persona) ServerModels(ctx context.Context, name string, choice Model) (providers.Server, error) {
	if !slices.Contains(home.Slots(), name) {
		return providers.Server{}, refuse(ErrNotFound, "she has no slot called %q; choose from %s", name, strings.Join(home.Slots(), ", "))
	}
	config, _ := p.home.Config() // her status tells of a broken one
	choice.Name = "any"
	slot, key, err := (&choices{host: p.roster}).complete(p.home, &config, name, choice)
	if err != nil {
		return providers.Server{}, invalid(err)
	}
	server, err := providers.List(ctx, cycle.OrganConfig(slot, key).With(p.roster))
	return server, invalid(err)
}

// ProviderKey is one key at one URL, and never its value.
type ProviderKey struct {
	Provider string   `json:"provider"`
	URL      string   `json:"url"`
	Tail     string   `json:"ends_in" doc:"Its last four characters; empty if it is short or missing."`
	Missing  bool     `json:"missing" doc:"The secret that should hold it cannot be had."`
	Uses     []KeyUse `json:"uses"`

	value string
}

// KeyUse is a slot that has a key.
type KeyUse struct {
	Persona string `json:"persona" doc:"Her id."`
	Name    string `json:"name"`
	Slot    string `json:"slot"`

	her    *Persona
	organ  home.Organ
	secret string
	source secrets.Source
}

// ProviderKeys lists the keys of everyone's models. Two slots have the same one if its value and their URL are the same.
func (r *Roster) ProviderKeys() []ProviderKey {
	all, at := []ProviderKey{}, map[[3]string]int{}
	for _, p := range r.All() {
		config := p.Brief().Config
		filled := config.Organs()
		for _, name := range home.Slots() {
			slot := filled[name]
			if slot == nil || slot.APIKey == "" {
				continue
			}
			secret, _ := secrets.Name(slot.APIKey)
			value, source, _ := p.home.Secrets.Find(secret) // it is listed as missing, and her status says why
			same := [3]string{address(slot), value}
			if value == "" { // nothing says that two missing keys were one
				same[2] = p.ID() + secret
			}
			if _, known := at[same]; !known {
				at[same] = len(all)
				all = append(all, ProviderKey{Provider: slot.Provider, URL: same[0], Tail: secrets.Tail(value), Missing: value == "", value: value})
			}
			all[at[same]].Uses = append(all[at[same]].Uses, KeyUse{p.ID(), config.Name, name, p, *slot, secret, source})
		}
	}
	return all
}

// KeyAt names a key by one of its uses. The URL keeps a list that has gone stale from sending a key elsewhere.
type KeyAt struct {
	Persona string `json:"persona"`
	Slot    string `json:"slot"`
	URL     string `json:"url" doc:"As it was listed."`
}

// findKey returns the key that at names, and all the others.
func (r *Roster) findKey(at KeyAt) (key ProviderKey, others []ProviderKey, err error) {
	p, err := r.Find(at.Persona)
	if err != nil {
		return key, nil, err
	}
	all := r.ProviderKeys()
	for i, key := range all {
		if key.URL == at.URL && slices.ContainsFunc(key.Uses, func(use KeyUse) bool { return use.her == p && use.Slot == at.Slot }) {
			return key, slices.Delete(all, i, i+1), nil
		}
	}
	return key, nil, refuse(ErrNotFound, "that slot of %s has no key for that URL; list the keys again", p.Name())
}

// tester is the use on which a key is tried: one that thinks, if there is any, since a picture or a voice costs more.
func (k ProviderKey) tester() KeyUse {
	return k.Uses[max(0, slices.IndexFunc(k.Uses, func(use KeyUse) bool { return use.Slot == home.Thinking }))]
}

// CheckKey tries a key on one of the models that use it.
func (r *Roster) CheckKey(ctx context.Context, at KeyAt) error {
	key, _, err := r.findKey(at)
	if err == nil {
		use := key.tester()
		_, err = use.her.test(ctx, use.Slot, use.organ)
	}
	return err
}

// RotateKey tests a new key, and then puts it in every slot that has the old one at that URL. Whoever was sick of her
// Mind wakes. The warning names the places where the old key is left.
func (r *Roster) RotateKey(ctx context.Context, at KeyAt, fresh string) (warning string, err error) {
	key, _, err := r.findKey(at)
	if err != nil {
		return "", err
	}
	if fresh = strings.TrimSpace(fresh); fresh == "" || len(secrets.Names(fresh)) > 0 {
		return "", refuse(ErrInvalid, "give the new key itself")
	}
	tester := key.tester()
	config := tester.her.Brief().Config
	config.SetOrgan(tester.Slot, tester.organ)
	if _, err := r.choose(ctx, tester.her.home, config, Change{Organs: map[string]*Model{tester.Slot: {Key: fresh}}}); err != nil {
		return "", err
	}
	key, others, err := r.findKey(at) // a test can take minutes
	if err != nil {
		return "", err
	}
	var left []string
	var failures []error
	for _, use := range key.Uses {
		file := use.file(others)
		if file == nil && !key.Missing && use.secret != home.KeyName(use.Slot) {
			left = append(left, fmt.Sprintf("%s (%s)", use.secret, use.source))
		}
		if err := use.rekey(ctx, file, fresh); err != nil {
			failures = append(failures, fmt.Errorf("the %s of %s was not changed: %w", home.Label(use.Slot), use.Name, err))
		}
	}
	if slices.Sort(left); len(left) > 0 {
		warning = "the new key is in use, and the old one is still in " + strings.Join(slices.Compact(left), ", ")
	}
	return warning, errors.Join(failures...)
}

// rekey puts key in the secret that the use refers to, if file is its store, and otherwise in the slot's own.
func (u KeyUse) rekey(ctx context.Context, file *secrets.Store, key string) (err error) {
	if file != nil {
		key, err = file.Set(u.secret, key)
	}
	if err == nil {
		_, err = u.her.Update(ctx, Change{NoCheck: true, Organs: map[string]*Model{u.Slot: {Provider: u.organ.Provider, URL: u.organ.URL, Key: key}}})
	}
	return err
}

// file returns the store of the named secret that the use refers to, if that is a file which no other key's slot reads.
func (u KeyUse) file(others []ProviderKey) *secrets.Store {
	reads := func(other KeyUse) bool {
		return other.secret == u.secret && other.source == u.source && (u.source == secrets.InShared || other.her == u.her)
	}
	switch {
	case u.secret == home.KeyName(u.Slot) || slices.ContainsFunc(others, func(key ProviderKey) bool { return slices.ContainsFunc(key.Uses, reads) }):
		return nil
	case u.source == secrets.InShared:
		return u.her.roster.Root.Secrets()
	case u.source == secrets.InOwn:
		return u.her.home.Secrets
	}
	return nil
}
