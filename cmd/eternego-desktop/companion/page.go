package companion

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"eternego/cmd/eternego-desktop/system"
	"eternego/home"
	"eternego/panel/icon"
)

//go:embed page.html
var pageHTML string

// page is the settings page. It runs no script.
type page struct {
	Wish        wish
	Key, Nonce  string
	Headline    string
	Connected   bool
	Kept        bool // the keychain has a token for Wish.Address
	Problem     error
	Done, Note  string
	Unbound     []unboundKey
	Quick, Open system.Key
	Closed      string // in place of the form
	status      int
}

func (c *Companion) page() page {
	connection, settings := c.current()
	now := connection.now()
	for began := time.Now(); !now.Connected && now.Problem == nil && time.Since(began) < 2*time.Second; now = connection.now() {
		time.Sleep(20 * time.Millisecond) // the page does not redraw itself, so it waits for the first attempt
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return page{
		Wish: wish{Remote: settings.URL != "", Address: settings.URL, Shortcuts: !settings.NoShortcuts, Login: c.Desktop.StartsAtLogin()},
		Key:  c.door.Key, Headline: headline(settings.URL, now), Connected: now.Connected, Problem: now.Problem, Kept: settings.URL != "",
		Unbound: c.unbound, Quick: system.Slash, Open: system.Space,
	}
}

// submit does what the button that was pressed says, and returns the page that tells of it.
func (c *Companion) submit(ctx context.Context, r *http.Request) page {
	field := r.PostFormValue
	w := wish{Remote: field("where") == "remote", Address: field("address"), Token: field("token"), Shortcuts: field("shortcuts") != "", Login: field("login") != ""}
	var done string
	var saved bool
	var err error
	switch field("do") {
	case Quit:
		c.Quit()
		return page{Closed: "The tray icon is gone, and eternego goes on. You can close this window."}
	case "test":
		var all []glance
		if _, all, err = w.try(ctx); err == nil {
			done = fmt.Sprintf("That works: %s there. Save to use it.", living(all))
		}
	default:
		err = c.save(ctx, w)
		saved = err == nil
	}
	p := c.page()
	if saved {
		p.Done = "Saved."
	} else {
		p.Wish, p.Done, p.Problem = w, done, err
	}
	if w.Remote && unencrypted(w.Address) {
		p.Note = "With http, the token and her words travel unencrypted. Use it only on a network that is private."
	}
	return p
}

func living(all []glance) string {
	switch len(all) {
	case 0:
		return "nobody yet lives"
	case 1:
		return label(all[0].Name) + " lives"
	}
	return fmt.Sprint(len(all), " personas live")
}

func unencrypted(written string) bool {
	written, _ = origin(written) // what is no address is not http
	address, err := url.Parse(written)
	return err == nil && address.Scheme == "http" && address.Hostname() != "localhost" && !net.ParseIP(address.Hostname()).IsLoopback()
}

func (p page) send(w http.ResponseWriter) {
	p.Nonce = rand.Text()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; img-src data:; style-src 'nonce-"+p.Nonce+"'; form-action 'self'; frame-ancestors 'none'")
	w.WriteHeader(cmp.Or(p.status, http.StatusOK))
	usual := home.Skins()[0]
	_ = template.Must(template.New("").Funcs(template.FuncMap{ // a browser that has gone needs no page
		"skin": home.SkinNamed,
		"icon": func() template.URL {
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(icon.Look{Ground: usual.Raised, Ring: usual.Accents[0]}.PNG(64)))
		},
		"sentence": func(err error) string {
			text := err.Error() + "."
			if first, _, _ := strings.Cut(text, " "); first != "eternego" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
				text = strings.ToUpper(text[:1]) + text[1:]
			}
			return text
		},
	}).Parse(pageHTML)).Execute(w, p)
}
