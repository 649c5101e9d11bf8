package main

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// cli is the flags that every command shares.
type cli struct {
	json    bool
	persona string
	root    string
}

func commands() *cobra.Command {
	c := new(cli)
	root := c.zero()
	root.SilenceErrors, root.SilenceUsage, root.Version = true, true, version()
	root.PersistentPreRunE = c.checkRemote
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print the result as JSON")
	root.PersistentFlags().StringVar(&c.persona, "persona", "", "her name or id; not needed when there is only one")
	root.PersistentFlags().StringVar(&c.root, "root", "", "the folder that eternego lives in (default $ETERNEGO_HOME, or ~/.eternego)")
	_ = root.RegisterFlagCompletionFunc("persona", c.completeNames) // the flag is there
	root.AddCommand(c.launchCommand(), c.daemon(), c.create(), c.restore(), c.recall(), c.config(), c.diary(), c.service(), c.update())
	root.AddCommand(c.feed())
	root.AddCommand(c.board())
	root.AddCommand(c.chat(), c.prepare())
	root.AddCommand(c.instructions())
	root.AddCommand(c.calendar(), c.webhook())
	root.AddCommand(c.dashboard())
	root.AddCommand(c.lifecycle()...)
	root.AddCommand(c.permissions()...)
	root.AddCommand(c.secret(), c.channel(), c.doctor())
	root.AddCommand(c.plugin())
	root.AddCommand(c.key(), c.mcpCommand())
	root.AddCommand(c.forget(), c.memory())
	root.AddCommand(c.usage(), c.budget())
	root.AddCommand(c.templates(), c.tools(), c.importCommand())
	root.AddCommand(command("version", "Print the version", 0, 0, func(context.Context, []string) error {
		return c.print(map[string]string{"version": version()}, func() { say("eternego %s", version()) })
	}))
	return root
}

// release is the version of a release, which the linker fills in.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "dev"
}
