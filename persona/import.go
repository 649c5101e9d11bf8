package persona

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home"
	"eternego/meanings"
	"eternego/persona/templates"
)

// Arrival is an Ethos personality, and what the person wants otherwise.
type Arrival struct {
	Folder   string            // its name, which is the personality's id
	Files    map[string][]byte // by their paths in it
	Name     string
	Thinking Model
	NoCheck  bool
	Offer    bool // as in Birth
}

// Imported is a persona who was a personality.
type Imported struct {
	Born
	Notes []string     // what did not come over as it was
	Reach []home.Grant // what her fs_reach asks for; none of it is granted
}

// Import creates a persona from an Ethos personality.
func (r *Roster) Import(ctx context.Context, arrival Arrival) (imported Imported, err error) {
	her, err := templates.ParsePersonality(arrival.Folder, arrival.Files)
	if err != nil {
		return imported, invalid(err)
	}
	mind := chooseMind(her, arrival.Thinking)
	if mind.Name == "" {
		return imported, refuse(ErrInvalid, "the personality names no model to think with; give one with --model, and its --provider")
	}
	r.mapToolset(her)
	tiers := map[string]*Model{}
	for tier, model := range her.Tiers {
		tiers[tier] = &Model{Name: model}
	}
	imported.Born, err = r.Create(ctx, Birth{
		Name: cmp.Or(arrival.Name, her.Name), Thinking: mind, NoCheck: arrival.NoCheck, Offer: arrival.Offer, from: &her.Template,
		Organs: tiers, finish: func(config *home.Config) { carrySettings(her, config); r.carryPlugins(her, config) },
	})
	switch {
	case errors.Is(err, ErrConflict):
		return imported, fmt.Errorf("%w with --name", err)
	case errors.Is(err, ErrInvalid) && arrival.Thinking.Name == "" && home.CheckName(cmp.Or(arrival.Name, her.Name)) == nil:
		return imported, fmt.Errorf("%w (the model is the one in config.yaml; --provider, --model, --url and --key-stdin name another)", err)
	case err != nil:
		return imported, err
	}
	for _, asked := range her.Reach {
		if grant, err := (&gate.Gate{Home: imported.home}).Check(asked); err != nil {
			her.Note("fs_reach.%s cannot be granted: %v", asked.Kind, err)
		} else if !slices.Contains(imported.Reach, grant) {
			imported.Reach = append(imported.Reach, grant)
		}
	}
	if imported.Notes = her.Notes; imported.home.Shares() {
		imported.Notes = append(imported.Notes, r.nowShared())
	}
	return imported, nil
}

// chooseMind returns the personality's model, but for what the person chose.
func chooseMind(her *templates.Personality, chosen Model) Model {
	if chosen.Provider != "" && her.Provider != "" && !strings.EqualFold(chosen.Provider, her.Provider) || chosen.Name != "" && chosen.URL+chosen.Provider != "" && her.Provider == "" {
		if len(her.Tiers) > 0 {
			her.Note("its models for %s were left out, since she thinks on another provider", strings.Join(slices.Sorted(maps.Keys(her.Tiers)), " and "))
		}
		her.Tiers, her.URL = nil, ""
	}
	chosen.Provider, chosen.Name, chosen.URL = cmp.Or(chosen.Provider, her.Provider), cmp.Or(chosen.Name, her.Model), cmp.Or(chosen.URL, her.URL)
	return chosen
}

// ourTool returns our name for a tool of Ethos's.
func ourTool(name string) string {
	return cmp.Or(map[string]string{"scaffold_personality": draftTool, "scaffold_team": teamTool}[name], meanings.ToolName(name))
}

// mapToolset puts her toolset in our names. She can always load her instructions, since Ethos filters none of a personality's own.
func (r *Roster) mapToolset(her *templates.Personality) {
	if her.Toolset == nil {
		return
	}
	all := r.toolNames()
	var ours, renamed, unknown []string
	for _, theirs := range her.Toolset {
		name := ourTool(strings.ToLower(theirs))
		switch ours = append(ours, name); {
		case !slices.Contains(all, name):
			unknown = append(unknown, theirs)
		case !strings.EqualFold(name, theirs):
			renamed = append(renamed, theirs+" is "+name)
		}
	}
	her.Toolset, _ = r.sortTools(append(ours, cycle.LoadInstruction))
	if len(renamed) > 0 {
		her.Note("in her toolset, %s", strings.Join(renamed, ", "))
	}
	if len(unknown) > 0 {
		her.Note("toolset.yaml names tools that eternego does not have, which were left out: %s", strings.Join(unknown, ", "))
	}
}

// carrySettings gives her the personality's plain settings.
func carrySettings(her *templates.Personality, config *home.Config) {
	for _, name := range slices.Sorted(maps.Keys(her.Settings)) {
		changed := *config
		if changed.Set(name, her.Settings[name]) == nil {
			*config = changed
		} else {
			her.Note("%s: %s in config.yaml is no setting that she can have, and was left out", name, her.Settings[name])
		}
	}
}
