package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"eternego/cycle/gate"
	"eternego/home"
	"eternego/home/life"
	"eternego/panel/api"
	"eternego/panel/client"
)

func (c *cli) permissions() []*cobra.Command {
	grant := command("grant [KIND TARGET]", "Allow her something for good, or list what she is allowed", 0, 2, func(ctx context.Context, args []string) error {
		return c.changeGrant(ctx, "/grant", args)
	})
	grant.Long = grant.Short + `.

  read FOLDER      read in a folder
  write FOLDER     read and write in a folder, with files and with the shell
  host HOST        send anything to a public host
  private HOST     reach a host at a private address, such as 127.0.0.1:8080
  secret NAME@TO   give a secret to a host, or with NAME@shell to her commands
  delegate NAME    give tasks to that persona, or with '*' to any
  tool POWER       one of ` + strings.Join(gate.Powers(), ", ") + `
  tool PLUGIN_TOOL a plugin's tool, or with PLUGIN_* all of them`
	revoke := command("revoke KIND TARGET", "Take a grant back", 2, 2, func(ctx context.Context, args []string) error {
		return c.changeGrant(ctx, "/revoke", args)
	})
	grant.ValidArgs, revoke.ValidArgs = home.GrantKinds(), home.GrantKinds()
	return []*cobra.Command{
		grant, revoke,
		c.herCommand("approvals", "List the questions that wait for you", c.approvals),
		command("answer NUMBER once|task|always|no", "Answer one of her questions, and print what she says next", 2, 2, func(ctx context.Context, args []string) error {
			if _, err := strconv.Atoi(args[0]); err != nil {
				return misuse{errors.New("give the question's number, as `eternego approvals` shows it")}
			}
			out := &printer{json: c.json}
			defer out.endLine()
			return c.use(ctx, func(daemon client.Client) error {
				return daemon.Turn(ctx, c.hers("/approvals/"+args[0]), api.Answer{Answer: strings.ToLower(args[1]), Follow: true}, out.hear)
			})
		}),
	}
}

// changeGrant posts the grant that args name, if they name one, and prints her grants.
func (c *cli) changeGrant(ctx context.Context, route string, args []string) error {
	if len(args) == 1 {
		return misuse{errors.New("a grant is a kind and a target, such as `write ~/project`")}
	}
	var grants []home.Grant
	err := c.use(ctx, func(daemon client.Client) error {
		if len(args) == 2 {
			grant := home.Grant{Kind: strings.ToLower(args[0]), Target: args[1]}
			if _, elsewhere := remote(); !elsewhere && (grant.Kind == home.GrantRead || grant.Kind == home.GrantWrite) && !strings.HasPrefix(grant.Target, "~") && !strings.HasPrefix(grant.Target, "${") {
				grant.Target, _ = filepath.Abs(grant.Target) // without a working folder, the daemon asks for a whole path
			}
			if err := daemon.Post(ctx, c.hers(route), grant, nil); err != nil {
				return err
			}
		}
		return daemon.Get(ctx, c.hers("/grants"), &grants)
	})
	if err != nil {
		return err
	}
	return c.print(grants, func() {
		if len(grants) == 0 {
			tell("She has no grants: she asks before anything beyond her workspace and the public web.")
		}
		for _, grant := range grants {
			say("%s %s", grant.Kind, grant.Target)
		}
	})
}

func (c *cli) approvals(ctx context.Context) error {
	var open []life.Approval
	if err := c.get(ctx, c.hers("/approvals"), &open); err != nil {
		return err
	}
	return c.print(open, func() {
		var rows [][]string
		for _, each := range open {
			rows = append(rows, []string{fmt.Sprint(each.ID), clock(each.Time), each.Thread, each.Question})
		}
		table(rows)
	})
}
