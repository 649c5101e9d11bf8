package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/secrets"
	"eternego/organs"
	"eternego/organs/providers"
)

// Model is a person's choice of model for a slot. Key is a key, or a reference to a secret.
type Model struct {
	Provider, Name, URL, Key string
	Context                  int
}

// choices is models for her slots, completed and tested but not stored yet.
type choices struct {
	slots   map[string]home.Organ
	keys    map[string]string // by slot
	warning string
	host    organs.Host
}

// choose applies the models of a change to those of config, and tests each with the settings that come with it.
func (r *Roster) choose(ctx context.Context, h *home.Home, config home.Config, change Change) (chosen choices, err error) {
	models := change.Organs
	chosen = choices{slots: map[string]home.Organ{}, keys: map[string]string{}, host: r}
	for name := range models {
		if !slices.Contains(home.Slots(), name) {
			return chosen, refuse(ErrInvalid, "she has no slot called %q; choose from %s", name, strings.Join(home.Slots(), ", "))
		}
	}
	for _, name := range home.Slots() { // her Mind first, since the others may follow it
		if models[name] == nil {
			continue
		}
		slot, key, err := chosen.complete(h, &config, name, *models[name])
		var warning string
		if err == nil {
			slot, err = tuned(config, name, slot, change.Settings)
		}
		if err == nil && !change.NoCheck {
			slot, warning, err = r.try(ctx, name, slot, key)
		}
		if err != nil && name != home.Thinking && len(models) > 1 {
			err = fmt.Errorf("%s: %w", name, err)
		}
		if err != nil {
			return chosen, invalid(err)
		}
		chosen.share(h, &config, name, slot, key)
		chosen.put(&config, name, slot, key)
		chosen.warning = cmp.Or(chosen.warning, warning)
	}
	return chosen, nil
}

func (c *choices) put(config *home.Config, name string, slot home.Organ, key string) {
	if slot.APIKey == secrets.Ref(home.KeyName(name)) {
		c.keys[name] = key
	}
	c.slots[name] = slot
	config.SetOrgan(name, slot)
}

// share settles the other slots that have the key of one which is changing. Her Mind's new key goes to those on
// its server. One that refers to this slot's own secret gets a copy, since that may come to hold another server's key.
func (c *choices) share(h *home.Home, config *home.Config, name string, now home.Organ, key string) {
	filled, own := config.Organs(), secrets.Ref(home.KeyName(name))
	if filled[name] == nil {
		return
	}
	old, _ := h.Secrets.Resolve(filled[name].APIKey) // nobody shares one that is missing
	for other, model := range filled {
		held, _ := h.Secrets.Resolve(model.APIKey)
		if other == name || held == "" {
			continue
		}
		slot := *model
		slot.APIKey = secrets.Ref(home.KeyName(other))
		if name == home.Thinking && held == old && key != old && key != "" && address(model) == now.URL {
			if now.APIKey != own {
				slot.APIKey = now.APIKey
			}
			c.put(config, other, slot, key)
		} else if model.APIKey == own && address(model) != now.URL {
			c.put(config, other, slot, held)
		}
	}
}

// tuned returns a slot with those of the settings that are its own, such as its context or its voice.
func tuned(config home.Config, name string, slot home.Organ, settings map[string]string) (home.Organ, error) {
	config.SetOrgan(name, slot)
	for key, value := range settings {
		if key = strings.ToLower(key); strings.HasPrefix(key, name+".") {
			if err := config.Set(key, value); err != nil {
				return slot, err
			}
		}
	}
	return *config.Organs()[name], nil
}

func address(slot *home.Organ) string {
	reached, _ := providers.Complete(cycle.OrganConfig(*slot, "")) // one that cannot be reached is at no address
	return reached.URL
}

