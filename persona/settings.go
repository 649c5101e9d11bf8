package persona

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"eternego/home"
)

// Change is an update to her settings. What it leaves out stays.
type Change struct {
	Status                       home.Status
	Thinking, Teacher, Embedding *Model
	ClearTeacher, ClearEmbedding bool
	Settings                     map[string]string // by their names in config.json
	NoCheck                      bool
}

// Update tests and stores a change. A new Mind wakes her if she is sick.
func (p *Persona) Update(ctx context.Context, change Change) (warning string, err error) {
	if change.Thinking != nil || change.Teacher != nil || change.Embedding != nil || change.ClearTeacher || change.ClearEmbedding || len(change.Settings) > 0 {
		if warning, err = p.reconfigure(ctx, change); err != nil {
			return "", err
		}
	}
	if change.Status == "" && change.Thinking != nil && p.Brief().Status == home.Sick {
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
		return "", refusal{ErrConflict, err}
	}
	chosen := map[string]fitted{}
	for name, choice := range map[string]*Model{"thinking": change.Thinking, "teacher": change.Teacher} {
		if choice != nil {
			old := cmp.Or(config.Organs()[name], &home.Organ{})
			if chosen[name], err = refit(ctx, p.home, *old, *choice, !change.NoCheck); err != nil {
				return "", err
			}
			warning = cmp.Or(warning, chosen[name].warning)
		}
	}
	if change.Embedding != nil {
		if chosen["embedding"], err = refitEmbedding(ctx, p.home, config, *change.Embedding, !change.NoCheck); err != nil {
			return "", err
		}
	}
	defer p.edited()
	if err := p.store(change, chosen); err != nil {
		return "", invalid(err)
	}
	switch {
	case change.Embedding != nil:
		err = p.home.Recall.Retry()
	case change.ClearEmbedding:
		err = p.home.Recall.DropVectors()
	}
	return warning, err
}

func (p *Persona) store(change Change, chosen map[string]fitted) error {
	return p.home.ChangeConfig(func(config *home.Config) error {
		if change.ClearEmbedding {
			config.Embedding = nil
		}
		if change.ClearTeacher {
			config.Teacher = nil
		}
		for _, key := range slices.Sorted(maps.Keys(change.Settings)) {
			if err := config.Set(strings.ToLower(key), change.Settings[key]); err != nil {
				return err
			}
		}
		for name, each := range chosen {
			slot, err := each.store(p.home, name)
			if err != nil {
				return err
			}
			config.SetOrgan(name, slot)
		}
		return nil
	})
}
