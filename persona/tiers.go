package persona

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
	"eternego/organs/providers"
)

// ownMind names her own Mind where a model or a tier is chosen.
const ownMind = "default"

func tierNames(*Persona) []string { return []string{home.Trivial, ownMind, home.Deep} }

// tierCommand has the next turn of a thread taken on a tier.
func tierCommand(_ context.Context, p *Persona, thread, tier string) (Outcome, error) {
	config, _ := p.home.Config() // her status tells of a broken one
	slot := func(tier string) string { return strings.Replace(tier, ownMind, home.Thinking, 1) }
	switch tier = strings.ToLower(tier); {
	case tier == "":
		var rows []string
		for _, each := range tierNames(p) {
			rows = append(rows, each+"\t"+cycle.Standing(&config, slot(each)).Model)
		}
		return Outcome{Text: columns(rows)}, nil
	case !slices.Contains(tierNames(p), tier):
		return Outcome{}, refuse(ErrInvalid, "there is no tier called %q; choose trivial, default or deep", tier)
	}
	err := p.home.Life.Write(func(tx *life.Tx) error { return tx.UseTier(thread, slot(tier)) })
	return Outcome{Text: "Her next turn here is taken with " + cycle.Standing(&config, slot(tier)).Model + "."}, err
}

// modelNames lists the models in her slots that can think.
func modelNames(p *Persona) (names []string) {
	config, _ := p.home.Config() // her status tells of a broken one
	filled := config.Organs()
	for _, slot := range []string{home.Thinking, home.Trivial, home.Deep, home.Teacher, home.Fallback, home.Night} {
		if filled[slot] != nil && !slices.Contains(names, filled[slot].Model) {
			names = append(names, filled[slot].Model)
		}
	}
	return names
}

// modelCommand has a thread answered by a model from now on: one of her slots', or another of her Mind's server. It is tested first.
func modelCommand(ctx context.Context, p *Persona, thread, name string) (Outcome, error) {
	config, _ := p.home.Config() // her status tells of a broken one
	if name == "" {
		return p.listModels(ctx, &config, thread)
	}
	said := "Her own Mind, " + config.Thinking.Model + ", answers here."
	if strings.EqualFold(name, ownMind) || organs.SameModel(name, config.Thinking.Model) {
		name = ""
	} else {
		warning, err := p.test(ctx, home.Thinking, cycle.Named(&config, name))
		if err != nil {
			return Outcome{}, err
		}
		said = strings.TrimSuffix(name+" answers here until you say /model default.\nNote: "+warning+".", "\nNote: .")
	}
	err := p.home.Life.Write(func(tx *life.Tx) error { return tx.UseModel(thread, name) })
	if err == nil && name != "" && p.Brief().Status == home.Sick { // it was her Mind that failed, and this one works
		err = p.SetStatus(home.Active)
	}
	return Outcome{Text: said}, err
}

func (p *Persona) listModels(ctx context.Context, config *home.Config, thread string) (Outcome, error) {
	ctx, done := context.WithTimeout(ctx, 5*time.Second)
	defer done()
	stored, err := p.home.Life.Thread(thread)
	key, _ := p.home.Secrets.Resolve(config.Thinking.APIKey) // a server that lists nothing leaves her own
	server, _ := providers.List(ctx, cycle.OrganConfig(config.Thinking, key).With(p.roster))
	var rows []string
	names := slices.Concat(modelNames(p), server.Models)
	for i, name := range names {
		if !slices.ContainsFunc(names[:i], func(earlier string) bool { return organs.SameModel(earlier, name) }) {
			rows = append(rows, pointed(name, organs.SameModel(name, cmp.Or(stored.Model, config.Thinking.Model))))
		}
	}
	return Outcome{Text: columns(rows)}, err
}
