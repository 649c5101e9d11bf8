package persona

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"eternego/cycle/hooks"
	"eternego/cycle/plugins"
	"eternego/home"
	"eternego/meanings"
	"eternego/organs"
	"eternego/organs/providers"
)

const (
	hookStart     = 5 * time.Second // that a hook waits for its program to start, beside its own deadline
	longestAnswer = 6 * time.Hour   // of a plugin's model, whose silence has a limit of its own
)

// allowed returns the plugins that she is allowed, as their files are now.
func (p *Persona) allowed() []*plugins.Plugin {
	config, _ := p.home.Config() // her status tells of a broken one
	return p.roster.Plugins.Allowed(&config)
}

// callPart calls the tool that answers for a hook, a command or a provider. That the tool
// has failed is an error too. The error speaks of the plugin as "it", since the caller's sentence names it.
func (r *Roster) callPart(ctx context.Context, call plugins.Call) (string, error) {
	result, err := r.Plugins.Call(ctx, call)
	if err != nil {
		if rest, named := strings.CutPrefix(err.Error(), "the plugin "+call.Plugin+" "); named {
			err = errors.New("it " + rest)
		}
	} else if result.Failed {
		err = fmt.Errorf("its tool %s says %.300q", call.Tool, result.Text)
	}
	return result.Text, err
}

func (p *Persona) newHooks() *hooks.Runner {
	return &hooks.Runner{
		At: p.hooksAt, Log: p.log, Changed: p.announce,
		Persona: func() (string, string) { return p.ID(), p.Name() },
		Scrub:   func(text string) string { return p.cycle.Scrub(text) },
	}
}

func (p *Persona) hooksAt(point string) (all []hooks.Hook) {
	if point == hooks.BeforeToolCall {
		all = p.absentGuards()
	}
	for _, plugin := range p.allowed() {
		hook, has := plugin.HookAt(point)
		if !has {
			continue
		}
		all = append(all, hooks.Hook{Plugin: plugin.ID, Call: func(ctx context.Context, input json.RawMessage) (string, error) {
			if plugin.Mistake != nil && point == hooks.BeforeToolCall { // nobody knows what it is meant to guard by now
				return "", fmt.Errorf("its manifest is broken: %w", plugin.Mistake)
			}
			late := fmt.Errorf("it did not start and answer within %v", hook.Deadline()+hookStart)
			ctx, done := context.WithTimeoutCause(ctx, hook.Deadline()+hookStart, late)
			defer done()
			text, err := p.roster.callPart(ctx, plugins.Call{Plugin: plugin.ID, Tool: hook.Tool, Args: input, Persona: p.ID(), Deadline: hook.Deadline()})
			if err != nil {
				return "", cmp.Or(context.Cause(ctx), err)
			}
			return text, nil
		}})
	}
	return all
}

// pluggedInstructions returns those of the plugins that the persona of h is allowed.
func (r *Roster) pluggedInstructions(h *home.Home) (all []meanings.Plugged) {
	config, _ := h.Config() // her status tells of a broken one
	for _, plugin := range r.Plugins.Allowed(&config) {
		if plugin.Instructions != "" {
			all = append(all, meanings.Plugged{Plugin: plugin.ID, Folder: plugin.Folder.Path(plugin.Instructions), Bound: string(plugin.Folder)})
		}
	}
	return all
}

// names gives each name of one kind to the first that asks for it, and says who went without.
type names struct {
	kind    string // such as "the command /"
	owners  map[string]string
	clashes []clash
}

type clash struct{ plugin, sentence string }

func reserved(kind string, builtIn []string) *names {
	n := &names{kind: kind, owners: map[string]string{}}
	for _, name := range builtIn {
		n.owners[name] = "eternego itself"
	}
	return n
}

func (n *names) take(plugin, name string) bool {
	owner, taken := n.owners[name]
	if taken {
		n.clashes = append(n.clashes, clash{plugin, fmt.Sprintf("%s%s of the plugin %s is left out, since %s has one of that name; rename it in its %s", n.kind, name, plugin, owner, plugins.ManifestFile)})
	} else {
		n.owners[name] = "the plugin " + plugin
	}
	return !taken
}

// Guests lists the providers that plugins bring. To name one in a slot is the leave to use it, and allows her nothing else of that plugin.
func (r *Roster) Guests() []organs.Guest {
	all, _ := r.guests()
	return all
}

// Host is where her models' providers are looked for.
func (p *Persona) Host() organs.Host { return p.roster }

func (r *Roster) guests() (all []organs.Guest, _ []clash) {
	builtIn := []string{"local"}
	for _, kind := range providers.Kinds() {
		builtIn = append(builtIn, kind.Name)
	}
	taken := reserved("the provider ", builtIn)
	for _, plugin := range r.Plugins.Accepted() {
		for _, each := range plugin.Providers {
			if taken.take(plugin.ID, each.Name) {
				all = append(all, organs.Guest{Name: each.Name, Plugin: plugin.ID, Jobs: each.Jobs, Call: r.guestCall(plugin.ID, each.Name)})
			}
		}
	}
	return all, taken.clashes
}

// guestCall looks the provider up at each call, since an organ stays open while its plugin changes.
func (r *Roster) guestCall(id, name string) func(context.Context, json.RawMessage, func(string)) (string, error) {
	return func(ctx context.Context, request json.RawMessage, progress func(string)) (string, error) {
		var offered []plugins.Provider
		if plugin, err := r.Plugins.Get(id); err == nil {
			offered = plugin.Providers
		}
		at := slices.IndexFunc(offered, func(each plugins.Provider) bool { return each.Name == name })
		if at < 0 {
			return "", organs.Config{Provider: name}.GuestGone(id)
		}
		return r.callPart(ctx, plugins.Call{
			Plugin: id, Tool: offered[at].Tool, Args: request, Deadline: longestAnswer,
			Progress: func(told plugins.Progress) { progress(told.Message) },
		})
	}
}

func (r *Roster) pluginSkins() []home.Skin {
	all, _ := r.skins()
	return all
}

func (r *Roster) skins() (all []home.Skin, _ []clash) {
	taken := reserved("the skin ", home.SkinNames())
	for _, plugin := range r.Plugins.Accepted() {
		for _, each := range plugin.Skins {
			if skin, err := each.Whole(); err == nil && taken.take(plugin.ID, skin.Name) { // a manifest with a bad one is not in force
				all = append(all, skin)
			}
		}
	}
	return all, taken.clashes
}

// clashes says which commands, providers and skins of some plugins are left out, for one who has just those plugins.
func (r *Roster) clashes(some []*plugins.Plugin) (all []string) {
	some = slices.DeleteFunc(slices.Clone(some), func(p *plugins.Plugin) bool { return len(p.Commands)+len(p.Providers)+len(p.Skins) == 0 })
	if len(some) == 0 {
		return nil
	}
	_, commands := pluginCommands(some, Caller{})
	_, guests := r.guests()
	_, skins := r.skins()
	for _, each := range slices.Concat(commands, guests, skins) {
		if slices.ContainsFunc(some, func(plugin *plugins.Plugin) bool { return plugin.ID == each.plugin }) {
			all = append(all, each.sentence)
		}
	}
	return all
}

// partProblems returns what is wrong with her plugins' hooks, and with the names of their other parts.
func (p *Persona) partProblems() []string {
	return append(p.hooks.Problems(), p.roster.clashes(p.allowed())...)
}
