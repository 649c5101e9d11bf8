package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"eternego/panel/api"
)

const anyNumber = 1 << 16

func (c *cli) recall() *cobra.Command {
	var chars int
	cmd := command("recall QUERY", "Search all that she heard, said or wrote down", 1, anyNumber, func(ctx context.Context, args []string) error {
		var found []api.Recalled
		query := url.Values{"q": {strings.Join(args, " ")}, "chars": {fmt.Sprint(chars)}}
		if err := c.get(ctx, c.hers("/recall?"+query.Encode()), &found); err != nil {
			return err
		}
		return c.print(found, func() {
			if len(found) == 0 {
				tell("Nothing was found.")
			}
			for _, m := range found {
				say("%s  %s: %s", clock(m.Time), cmp.Or(m.Name, "you"), m.Text)
			}
		})
	})
	cmd.Flags().IntVar(&chars, "chars", 4000, "how many characters to return")
	return cmd
}
