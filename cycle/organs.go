package cycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/secrets"
	"eternego/organs"
	"eternego/organs/media"
	"eternego/organs/providers"
)

// OrganConfig returns how to reach the model in one of her slots, given the value of its key.
func OrganConfig(slot home.Organ, key string) organs.Config {
	return organs.Config{
		Provider: slot.Provider, Model: slot.Model, URL: slot.URL, Key: organs.Secret(key), Voice: slot.Voice,
		Window: slot.Context, BySchema: slot.ToolCalls == "schema", Silence: time.Duration(slot.Silence) * time.Second,
	}
}

// Reach is OrganConfig with the slot's key looked up. It fails with a fault of that model.
func Reach(h *home.Home, slot home.Organ) (organs.Config, error) {
	key, err := h.Secrets.Resolve(slot.APIKey)
	// Work that began before a slot moved must not take the new server's key to the old one.
	settings, _ := h.Config() // the last good one will do
	current := slot.APIKey == ""
	for _, model := range settings.Organs() {
		current = current || model.APIKey == slot.APIKey && model.URL == slot.URL
	}
	switch {
	case !current:
		return organs.Config{}, &organs.Fault{Kind: organs.ErrPassing, Sentence: "the settings of " + slot.Model + " have just changed; try again"}
	case errors.Is(err, secrets.ErrAWS):
		return organs.Config{}, &organs.Fault{Kind: organs.ErrPassing, Sentence: err.Error()}
	case err != nil:
		return organs.Config{}, &organs.Fault{Kind: organs.ErrRefused, Sentence: err.Error()}
	}
	return OrganConfig(slot, key), nil
}

// Standing returns the model that does the job of a slot: its own, or the one that stands in. It is nil if none can.
func Standing(settings *home.Config, slot string) *home.Organ {
	own, mind := settings.Organs()[slot], &settings.Thinking
	switch slot {
	case home.Teacher:
		return cmp.Or(own, settings.Deep, mind)
	case home.Deep:
		return cmp.Or(own, settings.Teacher, mind)
	case home.Researcher, home.Eye, home.Trivial, home.Night:
		return cmp.Or(own, mind)
	case home.Ear:
		if own == nil && providers.MindListens(mind.Provider) {
			return mind
		}
	}
	return own
}

// Has reports whether a model of hers can do the job of a slot.
func Has(settings *home.Config, slot string) bool { return Standing(settings, slot) != nil }

// organ returns what does the job of a slot outside any thread.
func (c *Cycle) organ(settings *home.Config, slot string) (organs.Organ, error) {
	return c.equip(settings, slot, Standing(settings, slot), c.Emit)
}

// organ returns what does the job of a slot in this turn.
func (t *turn) organ(settings *home.Config, slot string) (organs.Organ, error) {
	return t.equip(settings, slot, Standing(settings, slot), t.emit)
}

// equip opens model for the job of a slot. Her fallback backs her Mind, and her Mind backs the models that only relieve it.
func (c *Cycle) equip(settings *home.Config, slot string, model *home.Organ, emit func(Event)) (organs.Organ, error) {
	if model == nil {
		return nil, fmt.Errorf("she has no %s; give her one with `eternego config set %[1]s.name MODEL`", slot)
	}
	main, err := c.metered(slot, *model, emit)
	switch mind := *model == settings.Thinking; {
	case mind && err == nil && settings.Fallback != nil && slot != home.Ear:
		spare, err := c.metered(slot, *settings.Fallback, emit)
		if err != nil {
			c.Log.Warn("her fallback cannot be used", "cause", err)
			return main, nil
		}
		return organs.Fallback{Main: main, Spare: spare, Outage: c.Outage(*model)}, nil
	case !mind && (slot == home.Night || slot == home.Teacher):
		spare, failed := c.equip(settings, slot, &settings.Thinking, emit)
		if err != nil {
			c.Log.Warn("her Mind stands in", "organ", slot, "cause", err)
			return spare, failed
		}
		if failed == nil {
			return organs.Fallback{Main: main, Spare: spare, Outage: c.Outage(*model), Any: true}, nil
		}
	}
	return main, err
}

// Outage returns what is known of the trouble of a model that has another behind it.
func (c *Cycle) Outage(model home.Organ) *organs.Outage {
	known, _ := c.outages.LoadOrStore(model, new(organs.Outage))
	return known.(*organs.Outage)
}

// Mend forgets all trouble, so that each model is tried anew.
func (c *Cycle) Mend() { c.outages.Clear() }

func (c *Cycle) metered(slot string, model home.Organ, emit func(Event)) (organs.Organ, error) {
	m := meter{c.Home, slot, model}
	organ, err := c.Organ(model, m)
	if err != nil {
		return nil, err
	}
	if settings, _ := c.Home.Config(); slot == home.Eye && settings.Eye == nil { // one of her own was tested
		organ = media.Doubted(organ, organs.Config{Model: model.Model}.Blind())
	}
	confine := (&gate.Gate{Home: c.Home}).Confine
	return media.Fitted(announced{organ, m, emit}, confine), nil // so each part of a long recording is an attempt of its own
}

// announced sends a Usage event for each answer.
type announced struct {
	organs.Organ
	meter meter
	emit  func(Event)
}

func (a announced) Ask(ctx context.Context, request organs.Request, hear func(organs.Delta)) (organs.Reply, error) {
	reply, err := a.Organ.Ask(ctx, request, hear)
	if used := reply.Usage; err == nil {
		a.emit(Event{Type: Usage, Spent: &Spent{used.Input, used.Cached, used.Output, a.meter.cost(used), a.meter.organ, a.meter.model.Model}})
	}
	return reply, err
}
