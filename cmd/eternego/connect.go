package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"eternego/home"
	"eternego/install"
	"eternego/panel"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
)

const lookAgain = 10 * time.Millisecond

func (c *cli) findRoot() (home.Root, error) {
	if c.root != "" {
		return home.OpenRoot(c.root)
	}
	return home.FindRoot()
}

// running returns the client of root's daemon, if one answers. The token is sent only to the process that daemon.json names.
func running(ctx context.Context, root home.Root) (client.Client, bool) {
	daemon := root.Daemon()
	ctx, done := context.WithTimeout(ctx, 2*time.Second)
	defer done()
	var health api.Health
	if daemon.URL == "" || (client.Client{URL: daemon.URL}).Get(ctx, "/healthz", &health) != nil || health.PID != daemon.PID {
		return client.Client{}, false
	}
	token, err := root.Token()
	return client.Client{URL: daemon.URL, Token: token}, err == nil
}

// remote returns the daemon on another machine that the environment names, if it names one.
func remote() (client.Client, bool) {
	api := client.Client{URL: strings.TrimRight(strings.TrimSpace(os.Getenv("ETERNEGO_URL")), "/"), Token: strings.TrimSpace(os.Getenv("ETERNEGO_TOKEN"))}
	return api, api.URL != ""
}

// use calls work with the daemon's API. When no daemon runs, this process owns
// the root for as long as work lasts and serves the same API to itself.
func (c *cli) use(ctx context.Context, work func(client.Client) error) error {
	if api, ok := remote(); ok {
		return work(api)
	}
	root, err := c.findRoot()
	if err != nil {
		return err
	}
	for waited := time.Duration(0); ; waited += lookAgain {
		lock, err := root.TryOwn()
		if err != nil {
			return err
		}
		if lock != nil {
			return errors.Join(briefly(ctx, root, work), lock.Release())
		}
		if api, ok := running(ctx, root); ok {
			return work(api)
		}
		if waited == 2*time.Second {
			tell("Waiting for another eternego command to finish…")
		}
		time.Sleep(lookAgain)
	}
}

func briefly(ctx context.Context, root home.Root, work func(client.Client) error) error {
	log, logFile := install.Logger(root, false)
	defer logFile.Close()
	install.ReviveOllama(ctx, root, log)
	token, err := root.EnsureToken()
	if err != nil {
		return err
	}
	listener, url, err := panel.Listen("127.0.0.1:0")
	if err != nil {
		return err
	}
	roster, err := persona.Open(persona.Options{Root: root, Log: log, Token: token, Brief: true, User: userHome(), Channels: everyChannel()})
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	serving, stop := context.WithCancel(ctx)
	served := make(chan error)
	go func() { served <- panel.Serve(serving, listener, panel.Options{Roster: roster, Version: version()}) }()
	err = work(client.Client{URL: url, Token: token})
	stop()
	return errors.Join(err, <-served)
}

// get reads one route, as use does.
func (c *cli) get(ctx context.Context, path string, out any) error {
	return c.use(ctx, func(api client.Client) error { return api.Get(ctx, path, out) })
}

// post calls one route, as use does.
func (c *cli) post(ctx context.Context, path string, in, out any) error {
	return c.use(ctx, func(api client.Client) error { return api.Post(ctx, path, in, out) })
}

// download saves what a route answers, as use does. A path of - is stdout.
func (c *cli) download(ctx context.Context, route, path string) error {
	return c.use(ctx, func(api client.Client) error {
		file, err := api.Open(ctx, http.MethodGet, route, nil)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := save(path, file); err != nil {
			return fmt.Errorf("%s could not be written (%w); choose a place with room that you may write in", path, err)
		}
		return nil
	})
}

// hers returns the path of a route of the persona named by --persona.
func (c *cli) hers(route string) string { return client.Hers(c.persona, route) }

// herCommand returns a command that takes a persona as its one optional argument.
func (c *cli) herCommand(name, short string, do func(context.Context) error) *cobra.Command {
	cmd := command(name+" [PERSONA]", short, 0, 1, func(ctx context.Context, args []string) error {
		if len(args) == 1 {
			c.persona = args[0]
		}
		return do(ctx)
	})
	cmd.ValidArgsFunction = c.completeNames
	return cmd
}

func (c *cli) completeNames(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	var all api.Personas
	_ = c.get(cmd.Context(), "/api/personas", &all) // a completion has nowhere to complain
	for _, p := range all.Personas {
		names = append(names, p.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
