package persona

import (
	"context"
	"maps"
	"slices"
	"strings"

	"eternego/home"
	"eternego/home/refusal"
)

// Change is an update to her settings. What it leaves out stays.
type Change struct {
	Status   home.Status
	Organs   map[string]*Model // by slot
	Clear    []string          // slots to empty
	Settings map[string]string // by their names in config.json
	NoCheck  bool
}

// Update tests and stores a change. A new Mind or fallback wakes her if she is sick.
func (p *Persona) Update(ctx context.Context, change Change) (warning string, err error) {
	if len(change.Organs)+len(change.Clear)+len(change.Settings) > 0 {
		if warning, err = p.reconfigure(ctx, change); err != nil {
			return "", err
		}
	}
	if change.Status == "" && (change.Organs[home.Thinking] != nil || change.Organs[home.Fallback] != nil) && p.Brief().Status == home.Sick {
		change.Status = home.Active
	}
	if change.Status == "" {
		return warning, nil
	}
	return warning, p.SetStatus(change.Status)
}

func (p *Persona) reconfigure(ctx context.Context, change Change) (warning string, err error) {
	config, err := p.home.Config()
	if err != nil { // storing the last good one would overwrite the person's edit
		return "", refusal.Of(ErrConflict, err)
	}
	for _, name := range change.Clear {
		config.ClearOrgan(name)
	}
	chosen, err := p.roster.choose(ctx, p.home, config, change)
	if err != nil {
		return "", err
	}
	for key, value := range change.Settings {
		if strings.EqualFold(key, "name") {
			p.roster.revokeDelegation(strings.TrimSpace(value)) // of one who had the name, and was renamed or removed by hand
		}
	}
	defer p.edited()
	if err := p.store(change, chosen); err != nil {
		return "", invalid(err)
	}
	if p.Name() != config.Name {
		p.roster.revokeDelegation(config.Name)
	}
	if len(change.Organs) > 0 {
		p.cycle.Mend()
	}
	switch {
	case change.Organs[home.Embedding] != nil:
		err = p.home.Recall.Retry()
	case slices.Contains(change.Clear, home.Embedding):
		err = p.home.Recall.DropVectors()
	}
	return chosen.warning, err
}

func (p *Persona) store(change Change, chosen choices) error {
	return p.home.ChangeKeys(func(config *home.Config, keys home.Keys) error {
		for _, name := range change.Clear {
			if !config.ClearOrgan(name) {
				return &home.BadSetting{Key: name, Cause: "is no slot that she can do without"}
			}
		}
		chosen.fill(config)
		for _, key := range slices.Sorted(maps.Keys(change.Settings)) {
			if err := config.Set(strings.ToLower(key), change.Settings[key]); err != nil {
				return err
			}
		}
		chosen.addKeys(keys)
		return nil
	})
}
