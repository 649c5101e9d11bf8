package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"eternego/home/disk"
	"eternego/home/prose"
	"eternego/meanings"
	"eternego/panel/api"
	"eternego/panel/client"
)

// userHome is where other products keep the person's skills, or "".
func userHome() string {
	user, _ := os.UserHomeDir() // without one there are no such skills
	return user
}

func (c *cli) instructions() *cobra.Command {
	named := []*cobra.Command{
		command("show NAME [VERSION]", "Print an instruction with its lesson, versions and outcomes, or one version", 1, 2, c.showInstruction),
		command("edit NAME [FILE]", "Change an instruction to a file's text, to stdin, or in your editor", 1, 2, c.editInstruction),
		command("compare NAME [FROM [TO]]", "Show how two versions differ; by default the last two", 1, 3, c.compareInstruction),
		command("revert NAME [VERSION]", "Bring a version back; by default the one before, or one that was removed", 1, 2, c.revertInstruction),
		command("remove NAME", "Remove an instruction, or deny her a built-in one or a skill", 1, 1, c.removeInstruction),
	}
	for _, cmd := range named {
		cmd.ValidArgsFunction = c.completeInstructions
	}
	named[2].Aliases = []string{"diff"}
	all := group("instructions", "See and change what she knows how to do", named...)
	all.AddCommand(
		c.herCommand("list", "List her instructions and skills, and why any is not offered", c.listInstructions),
		c.addInstruction(), c.instructionProposals(),
		command("accept N", "Accept proposal N", 1, 1, c.settleProposal("/accept")),
		command("reject N", "Reject proposal N; she does not make it again", 1, 1, c.settleProposal("/reject")),
		command("evolve [FILE]", "Have changes proposed from her own outcomes, or from an eval file", 0, 1, c.evolve))
	return all
}

func (c *cli) instruction(name, route string) string {
	return c.hers("/instructions" + client.Segment(name) + route)
}

func (c *cli) completeInstructions(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var all []api.InstructionBrief
	_ = c.get(cmd.Context(), c.hers("/instructions"), &all) // a completion has nowhere to complain
	for _, each := range all {
		names = append(names, each.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// numbers reads the numbers of versions or proposals. Those that were left out are 0.
func numbers(args []string, what string) (all [2]int, err error) {
	for i, arg := range args {
		if all[i], err = strconv.Atoi(strings.TrimLeft(arg, "#v")); err != nil || all[i] < 1 {
			return all, misuse{fmt.Errorf("%q is not the number of a %s", arg, what)}
		}
	}
	return all, nil
}

// whose says where an instruction comes from, and how it stands.
func whose(i api.InstructionBrief) (source, state string) {
	switch source = i.Source; {
	case i.Hers:
		source = "hers"
	case source == meanings.Own:
		source = "yours"
	}
	switch {
	case !i.Offered:
		return source, "not offered: " + i.Withheld
	case i.Probation:
		return source, meanings.OnProbation
	}
	return source, i.Problem
}

func (c *cli) listInstructions(ctx context.Context) error {
	var all []api.InstructionBrief
	if err := c.get(ctx, c.hers("/instructions"), &all); err != nil {
		return err
	}
	return c.print(all, func() {
		var rows [][]string
		for _, each := range all {
			source, state := whose(each)
			rows = append(rows, []string{each.Intention, source, state})
		}
		table(rows)
	})
}

func (c *cli) showInstruction(ctx context.Context, args []string) error {
	number, err := numbers(args[1:], "version")
	var i api.Instruction
	if err == nil {
		err = c.get(ctx, c.instruction(args[0], ""), &i)
	}
	switch n := number[0]; {
	case err != nil:
		return err
	case n > len(i.Versions):
		return fmt.Errorf("%q has had only %s; choose one of those", i.Intention, prose.Count(len(i.Versions), "version"))
	case n > 0:
		return c.print(i.Versions[n-1], func() { say("%s", strings.TrimSpace(i.Versions[n-1].Text)) })
	}
	return c.print(i, func() {
		source, state := whose(i.InstructionBrief)
		say("%s", strings.TrimSpace(fmt.Sprintf("%s\n\n%s (%s)  %s\n%s", strings.TrimSpace(i.Text), i.ID, source, i.File, state)))
		if i.Lesson != "" {
			say("\nLesson:\n%s", i.Lesson)
		}
		say("\nVersions:")
		var rows [][]string
		for _, version := range i.Versions {
			uses := prose.Count(len(version.Outcomes), "use")
			if version.Score != nil {
				uses += fmt.Sprintf(", score %.2f", *version.Score)
			}
			rows = append(rows, []string{fmt.Sprint(version.Version), clock(version.Time), version.Cause, uses, version.Trial})
		}
		table(rows)
	})
}

// readText returns the file that args name, or stdin.
func readText(args []string, limit int) (string, error) {
	if len(args) == 0 || args[0] == "-" {
		return readInput(limit)
	}
	file, err := os.Open(args[0])
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, int64(limit)+1))
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("%s cannot be read (%w); give the path of a text file, or - for stdin", args[0], cmp.Or(errors.Unwrap(err), err))
	case len(data) > limit:
		return "", fmt.Errorf("%s is over %s, which is the limit here; shorten it", args[0], humanize.IBytes(uint64(limit)))
	}
	return disk.ExactText(args[0], data)
}

