package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
)

func keyPath(name string) string {
	return "/api/keys" + client.Segment(name)
}

func (c *cli) key() *cobra.Command {
	list := command("list", "List the keys, without their values", 0, 0, func(ctx context.Context, _ []string) error {
		var keys []persona.ClientKey
		if err := c.get(ctx, "/api/keys", &keys); err != nil {
			return err
		}
		return c.print(keys, func() { printKeys(keys) })
	})
	revoke := command("revoke NAME", "End a key for good", 1, 1, func(ctx context.Context, args []string) error {
		var done api.Done
		if err := c.post(ctx, keyPath(args[0])+"/revoke", nil, &done); err != nil {
			return err
		}
		return c.print(done, func() { tell("Revoked.") })
	})
	revoke.ValidArgsFunction = c.completeKeys
	return group("key", "Let other assistants use the board, through the MCP server", c.newKey(), list, c.keyTools(),
		c.switchKey("allow", "Switch tools on for a key", true), c.switchKey("deny", "Switch tools off for a key", false), revoke)
}

func (c *cli) newKey() *cobra.Command {
	var wish persona.KeyWish
	var ask, search []string
	cmd := command("new NAME", "Make a key, and show it once", 1, 1, func(ctx context.Context, args []string) error {
		wish.Name, wish.Ask, wish.Search = args[0], allSet(ask, true), allSet(search, true)
		var minted persona.MintedKey
		if err := c.post(ctx, "/api/keys", wish, &minted); err != nil {
			return err
		}
		return c.print(minted, func() {
			say("%s", minted.Key)
			tell("It is shown only this once, and has %s.\nHave your client run `eternego mcp` with it in ETERNEGO_KEY, or send it to /mcp as a bearer token.", minted.Reach())
		})
	})
	cmd.Example = `  eternego key new editor
  eternego key new phone --read-only --days 30 --ask Ada`
	cmd.Flags().IntVar(&wish.Days, "days", 0, "have it expire after so many days")
	cmd.Flags().BoolVar(&wish.ReadOnly, "read-only", false, "give it only the board's tools that change nothing")
	cmd.Flags().StringArrayVar(&ask, "ask", nil, "a `persona` that it may ask; can be repeated")
	cmd.Flags().StringArrayVar(&search, "search", nil, "a `persona` whose memory it may search; can be repeated")
	for _, flag := range []string{"ask", "search"} {
		_ = cmd.RegisterFlagCompletionFunc(flag, c.completeNames) // the flag is there
	}
	return cmd
}

func allSet(names []string, on bool) map[string]bool {
	switches := map[string]bool{}
	for _, name := range names {
		switches[name] = on
	}
	return switches
}

func (c *cli) switchKey(verb, short string, on bool) *cobra.Command {
	cmd := command(verb+" NAME TOOL...", short, 2, 100, func(ctx context.Context, args []string) error {
		switches, her := persona.KeySwitches{Tools: map[string]bool{}}, []string{cmp.Or(c.persona, persona.Only)}
		for _, tool := range args[1:] {
			switch strings.ToLower(tool) {
			case persona.AskPersona:
				switches.Ask = allSet(her, on)
			case persona.SearchMemory:
				switches.Search = allSet(her, on)
			default:
				switches.Tools[tool] = on
			}
		}
		var key persona.ClientKey
		if err := c.post(ctx, keyPath(args[0]), switches, &key); err != nil {
			return err
		}
		return c.print(key, func() { tell("%s now has %s.", key.Name, key.Reach()) })
	})
	cmd.Example = fmt.Sprintf("  eternego key %s editor delete_todo run_todo\n  eternego key %[1]s editor %s --persona Ada", verb, persona.AskPersona)
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) == 0 {
			return c.completeKeys(cmd, args, typed)
		}
		var tools []api.KeyTool
		_ = c.get(cmd.Context(), "/api/mcp/tools", &tools) // a completion has nowhere to complain
		names := []string{persona.AskPersona, persona.SearchMemory}
		for _, tool := range tools {
			names = append(names, tool.Name)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func (c *cli) keyTools() *cobra.Command {
	type switched struct {
		api.KeyTool
		On *bool `json:"on,omitempty"`
	}
	cmd := command("tools [NAME]", "List the board's tools, and which of them a key has", 0, 1, func(ctx context.Context, args []string) error {
		var tools []switched
		var key persona.ClientKey
		err := c.use(ctx, func(daemon client.Client) error {
			if err := daemon.Get(ctx, "/api/mcp/tools", &tools); err != nil || len(args) == 0 {
				return err
			}
			return daemon.Get(ctx, keyPath(args[0]), &key)
		})
		if err != nil {
			return err
		}
		rows := make([][]string, len(tools))
		for i, tool := range tools {
			if rows[i] = []string{tool.Name, tool.Title}; len(args) > 0 {
				tools[i].On = new(slices.Contains(key.Tools, tool.Name))
				rows[i] = slices.Insert(rows[i], 1, map[bool]string{true: "on", false: "off"}[*tools[i].On])
			}
		}
		return c.print(tools, func() { table(rows) })
	})
	cmd.ValidArgsFunction = c.completeKeys
	return cmd
}

func printKeys(keys []persona.ClientKey) {
	if len(keys) == 0 {
		tell("There are no keys; `eternego key new NAME` makes one.")
		return
	}
	at := func(t time.Time) string {
		if t.IsZero() {
			return "never"
		}
		return clock(t)
	}
	rows := [][]string{{"NAME", "KEY", "MADE", "LAST USED", "EXPIRES", "HAS"}}
	for _, key := range keys {
		expires := at(key.Expires)
		if key.Expired {
			expires = "expired"
		}
		rows = append(rows, []string{key.Name, key.Start + "…", at(key.Created), at(key.Used), expires, key.Reach()})
	}
	table(rows)
}

func (c *cli) completeKeys(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	var keys []persona.ClientKey
	if len(args) == 0 {
		_ = c.get(cmd.Context(), "/api/keys", &keys) // a completion has nowhere to complain
	}
	for _, key := range keys {
		names = append(names, key.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
