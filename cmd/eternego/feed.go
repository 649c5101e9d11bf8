package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"eternego/cmd/eternego/console"
	"eternego/cycle"
	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/panel/client"
)

func (c *cli) feed() *cobra.Command {
	var archiveOnly, yes bool
	cmd := command("feed FILE", "Take in old conversations", 1, 1, func(ctx context.Context, args []string) error {
		var fed api.Fed
		var cost cycle.Cost
		err := c.metered(ctx, func(daemon client.Client, show func(api.FeedProgress)) (err error) {
			if fed, err = daemon.Feed(ctx, c.persona, args[0], true, show); err != nil || archiveOnly {
				return err
			}
			show(api.FeedProgress{Stage: "estimating", Done: fed.Messages})
			return daemon.Get(ctx, client.Hers(fed.Persona.ID, "/feed/"+fed.Feed+"/cost"), &cost)
		})
		if err == nil && cost.Messages > 0 && agreeTo(cost, yes) {
			err = c.metered(ctx, func(daemon client.Client, show func(api.FeedProgress)) (err error) {
				fed.Consolidated, err = daemon.ConsolidateFeed(ctx, fed.Persona.ID, fed.Feed, show)
				return err
			})
		}
		if err != nil {
			return err
		}
		return c.print(fed, func() {
			say("%s can recall %s: %s new, %s consolidated now.", fed.Persona.Name, prose.Count(fed.Messages, "message"), humanize.Comma(int64(fed.Added)), humanize.Comma(int64(fed.Consolidated)))
		})
	})
	cmd.Long = cmd.Short + ".\n\nFILE is a ChatGPT or Claude export (the zip, its folder or its conversations.json), an OpenClaw\nor Hermes folder, or JSON Lines like\n\n" +
		`  {"time": "2026-05-08T13:56:00Z", "role": "person", "name": "Ada", "text": "…"}` +
		"\n\nFeeding a file again adds nothing twice, and goes on where it was interrupted."
	cmd.Flags().BoolVar(&archiveOnly, "archive-only", false, "only make them searchable, with no model call")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "consolidate without asking")
	return cmd
}

// agreeTo shows the expected model use, and asks if there is someone to ask.
func agreeTo(cost cycle.Cost, yes bool) bool {
	tell("Consolidating %s will take about %s to her Mind, with %s tokens in and %s out.",
		prose.Count(cost.Messages, "message"), prose.Count(cost.Calls, "call"), humanize.Comma(int64(cost.InputTokens)), humanize.Comma(int64(cost.OutputTokens)))
	if yes || !isTerminal(os.Stdin) {
		return true
	}
	typed, _ := ask("Go on? [y/N]: ") // no answer is a no
	if yes = strings.HasPrefix(strings.ToLower(typed), "y"); !yes {
		tell("Feed the file again when you want it consolidated.")
	}
	return yes
}

// metered is use for work that has progress to show: in place on a terminal, and otherwise a line now and then.
func (c *cli) metered(ctx context.Context, work func(client.Client, func(api.FeedProgress)) error) error {
	start, end, pause := "", "\n", 5*time.Second
	if isTerminal(os.Stderr) {
		start, end, pause = "\r", "", 100*time.Millisecond
		defer fmt.Fprintf(os.Stderr, "\r%60s\r", "")
	}
	var stage string
	var shown time.Time
	return c.use(ctx, func(daemon client.Client) error {
		return work(daemon, func(p api.FeedProgress) {
			if p.Stage == stage && time.Since(shown) < pause {
				return
			}
			stage, shown = p.Stage, time.Now()
			line := prose.Count(p.Done, "message")
			if p.Total > 0 {
				line = fmt.Sprintf("%d%% of %s", 100*p.Done/p.Total, prose.Count(p.Total, "message"))
			}
			fmt.Fprintf(os.Stderr, "%s%-*s%s", start, 60*len(start), console.Inert(stage)+": "+line, end)
		})
	})
}
