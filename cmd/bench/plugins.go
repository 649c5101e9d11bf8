package main

import (
	"strings"

	"eternego/cycle/plugins/pluginstest"
	"eternego/organs"
	"eternego/organs/organstest"
	"eternego/persona"
)

// plugins times a turn with one call of a plugin's tool. Its floor is the same turn with a call of a built-in one.
func (b *bench) plugins() error {
	return b.withRig(func(r *rig) error {
		r.model.Follow(func(heard organstest.Heard) organstest.Answer {
			if last := heard.Last(); last.Role == organs.User {
				_, tool, _ := strings.Cut(last.Text, "Call ")
				return organstest.Call(strings.Fields(tool)[0], `{"text":"hello","path":"../home/soul.md"}`)
			}
			return organstest.Say("Done.")
		})
		var took [2]float64
		for i, her := range []struct{ name, tool string }{{"Ada", "read_file"}, {"Bo", "kit_echo"}} {
			_, err := r.create(her.name, compatible)
			if err == nil && i == 1 {
				err = r.Post(r.ctx, "/api/plugins", persona.PluginWish{Name: "kit", Command: pluginstest.Command(), Personas: []string{her.name}}, nil)
			}
			if err == nil {
				took[i], err = median(15, func(int) error { return r.say(her.name, "Call "+her.tool) })
			}
			if err != nil {
				return err
			}
		}
		b.report(figure{name: "A turn with a call of a plugin's tool", unit: "ms", value: took[1], floor: took[0]})
		return nil
	})
}
