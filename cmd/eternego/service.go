package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"eternego/home"
	"eternego/install"
)

// step is one thing done to the service.
type step func(context.Context, home.Root, *install.Service) error

func (c *cli) service() *cobra.Command {
	plain := func(do func(*install.Service) error) step {
		return func(_ context.Context, _ home.Root, s *install.Service) error { return do(s) }
	}
	stop := plain((*install.Service).Stop)
	var lines int
	var follow bool
	logs := command("logs", "Print the end of the daemon's log", 0, 0, func(ctx context.Context, _ []string) error {
		root, err := c.findRoot()
		if err != nil {
			return err
		}
		return install.Logs(ctx, root, lines, follow, os.Stdout)
	})
	logs.Flags().IntVarP(&lines, "lines", "n", 100, "how many lines")
	logs.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing what is added")
	return group("service", "Run the daemon as a service of your user's",
		c.serviceCommand("install", "Start the daemon now and at every login", plain((*install.Service).Install), startService),
		c.serviceCommand("start", "Start the service", startService),
		c.serviceCommand("stop", "Stop the service", stop),
		c.serviceCommand("restart", "Stop the service and start it again", stop, startService),
		c.serviceCommand("status", "Say whether the service and the daemon run"),
		c.serviceCommand("uninstall", "Remove the service; every persona stays", plain((*install.Service).Uninstall)),
		logs)
}

// startService hands over from a daemon that was started by hand, and waits until the service's answers.
func startService(ctx context.Context, root home.Root, s *install.Service) error {
	if s.State() == install.Stopped {
		if err := stopDaemon(ctx, root); err != nil {
			return err
		}
	}
	if err := s.Start(); err != nil {
		return err
	}
	_, err := awaitDaemon(ctx, root, nil)
	return err
}

// serviceCommand takes steps, and then prints how things stand.
func (c *cli) serviceCommand(name, short string, steps ...step) *cobra.Command {
	return command(name, short, 0, 0, func(ctx context.Context, _ []string) error {
		root, err := c.findRoot()
		if err != nil {
			return err
		}
		s, err := install.NewService(root)
		if err != nil && len(steps) > 0 {
			return err
		}
		state := install.NotInstalled
		for _, step := range steps {
			if err := step(ctx, root, s); err != nil {
				return err
			}
		}
		if err == nil {
			state = s.State()
		}
		daemon, up := running(ctx, root)
		return c.print(map[string]any{"service": state, "daemon": up, "url": daemon.URL}, func() {
			if up {
				say("The service is %s; the daemon answers at %s.", state, daemon.URL)
			} else {
				say("The service is %s; no daemon answers.", state)
			}
		})
	})
}
