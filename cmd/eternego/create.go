package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"eternego/organs/providers"
	"eternego/panel/api"
	"eternego/panel/client"
)

// modelFlags are the flags that choose a model.
type modelFlags struct {
	api.Model
	keyOnStdin bool
}

func (m *modelFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&m.Provider, "provider", "", "one of "+providerNames()+", or a plugin's")
	cmd.Flags().StringVar(&m.Model.Model, "model", "", "the model that she thinks with")
	cmd.Flags().StringVar(&m.URL, "url", "", "the address of the model's server")
	cmd.Flags().BoolVar(&m.keyOnStdin, "key-stdin", false, "read the server's API key from stdin")
}

func providerNames() string {
	var names []string
	for _, kind := range providers.Kinds() {
		names = append(names, kind.Name)
	}
	return strings.Join(names, ", ")
}

func (c *cli) create() *cobra.Command {
	var mind modelFlags
	var creation api.Creation
	cmd := command("create NAME", "Create a persona, and show her 24 words", 1, 1, func(ctx context.Context, args []string) (err error) {
		if mind.keyOnStdin {
			if mind.APIKey, err = readKey(); err != nil {
				return err
			}
		}
		if creation.Like == "" {
			if err := c.chooseMind(ctx, machine(), &mind.Model); err != nil {
				return err
			}
		}
		creation.Name, creation.ThinkingModel, creation.ThinkingProvider = args[0], mind.Model.Model, mind.Provider
		creation.ThinkingURL, creation.ThinkingAPIKey = mind.URL, mind.APIKey
		if !creation.NoCheck && creation.Like == "" && isTerminal(os.Stderr) {
			tell("Testing %s…", creation.ThinkingModel)
		}
		var created api.Created
		if err := c.post(ctx, "/api/persona/create?offer=true", creation, &created); err != nil {
			return err
		}
		warn(created.Warning)
		her := created.Persona
		result := map[string]string{"id": her.ID, "name": her.Name, "recovery_phrase": created.RecoveryPhrase}
		return c.handOver(ctx, client.Hers(her.ID, ""), created.RecoveryPhrase, result,
			her.Name+" is born.\n", "Talk with her in the panel (`eternego launch`), or here (`eternego chat`).")
	})
	mind.add(cmd)
	c.templateFlag(cmd, &creation.Template)
	cmd.Flags().StringVar(&creation.Like, "like", "", "start with this persona's Mind, key, time zone and search")
	_ = cmd.RegisterFlagCompletionFunc("like", c.completeNames) // the flag is there
	cmd.Flags().IntVar(&creation.ThinkingContext, "context", 0, "the model's context in tokens, if its server does not say")
	cmd.Flags().BoolVar(&creation.NoCheck, "no-check", false, "do not test the model")
	return cmd
}

// handOver prints her words, or with --json the result that holds them, and only then tells the daemon that they
// are saved. her is her path in the API. A person is told before and after with them.
func (c *cli) handOver(ctx context.Context, her, phrase string, result any, before, after string) error {
	var unprinted error
	err := c.print(result, func() {
		tell("%sThese 24 words open her diary on any machine, and nothing else can. They are shown only now, so write them down:\n", before)
		_, unprinted = fmt.Println(phrase)
		tell("%s", strings.TrimSuffix("\n"+after, "\n"))
	})
	if err := cmp.Or(err, unprinted); err != nil {
		return fmt.Errorf("her words could not be printed (%w); get others with `eternego diary new-phrase`", err)
	}
	var confirmed api.Confirmed
	err = c.post(ctx, her+"/diary/confirm", api.Phrase{RecoveryPhrase: phrase}, &confirmed)
	warn(confirmed.Warning)
	return err
}
