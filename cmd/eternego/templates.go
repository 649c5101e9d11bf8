package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"eternego/cycle"
	"eternego/home"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona/templates"
)

func (c *cli) templates() *cobra.Command {
	return command("templates", "List what a persona can be made from", 0, 0, func(ctx context.Context, _ []string) error {
		var all []api.PersonaTemplate
		if err := c.get(ctx, "/api/templates", &all); err != nil {
			return err
		}
		return c.print(all, func() {
			var rows [][]string
			for _, each := range all {
				whose := "built in"
				if each.Folder != "" {
					whose = "yours"
				}
				if warn(each.Problem); each.Problem != "" {
					each.Description = "cannot be used"
				}
				rows = append(rows, []string{each.Name, whose, each.Description})
			}
			table(rows)
		})
	})
}

func (c *cli) templateFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "template", "", "what she is made from (default "+templates.Default+"); eternego templates lists them")
	_ = cmd.RegisterFlagCompletionFunc("template", func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) { // the flag is there
		var all []api.PersonaTemplate
		_ = c.get(cmd.Context(), "/api/templates", &all) // a completion has nowhere to complain
		for _, each := range all {
			names = append(names, each.Name)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}

func (c *cli) tools() *cobra.Command {
	return c.herCommand("tools", "List the tools that there are, and which she has", func(ctx context.Context) error {
		var all []api.ToolChoice
		if err := c.get(ctx, c.hers("/tools"), &all); err != nil {
			return err
		}
		return c.print(all, func() {
			var rows [][]string
			for _, tool := range all {
				state := "hers"
				if !tool.InToolset {
					state = "not in her toolset"
				} else if !tool.Usable {
					state = "not usable now"
				}
				gist, _, _ := strings.Cut(tool.Description, ". ")
				rows = append(rows, []string{tool.Name, state, strings.TrimSuffix(gist, ".")})
			}
			table(rows)
		})
	})
}

func (c *cli) importCommand() *cobra.Command {
	var mind modelFlags
	var her api.Personality
	cmd := command("import FOLDER", "Create a persona from an Ethos personality, and show her 24 words", 1, 1, func(ctx context.Context, args []string) error {
		folder, err := filepath.Abs(args[0])
		if err == nil {
			her.Files, err = templates.ReadPersonality(folder)
		}
		if err == nil && mind.keyOnStdin {
			mind.APIKey, err = readKey()
		}
		if err != nil {
			return err
		}
		her.Folder, her.Thinking = filepath.Base(folder), mind.Model
		var born api.ImportedPersona
		if err := c.post(ctx, "/api/persona/import?offer=true", her, &born); err != nil {
			return err
		}
		for _, note := range append(born.Notes, born.Warning) {
			warn(note)
		}
		result := map[string]any{"id": born.Persona.ID, "name": born.Persona.Name, "recovery_phrase": born.RecoveryPhrase, "notes": born.Notes, "reach": born.Reach}
		err = c.handOver(ctx, client.Hers(born.Persona.ID, ""), born.RecoveryPhrase, result, born.Persona.Name+" is born.\n", "")
		return cmp.Or(err, c.offerReach(ctx, born.Persona, born.Reach))
	})
	cmd.Example = `  eternego import ~/.ethos/personalities/researcher --key-stdin < key.txt
  eternego import ./strategist --name Mira --provider ollama --model qwen3:8b`
	mind.add(cmd)
	cmd.Flags().StringVar(&her.Name, "name", "", "her name, in place of the personality's")
	cmd.Flags().BoolVar(&her.NoCheck, "no-check", false, "do not test the model")
	return cmd
}

// offerReach grants each folder that a person at the terminal agrees to, and prints the command for each of the rest.
func (c *cli) offerReach(ctx context.Context, her api.Persona, reach []home.Grant) error {
	var withheld []string
	for _, grant := range reach {
		var answer string
		if isTerminal(os.Stdin) {
			answer, _ = ask("Her fs_reach asks that she may always " + grant.Kind + " in " + grant.Target + ". Allow it? [y/N] ") // no answer is no
		}
		if !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
			withheld = append(withheld, cycle.GrantCommand(her.Name, []home.Grant{grant}))
		} else if err := c.post(ctx, client.Hers(her.ID, "/grant"), grant, nil); err != nil {
			return err
		}
	}
	if len(withheld) > 0 {
		tell("Her fs_reach names these, which are not granted. She asks when she needs one, or you can run:\n  %s", strings.Join(withheld, "\n  "))
	}
	return nil
}
