package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"eternego/home/life"
	"eternego/panel/api"
	"eternego/panel/client"
)

const anyNumber = 1 << 16

func (c *cli) recall() *cobra.Command {
	var chars int
	cmd := command("recall QUERY", "Search all that she heard, said or wrote down", 1, anyNumber, func(ctx context.Context, args []string) error {
		var found api.Found
		query := url.Values{"q": {strings.Join(args, " ")}, "chars": {fmt.Sprint(chars)}}
		if err := c.get(ctx, c.hers("/memory/search?"+query.Encode()), &found); err != nil {
			return err
		}
		warn(found.Degraded)
		return c.print(found.Messages, func() {
			if len(found.Messages) == 0 {
				tell("Nothing was found.")
			}
			for _, m := range found.Messages {
				say("%s  %s: %s", clock(m.Time), cmp.Or(m.Name, "you"), m.Text)
			}
		})
	})
	cmd.Flags().IntVar(&chars, "chars", 4000, "how many characters to return")
	return cmd
}

func (c *cli) memory() *cobra.Command {
	return group("memory", "See and undo what she has written about you and herself",
		c.changes(),
		command("undo N", "Take change N back; the rest of its file stays as it is now", 1, 1, c.undo),
		c.herCommand("embed", "Have her embedding model read all that it has not yet, and wait for it", c.embed))
}

func (c *cli) changes() *cobra.Command {
	var last uint
	cmd := c.herCommand("changes", "List the changes to her identity files, each with the words behind it", func(ctx context.Context) error {
		all := []api.Change{}
		err := c.use(ctx, func(daemon client.Client) error {
			for before := int64(0); last == 0 || uint(len(all)) < last; before = all[0].ID {
				var page []api.Change
				limit := min(1000, cmp.Or(last, 1000+uint(len(all)))-uint(len(all)))
				if err := daemon.Get(ctx, c.hers(fmt.Sprintf("/memory/changes?limit=%d&before=%d", limit, before)), &page); err != nil || len(page) == 0 {
					return err
				}
				all = slices.Concat(page, all)
			}
			return nil
		})
		if err != nil {
			return err
		}
		return c.print(all, func() {
			if len(all) == 0 {
				tell("She has changed none of her files yet.")
			}
			for _, change := range all {
				showChange(change)
			}
		})
	})
	cmd.Flags().UintVar(&last, "last", 0, "list only the newest so many")
	return cmd
}

func showChange(change api.Change) {
	cause := change.Cause
	if change.Undoes != 0 {
		cause = fmt.Sprint("undo of ", change.Undoes)
	}
	if change.Undone {
		cause += ", later undone"
	}
	say("%d  %s  %s  (%s)", change.ID, clock(change.Time), change.File, cause)
	if change.Old != "" {
		say("    - %s", change.Old)
	}
	if change.New != "" {
		say("    + %s", change.New)
	}
	for _, source := range change.Sources {
		who := cmp.Or(map[life.Role]string{life.Person: "you", life.Assistant: "her"}[source.Role], "her work")
		say("    from %s, %s: %s", who, clock(source.Time), source.Text)
	}
}

func (c *cli) undo(ctx context.Context, args []string) error {
	id, err := strconv.ParseUint(strings.TrimPrefix(args[0], "#"), 10, 63)
	if err != nil {
		return misuse{fmt.Errorf("%q is not the number of a change, as `eternego memory changes` lists them", args[0])}
	}
	var undo api.Change
	if err := c.post(ctx, c.hers(fmt.Sprintf("/memory/changes/%d/undo", id)), nil, &undo); err != nil {
		return err
	}
	return c.print(undo, func() { showChange(undo) })
}

func (c *cli) embed(ctx context.Context) error {
	tell("Embedding; if this is interrupted, it goes on later from where it got to.")
	var done api.Embedded
	if err := c.post(ctx, c.hers("/memory/embed"), nil, &done); err != nil {
		return err
	}
	return c.print(done, func() { say("%s has read all of her archive: %d messages.", done.Model, done.Messages) })
}
