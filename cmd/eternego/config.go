package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"eternego/home"
	"eternego/panel/api"
	"eternego/panel/client"
)

func (c *cli) config() *cobra.Command {
	var noCheck bool
	set := command("set KEY VALUE [KEY VALUE]...", "Change settings; a change of model is tested first", 2, 64, func(ctx context.Context, args []string) error {
		if len(args)%2 != 0 {
			return misuse{errors.New("each key needs a value")}
		}
		skin, args, err := c.takeSkin(ctx, args)
		if err != nil {
			return err
		}
		update := map[string]any{"no_check": noCheck}
		for i := 0; i < len(args); i += 2 {
			if err := setting(update, strings.ToLower(args[i]), args[i+1]); err != nil {
				return err
			}
		}
		var updated api.Updated
		if len(args) > 0 {
			err = c.post(ctx, c.hers("/update"), update, &updated)
		}
		if err == nil && skin != nil {
			err = c.post(ctx, settingsRoute, skin, nil)
		}
		if warn(updated.Warning); err != nil {
			return err
		} else if len(args) == 0 {
			return c.print(skin, func() {})
		}
		return c.print(updated, func() {})
	})
	set.Example = `  eternego config set sleep_at 04:30 timezone Europe/Lisbon
  eternego config set thinking.name qwen3:8b
  eternego config set thinking.api_key - < key.txt
  eternego config set eye.provider ollama eye.name gemma3:4b
  eternego config set eye none
  eternego config set skin paper`
	set.Flags().BoolVar(&noCheck, "no-check", false, "do not test a changed model")
	return group("config", "Read and change her settings", set, command("get [KEY]", "Print her settings, or one", 0, 1, c.getSetting))
}

// setting adds one key and value to an update, which has the fields of api.Update.
func setting(update map[string]any, key, value string) (err error) {
	slot, field, _ := strings.Cut(key, ".")
	if field == "name" {
		field = "model"
	}
	switch none := value == "" || strings.EqualFold(value, "none"); {
	case !slices.Contains(home.Slots(), slot) || !slices.Contains([]string{"", "model", "provider", "url", "api_key"}, field):
		slot, field = "settings", key
	case none && slot != home.Thinking && (field == "" || field == "model"):
		update["clear_"+slot] = true
		return nil
	case field == "" && slot == home.Thinking:
		return misuse{errors.New("name her Mind's model with thinking.name")}
	case field == "":
		return misuse{fmt.Errorf("name the model with %s.name, or remove it with `%[1]s none`", slot)}
	case field == "api_key" && value == "-":
		value, err = readKey()
	case field == "api_key" && !strings.HasPrefix(value, "${secrets:"):
		return misuse{errors.New("a key typed here would stay in your shell's history; write - and give it on stdin")}
	}
	if update[slot] == nil {
		update[slot] = map[string]string{}
	}
	update[slot].(map[string]string)[field] = value
	return err
}

func (c *cli) getSetting(ctx context.Context, args []string) error {
	if len(args) == 1 && strings.EqualFold(args[0], skinKey) {
		return c.getSkin(ctx)
	}
	var value any
	var her api.Persona
	err := c.use(ctx, func(daemon client.Client) error {
		return cmp.Or(daemon.Get(ctx, c.hers("/config"), &value), daemon.Get(ctx, c.hers(""), &her))
	})
	if err != nil {
		return err
	}
	for _, problem := range append(her.Problems, her.Cause) {
		if strings.Contains(problem, "config.json") { // what follows is not what the file says
			warn(problem)
		}
	}
	for _, key := range args {
		for part := range strings.SplitSeq(strings.ToLower(key), ".") {
			fields, _ := value.(map[string]any)
			if value = fields[part]; value == nil {
				return fmt.Errorf("%s is not set; `eternego config get` shows what is", key)
			}
		}
	}
	if text, ok := value.(string); ok {
		return c.print(text, func() { say("%s", text) })
	}
	return c.print(value, func() {
		text, _ := json.MarshalIndent(value, "", "  ") // it was read from JSON
		say("%s", text)
	})
}
