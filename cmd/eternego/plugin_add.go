package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"eternego/cycle/plugins"
	"eternego/home/disk"
	"eternego/panel/api"
	"eternego/persona"
)

const maxServersJSON = 1 << 20

// adding is the flags of a command that adds a plugin.
type adding struct {
	persona.PluginWish
	yes, off bool
}

func (a *adding) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.Replace, "replace", false, "put it in place of the plugin of that name, whose secrets, data and personas it keeps")
	cmd.Flags().BoolVar(&a.off, "off", false, "allow it for nobody yet")
}

func (c *cli) addPlugin() *cobra.Command {
	var a adding
	var env, headers []string
	var fromStdin bool
	var add *cobra.Command
	add = command("add [NAME] URL | FOLDER | FILE.json | - | -- COMMAND…", "Add an MCP server or a plugin, and allow it for her", 0, 1<<16, func(ctx context.Context, args []string) (err error) {
		if err := a.source(args, add.ArgsLenAtDash()); err != nil {
			return err
		}
		a.Env, a.Headers = map[string]string{}, map[string]string{}
		for _, each := range env {
			name, value, given := strings.Cut(each, "=")
			if a.Env[name] = value; !given {
				a.Env[name] = cmp.Or(os.Getenv(name), "<to be given>")
			}
		}
		for _, each := range headers {
			name, value, _ := strings.Cut(each, ":")
			a.Headers[strings.TrimSpace(name)] = cmp.Or(strings.TrimSpace(value), "<to be given>")
		}
		if fromStdin {
			if a.Token, err = readKey(); err != nil || a.Token == "" {
				return cmp.Or(err, errors.New("no token came on stdin"))
			}
		}
		return c.adopt(ctx, &a)
	})
	a.flags(add)
	add.Flags().BoolVarP(&a.yes, "yes", "y", false, "agree to what it asks for without being asked")
	add.Flags().IntVar(&a.Timeout, "timeout", 0, "the seconds that a call of a command or a URL may take (default 60)")
	add.Flags().StringVar(&a.URL, "url", "", "the server's address")
	add.Flags().StringArrayVarP(&env, "env", "e", nil, "a variable for it, as NAME=VALUE; NAME alone takes this shell's value, or asks for one")
	add.Flags().StringArrayVar(&headers, "header", nil, `a header for its URL, as "NAME: VALUE"; NAME alone asks for the value`)
	add.Flags().BoolVar(&fromStdin, "key-stdin", false, "read a bearer token for its URL from stdin")
	add.Example = `  eternego plugin add files -- npx -y @modelcontextprotocol/server-filesystem ~/Documents
  eternego plugin add tracker https://mcp.example.org/mcp --key-stdin < token.txt
  eternego plugin add ./my-plugin
  eternego plugin add mcp.json`
	return add
}

// source reads the arguments. dash is how many stood before --, or -1.
func (a *adding) source(args []string, dash int) (err error) {
	if dash < 0 && len(args) > 2 {
		return misuse{errors.New("a command goes after --, as in `eternego plugin add NAME -- COMMAND`")}
	}
	if dash >= 0 && (dash != 1 || len(args) < 2) || len(args) == 0 && isTerminal(os.Stdin) {
		return misuse{errors.New("give a name, and then a URL, or -- and a command; or give a folder, or a file of JSON")}
	}
	if len(args) > 1 || len(args) == 1 && a.URL != "" {
		a.Name, args = args[0], args[1:]
	}
	_, elsewhere := remote()
	switch what := cmp.Or(strings.Join(args, " "), a.URL, "-"); {
	case plugins.IsURL(what) && len(args) <= 1 || a.URL != "":
		a.URL, a.yes = what, true // the person has typed all that it asks for
	case !elsewhere && plugins.IsFolder(what):
		a.Folder, err = filepath.Abs(what)
	case dash > 0:
		if a.Command, a.yes = args, true; !elsewhere {
			a.Command = fromHere(args)
		}
	case what == "-":
		a.JSON, err = readInput(maxServersJSON)
		a.JSON = cmp.Or(a.JSON, " ")
	default:
		file, missing := os.Open(what)
		if missing != nil && elsewhere {
			a.Folder = what
			return nil
		} else if missing != nil {
			return misuse{fmt.Errorf("%s is no URL, folder or file; a command goes after --, as in `eternego plugin add NAME -- COMMAND`", what)}
		}
		defer file.Close()
		data, failed := readUpTo(file, maxServersJSON)
		if failed != nil {
			return fmt.Errorf("%s cannot be read, or is larger than 1 MiB; copy its mcpServers into a file of their own", what)
		}
		a.JSON, err = disk.ExactText(what, data)
		a.JSON = cmp.Or(a.JSON, " ")
	}
	return err
}

