package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"eternego/panel/api"
)

func (c *cli) forget() *cobra.Command {
	var sure bool
	cmd := command("forget WORDS...", "Show what holds a phrase, then remove it from all that she remembers", 1, anyNumber, func(ctx context.Context, args []string) error {
		request := api.Forget{Words: strings.Join(args, " "), Confirm: sure}
		var found api.Forgotten
		if err := c.post(ctx, c.hers("/forget"), request, &found); err != nil {
			return err
		}
		switch {
		case !c.json:
			showMatches(&found, say)
		case !sure && isTerminal(os.Stdin):
			showMatches(&found, tell)
		}
		if !sure && found.Total > 0 && isTerminal(os.Stdin) {
			answer, err := ask("Remove these sentences for good? This cannot be undone. [y/N] ")
			if err != nil || !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
				return errors.New("nothing was removed")
			}
			request.Confirm, found = true, api.Forgotten{}
			if err := c.post(ctx, c.hers("/forget"), request, &found); err != nil {
				return err
			}
		}
		err := c.print(found, func() { showOutcome(&found) })
		if !found.Removed && found.Total > 0 {
			tell("Nothing was removed. To remove all of this for good, run the same command with --yes.")
		}
		return err
	})
	cmd.Long = cmd.Short + ".\n\nThe words are one literal phrase, found in any letter case, with or without accents, and also inside\nlonger words. Each sentence that holds it goes."
	cmd.Example = `  eternego forget 14 Rua das Flores
  eternego forget --yes "Dr. Okafor"`
	cmd.Flags().BoolVarP(&sure, "yes", "y", false, "remove without asking")
	return cmd
}

func showMatches(found *api.Forgotten, line func(string, ...any)) {
	for _, match := range found.Matches {
		when := ""
		if !match.Time.IsZero() {
			when = ", " + clock(match.Time)
		}
		line("%s (%s%s): %s", match.Kind, match.Place, when, match.Text)
	}
	if more := found.Total - len(found.Matches); more > 0 {
		line("…and %d more.", more)
	}
}

func showOutcome(found *api.Forgotten) {
	places := fmt.Sprintf("%d places", found.Total)
	if found.Total == 1 {
		places = "1 place"
	}
	switch {
	case found.Removed:
		say("\nForgotten, in %s.", places)
	case found.Total > 0:
		say("\nFound in %s.", places)
	default:
		say("Nothing that she remembers holds that.")
	}
	if len(found.Elsewhere) > 0 {
		say("\nThese may hold it too, and are yours to change or delete:\n  %s", strings.Join(found.Elsewhere, "\n  "))
	}
	if len(found.Entries) == 0 {
		return
	}
	say("\nThese entries of her diary, in %s, may still hold it:", strings.Join(found.Diaries, " and "))
	for _, entry := range found.Entries {
		say("  %s", entry.File)
	}
	if found.Removed {
		say("They are sealed. To be rid of them, run `eternego diary write`, then delete them and any export.")
	}
}
