package companion

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/zalando/go-keyring"

	"eternego/home"
	"eternego/home/bell"
	"eternego/home/disk"
)

const (
	settingsFile = "settings.json"
	keychainName = "eternego-desktop" // each token is kept under it, by its daemon's URL
)

// settings is what the person chose. The token is never in it.
type settings struct {
	URL         string `json:"url,omitempty"` // of a daemon on another machine
	NoShortcuts bool   `json:"no_shortcuts,omitempty"`
}

func folder(root home.Root) disk.Folder { return root.Sub("desktop") }

func readSettings(root home.Root) (s settings, err error) {
	if err = folder(root).ReadJSON(settingsFile, &s); err == nil && s.URL != "" {
		s.URL, err = origin(s.URL)
	}
	if err != nil {
		return settings{}, fmt.Errorf("%w (the connection settings are unread until they are corrected or saved anew)", err)
	}
	return s, nil
}

// origin takes an address as people paste it: bare, or that of any page of the panel.
func origin(written string) (string, error) {
	if written = strings.TrimSpace(written); !strings.Contains(written, "://") {
		written = "https://" + written
	}
	address, err := url.Parse(written)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return "", errors.New("that is not an address; write it like https://ada.example or http://127.0.0.1:5370")
	case address.User != nil:
		return "", errors.New("an address may hold no name or password; leave them out, and give the token in its own field")
	}
	return address.Scheme + "://" + strings.ToLower(address.Host), nil
}

func keptToken(url string) (string, error) {
	token, err := keyring.Get(keychainName, url)
	if errors.Is(err, keyring.ErrNotFound) {
		return "", fmt.Errorf("the keychain has no token for %s; give it in the connection settings", url)
	}
	return token, keychainTrouble(err)
}

func keychainTrouble(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the keychain cannot be used (%w), and a token is kept nowhere else; unlock it, or on Linux install one such as GNOME Keyring", err)
}

// wish is the settings page as it was filled in.
type wish struct {
	Remote           bool
	Address          string
	Token            string // "" for the one that is kept for Address
	Shortcuts, Login bool
}

// try connects to the remote daemon of a wish as the tray would, and returns it and who lives there.
func (w wish) try(ctx context.Context) (far daemon, all []glance, err error) {
	if far.url, err = origin(w.Address); err != nil {
		return far, nil, err
	}
	if far.token = strings.TrimSpace(strings.TrimPrefix(w.Token, "\uFEFF")); far.token == "" {
		if far.token, err = keptToken(far.url); err != nil {
			return far, nil, err
		}
	}
	if strings.ContainsFunc(far.token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return far, nil, errors.New("that is not a token, which is one word; copy it from the file named token in eternego's folder on that machine")
	}
	ctx, done := context.WithCancel(ctx)
	defer done()
	reached := false
	if err = far.watch(ctx, bell.New(), func(found []glance) { all, reached = found, true; done() }); reached {
		err = nil
	}
	return far, all, err
}

// save puts a wish to use. A remote daemon that does not pass the test changes nothing.
func (c *Companion) save(ctx context.Context, w wish) error {
	c.saving.Lock()
	defer c.saving.Unlock()
	old, before := c.current()
	after := settings{NoShortcuts: !w.Shortcuts}
	if w.Remote && (w.Token != "" || w.Address != before.URL || before.URL == "") {
		far, _, err := w.try(ctx)
		if err == nil {
			err = keychainTrouble(keyring.Set(keychainName, far.url, far.token))
		}
		if after.URL = far.url; err != nil {
			return err
		}
	} else if w.Remote { // the rest can be changed while that machine is off
		after.URL = before.URL
	}
	if err := folder(c.Root).WriteJSON(settingsFile, after); err != nil {
		return err
	}
	next := c.newConnection(after.URL, nil)
	c.mu.Lock()
	c.settings, c.connection = after, next
	c.mu.Unlock()
	old.end()
	c.bind(ctx, after)
	var forgotten, atLogin, started error
	if before.URL != "" && before.URL != after.URL {
		if forgotten = keyring.Delete(keychainName, before.URL); errors.Is(forgotten, keyring.ErrNotFound) {
			forgotten = nil
		}
	}
	if w.Login {
		atLogin = c.Desktop.StartAtLogin(c.commandLine(Tray))
	} else if c.Desktop.StartsAtLogin() {
		atLogin = c.Desktop.StartAtLogin(nil)
	}
	if !w.Remote {
		_, started = next.reach(ctx)
	}
	go next.keep(ctx)
	return errors.Join(keychainTrouble(forgotten), atLogin, started)
}
