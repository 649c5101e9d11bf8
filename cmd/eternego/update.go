package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"eternego/home"
	"eternego/home/disk"
	"eternego/install"
	"eternego/panel/api"
	"eternego/panel/client"
)

// probation is how long a new daemon must stay up.
const probation = 5 * time.Second

func (c *cli) update() *cobra.Command {
	var check, scheduled bool
	cmd := c.rootCommand("update", "Take a newer release from the address that you have set", 0, func(ctx context.Context, root home.Root, _ []string) error {
		ctx, done := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer done()
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // or a reader that has gone would end it halfway
		self, err := os.Executable()
		if err == nil {
			self, err = filepath.EvalSymlinks(self)
		}
		if err != nil {
			return err
		}
		u := &install.Update{
			Root: root, Program: self, Version: version(), Scheduled: scheduled, Progress: steps(), Rehearse: rehearse,
			Running: func(ctx context.Context) install.Daemon { return daemonOf(ctx, root, self) },
		}
		do := u.Run
		if check {
			do = u.Check
		}
		outcome, err := do(ctx)
		if err != nil {
			return err
		}
		return c.print(outcome, func() { say("%s", told(outcome)) })
	})
	cmd.Flags().BoolVar(&check, "check", false, "only say whether there is one")
	cmd.Flags().BoolVar(&scheduled, "scheduled", false, "pass over a release that did not come up before")
	_ = cmd.Flags().MarkHidden("scheduled") // the flag is there
	cmd.AddCommand(c.updateFrom(),
		c.rootCommand("off", "Forget the address, so that none is contacted", 0, func(_ context.Context, root home.Root, _ []string) error {
			if err := root.SetUpdates(home.Updates{}); err != nil {
				return err
			}
			return c.updateStatus(root)
		}),
		c.rootCommand("status", "Say where releases come from, and what came of the last update", 0, func(_ context.Context, root home.Root, _ []string) error {
			return c.updateStatus(root)
		}))
	return cmd
}

// rootCommand returns a command that works on this machine's root, and not through the daemon.
func (c *cli) rootCommand(use, short string, args int, do func(context.Context, home.Root, []string) error) *cobra.Command {
	return command(use, short, args, args, func(ctx context.Context, args []string) error {
		root, err := c.findRoot()
		if err != nil {
			return err
		}
		return do(ctx, root, args)
	})
}

func (c *cli) updateFrom() *cobra.Command {
	var from home.Updates
	cmd := c.rootCommand("from URL --key KEY", "Say where releases come from, and who signs them", 1, func(_ context.Context, root home.Root, args []string) error {
		if file, err := os.ReadFile(from.Key); err == nil {
			from.Key = disk.Text(file)
		}
		from.URL = args[0]
		if err := install.UpdateFrom(root, from); err != nil {
			return err
		}
		return c.updateStatus(root)
	})
	cmd.Flags().StringVar(&from.Key, "key", "", "the publisher's minisign public key, or its file")
	cmd.Flags().StringVar(&from.Every, "every", "", "have the daemon update by itself this often, such as 24h")
	_ = cmd.MarkFlagRequired("key") // the flag is there
	return cmd
}

func (c *cli) updateStatus(root home.Root) error {
	settings, err := root.Settings()
	if err != nil {
		return err
	}
	from, last := settings.Update, install.LastUpdate(root)
	return c.print(map[string]any{"version": version(), "from": from, "last": last}, func() {
		switch {
		case from.URL == "":
			say("No address for updates is set, and none is contacted.")
		case from.Every == "":
			say("Releases come from %s, when you run `eternego update`.", from.URL)
		default:
			say("Releases come from %s; the daemon looks every %s.", from.URL, from.Every)
		}
		if !last.Time.IsZero() {
			say("%s: %s", clock(last.Time), told(last))
		}
	})
}

func told(o install.Outcome) string {
	switch o.State {
	case install.Available:
		return o.Offered + " is there, and you have " + o.Had + "; `eternego update` takes it."
	case install.Updated:
		return "eternego went from " + o.Had + " to " + o.Offered + "."
	case install.Failed:
		return "The update failed: " + o.Cause + "."
	}
	return "You have " + o.Had + ", and there is nothing newer."
}

