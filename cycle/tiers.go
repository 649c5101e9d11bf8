package cycle

import (
	"cmp"
	"context"
	"slices"

	"eternego/home"
	"eternego/home/life"
	"eternego/organs"
)

// ThinkDeeper is the tool by which she has her next call made on the deep tier.
const ThinkDeeper = "think_deeper"

// Named returns the model of that name: one that she has in a slot, or else one on her Mind's server.
func Named(settings *home.Config, name string) home.Organ {
	filled := settings.Organs()
	for _, slot := range home.Slots() {
		if model := filled[slot]; model != nil && organs.SameModel(model.Model, name) {
			return *model
		}
	}
	other := settings.Thinking
	other.Model, other.Price = name, home.Price{}
	return other
}

// chooseMind settles which model thinks in this beat, given the words that she is answering.
func (t *turn) chooseMind(ctx context.Context, words life.Message) (err error) {
	model := &t.settings.Thinking
	switch t.answering = words.Model; {
	case words.Model == "" && t.tier != "":
		model = cmp.Or(Standing(&t.settings, t.tier), model)
	case words.Model != "" || t.thread.Model != "":
		model = new(Named(&t.settings, cmp.Or(words.Model, t.thread.Model)))
	}
	if t.borrowed = ""; *model != t.settings.Thinking {
		t.borrowed = model.Model
	}
	if t.askedToThinkDeeper() { // by way of her Teacher's slot, so that her Mind answers if that model does not
		t.mind, err = t.equip(&t.settings, home.Teacher, Standing(&t.settings, home.Deep), t.emit)
	} else {
		t.mind, err = t.equip(&t.settings, home.Thinking, model, t.emit)
	}
	if err == nil {
		t.window, err = t.mind.Window(ctx)
	}
	return err
}

func (t *turn) askedToThinkDeeper() bool {
	for _, m := range slices.Backward(t.stream) {
		if m.Role != life.Tool {
			break
		}
		if m.Outcome == life.OK && m.Call.Name == ThinkDeeper {
			return true
		}
	}
	return false
}
