// Command eternego runs personas, and talks to them from the terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/spf13/cobra"

	_ "eternego/cmd/eternego/headstart"
	"eternego/home/disk"
)

func main() { os.Exit(run()) }

// failure is an error of a command that was used rightly. Any other is wrong usage.
type failure struct{ error }

// misuse is wrong usage that only the command itself can see.
type misuse struct{ error }

func run() int {
	log.SetOutput(io.Discard) // Google's SDK writes there what it also returns as an error
	command, err := commands().ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if failed, ok := errors.AsType[failure](err); ok {
		tell("eternego: %v", disk.Explain(fromAfar(failed.error)))
		return 1
	}
	tell("eternego: %v; see `%s --help`", err, command.CommandPath())
	return 2
}

// action is what a command does.
type action func(ctx context.Context, args []string) error

// command returns a command that takes from least to most arguments.
func command(use, short string, least, most int, do action) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short,
		Args: func(c *cobra.Command, args []string) error {
			if len(args) < least || len(args) > most {
				return fmt.Errorf("the form is `%s`", c.UseLine())
			}
			return nil
		},
		RunE: func(c *cobra.Command, args []string) error {
			err := do(c.Context(), args)
			if _, wrong := errors.AsType[misuse](err); err == nil || wrong {
				return err
			}
			return failure{err}
		},
	}
}

// group returns a command that only holds others.
func group(use, short string, members ...*cobra.Command) *cobra.Command {
	c := command(use, short, 0, 1, func(_ context.Context, args []string) error {
		if len(args) > 0 {
			return misuse{fmt.Errorf("%s has no command %q", use, args[0])}
		}
		return misuse{fmt.Errorf("%s needs a command after it", use)}
	})
	c.AddCommand(members...)
	return c
}

// addUnder adds commands that the help lists under a title.
func addUnder(parent *cobra.Command, title string, members ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, each := range members {
		each.GroupID = title
	}
	parent.AddCommand(members...)
}
