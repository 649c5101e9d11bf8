package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"eternego/home"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
)

func (c *cli) lifecycle() []*cobra.Command {
	act := func(name, short, route string, in any, done string) *cobra.Command {
		return c.herCommand(name, short, func(ctx context.Context) error {
			var her api.Persona
			err := c.use(ctx, func(daemon client.Client) error {
				var warned api.Warned
				err := daemon.Post(ctx, c.hers(route), in, &warned)
				if warn(warned.Warning); err != nil {
					return err
				}
				return daemon.Get(ctx, c.hers(""), &her)
			})
			if err != nil {
				return err
			}
			if her.Status == home.Sick {
				warn("she is sick: " + her.Cause + "; then run `eternego wake`")
			}
			return c.print(her, func() { say("%s %s.", her.Name, done) })
		})
	}
	return []*cobra.Command{
		command("list", "List the personas", 0, 0, c.list),
		c.herCommand("status", "Show how she is", c.status),
		act("sleep", "Have her consolidate her day and write her diary", "/sleep", nil, "has slept, and her diary is written"),
		act("hibernate", "Park her: no cycles and no cost until you wake her", "/update", api.Update{Status: home.Hibernate}, "is hibernating"),
		act("wake", "Wake her from hibernation or sickness", "/update", api.Update{Status: home.Active}, "is awake"),
		act("restart", "Stop her and start her again", "/restart", nil, "has restarted"),
		c.delete(),
	}
}

func (c *cli) list(ctx context.Context, _ []string) error {
	var all api.Personas
	if err := c.get(ctx, "/api/personas", &all); err != nil {
		return err
	}
	return c.print(all.Personas, func() {
		if len(all.Personas) == 0 {
			tell("There is no persona yet; make one with `eternego create NAME`.")
		}
		var rows [][]string
		for _, p := range all.Personas {
			rows = append(rows, []string{p.Name, string(p.Status), p.Thinking.Name, p.ID})
		}
		table(rows)
	})
}

func clock(t time.Time) string {
	if t.IsZero() {
		return "none"
	}
	return t.Local().Format("2006-01-02 15:04")
}

func (c *cli) status(ctx context.Context) error {
	var her api.Persona
	if err := c.get(ctx, c.hers(""), &her); err != nil {
		return err
	}
	return c.print(her, func() {
		rows := [][]string{{"Name", her.Name}, {"Status", strings.TrimSuffix(string(her.Status)+": "+her.Cause, ": ")}}
		for _, problem := range her.Problems {
			rows = append(rows, []string{"Problem", problem})
		}
		for label, slot := range her.Labelled() {
			key := ""
			if slot.KeyEnd != "" {
				key = ", key …" + slot.KeyEnd
			}
			rows = append(rows, []string{label, fmt.Sprintf("%s (%s at %s%s)", slot.Name, slot.Provider, slot.URL, key)})
		}
		table(append(rows, [][]string{
			{"Next night", persona.Moment(her.NextNight)}, {"Last diary", persona.Moment(her.LastDiary)},
			{"Home", her.Home}, {"Workspace", her.Workspace}, {"Diary", her.Diary},
		}...))
	})
}

func (c *cli) delete() *cobra.Command {
	var sure bool
	cmd := c.herCommand("delete", "Delete her home, workspace and secrets; her diary stays", func(ctx context.Context) error {
		if !sure && c.persona == "" && !isTerminal(os.Stdin) {
			return misuse{errors.New("name the persona to delete")}
		}
		var her api.Persona
		if err := c.get(ctx, c.hers(""), &her); err != nil {
			return err
		}
		if !sure && isTerminal(os.Stdin) {
			typed, err := ask(fmt.Sprintf("Her workspace, and all since her last diary (%s), will be gone. Type her name to delete %s: ", persona.Moment(her.LastDiary), her.Name))
			if err != nil || !strings.EqualFold(typed, her.Name) {
				return errors.New("that is not her name, so nothing was deleted")
			}
		}
		if err := c.post(ctx, client.Hers(her.ID, "/delete"), nil, nil); err != nil {
			return err
		}
		return c.print(map[string]string{"id": her.ID, "name": her.Name, "diary": her.Diary}, func() { say("%s is deleted. Her diary stays in %s.", her.Name, her.Diary) })
	})
	cmd.Flags().BoolVarP(&sure, "yes", "y", false, "do not ask for her name")
	return cmd
}
