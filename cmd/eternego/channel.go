package main

import (
	"context"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona/channels"
	"eternego/persona/channels/kinds"
)

// chatKinds is a variable only so that no daemon that a test starts can reach a real service.
var chatKinds = kinds.All

func everyChannel() channels.Options { return channels.Options{Kinds: chatKinds()} }

func (c *cli) channel() *cobra.Command {
	act := func(verb, short, done string) *cobra.Command {
		return command(verb+" KIND", short, 1, 1, func(ctx context.Context, args []string) error {
			var answer api.Done
			if err := c.post(ctx, c.hers("/channels/"+url.PathEscape(args[0])+"/"+verb), nil, &answer); err != nil {
				return err
			}
			return c.print(answer, func() { tell("%s", done) })
		})
	}
	list := command("list", "List her channels, and how each is", 0, 0, func(ctx context.Context, _ []string) error {
		var all []channels.Condition
		if err := c.get(ctx, c.hers("/channels"), &all); err != nil {
			return err
		}
		return c.print(all, func() { printChannels(all) })
	})
	return group("channel", "Reach her on Telegram, Discord or Slack", c.addChannel(), c.pair(), list,
		act("unpair", "Have a channel hear nobody until it is paired again", "Unpaired. The next direct message to the bot gets a pairing code."),
		act("remove", "Remove a channel and its token", "Removed."))
}

func (c *cli) addChannel() *cobra.Command {
	var wish api.NewChannel
	var fromStdin bool
	add := command("add KIND", "Add a channel, or give it a new token", 1, 1, func(ctx context.Context, args []string) error {
		kind, err := everyChannel().Find(args[0])
		if err != nil {
			return misuse{err}
		}
		if !fromStdin {
			for i, step := range kind.Steps {
				tell("%d. %s", i+1, step)
			}
			if !isTerminal(os.Stdin) {
				return misuse{errors.New("the token is missing; give it on stdin, with --key-stdin")}
			}
		}
		wish.Kind = kind.Name
		wish.Credentials.Token, err = readSecret("The token (not shown): ", func(typed string) bool { return kind.Name != "slack" || len(strings.Fields(typed)) > 1 })
		var added api.AddedChannel
		if err == nil {
			err = c.post(ctx, c.hers("/channels"), wish, &added)
		}
		if err != nil {
			return err
		}
		return c.print(added, func() {
			if tell("%s knows her as %s.", kind.Label, added.Channel.Bot); !added.Channel.Running {
				tell("She is there only while she is awake and eternego runs; `eternego launch` starts it.")
			}
			if !added.Channel.Paired {
				tell("Send the bot a direct message. It answers with a code, for `eternego channel pair CODE`.")
			}
		})
	})
	add.Flags().BoolVar(&fromStdin, "key-stdin", false, "read the bot's token from stdin; Slack's two go with a space or a line break between")
	add.Flags().StringVar(&wish.URL, "url", "", "the address of the service's API, if not the usual one")
	add.Example = `  eternego channel add telegram
  eternego channel add discord --key-stdin < token.txt`
	for _, kind := range kinds.All() {
		add.ValidArgs = append(add.ValidArgs, kind.Name)
	}
	return add
}

func (c *cli) pair() *cobra.Command {
	return command("pair CODE", "Give a channel to the account that its bot told this code", 1, 1, func(ctx context.Context, args []string) error {
		var paired api.PairedChannel
		err := c.use(ctx, func(daemon client.Client) (err error) {
			for _, who := range c.awaitingCodes(ctx, daemon) {
				if err = daemon.Post(ctx, client.Hers(who, "/pair"), api.PairingCode{Code: args[0]}, &paired); err == nil {
					break
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		return c.print(paired, func() {
			tell("%s now listens to %s on %s, and to nobody else there.", paired.Persona.Name, paired.Channel.With, paired.Channel.Label)
		})
	})
}

// awaitingCodes returns whose a code may be, since the bot's answer does not say.
func (c *cli) awaitingCodes(ctx context.Context, daemon client.Client) (ids []string) {
	var all api.Personas
	if c.persona == "" {
		_ = daemon.Get(ctx, "/api/personas", &all) // pairing then fails of the same cause
	}
	for _, p := range all.Personas {
		if slices.ContainsFunc(p.Channels, func(each channels.Condition) bool { return !each.Paired }) {
			ids = append(ids, p.ID)
		}
	}
	if len(ids) == 0 {
		return []string{c.persona}
	}
	return ids
}

func printChannels(all []channels.Condition) {
	if len(all) == 0 {
		tell("She has no channels; `eternego channel add telegram` shows how to give her one.")
	}
	var rows [][]string
	for _, each := range all {
		row := []string{each.ID, each.State(), each.Bot, "", ""}
		if each.Paired {
			row[3] = strings.TrimSuffix("paired with "+each.With, " with ")
		}
		if !each.LastReceive.IsZero() {
			row[4] = "last receive " + humanize.Time(each.LastReceive)
		}
		rows = append(rows, row)
	}
	table(rows)
	for _, each := range all {
		if each.Trouble != "" {
			say("%s: %s.", each.ID, each.Trouble)
		}
	}
}
