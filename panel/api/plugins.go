package api

import (
	"context"
	"strings"

	"eternego/cycle/plugins"
	"eternego/persona"
)

// Plugins is how some plugins are.
type Plugins struct {
	Plugins []plugins.Report `json:"plugins"`
}

// PluginTried is how a plugin is after its program was tried.
type PluginTried struct {
	plugins.Report
	Warning string `json:"warning,omitempty" doc:"Why it fails, if it does."`
}

// PluginConsent accepts what a plugin asks for.
type PluginConsent struct {
	Shown []string `json:"shown,omitempty" doc:"Its pending list as it was shown. If it asks for more by now, it is refused."`
}

// PluginSecret is a secret for a plugin.
type PluginSecret struct {
	Name  string `json:"name,omitempty" doc:"Not needed if it asks for one only."`
	Value string `json:"value" writeOnly:"true"`
}

// PluginRemoval says how much goes.
type PluginRemoval struct {
	Purge bool `json:"purge,omitempty" doc:"Delete its data and its folder too."`
}

// PluginLanding ends a sign-in.
type PluginLanding struct {
	Address string `json:"address,omitempty" writeOnly:"true" doc:"Where a browser on another machine ended. Without it the call waits for one on this machine."`
}

// PluginSwitch switches a plugin on or off for a persona.
type PluginSwitch struct {
	Plugin  string `json:"plugin"`
	Allowed bool   `json:"allowed"`
}

type onPlugin[T any] struct {
	Plugin string `path:"plugin"`
	Body   T
}

func tried(report plugins.Report, err error) (PluginTried, error) {
	if len(report.Lacks) > 0 {
		return PluginTried{report, "the plugin " + report.ID + " still needs " + strings.Join(report.Lacks, ", ")}, err
	}
	if report.State != "failing" {
		return PluginTried{Report: report}, err
	}
	return PluginTried{report, strings.Join(report.Problems, "; ")}, err
}

func (r *routes) plugins() {
	type named struct {
		Plugin string `path:"plugin"`
	}
	handle(r, "GET /api/plugins", "Every plugin, and how it is", func(context.Context, *struct{}) (Plugins, error) {
		return Plugins{r.Roster.PluginReports()}, nil
	})
	handle(r, "POST /api/plugins", "Add MCP servers or a plugin, and try them", func(ctx context.Context, in *body[persona.PluginWish]) (Plugins, error) {
		added, err := r.Roster.AddPlugins(ctx, in.Body)
		return Plugins{added}, err
	})
	handle(r, "GET /api/plugins/{plugin}", "One plugin", func(_ context.Context, in *named) (plugins.Report, error) {
		return r.Roster.WithPlugin(in.Plugin, func(*plugins.Plugin) error { return nil })
	})
	handle(r, "POST /api/plugins/{plugin}/check", "Start its program and list its tools", func(ctx context.Context, in *named) (PluginTried, error) {
		return tried(r.Roster.CheckPlugin(ctx, in.Plugin, nil))
	})
	handle(r, "POST /api/plugins/{plugin}/accept", "Accept what it asks for", func(ctx context.Context, in *onPlugin[PluginConsent]) (PluginTried, error) {
		return tried(r.Roster.CheckPlugin(ctx, in.Plugin, func(p *plugins.Plugin) error {
			_, err := r.Roster.Plugins.Accept(p.ID, in.Body.Shown)
			return err
		}))
	})
	handle(r, "POST /api/plugins/{plugin}/secret", "Give it a secret that it asks for", func(ctx context.Context, in *onPlugin[PluginSecret]) (PluginTried, error) {
		return tried(r.Roster.CheckPlugin(ctx, in.Plugin, func(p *plugins.Plugin) error { return r.Roster.Plugins.SetSecret(p, in.Body.Name, in.Body.Value) }))
	})
	handle(r, "POST /api/plugins/{plugin}/login", "Begin a sign-in by OAuth; sign_in_at is the address to open", func(ctx context.Context, in *onPlugin[plugins.OAuthClient]) (plugins.Report, error) {
		return r.Roster.WithPlugin(in.Plugin, func(p *plugins.Plugin) error { return r.Roster.Plugins.Login(ctx, p, in.Body) })
	})
	handle(r, "POST /api/plugins/{plugin}/login/finish", "Wait for the sign-in to end", func(ctx context.Context, in *onPlugin[PluginLanding]) (PluginTried, error) {
		return tried(r.Roster.WithPlugin(in.Plugin, func(p *plugins.Plugin) error { return r.Roster.Plugins.AwaitLogin(ctx, p, in.Body.Address) }))
	})
	handle(r, "POST /api/plugins/{plugin}/remove", "Remove it, with its secrets and everyone's grants of its tools", func(_ context.Context, in *onPlugin[PluginRemoval]) (Done, error) {
		return Done{"removed"}, r.Roster.RemovePlugin(in.Plugin, in.Body.Purge)
	})
	hers(r, "POST /plugins", "Allow her a plugin, or no longer", func(_ context.Context, p *persona.Persona, in *with[PluginSwitch]) (Done, error) {
		return Done{map[bool]string{true: "allowed", false: "denied"}[in.Body.Allowed]}, p.AllowPlugin(in.Body.Plugin, in.Body.Allowed)
	})
}
