package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"eternego/cmd/eternego/console"
	"eternego/cycle"
	"eternego/home/life"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
)

// zero is the root command: one turn with -z, and otherwise launch.
func (c *cli) zero() *cobra.Command {
	var talk api.Talk
	var cmd *cobra.Command
	cmd = command("eternego", "Personas that live on your computer, remember, and can always be moved", 0, 0, func(ctx context.Context, _ []string) (err error) {
		if !cmd.Flags().Changed("zero") {
			if talk.Thread != "" || talk.Model != "" {
				return misuse{errors.New("--session and --model go with -z")}
			}
			return c.launch(ctx, "")
		}
		if strings.TrimSpace(talk.Message) == "" {
			return misuse{errors.New("-z needs something to say")}
		}
		if folder, _ := os.Getwd(); talk.Thread == "" {
			talk.Thread = "cli:" + console.Inert(filepath.Base(folder))
		}
		var file []byte
		if talk.Unattended = !isTerminal(os.Stdin); talk.Unattended {
			if talk.Attached, file, err = piped(); err != nil {
				return err
			}
		}
		return c.use(ctx, func(daemon client.Client) error {
			if file != nil {
				if err := c.upload(ctx, daemon, &talk, "piped", bytes.NewReader(file)); err != nil {
					return err
				}
			}
			if err := c.place(ctx, daemon, &talk, cmd.Flags().Changed("session")); err != nil {
				return err
			}
			return c.converse(ctx, daemon, talk)
		})
	})
	cmd.Args = nil // so that cobra names a mistyped command, and the nearest one
	cmd.Flags().StringVarP(&talk.Message, "zero", "z", "", "say this to her, print her answer and exit; piped input and each @file are attached")
	cmd.Flags().StringVar(&talk.Thread, "session", "", "the thread for -z; main is her main one (default cli:<this folder's name>)")
	cmd.Flags().StringVar(&talk.Model, "model", "", "another model of her Mind's server, for this -z")
	return cmd
}

// converse takes one turn, and one more for each question that the person answers. Each @file is attached.
func (c *cli) converse(ctx context.Context, daemon client.Client, talk api.Talk) error {
	if err := c.attach(ctx, daemon, &talk); err != nil {
		return err
	}
	if strings.HasPrefix(strings.TrimSpace(talk.Message), "/") {
		talk.Platform = inTerminal
	}
	out := &printer{json: c.json}
	if err := c.follow(ctx, daemon, talk.Thread, "/turn", talk, out); err != nil {
		return err
	}
	for len(out.asked) > 0 && !talk.Unattended {
		question := out.asked[0]
		out.asked = out.asked[1:]
		answer, err := c.askApproval(ctx, daemon, question, talk.Folder)
		if err != nil {
			return err
		}
		if err := c.follow(ctx, daemon, talk.Thread, fmt.Sprint("/approvals/", question.ID), api.Answer{Answer: answer, Follow: true}, out); err != nil {
			return err
		}
	}
	return nil
}

// follow prints a turn. The first Ctrl-C is Stop, and a second one ends the command.
func (c *cli) follow(ctx context.Context, daemon client.Client, thread, route string, in any, out *printer) error {
	interrupts, ended := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	defer close(ended)
	go func() {
		select {
		case <-interrupts:
			signal.Stop(interrupts)
			_ = daemon.Post(ctx, c.hers("/read"), api.Reading{Message: "Stop", Thread: thread}, nil) // the turn reports a daemon that has gone
		case <-ended:
		}
	}()
	defer out.endLine()
	const long = 10 * time.Second
	silence := time.AfterFunc(long, func() {
		if !c.json && isTerminal(os.Stderr) {
			tell("· she is still thinking; Ctrl-C stops her")
		}
	})
	defer silence.Stop()
	return daemon.Turn(ctx, c.hers(route), in, func(event cycle.Event) {
		if event.Type == cycle.TextDelta || event.Type == cycle.ToolStart {
			silence.Stop()
		}
		out.hear(event)
	})
}

// askApproval returns the person's answer. One about the folder that they are in may grant her all of that folder.
func (c *cli) askApproval(ctx context.Context, daemon client.Client, question *life.Approval, folder string) (string, error) {
	const whole = "folder"
	tell("\nShe asks to %s", spellOut(question))
	answers, prompt := []string{persona.Once, persona.ForTask, persona.Always, persona.No}, "Allow it? [o]nce, for this [t]ask, [a]lways, [n]o: "
	project := findProject(ctx, daemon, c.persona, folder)
	if settles(project, question) {
		tell("  (folder allows, from now on: reading, writing and commands in %s)", project.Path)
		answers, prompt = append(answers, whole), strings.Replace(prompt, "[n]o", "the whole [f]older, [n]o", 1)
	}
	for {
		typed, err := ask(prompt)
		if err != nil {
			return "", fmt.Errorf("%w; the question waits in the panel, and in `eternego approvals`", err)
		}
		switch at := slices.IndexFunc(answers, func(answer string) bool { return strings.HasPrefix(answer, strings.ToLower(typed)) }); {
		case typed == "" || at < 0:
		case answers[at] == whole:
			return persona.Once, daemon.Post(ctx, c.hers("/project"), api.ProjectAnswer{Path: project.Path, Allow: true}, nil)
		default:
			return answers[at], nil
		}
	}
}

// printer puts her words on stdout, and what she does on stderr.
type printer struct {
	json    bool
	midLine bool
	asked   []*life.Approval
}

func (p *printer) endLine() {
	if p.midLine {
		fmt.Println()
	}
	p.midLine = false
}

func (p *printer) aside(format string, args ...any) {
	if isTerminal(os.Stdout) {
		p.endLine()
	}
	tell(format, args...)
}

func (p *printer) hear(event cycle.Event) {
	if event.Type == cycle.Approval {
		p.asked = slices.DeleteFunc(p.asked, func(a *life.Approval) bool { return a.ID == event.Approval.ID })
		if event.Approval.State == life.Asked {
			p.asked = append(p.asked, event.Approval)
		}
	}
	switch {
	case p.json:
		_ = printJSON(event) // as with Println, a closed stdout ends the process
	case event.Type == cycle.TextDelta:
		if p.midLine = !strings.HasSuffix(event.Text, "\n"); isTerminal(os.Stdout) {
			event.Text = console.Inert(event.Text)
		}
		fmt.Print(event.Text)
	case event.Type == cycle.Sent:
		p.endLine()
		say("%s", whereIs(event.Persona, event.File))
	case event.Move != nil:
		p.endLine()
		tellMove(event.Move)
	case event.Restart:
		p.endLine()
		tell("· that was not her answer; she starts again")
	case event.Type == cycle.ToolStart:
		p.aside("· %s", cycle.Brief(event.ToolName, event.Args))
	case event.Type == cycle.ToolProgress:
		p.aside("  %s", event.Message)
	}
}
