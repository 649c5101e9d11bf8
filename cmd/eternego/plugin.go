package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"eternego/cycle/plugins"
	"eternego/panel/api"
	"eternego/panel/client"
)

func pluginRoute(name, rest string) string { return "/api/plugins/" + url.PathEscape(name) + rest }

func (c *cli) plugin() *cobra.Command {
	list := command("list", "List the plugins, and how each is", 0, 0, func(ctx context.Context, _ []string) error {
		var all api.Plugins
		if err := c.get(ctx, "/api/plugins", &all); err != nil {
			return err
		}
		return c.print(all.Plugins, func() { printPlugins(all.Plugins) })
	})
	show := c.onPlugin("show NAME", "Show what a plugin asks for, and its tools", 1, func(ctx context.Context, args []string) error {
		var report plugins.Report
		if err := c.get(ctx, pluginRoute(args[0], ""), &report); err != nil {
			return err
		}
		return c.print(report, func() { printPlugin(&report) })
	})
	check := c.onPlugin("check NAME", "Start a plugin's program and list its tools", 1, func(ctx context.Context, args []string) error {
		return c.tryPlugin(ctx, pluginRoute(args[0], "/check"), nil)
	})
	secret := c.onPlugin("secret NAME [SECRET]", "Give a plugin a secret that it asks for; its value comes from stdin or a hidden prompt", 2, func(ctx context.Context, args []string) error {
		value, err := readKey()
		if err != nil {
			return err
		}
		return c.tryPlugin(ctx, pluginRoute(args[0], "/secret"), api.PluginSecret{Name: strings.Join(args[1:], ""), Value: value})
	})
	turn := func(verb, short, done string) *cobra.Command {
		return c.onPlugin(verb+" NAME", short, 1, func(ctx context.Context, args []string) error {
			return c.changePlugin(ctx, c.hers("/plugins"), api.PluginSwitch{Plugin: args[0], Allowed: verb == "allow"}, done)
		})
	}
	var removal api.PluginRemoval
	remove := c.onPlugin("remove NAME", "Remove a plugin and its secrets", 1, func(ctx context.Context, args []string) error {
		return c.changePlugin(ctx, pluginRoute(args[0], "/remove"), removal, "Removed.")
	})
	remove.Flags().BoolVar(&removal.Purge, "purge", false, "delete its data and its folder too, which are otherwise kept aside")
	return group("plugin", "Extend her with MCP servers and plugins", c.newPlugin(), c.addPlugin(), c.addBrowser(), list, show, check, c.acceptPlugin(), secret, c.loginPlugin(), remove,
		turn("allow", "Allow her a plugin", "She has it now."),
		turn("deny", "Take a plugin from her, with her grants of its tools", "She no longer has it."))
}

