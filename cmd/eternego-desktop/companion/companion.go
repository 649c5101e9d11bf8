// Package companion is all of eternego-desktop that is the same on every system:
// its connection to a daemon, its menu, its settings page, and being the only one.
package companion

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"eternego/cmd/eternego-desktop/system"
	"eternego/home"
	"eternego/home/bell"
)

// What the companion can be told to do.
const (
	Panel    = "panel"
	Quick    = "quick"
	Settings = "settings"
	Tray     = "tray"
	Quit     = "quit"

	chatWith = "chat " // and her id
)

// Commands lists those of the command line.
func Commands() []string { return []string{Panel, Quick, Settings, Tray, Quit} }

// serviceGrace is how long a companion that starts at login leaves eternego's service to start the daemon.
const serviceGrace = 15 * time.Second

// Desktop is what the companion needs of the system.
type Desktop interface {
	Open(url string, width, height int) error
	Raise(wanted func(title string) bool) bool
	Bind(ctx context.Context, key system.Key, pressed func()) error
	StartsAtLogin() bool
	StartAtLogin(command []string) error
}

// Options is what a companion is given.
type Options struct {
	Root    home.Root
	Program string // its own path
	Desktop Desktop
	Quit    func()
	Log     io.Writer
}

// Companion is the one that runs for a root.
type Companion struct {
	Options
	door    *door
	changed bell.Bell
	saving  sync.Mutex // held while settings are put to use; taken before mu
	unbind  func()     // gives the shortcuts up, if it has asked for them

	mu         sync.Mutex
	settings   settings
	connection *connection
	unbound    []unboundKey
	opened     string // the daemon whose panel it last opened
}

func newCompanion(options Options) *Companion {
	c := &Companion{Options: options, changed: bell.New()}
	var broken error
	c.settings, broken = readSettings(options.Root)
	c.connection = c.newConnection(c.settings.URL, broken)
	return c
}

// Run connects, takes the shortcuts, and carries out the command that it was started with.
func (c *Companion) Run(ctx context.Context, command string) {
	c.saving.Lock()
	first, settings := c.current()
	go first.keep(ctx)
	c.bind(ctx, settings)
	c.saving.Unlock()
	if command != Tray {
		c.Obey(ctx, command)
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(serviceGrace):
		if now, _ := c.current(); now == first && settings.URL == "" {
			_, _ = first.reach(ctx) // the tray tells of a failure
		}
	}
}

func (c *Companion) current() (*connection, settings) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.connection, c.settings
}

// AwaitChange waits until the menu may have changed, and returns false once ctx ends.
func (c *Companion) AwaitChange(ctx context.Context) bool {
	select {
	case <-c.changed:
		return true
	case <-ctx.Done():
		return false
	}
}

// Obey carries out a command of the menu or a shortcut, which has nobody to return an error to.
func (c *Companion) Obey(ctx context.Context, command string) {
	if err := c.do(ctx, command); err != nil {
		c.log(err.Error())
	}
}

func (c *Companion) log(sentence string) {
	_, _ = fmt.Fprintln(c.Log, "eternego-desktop:", sentence) // a desktop may give it nowhere to write
}

func (c *Companion) do(ctx context.Context, command string) error {
	switch id, isChat := strings.CutPrefix(command, chatWith); {
	case command == Panel:
		return c.open(ctx, "", 1180, 820)
	case command == Quick:
		return c.open(ctx, "/quick", 460, 640)
	case isChat:
		return c.open(ctx, "/persona/"+id+"/quick", 460, 640)
	case command == Settings:
		return c.Desktop.Open(c.door.link(), 640, 860)
	case command == Quit:
		c.Quit()
	}
	return nil
}

// open shows a page of the panel, signed in. If the daemon cannot be reached, it shows the settings, which say why.
func (c *Companion) open(ctx context.Context, page string, width, height int) error {
	connection, _ := c.current()
	daemon, err := connection.reach(ctx)
	var link string
	if err == nil {
		link, err = daemon.link(ctx, page)
	}
	if err != nil {
		connection.set(state{Problem: err})
		connection.again.Ring() // it may have been this one call only
		_ = c.do(ctx, Settings) // the first failure is the one to tell
		return err
	}
	if page == "" {
		c.mu.Lock()
		again := c.opened == daemon.url
		c.opened = daemon.url
		c.mu.Unlock()
		if again && c.Desktop.Raise(isPanel) {
			return nil
		}
	}
	return c.Desktop.Open(link, width, height)
}

// isPanel knows a window of the panel by its title. That of a tab ends with the browser's name.
func isPanel(title string) bool {
	page, ours := strings.CutSuffix(title, " · eternego")
	return ours && !strings.HasSuffix(page, "Quick chat") && !strings.HasSuffix(page, "Sign in")
}