// fromHere makes a command mean to the daemon what it means in this shell: its program and the files that it names get whole paths.
func fromHere(command []string) []string {
	if words := plugins.Words(command[0]); len(command) == 1 && len(words) > 1 && !disk.Exists(command[0]) { // all of it was put in quotes
		command = words
	}
	for i, word := range command {
		if program, err := exec.LookPath(word); i == 0 && err == nil {
			word = program
		}
		if whole, err := filepath.Abs(word); err == nil && strings.ContainsAny(word, `./\`) && disk.Exists(word) {
			command[i] = whole
		}
	}
	return command
}

func (c *cli) addBrowser() *cobra.Command {
	a := adding{yes: true}
	cmd := command("browser", "Give her a web browser, through Playwright's MCP server", 0, 0, func(ctx context.Context, _ []string) error {
		if _, elsewhere := remote(); !elsewhere {
			a.Command, a.Chromium = fromHere([]string{"npx"}), fromHere([]string{a.Chromium})[0]
		}
		if a.Browser = true; !a.Replace && !a.off && c.get(ctx, pluginRoute(plugins.BrowserID, ""), nil) == nil {
			return c.changePlugin(ctx, c.hers("/plugins"), api.PluginSwitch{Plugin: plugins.BrowserID, Allowed: true}, "She has a browser now.")
		}
		return c.adopt(ctx, &a)
	})
	a.flags(cmd)
	cmd.Flags().StringVar(&a.Chromium, "chromium", "", "the program of Chrome, Chromium or Edge, if it is not found")
	return cmd
}

// adopt shows what a wish asks for, adds it, and at a terminal goes on to get the secrets and the sign-in that it needs.
func (c *cli) adopt(ctx context.Context, a *adding) (err error) {
	var everyone api.Personas
	if err := c.get(ctx, "/api/personas", &everyone); err != nil {
		return err
	}
	if !a.off && (c.persona != "" || len(everyone.Personas) == 1 && !a.Replace) {
		a.Personas = []string{cmp.Or(c.persona, persona.Only)}
	}
	var asked, added api.Plugins
	a.Preview = true
	if err := c.post(ctx, "/api/plugins", a.PluginWish, &asked); err != nil {
		return err
	}
	if a.Shown, err = consent(asked.Plugins, a.yes); err != nil {
		return err
	}
	a.Preview = false
	tell("Starting…")
	if err := c.post(ctx, "/api/plugins", a.PluginWish, &added); err != nil {
		return err
	}
	for i := range added.Plugins {
		report := &added.Plugins[i]
		if tell("Added %s, for %s.", report.ID, allowedFor(report)); len(report.Personas) == 0 {
			tell("Allow it with `eternego plugin allow %s --persona NAME`.", report.ID)
		}
		if isTerminal(os.Stdin) {
			err = errors.Join(err, c.complete(ctx, report))
		}
	}
	return cmp.Or(c.print(added.Plugins, func() {}), err, outcomeOf(added.Plugins...))
}

func (c *cli) complete(ctx context.Context, report *plugins.Report) (err error) {
	for _, secret := range report.Secrets {
		if !slices.Contains(report.Lacks, secret.Name) {
			continue
		}
		value, err := readSecret(strings.TrimSpace(secret.Name+" "+secret.Description)+" (not shown): ", func(string) bool { return true })
		if err == nil && value != "" {
			route := pluginRoute(report.ID, "/secret")
			*report = plugins.Report{}
			err = c.post(ctx, route, api.PluginSecret{Name: secret.Name, Value: value}, report)
		}
		if err != nil {
			return err
		}
	}
	if report.SignIn {
		*report, err = c.signIn(ctx, report.ID, plugins.OAuthClient{}, false)
	}
	return err
}
