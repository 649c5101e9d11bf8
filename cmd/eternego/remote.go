package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"eternego/panel/client"
)

// checkRemote keeps a command from acting on one machine while the person means the other.
func (c *cli) checkRemote(cmd *cobra.Command, _ []string) error {
	far, elsewhere := remote()
	name := strings.TrimPrefix(cmd.CommandPath(), "eternego ")
	first, _, _ := strings.Cut(name, " ")
	switch address, err := url.Parse(far.URL); {
	case !elsewhere || name == "daemon" || first == "version" || first == "help" || first == "completion":
		return nil
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return failure{errors.New("ETERNEGO_URL is not a URL; write it like https://ada.example or http://127.0.0.1:5370")}
	case first == "daemon" || first == "service" || first == "update":
		return failure{fmt.Errorf("`eternego %s` acts only on this machine, and ETERNEGO_URL names %s; run it there, or unset ETERNEGO_URL", name, address.Redacted())}
	case c.root != "":
		return failure{fmt.Errorf("--root names a folder here, and ETERNEGO_URL a daemon at %s; leave one out", address.Redacted())}
	}
	return nil
}

// fromAfar gives an error the cure that it has when the daemon is on another machine.
func fromAfar(err error) error {
	if _, elsewhere := remote(); !elsewhere {
		return err
	}
	if refused, ok := errors.AsType[*client.Refused](err); ok && refused.Status == http.StatusUnauthorized {
		return errors.New("this needs eternego's token; set ETERNEGO_TOKEN to the content of the file named token in the daemon's root")
	}
	if _, lost := errors.AsType[*client.Lost](err); lost {
		return fmt.Errorf("%w on its machine, and that ETERNEGO_URL is right", err)
	}
	return err
}