// written gives keep an instruction's text from a file or stdin, or at a terminal from the person's editor, which starts on draft.
func written(args []string, draft string, keep func(text string) error) error {
	if len(args) > 0 || !isTerminal(os.Stdin) {
		text, err := readText(args, meanings.MaxSize)
		if err != nil {
			return err
		}
		return keep(text)
	}
	folder, err := os.MkdirTemp("", "eternego-")
	if err != nil {
		return err
	}
	file := filepath.Join(folder, "instruction.md")
	editor := exec.Command("sh", "-c", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")+` "$0"`, file)
	if runtime.GOOS == "windows" {
		editor = exec.Command("cmd", append(append([]string{"/c"}, strings.Fields(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "notepad"))...), file)...)
	}
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err = os.WriteFile(file, []byte(draft), 0o600); err == nil {
		err = editor.Run()
	}
	if err != nil {
		return errors.Join(fmt.Errorf("the editor failed (%w); set EDITOR, or give a file", err), os.RemoveAll(folder))
	}
	if err := written([]string{file}, "", keep); err != nil {
		return fmt.Errorf("%w (what you wrote is in %s)", err, file)
	}
	return os.RemoveAll(folder)
}

// changeInstruction posts a change and says what has come of it.
func (c *cli) changeInstruction(ctx context.Context, path string, change any) error {
	var i api.Instruction
	if err := c.post(ctx, path, change, &i); err != nil {
		return err
	}
	if warn(cmp.Or(i.Problem, i.Withheld)); i.Source != meanings.Own {
		return c.print(i, func() { say("%q stands as it was supplied.", i.Intention) })
	}
	return c.print(i, func() { say("%q is at version %d, in %s.", i.Intention, len(i.Versions), i.File) })
}

func (c *cli) addInstruction() *cobra.Command {
	var intention string
	cmd := command("add [FILE]", "Give her an instruction from a Markdown file, from stdin, or in your editor", 0, 1, func(ctx context.Context, args []string) error {
		return written(args, meanings.Compose(cmp.Or(intention, "The kind of moment, in a few words"), ""), func(text string) error {
			return c.changeInstruction(ctx, c.hers("/instructions"), api.NewInstruction{Intention: intention, Text: text})
		})
	})
	cmd.Flags().StringVar(&intention, "intention", "", "what it is for, in place of its first heading")
	return cmd
}

func (c *cli) editInstruction(ctx context.Context, args []string) error {
	var old api.Instruction
	if err := c.get(ctx, c.instruction(args[0], ""), &old); err != nil {
		return err
	}
	return written(args[1:], old.Text, func(text string) error {
		return c.changeInstruction(ctx, c.instruction(args[0], ""), api.InstructionEdit{Text: text, Version: len(old.Versions)})
	})
}

