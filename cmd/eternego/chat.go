package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"eternego/cycle"
	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/prose"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
)

// chatFlags are the flags of chat.
type chatFlags struct{ session, listen string }

func (c *cli) chat() *cobra.Command {
	var flags chatFlags
	cmd := c.herCommand("chat", "Talk with her in the terminal", func(ctx context.Context) error {
		flags.session = cmp.Or(flags.session, life.Main)
		if c.json || !isTerminal(os.Stdin) || !isTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
			return c.chatByLine(ctx, flags)
		}
		return c.chatOnScreen(ctx, flags)
	})
	cmd.Long = cmd.Short + `.

Enter sends, and Alt-Enter or a space and \ before Enter begins a new line. Tab completes commands,
names and @files. Ctrl-C is Stop, and Ctrl-D leaves. /help lists the slash commands.
With piped input, each line is a message.`
	cmd.Flags().StringVar(&flags.session, "session", "", "the thread (default main, which the panel shows too)")
	cmd.Flags().StringVar(&flags.listen, "listen", "", "if the daemon must be started, "+listenHelp)
	return cmd
}

// projectFolder returns the folder that the person is in, if it can mean anything to her.
func projectFolder() string {
	folder, err := os.Getwd()
	if _, elsewhere := remote(); err != nil || elsewhere || filepath.Dir(folder) == folder {
		return ""
	}
	user, _ := os.UserHomeDir() // without one, no folder is it
	here, _ := os.Stat(folder)
	if there, err := os.Stat(user); err == nil && os.SameFile(here, there) {
		return ""
	}
	return folder
}

// place tells a -z where the person is. Its default thread is followed to wherever /new has left it.
func (c *cli) place(ctx context.Context, daemon client.Client, talk *api.Talk, named bool) error {
	if talk.Folder = projectFolder(); named {
		return nil
	}
	var latest cycle.Move
	err := daemon.Get(ctx, c.hers("/threads/latest?thread="+url.QueryEscape(talk.Thread)), &latest)
	talk.Thread = latest.Thread
	return err
}

// tellMove says how to go where a slash command points, for a command that ends here.
func tellMove(move *cycle.Move) {
	if move.Persona != "" {
		tell("(For -z, that is --persona %s.)", move.Persona)
	} else if move.Thread != "" {
		tell("(For -z, that is --session %q.)", move.Thread)
	}
}

// chatByLine takes a turn for each line of stdin. One that fails does not keep the next from being said.
func (c *cli) chatByLine(ctx context.Context, flags chatFlags) error {
	daemon, err := c.ensureDaemon(ctx, flags.listen)
	var her api.Persona
	if err == nil {
		err = daemon.Get(ctx, c.hers(""), &her)
	}
	if err != nil {
		return err
	}
	c.persona = her.ID
	talk := api.Talk{Thread: flags.session, Folder: projectFolder(), Unattended: !isTerminal(os.Stdin)}
	lines := inputLines()
	failed := 0
	for lines.Scan() && !persona.Leaves(lines.Text()) {
		if talk.Message = strings.TrimSpace(lines.Text()); talk.Message == "" {
			continue
		}
		var move cycle.Move
		if daemon, err = c.ensureDaemon(ctx, flags.listen); err == nil {
			move, err = c.sayLine(ctx, daemon, talk)
		}
		if err != nil {
			tell("eternego: %v", err)
			failed++
		}
		if move.Persona != "" {
			c.persona, talk.Thread = move.Persona, flags.session
		}
		talk.Thread = cmp.Or(move.Thread, talk.Thread)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.New("a line is longer than the 1 MiB that a message may hold; put it in a file, and name that")
	} else if failed > 0 {
		return fmt.Errorf("%s went unanswered, as said above", prose.Count(failed, "line"))
	}
	return lines.Err()
}

// inputLines reads stdin as it comes, however its lines end.
func inputLines() *bufio.Scanner {
	lines := bufio.NewScanner(disk.TextReader(os.Stdin))
	lines.Buffer(nil, persona.MaxMessage+1)
	lines.Split(func(data []byte, last bool) (int, []byte, error) {
		if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
			return end + 1, data[:end], nil
		}
		return bufio.ScanLines(data, last)
	})
	return lines
}

// sayLine runs a slash command, or else takes a turn as -z does.
func (c *cli) sayLine(ctx context.Context, daemon client.Client, talk api.Talk) (move cycle.Move, err error) {
	ran, err := c.obey(ctx, daemon, talk.Message, talk.Thread, (&printer{json: c.json}).hear)
	if err != nil {
		return move, err
	} else if ran == nil {
		return move, c.converse(ctx, daemon, talk)
	}
	done := cycle.Event{Type: cycle.Done, Persona: c.persona, Thread: talk.Thread, Text: ran.Text, Move: ran.Move}
	return *cmp.Or(ran.Move, &move), c.print(done, func() { say("%s", ran.Text) })
}

const inTerminal = "terminal"

// obey runs message if it is a slash command, and returns nil for talk. interim gets what a plugin's command says on the way.
func (c *cli) obey(ctx context.Context, daemon client.Client, message, thread string, interim func(cycle.Event)) (ran *persona.Outcome, err error) {
	if !strings.HasPrefix(message, "/") {
		return nil, nil
	}
	err = daemon.Turn(ctx, c.hers("/command/events"), api.Slashed{Message: message, Thread: thread, Platform: inTerminal}, func(event cycle.Event) {
		if event.Type == cycle.ToolProgress {
			interim(event)
		} else if event.Type == cycle.Done && event.Code != api.NoCommand {
			ran = &persona.Outcome{Text: event.Text, Move: event.Move}
		}
	})
	return ran, err
}
