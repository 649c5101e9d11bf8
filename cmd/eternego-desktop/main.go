// Command eternego-desktop puts eternego in the tray and on two global shortcuts.
// It is a module of its own, so that what a desktop needs stays out of the daemon.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"eternego/cmd/eternego-desktop/companion"
	"eternego/cmd/eternego-desktop/system"
	"eternego/home"
)

const usage = `Usage: eternego-desktop [--root FOLDER] [COMMAND]

Puts eternego in the tray. If it is there already, that one carries the command out.

  panel     Open the panel; this is what no command does
  quick     Open the quick chat
  settings  Open the connection settings
  tray      Open no window
  quit      Leave the tray; the daemon goes on

  --root    eternego's folder (default $ETERNEGO_HOME, or ~/.eternego)
`

func main() {
	folder := flag.String("root", "", "")
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()
	command := companion.Panel
	if flag.NArg() > 0 {
		command = flag.Arg(0)
		_ = flag.CommandLine.Parse(flag.Args()[1:]) // it exits by itself on a wrong flag
	}
	if flag.NArg() > 0 || !slices.Contains(companion.Commands(), command) {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*folder, command); err != nil {
		fmt.Fprintln(os.Stderr, "eternego-desktop:", err)
		os.Exit(1)
	}
}

func run(folder, command string) error {
	ctx, quit := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer quit()
	find := home.FindRoot
	if folder != "" {
		find = func() (home.Root, error) { return home.OpenRoot(folder) }
	}
	root, err := find()
	program, unnamed := os.Executable()
	if err := errors.Join(err, unnamed); err != nil {
		return err
	}
	c, err := companion.Start(ctx, companion.Options{Root: root, Program: program, Desktop: system.Desktop{}, Quit: quit, Log: os.Stderr}, command)
	if c == nil { // the one that runs has the command
		return err
	}
	err = system.CheckSession()
	if err == nil {
		showTray(ctx, c, func() { c.Run(ctx, command) })
	}
	return errors.Join(err, c.Close())
}
