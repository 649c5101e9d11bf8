package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"eternego/cmd/eternego/console"
	"eternego/install"
	"eternego/panel/api"
	"eternego/panel/client"
)

func (c *cli) prepare() *cobra.Command {
	var model string
	var yes bool
	cmd := command("prepare", "Install Ollama if need be, and pull a model that fits this machine", 0, 0, func(ctx context.Context, _ []string) error {
		var ready api.Model
		if err := c.offerOllama(ctx, machine().Ollama, model, yes, &ready); err != nil {
			return err
		}
		return c.print(ready, func() {
			say("%s is ready at %s.", ready.Model, ready.URL)
			tell("Make a persona that thinks with it: eternego create NAME --model %s", ready.Model)
		})
	})
	cmd.Flags().StringVar(&model, "model", "", "the model to pull (default one that fits this machine's memory)")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// offerOllama says what it takes for Ollama to have a model, and does that after a yes.
func (c *cli) offerOllama(ctx context.Context, address, model string, yes bool, ready *api.Model) error {
	var plan install.Plan
	if err := c.get(ctx, "/api/setup/ollama?"+url.Values{"url": {address}, "model": {model}}.Encode(), &plan); err != nil {
		return err
	}
	ready.Model, ready.Provider, ready.URL = plan.Model, "ollama", plan.URL
	switch {
	case plan.Offer == "":
		return nil
	case yes:
	case !isTerminal(os.Stdin):
		return misuse{fmt.Errorf("nobody is here to say yes, so give --yes for this: %s", plan.Offer)}
	default:
		if typed, _ := ask(plan.Offer + "? [y/N]: "); !strings.EqualFold(typed, "y") && !strings.EqualFold(typed, "yes") { // no answer is a no
			return errors.New("nothing was downloaded; name another model with --model, or give `eternego create` a --provider or a --url")
		}
	}
	var bar progressBar
	defer bar.end()
	return c.use(ctx, func(daemon client.Client) error { return daemon.Prepare(ctx, plan, bar.show) })
}

// progressBar shows progress in place on a terminal, and otherwise a line for each tenth.
type progressBar struct {
	stage string
	tenth int64
}

func (b *progressBar) end() {
	if b.stage != "" && isTerminal(os.Stderr) {
		fmt.Fprintln(os.Stderr)
	}
}

func (b *progressBar) show(p api.Preparing) {
	line, tenth := console.Inert(p.Stage), int64(0)
	if p.Total > 0 {
		const cells = 20
		full := int(min(cells, cells*p.Done/p.Total))
		tenth = 10 * p.Done / p.Total
		line = fmt.Sprintf("[%s%s] %3d%% of %s, %s", strings.Repeat("#", full), strings.Repeat("-", cells-full), 100*p.Done/p.Total, humanize.Bytes(uint64(p.Total)), line)
	}
	if p.Stage != b.stage {
		b.end()
	}
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil {
		if width == 0 {
			width = 80
		}
		fmt.Fprintf(os.Stderr, "\r%-*.*s", width-1, width-1, line)
	} else if p.Stage != b.stage || tenth != b.tenth {
		tell("%s", line)
	}
	b.stage, b.tenth = p.Stage, tenth
}