func (c *cli) compareInstruction(ctx context.Context, args []string) error {
	versions, err := numbers(args[1:], "version")
	var out api.InstructionDiff
	if err == nil {
		err = c.get(ctx, c.instruction(args[0], fmt.Sprintf("/diff?from=%d&to=%d", versions[0], versions[1])), &out)
	}
	if err != nil {
		return err
	}
	return c.print(out, func() {
		if out.Diff == "" {
			tell("There is no difference.")
			return
		}
		say("%s", strings.TrimSuffix(out.Diff, "\n"))
	})
}

func (c *cli) revertInstruction(ctx context.Context, args []string) error {
	version, err := numbers(args[1:], "version")
	if err != nil {
		return err
	}
	return c.changeInstruction(ctx, c.instruction(args[0], "/revert"), api.InstructionRevert{Version: version[0]})
}

func (c *cli) removeInstruction(ctx context.Context, args []string) error {
	var removed api.InstructionBrief
	if err := c.post(ctx, c.instruction(args[0], "/remove"), nil, &removed); err != nil {
		return err
	}
	return c.print(removed, func() {
		if removed.Source == meanings.Own {
			say("%q is removed; `eternego instructions revert %s` brings it back.", removed.Intention, removed.Name)
		} else {
			say("%s is in skills.deny now; `eternego instructions revert %[1]s` offers it again.", removed.ID)
		}
	})
}

func (c *cli) instructionProposals() *cobra.Command {
	var settled bool
	cmd := command("proposals [N]", "List the changes that she proposes, or show proposal N", 0, 1, func(ctx context.Context, args []string) error {
		if len(args) == 1 {
			return c.showProposal(ctx, args)
		}
		var all []api.InstructionProposal
		if err := c.get(ctx, c.hers(fmt.Sprint("/proposals?all=", settled)), &all); err != nil {
			return err
		}
		return c.print(all, func() { listProposals(all, "No proposal waits.") })
	})
	cmd.Flags().BoolVar(&settled, "all", false, "list settled ones too")
	return cmd
}

func listProposals(all []api.InstructionProposal, none string) {
	if len(all) == 0 {
		tell("%s", none)
	}
	var rows [][]string
	for _, p := range all {
		rows = append(rows, []string{fmt.Sprint(p.ID), clock(p.Time), p.State, p.Kind, p.Intention, p.Reason})
	}
	table(rows)
}

func (c *cli) showProposal(ctx context.Context, args []string) error {
	id, err := numbers(args, "proposal")
	var p api.InstructionProposal
	if err == nil {
		err = c.get(ctx, c.hers(fmt.Sprint("/proposals/", id[0])), &p)
	}
	if err != nil {
		return err
	}
	return c.print(p, func() {
		if listProposals([]api.InstructionProposal{p}, ""); p.Outside {
			say("It was written with outside text before her, which may have steered it.")
		}
		if say("\n%s", strings.TrimSuffix(p.Diff, "\n")); p.Lesson != "" {
			say("\nLesson:\n%s", p.Lesson)
		}
	})
}

func (c *cli) settleProposal(route string) action {
	return func(ctx context.Context, args []string) error {
		id, err := numbers(args, "proposal")
		var p api.InstructionProposal
		if err == nil {
			err = c.post(ctx, c.hers(fmt.Sprint("/proposals/", id[0], route)), nil, &p)
		}
		if err != nil {
			return err
		}
		return c.print(p, func() { say("Proposal %d, about %q, is %s.", p.ID, p.Intention, p.State) })
	}
}

func (c *cli) evolve(ctx context.Context, args []string) error {
	var in api.Evolve
	if len(args) == 1 {
		text, err := readText(args, meanings.MaxEval)
		if in.Eval = &text; err != nil {
			return err
		}
	}
	var done api.Evolved
	if err := c.post(ctx, c.hers("/evolve"), in, &done); err != nil {
		return err
	}
	return c.print(done, func() {
		say("Read %s, and skipped %d with an error or no score.", prose.Count(done.Tasks, "scored task"), done.Skipped)
		for _, note := range done.Notes {
			warn(note)
		}
		listProposals(done.Proposals, "Nothing is proposed.")
	})
}
