package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona/board"
)

func laneRows(p board.Project) [][]string {
	names := map[int64]string{}
	for _, lane := range p.Lanes {
		names[lane.ID] = lane.Name
	}
	return eachOf(p.Lanes, func(l board.Lane) []string {
		who := l.PersonaName
		if l.Team != "" {
			who = strings.TrimSuffix("team "+l.Team+" ("+l.Capability+")", " ()")
		}
		var rules []string
		for _, rule := range []struct {
			holds bool
			words string
		}{
			{l.Done, "the done lane"}, {l.ID == p.NewTodoLane, "the new-todo lane"},
			{l.Success != 0, "pass → " + names[l.Success]}, {l.ArchiveOnSuccess, "pass → archive"}, {l.Failure != 0, "fail → " + names[l.Failure]},
			{who != "", fmt.Sprintf("WIP limit %d, max attempts %d", l.WIPLimit, l.MaxAttempts)},
		} {
			if rule.holds {
				rules = append(rules, rule.words)
			}
		}
		return []string{l.Name, cmp.Or(who, "-"), countWords(l.Counts), strings.Join(rules, ", ")}
	})
}

func (b *boardCLI) lanes() *cobra.Command {
	var p board.Project
	list := onBoard(b, "lanes", "List a project's lanes, and change them", 0, 0, func(a boardAPI, _ []string, out *[]board.Lane) error {
		err := a.get(b.inProject(""), &p)
		*out = p.Lanes
		return err
	}, func([]board.Lane) { table(laneRows(p)) })
	list.Aliases = []string{"lane"}
	remove := b.remover("remove LANE", "Delete a lane; its todos go to the new-todo lane", func(name string) string { return b.inProject("/lanes" + client.Segment(name)) })
	remove.ValidArgsFunction = b.completeLanes
	return with(list, b.laneChange("add NAME", "Add a lane; --persona gives it to her", true), b.laneChange("edit LANE", `Change a lane; --persona gives it to her, and "" clears`, false), remove)
}

func (b *boardCLI) laneChange(use, short string, fresh bool) *cobra.Command {
	var edit board.LaneEdit
	var success, failure *string
	var p board.Project
	var cmd *cobra.Command
	cmd = onBoard(b, use, short, 1, 1, func(a boardAPI, args []string, out *board.Lane) error {
		route := "/lanes" + client.Segment(args[0])
		if fresh {
			route, edit.Name = "/lanes", &args[0]
		}
		if cmd.Flags().Changed("persona") {
			edit.Persona = &b.persona
		}
		err := a.laneIDs(b.inProject(""), map[**int64]*string{&edit.Success: success, &edit.Failure: failure})
		if err == nil && edit == (board.LaneEdit{}) {
			err = misuse{errors.New("say what to change, such as --persona or --success")}
		}
		if err == nil {
			err = a.post(b.inProject(route), edit, out)
		}
		return cmp.Or(err, a.get(b.inProject(""), &p))
	}, func(l board.Lane) {
		table(laneRows(p))
		if (l.Persona != "" || l.Team != "") && !p.AI {
			warn("AI is off in this project; `eternego board switches --ai on --auto-run on` lets its lanes be worked")
		}
	})
	if !fresh {
		textEdit(cmd, &edit.Name, "name", "a new name")
		cmd.ValidArgsFunction = b.completeLanes
	}
	textEdit(cmd, &edit.Team, "team", "the team that works it, in place of a persona")
	textEdit(cmd, &edit.Capability, "capability", "what a member of that team must be able to do")
	textEdit(cmd, &success, "success", "the lane that a todo goes to after a pass")
	textEdit(cmd, &failure, "failure", "the lane that it goes to after a fail")
	switchEdit(cmd, &edit.ArchiveOnSuccess, "archive-on-success", "complete and archive a todo after a pass")
	switchEdit(cmd, &edit.Done, "done", "whether it is the done lane")
	countEdit(cmd, &edit.WIPLimit, "wip-limit", "how many todos are worked at once (1 at first)")
	countEdit(cmd, &edit.MaxAttempts, "max-attempts", "how many failed runs are tried again (3 at first)")
	countEdit(cmd, &edit.Position, "position", "its place among the lanes, from 0")
	for _, flag := range []string{"success", "failure"} {
		_ = cmd.RegisterFlagCompletionFunc(flag, b.completeLanes) // the flag is there
	}
	return cmd
}

func (b *boardCLI) teams() *cobra.Command {
	var everyone api.Personas
	row := func(team board.Team) []string {
		var names []string
		for _, her := range everyone.Personas {
			if slices.Contains(team.Members, her.ID) {
				names = append(names, her.Name)
			}
		}
		return []string{team.Name, strings.Join(names, ", ")}
	}
	list := onBoard(b, "teams", "List a project's teams, and change them", 0, 0, func(a boardAPI, _ []string, out *[]board.Team) error {
		var p board.Project
		err := cmp.Or(a.get(b.inProject(""), &p), a.daemon.Get(a.ctx, "/api/personas", &everyone))
		*out = append([]board.Team{}, p.Teams...)
		return err
	}, rowsOf("It has no team; `eternego board teams set` makes one.", row))
	list.Aliases = []string{"team"}
	set := onBoard(b, "set NAME PERSONA...", "Make a team, or give it other members", 2, 101, func(a boardAPI, args []string, out *board.Team) error {
		return cmp.Or(a.post(b.inProject("/teams"), board.Team{Name: args[0], Members: args[1:]}, out), a.daemon.Get(a.ctx, "/api/personas", &everyone))
	}, func(team board.Team) { table([][]string{row(team)}) })
	set.ValidArgsFunction = b.completeNames
	return with(list, set, b.remover("remove NAME", "Delete a team, which leaves its lanes with nobody", func(name string) string { return b.inProject("/teams" + client.Segment(name)) }))
}
