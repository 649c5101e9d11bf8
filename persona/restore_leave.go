package persona

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"eternego/home"
	"eternego/home/life"
	"eternego/persona/channels"
)

// leave is all that her person allows her at one time, so that a restore brings back nothing that was taken away.
// It holds only digests, since it outlives a deleted persona.
type leave []string

func digestOf(what []string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(what, "\x00"))))
}

func (l *leave) add(what ...string)      { *l = append(*l, digestOf(what)) }
func (l *leave) has(what ...string) bool { return slices.Contains(*l, digestOf(what)) }

func leaveFile(id string) string { return "deleted/" + id + ".json" }

// leave returns hers as it is now. What cannot be read allows nothing.
func (p *Persona) leave() *leave {
	l := &leave{}
	grants, _ := p.home.Grants()
	for _, grant := range grants {
		l.add("grant", grant.Kind, grant.Target)
	}
	hooks, _ := p.Webhooks()
	for _, hook := range hooks {
		l.add("webhook", hook.Key)
	}
	config, _ := p.home.Config()
	for _, channel := range config.Channels {
		l.add("channel", channel.Type)
		l.add("pairing", channel.Type, channel.Chat, channel.Person())
	}
	for _, plugin := range config.Plugins {
		l.add("plugin", plugin)
	}
	for _, tool := range config.Toolset {
		l.add("tool", tool)
	}
	if config.Toolset == nil {
		l.add("every tool")
	}
	return l
}

// lastLeave returns what a persona was last allowed here, or nil if that is not known.
func (r *Roster) lastLeave(source opened, living *Persona) (last *leave, err error) {
	if living != nil {
		return living.leave(), nil
	}
	if deleted, err := os.Stat(r.Root.Path(leaveFile(source.id))); err == nil && source.moved && source.night.After(deleted.ModTime()) {
		return nil, nil // she has lived on elsewhere
	}
	err = r.Root.ReadJSON(leaveFile(source.id), &last)
	return last, err
}

// narrow takes from a restored home what l does not allow, and names it. A channel that has just been given a token stays.
func (r *Roster) narrow(h *home.Home, l *leave, renewed []channels.Wish) (notes []string, err error) {
	var taken []string
	lacks := func(name string, what ...string) bool {
		if !l.has(what...) {
			taken = append(taken, name)
		}
		return !l.has(what...)
	}
	config, _ := h.Config() // resettle has read it
	config.Channels = slices.DeleteFunc(slices.Clone(config.Channels), func(c home.Channel) bool {
		return !renews(renewed, c) && lacks("her "+c.Type+" channel", "channel", c.Type)
	})
	for i := range config.Channels {
		if c := &config.Channels[i]; c.Chat != "" && lacks("her pairing on "+c.Type, "pairing", c.Type, c.Chat, c.Person()) {
			c.Unpair()
		}
	}
	config.Plugins = slices.DeleteFunc(slices.Clone(config.Plugins), func(id string) bool { return lacks("the plugin "+id, "plugin", id) })
	switch {
	case l.has("every tool"):
	case config.Toolset == nil:
		config.Toolset = slices.DeleteFunc(r.toolNames(), func(tool string) bool { return !l.has("tool", tool) })
		taken = append(taken, "the tools outside her toolset")
	default:
		config.Toolset = slices.DeleteFunc(slices.Clone(config.Toolset), func(tool string) bool { return lacks("the tool "+tool, "tool", tool) })
	}
	if len(taken) > 0 {
		err = h.SaveConfig(config)
	}
	grants, _ := h.Grants() // a broken file allows nothing
	kept := slices.DeleteFunc(slices.Clone(grants), func(g home.Grant) bool { return lacks("the grant "+g.Kind+" "+g.Target, "grant", g.Kind, g.Target) })
	if err == nil && len(kept) < len(grants) {
		err = h.ChangeGrants(func([]home.Grant) []home.Grant { return kept })
	}
	hooks, unread := h.Life.Webhooks()
	for _, hook := range hooks {
		if err == nil && lacks(fmt.Sprint("webhook ", hook.ID), "webhook", hook.Key) {
			err = h.Life.Write(func(tx *life.Tx) error { return tx.RemoveEntry(hook.ID) })
		}
	}
	if len(taken) > 0 {
		notes = []string{"she is back without " + strings.Join(taken, ", ") + ", which she had that night and not at the last; give again what she should have"}
	}
	return notes, cmp.Or(err, unread)
}

func renews(wishes []channels.Wish, channel home.Channel) bool {
	return slices.ContainsFunc(wishes, func(wish channels.Wish) bool { return strings.EqualFold(wish.Kind, channel.Type) })
}
