package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"eternego/home"
	"eternego/home/disk"
	"eternego/install"
)

// step is one thing done to the service.
type step func(context.Context, home.Root, *install.Service) error

func (c *cli) service() *cobra.Command {
	ending := func(do func(*install.Service) error) step {
		return func(ctx context.Context, root home.Root, s *install.Service) error {
			askToStop(ctx, root, s)
			return do(s)
		}
	}
	stop := ending((*install.Service).Stop)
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
		c.serviceCommand("install", "Start the daemon now, and from then on by itself", installService, startService),
		c.serviceCommand("start", "Start the service", startService),
		c.serviceCommand("stop", "Stop the service", stop),
		c.serviceCommand("restart", "Stop the service and start it again", stop, startService),
		c.serviceCommand("status", "Say whether the service and the daemon run"),
		c.serviceCommand("uninstall", "Remove the service; every persona stays", ending((*install.Service).Uninstall)),
		logs, c.serviceRun())
}

// serviceRun is what the system runs. A daemon that cannot start is tried less and less often.
func (c *cli) serviceRun() *cobra.Command {
	var watch bool
	cmd := command("run", "Be the service; this is the command that the system starts", 0, 0, func(ctx context.Context, _ []string) error {
		ctx, done := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer done()
		root, err := c.findRoot()
		if err != nil {
			return err
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		_ = stopDaemon(ctx, root) // one that was started by hand gives way; if it does not, the service waits for its turn
		go install.FollowDesktop(ctx)
		install.Persist(ctx, root, func() (err error) {
			if watch {
				err = exec.CommandContext(ctx, self, "daemon", "--root", string(root.Folder)).Run()
			} else {
				err = runDaemon(ctx, root, "", false)
			}
			if err != nil {
				tell("eternego: %v", disk.Explain(err))
			}
			return err
		})
		return nil
	})
	cmd.Hidden = true
	cmd.Flags().BoolVar(&watch, "watch", false, "run the daemon as a child and restart it after a crash, where the system would not")
	return cmd
}

func installService(ctx context.Context, root home.Root, s *install.Service) error {
	askToStop(ctx, root, s)
	if err := s.Install(); err != nil {
		return err
	}
	if err := s.Linger(); err != nil {
		warn(err.Error())
	}
	return nil
}

// askToStop lets the service's daemon end by itself, since Windows has no gentle way to end a task.
func askToStop(ctx context.Context, root home.Root, s *install.Service) {
	if runtime.GOOS == "windows" && s.State() == install.Running {
		_ = stopDaemon(ctx, root) // the system ends one that does not
	}
}

// freePort returns where a daemon would listen, and fails if it could not.
func freePort(root home.Root) (address string, err error) {
	settings, _ := root.Settings() // with a broken file the daemon takes the defaults too
	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return settings.Listen, fmt.Errorf(`the daemon cannot listen on %s (%w); stop the program that has that port, or put another in %s, as in {"listen": "127.0.0.1:5371"}`,
			settings.Listen, errors.Unwrap(err), root.Path("settings.json"))
	}
	return settings.Listen, listener.Close()
}

// startService hands over from a daemon that was started by hand, and waits until the service's answers.
func startService(ctx context.Context, root home.Root, s *install.Service) error {
	if _, up := running(ctx, root); up && s.State() == install.Running {
		return nil
	}
	if err := s.Stop(); err != nil { // it may be waiting to try again
		return err
	}
	if err := stopDaemon(ctx, root); err != nil {
		return err
	}
	_, taken := freePort(root)
	if err := cmp.Or(s.Start(), taken); err != nil { // once started, it takes the port when that is free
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