// steps tells of each step once.
func steps() install.Progress {
	var last string
	return func(step string, _, _ int64) {
		if step != last {
			tell("%s…", step)
		}
		last = step
	}
}

// restartable is a daemon that can be started again as it was: by the service, or else detached.
type restartable struct {
	root    home.Root
	service *install.Service
	listen  string
	started *os.Process
	well    []string // the ids of those who were active before the update
	tried   bool     // the new program has been started, so the next is the old one
}

func daemonOf(ctx context.Context, root home.Root, program string) install.Daemon {
	if s, err := install.NewService(root); err == nil && s.State() == install.Running {
		if !s.Runs(program) {
			warn("the service runs another copy of eternego, which stays as it is; `eternego service install` has it run this one")
			return nil
		}
		return &restartable{root: root, service: s}
	}
	if _, up := stillRunning(ctx, root); up {
		return &restartable{root: root, listen: root.Daemon().Listen}
	}
	return nil
}

// stillRunning is running for a busy machine: a daemon that holds the root has a minute to answer.
func stillRunning(ctx context.Context, root home.Root) (daemon client.Client, up bool) {
	for began := time.Now(); time.Since(began) < startupLimit && root.Daemon().PID != 0; time.Sleep(10 * lookAgain) {
		if daemon, up = running(ctx, root); up {
			break
		}
		if lock, _ := root.TryOwn(); lock != nil {
			_ = lock.Release() // taking it has cleared away daemon.json
		}
	}
	return daemon, up
}

// whoIs lists the ids of the personas who have that status.
func whoIs(ctx context.Context, daemon client.Client, status home.Status) (ids []string, err error) {
	var all api.Personas
	err = daemon.Get(ctx, "/api/personas", &all)
	for _, p := range all.Personas {
		if p.Status == status {
			ids = append(ids, p.ID)
		}
	}
	return ids, err
}

func (d *restartable) Stop(ctx context.Context) error {
	if daemon, up := running(ctx, d.root); up && !d.tried {
		d.well, _ = whoIs(ctx, daemon, home.Active) // then nobody is known to have been
	}
	if d.service != nil {
		askToStop(ctx, d.root, d.service)
		if err := d.service.Stop(); err != nil {
			return err
		}
	}
	err := stopDaemon(ctx, d.root)
	if d.started != nil { // it may hang without ever having answered
		_ = d.started.Kill()
		return nil
	}
	return err
}

func (d *restartable) Start(ctx context.Context, program string) error {
	back := d.tried
	d.tried = true
	if err := d.come(ctx, program); err != nil {
		return err
	}
	first := d.root.Daemon()
	time.Sleep(probation)
	daemon, up := stillRunning(ctx, d.root)
	sick, err := whoIs(ctx, daemon, home.Sick)
	sick = slices.DeleteFunc(sick, func(id string) bool { return !slices.Contains(d.well, id) })
	switch {
	case !up || d.root.Daemon() != first || err != nil:
		return errors.New("it started and did not stay up; `eternego service logs` may say why")
	case back:
		for _, id := range sick { // sickness outlasts a restart
			_ = daemon.Post(ctx, client.Hers(id, "/update"), api.Update{Status: home.Active}, nil) // her status says why she stays so
		}
	case len(sick) > 0 && len(sick) == len(d.well):
		return errors.New("every persona fell sick under it; `eternego service logs` may say why")
	}
	return nil
}

func (d *restartable) come(ctx context.Context, program string) (err error) {
	if d.service != nil {
		return startService(ctx, d.root, d.service)
	}
	var failed <-chan error
	if d.started, failed, err = install.DetachAs(program, d.root, d.listen); err == nil {
		defer context.AfterFunc(ctx, func() { _ = d.started.Kill() })() // its end ends the wait
		_, err = awaitDaemon(ctx, d.root, failed)
	}
	return err
}

func rehearse(ctx context.Context, program string) error {
	folder, err := os.MkdirTemp("", "eternego-update-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it is in the system's temporary folder
	root, err := home.OpenRoot(folder)
	if err != nil {
		return err
	}
	stage := &restartable{root: root, listen: "127.0.0.1:0"}
	return errors.Join(stage.come(ctx, program), stage.Stop(context.WithoutCancel(ctx)))
}
