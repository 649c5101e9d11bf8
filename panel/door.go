package panel

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/home"
	"eternego/panel/api"
	"eternego/panel/mcpserver"
	"eternego/persona"
)

const linkLife = 10 * time.Minute

// door lets in the token, and browsers that have signed in.
type door struct {
	skin  func() home.Skin
	token string
	mu    sync.Mutex
	codes map[string]link // those that are unused
}

type link struct {
	expires time.Time
	user    string // whose browser alone may use it, if not anyone's
}

// isFor lets pass, too, what relays a connection into a virtual machine: it comes by loopback, as root or as no user of this system.
func (l link) isFor(r *http.Request) bool {
	from, _ := netip.ParseAddrPort(r.RemoteAddr) // a zero one is not loopback
	return l.user == "" || from.Addr().IsLoopback() && slices.Contains([]string{l.user, "0", ""}, userOf(r.Context(), r.RemoteAddr))
}

func newDoor(skin func() home.Skin, token string) *door {
	return &door{skin: skin, token: token, codes: map[string]link{}}
}

// link returns a path that signs one browser in, once. The token itself is never put in a URL.
// With the address that it was asked from, it is for that user alone: any other can read a browser's command line.
func (d *door) link(ctx context.Context, from string) string { return d.linkTo("", userOf(ctx, from)) }

func (d *door) linkTo(page, user string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.codes, func(_ string, l link) bool { return time.Now().After(l.expires) })
	code := rand.Text()
	d.codes[code] = link{time.Now().Add(linkLife), user}
	return "/signin" + page + "?code=" + code
}

func (d *door) isToken(given string) bool {
	return d.token != "" && hmac.Equal([]byte(strings.TrimSpace(given)), []byte(d.token))
}

func bearerOf(r *http.Request) (token string, ok bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token, strings.EqualFold(scheme, "Bearer")
}

func (d *door) admits(r *http.Request) bool {
	if token, ok := bearerOf(r); ok {
		return d.isToken(token)
	}
	return d.hasSession(r)
}

func (d *door) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case d.admits(r):
			if opensPage(r) && d.hasSession(r) {
				d.setSession(w, r) // an app that is in use never asks to sign in again
			}
			next.ServeHTTP(w, r)
		case r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html"):
			d.askToSignIn(w, r, http.StatusUnauthorized, "")
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			api.Refuse(w, http.StatusUnauthorized, "this needs eternego's token; send the content of the file named token in its root as `Authorization: Bearer TOKEN`")
		}
	})
}

// forClients is the way to the MCP server, and the only one that a key opens. Whoever comes
// this way is AI, also with the token. A browser's session counts for nothing here.
func (d *door) forClients(options Options) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var client *persona.Client
		var err error
		switch given, ok := bearerOf(r); {
		case !ok:
			err = errors.New("this needs a key; make one with `eternego key new NAME`, and send it as `Authorization: Bearer KEY`")
		case d.isToken(given):
			client = options.Roster.LocalClient()
		default:
			client, err = options.Roster.ClientWith(given)
		}
		switch {
		case err != nil:
			w.Header().Set("WWW-Authenticate", "Bearer")
			api.Refuse(w, http.StatusUnauthorized, err.Error())
		case !options.Roster.ServesClients():
			api.Refuse(w, http.StatusNotFound, "there is no MCP server while AI is switched off for the whole board; switch it on in the board's settings")
		default:
			mcpserver.Serve(w, r, client, options.Version)
		}
	}
}

func (d *door) spend(code string, r *http.Request) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	l := d.codes[code]
	if !time.Now().Before(l.expires) || !l.isFor(r) {
		return false
	}
	delete(d.codes, code)
	return true
}

func (d *door) byLink(w http.ResponseWriter, r *http.Request) {
	code := r.URL.Query().Get("code")
	switch {
	case d.spend(code, r) || d.admits(r):
		d.welcome(w, r)
	case code == "":
		d.askToSignIn(w, r, http.StatusOK, "")
	default:
		d.askToSignIn(w, r, http.StatusUnauthorized, "That link was used already, has expired, or is for another user of this computer.")
	}
}

func (d *door) byToken(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 4096)
	if d.isToken(r.PostFormValue("token")) {
		d.welcome(w, r)
	} else {
		d.askToSignIn(w, r, http.StatusUnauthorized, "That is not the token.")
	}
}
