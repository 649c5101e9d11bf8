package organs

import (
	"context"
	"encoding/json"
	"slices"
)

// Embed is what a Guest calls the job of an Embedder.
const Embed Job = "embed"

// Guest is a provider that a plugin brings.
type Guest struct {
	Name, Plugin string
	Jobs         []Job // beside Think
	// Call sends one request, passes on each message of progress, and returns the answer.
	Call func(ctx context.Context, request json.RawMessage, progress func(string)) (string, error)
}

// Does reports whether it has models for a job.
func (g Guest) Does(job Job) bool { return job == Think || slices.Contains(g.Jobs, job) }

// Host has the guests.
type Host interface {
	// Guests lists them as they are now.
	Guests() []Guest
}

// With returns the config with a Host, in which a provider that is not built in is looked for.
func (c Config) With(host Host) Config {
	c.Host = host
	return c
}

// GuestGone is the fault of a provider that its plugin no longer brings.
func (c Config) GuestGone(plugin string) *Fault {
	return c.Fault(ErrRefused, "the provider %s is the plugin %s's, which is gone or no longer has it; see `eternego plugin list`, or give her another model", c.Provider, plugin)
}
