package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"eternego/home"
	"eternego/install"
	"eternego/organs/providers"
	"eternego/panel/api"
)

// machine returns this command's own environment. Ollama's address is left to the daemon unless this one names it.
func machine() install.Machine {
	m := install.Here(home.Root{}) // only the daemon installs anything
	if _, elsewhere := remote(); elsewhere || os.Getenv("OLLAMA_HOST") == "" {
		m.Ollama = ""
	}
	return m
}

// chooseMind completes what the flags say of her Mind: from the environment, and with a person at the terminal by asking.
func (c *cli) chooseMind(ctx context.Context, m install.Machine, mind *api.Model) error {
	if mind.Model == "" && !isTerminal(os.Stdin) {
		return misuse{errors.New("she needs a model to think with; name one with --model, or take another persona's with --like")}
	}
	if *mind == (api.Model{}) {
		if err := c.offerFound(ctx, m, mind); err != nil {
			return err
		}
	}
	if variable := m.Complete(mind.Provider, &mind.URL, &mind.APIKey); variable != "" {
		tell("The key in %s is used, and will be kept among her secrets.", variable)
	}
	if mind.Model != "" {
		return nil
	}
	if err := c.askKey(ctx, m, mind); err != nil {
		return err
	}
	var server providers.Server
	if err := c.post(ctx, "/api/config/models", api.ServerAddress{Provider: mind.Provider, URL: mind.URL, APIKey: mind.APIKey}, &server); err != nil {
		return err
	}
	if len(server.Models) == 0 && server.Provider == "ollama" {
		return c.offerOllama(ctx, server.URL, "", false, mind)
	} else if len(server.Models) == 0 {
		return fmt.Errorf("%s lists no model; load one there, or name one with --model", server.URL)
	}
	at, err := choose("Which one does she think with?", server.Models)
	mind.Model = server.Models[at]
	return err
}

// askKey asks for the key of a hosted provider, if neither this environment nor the daemon's has it.
func (c *cli) askKey(ctx context.Context, m install.Machine, mind *api.Model) (err error) {
	if mind.APIKey != "" || !slices.ContainsFunc(m.Hosted, func(each install.Hosted) bool { return strings.EqualFold(each.Provider, mind.Provider) }) {
		return nil
	}
	found, err := c.find(ctx, m)
	if err == nil && (mind.URL != "" || !slices.ContainsFunc(found.Keys, func(key install.FoundKey) bool { return strings.EqualFold(key.Provider, mind.Provider) })) {
		mind.APIKey, err = readKey()
	}
	return err
}

// find returns the model servers, and the keys that this environment or the daemon's has.
func (c *cli) find(ctx context.Context, m install.Machine) (found api.Setup, err error) {
	err = c.get(ctx, "/api/setup?url="+url.QueryEscape(m.Ollama), &found)
	keys := m.Keys()
	for _, key := range found.Keys {
		if !slices.ContainsFunc(keys, func(ours install.FoundKey) bool { return ours.Provider == key.Provider }) {
			key.Variable = "the daemon's " + key.Variable
			keys = append(keys, key)
		}
	}
	found.Keys = keys
	return found, err
}

// offerFound has the person choose a local model, a provider whose key was found, or to have a model downloaded.
func (c *cli) offerFound(ctx context.Context, m install.Machine, mind *api.Model) error {
	found, err := c.find(ctx, m)
	if err != nil {
		return err
	}
	var choices []api.Model
	var labels []string
	for _, server := range found.Servers {
		for _, name := range server.Models {
			choices = append(choices, api.Model{Model: name, Provider: server.Provider, URL: server.URL})
			labels = append(labels, fmt.Sprintf("%s (%s at %s)", name, server.Provider, server.URL))
		}
	}
	for _, key := range found.Keys {
		choices = append(choices, api.Model{Provider: key.Provider})
		labels = append(labels, fmt.Sprintf("%s (one of its models, with the key in %s)", key.Provider, key.Variable))
	}
	at := 0
	if len(choices) == 0 {
		tell("No model was found on this machine, and no provider's key. For a hosted model, give --provider.")
	} else if at, err = choose("What does she think with?", append(labels, "download (a model for Ollama that fits this machine)")); err != nil {
		return err
	}
	if at == len(choices) {
		return c.offerOllama(ctx, m.Ollama, "", false, mind)
	}
	*mind = choices[at]
	return nil
}

// choose lists labels, and returns the place of the one whose number or first word the person types.
func choose(question string, labels []string) (int, error) {
	for i, label := range labels {
		tell("%3d  %s", i+1, label)
	}
	for {
		typed, err := ask(fmt.Sprintf("%s [1-%d]: ", question, len(labels)))
		if err != nil {
			return 0, err
		}
		at := slices.IndexFunc(labels, func(label string) bool { return startsWith(label+" ", typed+" ") })
		if n, err := strconv.Atoi(strings.TrimRight(typed, ".)")); err == nil {
			at = n - 1
		}
		if at >= 0 && at < len(labels) {
			return at, nil
		}
	}
}
