package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"eternego/home"
	"eternego/install"
	"eternego/panel"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
)

const (
	listenHelp   = "the address to listen on; port 0 picks a free one (default 127.0.0.1:5370)"
	startupLimit = time.Minute
)

func (c *cli) daemon() *cobra.Command {
	var listen string
	var verbose bool
	cmd := command("daemon", "Run every persona and the panel, in the foreground", 0, 0, func(ctx context.Context, _ []string) error {
		root, err := c.findRoot()
		if err != nil {
			return err
		}
		return runDaemon(ctx, root, listen, verbose)
	})
	cmd.Flags().StringVar(&listen, "listen", "", listenHelp)
	cmd.Flags().BoolVar(&verbose, "debug", false, "log every stage and tool call")
	start := command("start", "Start the daemon in the background, unless it runs", 0, 0, func(ctx context.Context, _ []string) error {
		_, err := c.ensureDaemon(ctx, listen)
		return err
	})
	start.Flags().StringVar(&listen, "listen", "", listenHelp)
	cmd.AddCommand(start)
	cmd.AddCommand(command("stop", "Stop the running daemon", 0, 0, func(ctx context.Context, _ []string) error {
		root, err := c.findRoot()
		if err != nil {
			return err
		}
		return stopDaemon(ctx, root)
	}))
	return cmd
}

func runDaemon(ctx context.Context, root home.Root, listen string, verbose bool) error {
	ctx, done := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer done()
	lock, err := root.OwnAsDaemon(ctx)
	if err != nil {
		return err
	}
	return errors.Join(serve(ctx, root, listen, verbose), lock.Release())
}

func serve(ctx context.Context, root home.Root, listen string, verbose bool) error {
	log, logFile := install.Logger(root, verbose)
	defer logFile.Close()
	install.KeepCrashes(root, log)
	settings, broken := root.Settings()
	if broken != nil {
		log.Warn("the default settings are used", "cause", broken)
		warn(broken.Error() + " (the default settings are used meanwhile)")
	}
	listener, url, err := panel.Listen(cmp.Or(listen, settings.Listen))
	if err != nil {
		log.Error("the daemon did not start", "cause", err)
		return err
	}
	defer listener.Close()
	token, err := root.EnsureToken()
	if err != nil {
		return err
	}
	roster, err := persona.Open(persona.Options{Root: root, Log: log, Token: token, User: userHome(), Channels: everyChannel()})
	if err != nil {
		return err
	}
	reloadOnHangUp(ctx, roster, settings)
	if listen != "" {
		listen = listener.Addr().String()
	}
	if err := root.Announce(home.Daemon{URL: url, PID: os.Getpid(), Listen: listen}); err != nil {
		return errors.Join(err, roster.Close())
	}
	log.Info("the daemon started", "url", url, "version", version())
	roster.Begin() // only now, or on a nearly full disk her record could take the room that Announce needs
	roster.Watch()
	defer log.Info("the daemon stopped")
	tell("eternego is listening on %s; `eternego launch` opens the panel.", url)
	if panel.Exposed(listener) {
		const exposed = "other machines can reach eternego, and its token and her words travel unencrypted; unless that network is private, listen on 127.0.0.1 behind a TLS proxy"
		log.Warn(exposed, "address", listener.Addr().String())
		warn(exposed)
	}
	go roster.KeepTime(ctx)
	go install.KeepOllama(ctx, roster)
	go install.KeepUpdated(ctx, root, log, roster.Busy)
	go shedMemory(ctx, roster.Listen())
	return panel.Serve(ctx, listener, panel.Options{Roster: roster, Hosts: settings.Hosts, Version: version()})
}

// shedMemory gives memory back to the system once everyone has come to rest. Go alone takes minutes to.
func shedMemory(ctx context.Context, activity *persona.Listener) {
	const rest = time.Second
	timer := time.AfterFunc(rest, func() {
		runtime.GC() // what lies in a sync.Pool outlives one collection
		debug.FreeOSMemory()
	})
	defer timer.Stop()
	for {
		if _, err := activity.Next(ctx); err != nil {
			return
		}
		timer.Reset(rest)
	}
}

// stopDaemon returns once root has no daemon.
func stopDaemon(ctx context.Context, root home.Root) error {
	daemon, ok := running(ctx, root)
	if !ok {
		return nil
	}
	before := root.Daemon()
	if err := daemon.Post(ctx, "/api/shutdown", nil, nil); err != nil {
		return err
	}
	for began := time.Now(); root.Daemon() == before; time.Sleep(lookAgain) {
		if time.Since(began) > startupLimit {
			return errors.New("the daemon has not stopped within a minute; `eternego service logs` may say why")
		}
	}
	return nil
}

// awaitDaemon waits for a daemon that is starting, or for its failure.
func awaitDaemon(ctx context.Context, root home.Root, failed <-chan error) (client.Client, error) {
	var failure error
	for began := time.Now(); time.Since(began) < startupLimit; {
		if daemon, ok := running(ctx, root); ok { // it may be one that another launch started first
			return daemon, nil
		}
		if failure != nil {
			return client.Client{}, failure
		}
		select {
		case failure = <-failed:
			time.Sleep(10 * lookAgain)
		case <-time.After(lookAgain):
		}
	}
	return client.Client{}, errors.New("the daemon has not come up within a minute; `eternego service logs` may say why")
}

func (c *cli) launchCommand() *cobra.Command {
	var listen string
	cmd := command("launch", "Start the daemon if need be, and open the panel", 0, 0, func(ctx context.Context, _ []string) error {
		return c.launch(ctx, listen)
	})
	cmd.Flags().StringVar(&listen, "listen", "", listenHelp)
	return cmd
}

func (c *cli) ensureDaemon(ctx context.Context, listen string) (client.Client, error) {
	if daemon, ok := remote(); ok {
		return daemon, nil
	}
	root, err := c.findRoot()
	if err != nil {
		return client.Client{}, err
	}
	if daemon, ok := running(ctx, root); ok {
		return daemon, nil
	}
	failed, err := install.Detach(root, listen)
	if err != nil {
		return client.Client{}, err
	}
	daemon, err := awaitDaemon(ctx, root, failed)
	if err == nil {
		tell("The daemon now runs in the background; `eternego daemon stop` stops it.")
	}
	return daemon, err
}

func (c *cli) launch(ctx context.Context, listen string) error {
	daemon, err := c.ensureDaemon(ctx, listen)
	if err != nil {
		return err
	}
	var opened, printed api.Link // each works once
	if err := cmp.Or(daemon.Post(ctx, "/api/link?own=true", nil, &opened), daemon.Post(ctx, "/api/link", nil, &printed)); err != nil {
		return err
	}
	link := daemon.URL + printed.Path
	if err := c.print(map[string]string{"url": daemon.URL, "link": link}, func() { say("%s", link) }); err != nil {
		return err
	}
	browser.Stdout, browser.Stderr = nil, nil
	result := make(chan error, 1)
	go func() { result <- browser.OpenURL(daemon.URL + opened.Path) }()
	select {
	case err = <-result:
	case <-time.After(2 * time.Second): // some openers last as long as the browser does
	}
	if err != nil {
		tell("No browser could be opened here; the link above signs one in, once, within ten minutes.")
	}
	return nil
}