// onPlugin returns a command whose first argument is a plugin.
func (c *cli) onPlugin(use, short string, most int, do action) *cobra.Command {
	cmd := command(use, short, 1, most, do)
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		var all api.Plugins
		_ = c.get(cmd.Context(), "/api/plugins", &all) // a completion has nowhere to complain
		for _, each := range all.Plugins {
			if len(args) == 0 {
				names = append(names, each.ID)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func (c *cli) changePlugin(ctx context.Context, route string, in any, done string) error {
	var answer api.Done
	if err := c.post(ctx, route, in, &answer); err != nil {
		return err
	}
	return c.print(answer, func() { tell("%s", done) })
}

func (c *cli) tryPlugin(ctx context.Context, route string, in any) error {
	var report plugins.Report
	if err := c.post(ctx, route, in, &report); err != nil {
		return err
	}
	return cmp.Or(c.print(report, func() {}), outcomeOf(report))
}

// outcomeOf tells how plugins are after they were tried, and fails for those that do.
func outcomeOf(all ...plugins.Report) (err error) {
	for _, report := range all {
		if report.State == "failing" || report.State == "off" {
			err = errors.Join(err, errors.New(strings.Join(report.Problems, "\n")))
			continue
		}
		tell("%s works, with %s.", report.ID, toolCount(&report))
		for _, problem := range report.Problems {
			warn(problem)
		}
	}
	return err
}

func toolCount(report *plugins.Report) string {
	if len(report.Tools) == 1 {
		return "1 tool"
	}
	return fmt.Sprint(len(report.Tools), " tools")
}

// consent shows what plugins ask for, and at a terminal waits for a yes. It returns what it showed.
func consent(all []plugins.Report, yes bool) (shown []string, err error) {
	for _, report := range all {
		if len(report.Pending) > 0 {
			tell("%s wants to:\n  %s", report.ID, strings.Join(report.Pending, "\n  "))
		}
		shown = append(shown, report.Pending...)
	}
	if !yes && len(shown) > 0 && isTerminal(os.Stdin) {
		if answer, _ := ask("Agree? [y/N] "); !strings.HasPrefix(strings.ToLower(answer), "y") {
			return nil, errors.New("you did not agree, so nothing has changed")
		}
	}
	return append(shown, ""), nil // never empty, which would stand for anything
}

func (c *cli) acceptPlugin() *cobra.Command {
	var yes bool
	accept := c.onPlugin("accept NAME", "Agree to what a plugin now asks for", 1, func(ctx context.Context, args []string) error {
		var report plugins.Report
		if err := c.get(ctx, pluginRoute(args[0], ""), &report); err != nil {
			return err
		}
		shown, err := consent([]plugins.Report{report}, yes)
		if err != nil {
			return err
		}
		return c.tryPlugin(ctx, pluginRoute(args[0], "/accept"), api.PluginConsent{Shown: shown})
	})
	accept.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return accept
}

func (c *cli) loginPlugin() *cobra.Command {
	var known plugins.OAuthClient
	var fromStdin, paste bool
	login := c.onPlugin("login NAME", "Sign in to a plugin's server by OAuth", 1, func(ctx context.Context, args []string) (err error) {
		if fromStdin {
			if known.Secret, err = readKey(); err != nil {
				return err
			}
		}
		report, err := c.signIn(ctx, args[0], known, paste)
		if err != nil {
			return err
		}
		return cmp.Or(c.print(report, func() {}), outcomeOf(report))
	})
	login.Flags().StringVar(&known.ID, "client-id", "", "for a service that wants the client registered by hand")
	login.Flags().BoolVar(&fromStdin, "key-stdin", false, "read that client's secret from stdin")
	login.Flags().IntVar(&known.Port, "port", 0, "of its redirect URL, http://127.0.0.1:PORT/callback")
	login.Flags().BoolVar(&paste, "paste", false, "your browser is on another machine: paste the address that it ends at")
	return login
}

func (c *cli) signIn(ctx context.Context, name string, known plugins.OAuthClient, paste bool) (report plugins.Report, err error) {
	_, elsewhere := remote()
	err = c.use(ctx, func(daemon client.Client) (err error) {
		if err := daemon.Post(ctx, pluginRoute(name, "/login"), known, &report); err != nil {
			return err
		}
		tell("Sign in at %s", report.SignInAt)
		var landing api.PluginLanding
		if paste || elsewhere {
			landing.Address, err = ask("The browser will end at an address that it cannot open. Paste that here: ")
		} else if isTerminal(os.Stdin) {
			browser.Stdout, browser.Stderr = nil, nil
			go browser.OpenURL(report.SignInAt) //nolint:errcheck // the address has been printed
		}
		if report = (plugins.Report{}); err != nil {
			return err
		}
		return daemon.Post(ctx, pluginRoute(name, "/login/finish"), landing, &report)
	})
	return report, err
}

func allowedFor(report *plugins.Report) string {
	if len(report.Personas) > 5 {
		return fmt.Sprint(len(report.Personas), " personas")
	}
	return cmp.Or(strings.Join(report.Personas, ", "), "nobody")
}

func printPlugins(all []plugins.Report) {
	if len(all) == 0 {
		tell("There are no plugins; `eternego plugin add` adds one.")
	}
	var rows [][]string
	for _, report := range all {
		rows = append(rows, []string{report.ID, report.State, toolCount(&report), "for " + allowedFor(&report), report.Description})
	}
	table(rows)
	for _, report := range all {
		for _, problem := range report.Problems {
			say("! %s", problem)
		}
	}
}

func printPlugin(report *plugins.Report) {
	printPlugins([]plugins.Report{*report})
	say("It lies in %s", report.Folder)
	if len(report.Asks) > 0 {
		say("It may:\n  %s", strings.Join(report.Asks, "\n  "))
	}
	if len(report.Pending) > 0 {
		say("It wants to:\n  %s", strings.Join(report.Pending, "\n  "))
	}
	var rows [][]string
	for _, tool := range report.Tools {
		rows = append(rows, []string{"  " + tool.Name, map[bool]string{true: "reads", false: "asks"}[tool.ReadOnly], fmt.Sprintf("%.70s", tool.Description)})
	}
	if len(rows) > 0 {
		say("Its tools:")
	}
	table(rows)
}
