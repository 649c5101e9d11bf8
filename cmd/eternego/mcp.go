package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"eternego/panel/client"
	"eternego/panel/mcpserver"
)

func (c *cli) mcpCommand() *cobra.Command {
	var listen string
	cmd := command("mcp", "Serve the board to another assistant, over stdio", 0, 0, func(ctx context.Context, _ []string) error {
		key, keyed := os.LookupEnv("ETERNEGO_KEY")
		if key = strings.TrimSpace(key); keyed && key == "" { // it must not pass for no key, which may do more
			return errors.New("ETERNEGO_KEY is set and empty; put a key from `eternego key new NAME` in it, or unset it")
		}
		if far, elsewhere := remote(); elsewhere && !keyed && far.Token == "" {
			return errors.New("the daemon that ETERNEGO_URL names needs a key; make one there with `eternego key new NAME`, and put it in ETERNEGO_KEY")
		}
		ctx, done := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer done()
		if _, err := c.ensureDaemon(ctx, listen); err != nil {
			return err
		}
		dial := func(ctx context.Context) (*mcp.ClientSession, error) { return c.dialMCP(ctx, key) }
		first, err := dial(ctx) // a client shows why its server did not start, and often not why a list failed
		if err != nil {
			return err
		}
		if err := first.Close(); err != nil {
			return err
		}
		if isTerminal(os.Stdin) {
			tell("This is for an MCP client to run; it now waits for one on stdin. Ctrl-C ends it.")
		}
		if err = mcpserver.Relay(ctx, &mcp.StdioTransport{}, version(), dial); ctx.Err() != nil {
			return nil
		}
		return err
	})
	cmd.Long = cmd.Short + ".\nIt starts the daemon if need be. With a key in ETERNEGO_KEY it has what that key has; without one, the board's tools and no persona."
	cmd.Flags().StringVar(&listen, "listen", "", listenHelp)
	return cmd
}

// dialMCP connects to the daemon wherever it is now. One that the person has stopped stays stopped.
func (c *cli) dialMCP(ctx context.Context, key string) (*mcp.ClientSession, error) {
	daemon, found := remote()
	if !found {
		root, err := c.findRoot()
		if err != nil {
			return nil, err
		}
		if daemon, found = running(ctx, root); !found {
			return nil, errors.New("eternego is not running; start it with `eternego launch` and try again")
		}
	}
	if key == "" {
		return daemon.MCP(ctx, version())
	}
	daemon.Token = key
	session, err := daemon.MCP(ctx, version())
	if refused, ok := errors.AsType[*client.Refused](err); ok {
		return nil, errors.New(refused.Detail) // as a Refused, it would be blamed on the token
	}
	return session, err
}
