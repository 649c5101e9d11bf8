package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"eternego/panel/api"
	"eternego/panel/client"
)

func (c *cli) config() *cobra.Command {
	var update api.Update
	set := command("set KEY VALUE [KEY VALUE]...", "Change settings; a change of model is tested first", 2, 64, func(ctx context.Context, args []string) error {
		if len(args)%2 != 0 {
			return misuse{errors.New("each key needs a value")}
		}
		for i := 0; i < len(args); i += 2 {
			if err := setting(&update, strings.ToLower(args[i]), args[i+1]); err != nil {
				return err
			}
		}
		var updated api.Updated
		err := c.post(ctx, c.hers("/update"), update, &updated)
		if warn(updated.Warning); err != nil {
			return err
		}
		return c.print(updated, func() {})
	})
	set.Example = `  eternego config set sleep_at 04:30 timezone Europe/Lisbon
  eternego config set thinking.name qwen3:8b
  eternego config set thinking.api_key - < key.txt
  eternego config set embedding.name all-minilm
  eternego config set embedding none`
	set.Flags().BoolVar(&update.NoCheck, "no-check", false, "do not test a changed model")
	return group("config", "Read and change her settings", set, command("get [KEY]", "Print her settings, or one", 0, 1, c.getSetting))
}

// setting adds one key and value to an update.
func setting(update *api.Update, key, value string) (err error) {
	slot, field, _ := strings.Cut(key, ".")
	organ := map[string]**api.Model{"thinking": &update.Thinking, "teacher": &update.Teacher, "embedding": &update.Embedding}[slot]
	if cleared := map[string]*bool{"teacher": &update.ClearTeacher, "embedding": &update.ClearEmbedding}[slot]; cleared != nil {
		switch none := value == "" || strings.EqualFold(value, "none"); {
		case none && (field == "" || field == "name" || field == "model"):
			*cleared = true
			return nil
		case field == "":
			return misuse{fmt.Errorf("name the model with %s.name, or remove it with `%[1]s none`", slot)}
		}
	}
	if organ == nil || !strings.Contains(" name model provider url api_key ", " "+field+" ") {
		if update.Settings == nil {
			update.Settings = map[string]string{}
		}
		update.Settings[key] = value
		return nil
	}
	if *organ == nil {
		*organ = new(api.Model)
	}
	switch field {
	case "provider":
		(*organ).Provider = value
	case "url":
		(*organ).URL = value
	case "api_key":
		if value != "-" {
			return misuse{errors.New("a key typed here would stay in your shell's history; write - and give it on stdin")}
		}
		(*organ).APIKey, err = readKey()
	default:
		(*organ).Model = value
	}
	return err
}

func (c *cli) getSetting(ctx context.Context, args []string) error {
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
