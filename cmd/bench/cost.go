package main

import (
	"encoding/json"
	"strings"

	"eternego/organs/organstest"
)

const compatible = "openai-compatible"

func (b *bench) cost() error {
	return b.withRig(func(r *rig) error {
		figures, err := r.cost()
		b.report(figures...)
		return err
	})
}

// cost measures what she sends to her model. It is the same in every run.
func (r *rig) cost() ([]figure, error) {
	talk := make([]string, 40)
	for i := range talk {
		talk[i] = line(i)
	}
	heard := map[string][]organstest.Heard{}
	for name, lines := range map[string][]string{"Ada": {"hello"}, "Bea": talk, "Cyd": {task}} {
		r.model.Forget()
		_, err := r.create(name, compatible)
		for i := 0; err == nil && i < len(lines); i++ {
			err = r.say(name, lines[i])
		}
		if heard[name] = r.model.Heard(); err != nil {
			return nil, err
		}
	}
	return []figure{
		{name: `"hello" to a new persona: request bytes`, value: sent(heard["Ada"]), target: 8000},
		{name: "40 turns of talk: model calls", value: float64(len(heard["Bea"])), target: 40},
		{name: "40 turns of talk: uncached bytes", value: uncached(heard["Bea"]), target: 21_900},
		{name: "Write a file, read it, run echo, answer: request bytes", value: sent(heard["Cyd"]), target: 36_000},
	}, nil
}

func sent(requests []organstest.Heard) (bytes float64) {
	for _, request := range requests {
		bytes += float64(len(request.Body))
	}
	return bytes
}

// uncached adds up each request's tools, roles and texts, less its longest common prefix with any earlier request.
func uncached(requests []organstest.Heard) (bytes float64) {
	var earlier []string
	for _, request := range requests {
		var wire struct{ Tools json.RawMessage }
		_ = json.Unmarshal(request.Body, &wire) // the model has read it already
		var flat strings.Builder
		flat.WriteString(string(wire.Tools) + "system" + request.System)
		for _, m := range request.Messages {
			flat.WriteString(string(m.Role) + m.Text)
		}
		text, cached := flat.String(), 0
		for _, other := range earlier {
			n := 0
			for n < min(len(text), len(other)) && text[n] == other[n] {
				n++
			}
			cached = max(cached, n)
		}
		earlier, bytes = append(earlier, text), bytes+float64(len(text)-cached)
	}
	return bytes
}