// complete fills in what a choice leaves out from the slot as it is, or for an empty slot from her Mind's server.
// A key that she has goes to no other URL.
func (c *choices) complete(h *home.Home, config *home.Config, name string, choice Model) (slot home.Organ, key string, err error) {
	filled := config.Organs()
	old := cmp.Or(filled[name], &home.Organ{Provider: config.Thinking.Provider, URL: config.Thinking.URL})
	if choice.Provider = cmp.Or(choice.Provider, old.Provider); strings.EqualFold(choice.Provider, old.Provider) {
		choice.URL = cmp.Or(choice.URL, old.URL)
	}
	now, err := providers.Complete(organs.Config{Provider: choice.Provider, Model: cmp.Or(choice.Name, old.Model), URL: choice.URL, Host: c.host})
	switch {
	case err != nil:
		return slot, "", err
	case !providers.Offers(now, jobOf(name)):
		return slot, "", now.Unable(jobOf(name))
	case now.Model == "" && name == home.Thinking:
		return slot, "", errors.New("she needs a model to think with; give its name")
	case now.Model == "":
		return slot, "", fmt.Errorf("she has no %s model yet; give its name too, as %[1]s.name", name)
	}
	slot = home.Organ{Provider: now.Provider, Model: now.Model, URL: now.URL, Context: choice.Context, Silence: old.Silence}
	if same := address(old) == now.URL; same && old.Model == now.Model {
		slot.Context, slot.Price, slot.Voice, slot.ToolCalls = cmp.Or(choice.Context, old.Context), old.Price, old.Voice, old.ToolCalls
	} else if same {
		slot.Voice = old.Voice
	}
	if key = strings.TrimSpace(choice.Key); key == "" {
		for _, other := range slices.Concat([]string{name}, home.Slots()) {
			if held := filled[other]; key == "" && held != nil && held.APIKey != "" && address(held) == now.URL {
				key = cmp.Or(c.keys[other], held.APIKey)
			}
		}
	}
	if secret, isRef := secrets.Name(key); isRef {
		ref := key
		if key, err = h.Secrets.Resolve(ref); err != nil && (choice.Key != "" || !errors.Is(err, secrets.ErrMissing)) { // an old one that is missing is not kept
			return slot, "", err
		}
		// A slot's own secret is copied, since it is replaced when that slot moves to another URL.
		if key != "" && !slices.ContainsFunc(home.Slots(), func(each string) bool { return secret == home.KeyName(each) }) {
			slot.APIKey = ref
		}
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return slot, "", errors.New("the key has spaces, line breaks or signs that no key has; give the key alone")
	}
	if key != "" {
		slot.APIKey = cmp.Or(slot.APIKey, secrets.Ref(home.KeyName(name)))
	}
	return slot, key, nil
}

func jobOf(slot string) organs.Job {
	return map[string]organs.Job{home.Ear: organs.Listen, home.Mouth: organs.Speak, home.Imagination: organs.Draw}[slot]
}

// try tests a model at the job of its slot, and returns it with what was learned.
func (r *Roster) try(ctx context.Context, name string, slot home.Organ, key string) (_ home.Organ, warning string, err error) {
	config := cycle.OrganConfig(slot, key).With(r)
	switch name {
	case home.Embedding:
		return slot, "", providers.TestEmbedder(ctx, config)
	case home.Eye, home.Ear, home.Mouth, home.Imagination:
		return slot, "", providers.TestJob(ctx, config, jobOf(name), name == home.Eye)
	}
	config, warning, err = providers.Test(ctx, config)
	if slot.Context, slot.ToolCalls = config.Window, ""; config.BySchema {
		slot.ToolCalls = "schema"
	}
	if name == home.Teacher || name == home.Researcher || name == home.Night { // they call no tool
		warning = ""
	}
	return slot, warning, err
}

// fill puts the models into config.
func (c choices) fill(config *home.Config) {
	for name, slot := range c.slots {
		config.SetOrgan(name, slot)
	}
}

// addKeys adds their keys to others that are to be stored.
func (c choices) addKeys(keys home.Keys) home.Keys {
	for name, key := range c.keys {
		keys[home.KeyName(name)] = key
	}
	return keys
}

// keep puts their keys among the secrets of a draft.
func (c choices) keep(h *home.Home) error { return h.Keep(c.addKeys(home.Keys{})) }

// TestOrgan tries the model that does the job of a slot, as it is set.
func (p *Persona) TestOrgan(ctx context.Context, name string) (warning string, err error) {
	config, _ := p.home.Config() // her status tells of a broken one
	slot := cycle.Standing(&config, name)
	if slot == nil {
		return "", refuse(ErrNotFound, "she has no %s model; give her one first", name)
	}
	return p.test(ctx, name, *slot)
}

func (p *Persona) test(ctx context.Context, name string, slot home.Organ) (warning string, err error) {
	key, err := p.home.Secrets.Resolve(slot.APIKey)
	if err == nil {
		_, warning, err = p.roster.try(ctx, name, slot, key)
	}
	return warning, invalid(err)
}
