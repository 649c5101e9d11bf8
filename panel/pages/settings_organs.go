package pages

import (
	"cmp"
	"slices"

	"eternego/cycle"
	"eternego/home"
	"eternego/organs"
	"eternego/organs/providers"
	"eternego/persona"
)

// organCard is one of her slots.
type organCard struct {
	Slot, Label string
	Does        string
	Own         *home.Organ
	Provider    string // its title
	KeyEnd      string
	Without     string // what happens while it is empty
	Testable    bool
	Picker      modelPicker
	Details     []settingField
}

type organsView struct{ Organs, Helpers []organCard }

func organsOf(host organs.Host, her *persona.Status) (view organsView) {
	config := &her.Config
	filled := config.Organs()
	card := func(slot, label, does, without string) organCard {
		c := organCard{Slot: slot, Label: cmp.Or(label, home.Label(slot)), Does: does, Own: filled[slot], KeyEnd: her.KeyEnds[slot], Without: without, Testable: cycle.Has(config, slot)}
		for name, other := range filled {
			if other == cycle.Standing(config, slot) && name != slot {
				c.Without = "Her " + map[bool]string{true: "deep model", false: home.Label(name)}[name == home.Deep] + " stands in" + without + "."
			}
		}
		c.Picker = pickerFor(host, her, slot)
		if c.Own != nil {
			c.Provider, c.Details = providerTitle(c.Own.Provider), organDetails(slot, c.Own)
		}
		return c
	}
	view.Organs = []organCard{
		card(home.Thinking, "", "Recognizes, decides, reflects and remembers. She cannot do without it.", ""),
		card(home.Teacher, "", "A stronger model that teaches her when she meets something new.", ""),
		card(home.Eye, "", "Looks at pictures, scanned pages and the screen.", ", if it can see"),
		card(home.Ear, "", "Listens to recordings, and to you when you speak.", map[bool]string{false: "Without one she cannot hear."}[cycle.Has(config, home.Ear)]),
		card(home.Mouth, "", "Gives her a voice.", "Without one she only writes."),
		card(home.Imagination, "", "Draws pictures.", "Without one she does not draw."),
		card(home.Researcher, "", "Reads long documents and answers about them, so that they do not crowd her memory.", ""),
	}
	view.Helpers = []organCard{
		card(home.Trivial, "Trivial tier", "A cheaper model, for the turn after /tier trivial.", ""),
		card(home.Deep, "Deep tier", "A stronger model, for when she thinks deeper and for the turn after /tier deep.", ""),
		card(home.Fallback, "", "Answers while her Mind is out.", "Without one she waits for her Mind to come back."),
		card(home.Night, "", "Sorts her day into memory, which a cheaper model can do.", ""),
		card(home.Embedding, "", "Lets her recall things by their meaning.", "Without one she recalls by words."),
	}
	return view
}

// pickerFor starts an empty slot on her Mind's server, if that has models for its job.
func pickerFor(host organs.Host, her *persona.Status, slot string) modelPicker {
	job := map[string]organs.Job{home.Ear: organs.Listen, home.Mouth: organs.Speak, home.Imagination: organs.Draw}[slot]
	picker := modelPicker{ID: slot, Prefix: slot + ".", Route: "/api/persona/" + her.Config.ID + "/organs/" + slot + "/models", Providers: providerOptions(host, job)}
	filled := her.Config.Organs()
	for _, name := range slices.Concat([]string{slot}, home.Slots()) {
		other := filled[name]
		if other == nil {
			continue
		}
		kind, _ := providers.Of(organs.Config{Provider: other.Provider, Host: host})
		at := slices.IndexFunc(picker.Providers, func(each providerOption) bool { return each.Name == kind.Name && each.Hers == "" })
		if at < 0 {
			continue
		}
		if picker.Providers[at].Hers = other.URL; picker.Chosen.Provider != "" {
			continue
		}
		if picker.Chosen = (home.Organ{Provider: kind.Name, URL: other.URL}); name == slot {
			picker.Chosen.Model = other.Model
		}
		if end := her.KeyEnds[name]; end != "" {
			picker.KeyHint = "hers, ending in " + end
		} else if other.APIKey != "" {
			picker.KeyHint = "the one that she has"
		}
	}
	return picker
}

func organDetails(slot string, own *home.Organ) (fields []settingField) {
	if slot == home.Mouth {
		fields = append(fields, textField("voice", "Voice", own.Voice, "").or("the provider's usual one"))
	}
	const million = ", for a million tokens"
	fields = append(fields,
		numberField("context", "Context, in tokens", own.Context, "").or("as the server says"),
		numberField("silence_timeout", "Seconds of silence before she gives up", own.Silence, "").or("the usual"),
		choiceField("tool_calls", "How it calls tools", own.ToolCalls, "", "", "In its own way", "schema", "By a schema, if it has no way"),
		priceField("price.input", "Dollars for input"+million, own.Price.Input).or("0"),
		priceField("price.output", "Dollars for output"+million, own.Price.Output).or("0"),
		priceField("price.cached", "For input read from a cache", own.Price.Cached).or("a tenth of input"),
		priceField("price.written", "For input written to a cache", own.Price.Written).or("1.25 times input"),
		priceField("price.call", "Dollars for each answer", own.Price.Call).or("0"),
	)
	for i := range fields {
		fields[i].Key = slot + "." + fields[i].Key
	}
	return fields
}
