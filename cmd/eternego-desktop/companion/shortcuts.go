package companion

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"eternego/cmd/eternego-desktop/system"
)

// held is the pause within which a second press is taken for a key that is held down.
const held = 700 * time.Millisecond

// unboundKey is a shortcut that the system would not give, and the command to bind by hand in its place.
type unboundKey struct {
	Key     system.Key
	Cause   error
	Command string
}

// bind takes the shortcuts or gives them up, as settings say. The caller holds c.saving.
func (c *Companion) bind(ctx context.Context, settings settings) {
	if c.unbind != nil && !settings.NoShortcuts {
		return
	}
	keys := map[system.Key]string{system.Slash: Quick, system.Space: Panel}
	if !settings.NoShortcuts {
		ctx, c.unbind = context.WithCancel(ctx)
	} else if clear(keys); c.unbind != nil {
		c.unbind()
		c.unbind = nil
	}
	var missed []unboundKey
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if err := c.Desktop.Bind(ctx, key, once(func() { c.Obey(ctx, keys[key]) })); err != nil {
			miss := unboundKey{key, err, system.CommandLine(c.commandLine(keys[key]))}
			missed = append(missed, miss)
			c.log(fmt.Sprintf("%s is not available, since %v; bind a key to `%s` in your desktop's keyboard settings", miss.Key, err, miss.Command))
		}
	}
	c.mu.Lock()
	c.unbound = missed
	c.mu.Unlock()
	c.changed.Ring()
}

func (c *Companion) commandLine(command string) []string {
	return []string{c.Program, "--root", string(c.Root.Folder), command}
}

// once starts act for a press, and not for the repeats of a key that stays down.
func once(act func()) (pressed func()) {
	var mu sync.Mutex
	var last time.Time
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(last) > held {
			go act()
		}
		last = time.Now()
	}
}
