// Package system is what each desktop does in its own way: browser windows, global shortcuts and starting at login.
package system

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/pkg/browser"
)

// Desktop is the person's session.
type Desktop struct{}

// Key is pressed together with Shift and Ctrl, or on macOS Cmd. Its value is the character.
type Key rune

// The keys of the shortcuts.
const (
	Slash Key = '/'
	Space Key = ' '
)

func (k Key) String() string {
	name := map[Key]string{Slash: "/", Space: "Space"}[k]
	if runtime.GOOS == "darwin" {
		return "Cmd+Shift+" + name
	}
	return "Ctrl+Shift+" + name
}

var (
	errTaken = errors.New("another program has it")
	errNoKey = errors.New("this keyboard has no such key")
)

// Open shows an address in the person's own browser: in a window of its own if that has an app mode, and otherwise in a tab.
func (Desktop) Open(url string, width, height int) error {
	if command := appBrowser(); command != nil {
		command = slices.Concat(command, []string{"--app=" + url, fmt.Sprintf("--window-size=%d,%d", width, height)})
		cmd := exec.Command(command[0], command[1:]...)
		if cmd.SysProcAttr = apart(); soon(cmd.Run) == nil {
			return nil
		}
	}
	if err := soon(func() error { return browser.OpenURL(url) }); err != nil {
		return fmt.Errorf("no browser could be opened (%w); choose a default browser in your desktop's settings", err)
	}
	return nil
}

// soon returns the error of an opener that fails at once. Some last as long as the browser does.
func soon(open func() error) error {
	result := make(chan error, 1)
	go func() { result <- open() }()
	select {
	case err := <-result:
		return err
	case <-time.After(2 * time.Second):
		return nil
	}
}
