package gate

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"eternego/home"
	"eternego/home/prose"
)

const shownArgs = 1500 // characters of a call's arguments in its question

// EveryTool is the target of the grant that covers all the tools of a plugin.
func EveryTool(plugin string) string { return plugin + "_*" }

// AboutPlugin reports whether a question is about all the tools of a plugin.
func AboutPlugin(needs []home.Grant) bool {
	return len(needs) > 0 && needs[0].Kind == home.GrantTool && strings.HasSuffix(needs[0].Target, EveryTool(""))
}

// PluginCall is a call of a plugin's tool.
type PluginCall struct {
	Plugin, Tool string
	Args         map[string]any
	ReadOnly     bool
	AskOnce      bool // the question is about all the plugin's tools
	Proxied      bool // its program reaches the web through a Proxy
}

// Plugin returns a *Question unless she may make the call. One that only reads needs no grant,
// but in a guest's work, and for carrying, after outside text, an address that is private or that she put together.
// What a Proxy would refuse of the argument url is asked about now, while the call has done nothing.
func (g *Gate) Plugin(ctx context.Context, call PluginCall) error {
	question := g.usePlugin(call)
	text, _ := call.Args["url"].(string)
	address, err := url.Parse(strings.TrimSpace(text))
	located := call.Proxied && err == nil && address.Host != ""
	switch {
	case question != nil && located && plainlyPrivate(address) && !g.granted(privateNeed(address)):
		return g.Ask(question.Text+", and reach "+hostOf(address)+", a private address", append(question.Needs, privateNeed(address))...)
	case question != nil:
		return question
	case located: // only now, since a lookup can carry data out
		_, err = checked{gate: g, net: g.Net.orSystem()}.locate(ctx, address)
		if question, asks := errors.AsType[*Question](err); asks {
			return question
		}
	}
	return nil
}

func (g *Gate) usePlugin(call PluginCall) *Question {
	one, every := home.Grant{Kind: home.GrantTool, Target: call.Tool}, home.Grant{Kind: home.GrantTool, Target: EveryTool(call.Plugin)}
	composed := g.Marked && g.composes(call.Args)
	if g.granted(one) || g.granted(every) || call.ReadOnly && !composed && !g.Guest() {
		return nil
	}
	text := call.Tool
	if len(call.Args) > 0 {
		args, _ := prose.JSON(call.Args) // they were read from JSON
		signs := []rune(args)
		if text += " with " + string(signs[:min(len(signs), shownArgs)]); len(signs) > shownArgs {
			text += fmt.Sprintf("… and %d more characters", len(signs)-shownArgs)
		}
	}
	if composed {
		text += ", which holds an address that is private, or that she put together after reading outside text"
	}
	if call.AskOnce {
		return &Question{fmt.Sprintf(`use the plugin %s, first %s (the answer "for this task" covers her next steps too)`, call.Plugin, text), []home.Grant{every}}
	}
	return &Question{"use " + text, []home.Grant{one}}
}

// composes reports whether a value is, or holds, a URL that she was not given or that is plainly private, at a host that she is not granted.
func (g *Gate) composes(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			if g.composes(inner) {
				return true
			}
		}
	case []any:
		for _, inner := range value {
			if g.composes(inner) {
				return true
			}
		}
	case string:
		// To its very end, since a fetcher may take what follows a space as part of it.
		if found := regexp.MustCompile(`(?is)https?:.*`).FindString(value); found != "" {
			address, err := url.Parse(strings.TrimSpace(found))
			if err == nil && plainlyPrivate(address) {
				return !g.granted(privateNeed(address))
			}
			return err != nil || !g.given(address) && !g.granted(home.Grant{Kind: home.GrantHost, Target: hostOf(address)})
		}
	}
	return false
}

// ofPlugin reports whether a grant's target is PLUGIN_TOOL or PLUGIN_* for a plugin that is there.
func (g *Gate) ofPlugin(target string) bool {
	if !regexp.MustCompile(`^[\w-]+_([\w-]+|\*)$`).MatchString(target) {
		return false
	}
	for at, sign := range target {
		if _, err := os.Stat(g.Home.Root.Path("plugins", target[:at])); at > 0 && sign == '_' && err == nil {
			return true
		}
	}
	return false
}

// CanChange reports whether she can write to a path without asking.
func (g *Gate) CanChange(path string) bool {
	forbidden, workspace := g.forbidden(), real(string(g.Home.Workspace))
	for _, each := range []string{real(path), filepath.Join(real(filepath.Dir(path)), filepath.Base(path))} { // a link can be replaced
		if within(each, workspace) || !under(each, forbidden) && g.granted(home.Grant{Kind: home.GrantWrite, Target: each}) {
			return true
		}
	}
	return false
}
