package kinds_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"eternego/cycle/hooks"
	"eternego/cycle/plugins"
	model "eternego/organs/organstest"
	fake "eternego/persona/channels/channelstest"
	plug "eternego/persona/hookstest"
)

func TestAPluginsCommandAndClaimsReachEveryService(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		plug.Plug(c.World, plugins.Manifest{
			ID: "dice", Commands: []plugins.Command{{Name: "roll-die", Tool: "roll"}},
			Hooks: []plugins.Hook{{On: hooks.InboundClaim, Timeout: 60}, {On: hooks.BeforeDispatch, Timeout: 60}},
		}, plug.Tools{
			"roll": func(call plug.Call) (string, error) {
				call.Say("Shaking.")
				return fmt.Sprint(call.In["argument"], " on ", call.In["platform"]), nil
			},
			hooks.InboundClaim: func(call plug.Call) (string, error) {
				return model.Args("handled", call.In["text"] == "jot", "reply", "Jotted."), nil
			},
			hooks.BeforeDispatch: func(call plug.Call) (string, error) {
				return model.Args("handled", strings.Contains(call.In["text"].(string), "private")), nil
			},
		})
		c.write("/roll_die twice")
		c.next("Shaking.")
		c.next("twice on " + c.kind)
		c.write("jot")
		c.next("Jotted.")
		if said := c.World.Say("jot"); said != "Jotted." { // and it goes to no chat
			t.Errorf("elsewhere the reply was %q", said)
		}
		c.write("something private")
		c.until("her record has the reply", func() bool { return slices.Contains(c.Said(), "Echo something private") })
		c.nothingMore()
	})
}

func TestTheMenuFollowsHerPlugins(t *testing.T) {
	t.Parallel()
	c := openChat(t, "telegram")
	c.pair()
	dice := plug.Plug(c.World, plugins.Manifest{ID: "dice", Commands: []plugins.Command{{Name: "roll", Tool: "roll"}}}, plug.Tools{"roll": plug.Answer("4")})
	menu := c.Service.(*fake.TelegramServer).Menu
	c.until("the menu has it", func() bool { return slices.Contains(menu(), "roll") })
	dice.Commands[0].Name = "roll-again"
	dice.Save()
	c.nothingMore()
	c.until("the menu has its new name", func() bool { return slices.Contains(menu(), "roll_again") && !slices.Contains(menu(), "roll") })
}

func TestNoDraftShowsWhatAPluginMayHoldBack(t *testing.T) {
	t.Parallel()
	c := openChat(t, "telegram")
	c.pair()
	plug.Plug(c.World, plugins.Manifest{ID: "hush", Hooks: []plugins.Hook{{On: hooks.BeforeDispatch, Timeout: 60}}}, plug.Tools{hooks.BeforeDispatch: plug.Answer(`{"handled":true}`)})
	c.Model.Follow(model.InOrder(model.Answer{Text: "private", Hang: true}))
	typed := c.Typed()
	c.write("tell me")
	c.until("a draft would long have been shown", func() bool { return c.Typed() > typed+3 })
	if shown := c.texts(owner); slices.Contains(shown, "private") {
		t.Errorf("the chat shows %q", shown)
	}
}
