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
	addUnder(root, "To begin:", c.create(), c.chat(), c.launchCommand(), c.prepare(), c.templates(), c.importCommand())
	addUnder(root, "Her life:", append(c.lifecycle(), c.calendar(), c.config(), c.usage(), c.budget())...)
	addUnder(root, "Her memory:", c.recall(), c.memory(), c.instructions(), c.feed(), c.forget(), c.diary(), c.restore())
	addUnder(root, "What she may do:", append(c.permissions(), c.tools(), c.secret(), c.plugin())...)
	addUnder(root, "With others:", c.channel(), c.webhook(), c.board(), c.dashboard(), c.key(), c.mcpCommand())
	addUnder(root, "The installation:", c.service(), c.daemon(), c.doctor(), c.update())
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
