package panel

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"eternego/home"
	"eternego/panel/api"
	"eternego/panel/mcpserver"
	"eternego/panel/pages"
	"eternego/persona"
)

const (
	linkLife    = 10 * time.Minute
	sessionLife = 30 * 24 * time.Hour
)

// door lets in the token, and browsers that have signed in. A session is signed
// with the token, so it outlives a restart and ends when the token is replaced.
type door struct {
	skin  func() home.Skin
	token string
	mu    sync.Mutex
	codes map[string]time.Time // unused links, and when each expires
}

func newDoor(skin func() home.Skin, token string) *door {
	return &door{skin: skin, token: token, codes: map[string]time.Time{}}
}

// link returns a path that signs one browser in, once. The token itself is never put in a URL.
func (d *door) link() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.codes, func(_ string, expires time.Time) bool { return time.Now().After(expires) })
	code := rand.Text()
	d.codes[code] = time.Now().Add(linkLife)
	return "/signin?code=" + code
}

func (d *door) isToken(given string) bool {
	return d.token != "" && hmac.Equal([]byte(strings.TrimSpace(given)), []byte(d.token))
}

// Browsers share cookies between ports, so each daemon names its own.
func cookieName(r *http.Request) string { return "eternego" + (&url.URL{Host: r.Host}).Port() }

func (d *door) session(expires string) string {
	mac := hmac.New(sha256.New, []byte(d.token))
	mac.Write([]byte("session " + expires))
	return expires + "." + hex.EncodeToString(mac.Sum(nil))
}

func bearerOf(r *http.Request) (token string, ok bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token, strings.EqualFold(scheme, "Bearer")
}

func (d *door) admits(r *http.Request) bool {
	if token, ok := bearerOf(r); ok {
		return d.isToken(token)
	}
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return false
	}
	expires, _, _ := strings.Cut(cookie.Value, ".")
	until, _ := strconv.ParseInt(expires, 10, 64)
	return time.Now().Unix() < until && hmac.Equal([]byte(cookie.Value), []byte(d.session(expires)))
}

func (d *door) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case d.admits(r):
			if _, err := r.Cookie(cookieName(r)); err == nil && r.Header.Get("Sec-Fetch-Dest") == "document" {
				d.setSession(w, r) // an app that is in use never asks to sign in again
			}
			next.ServeHTTP(w, r)
		case r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html"):
			pages.SignIn(w, d.skin(), http.StatusUnauthorized, "")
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

func (d *door) byLink(w http.ResponseWriter, r *http.Request) {
	code := r.URL.Query().Get("code")
	d.mu.Lock()
	expires := d.codes[code]
	delete(d.codes, code)
	d.mu.Unlock()
	switch {
	case time.Now().Before(expires) || d.admits(r):
		d.welcome(w, r)
	case code == "":
		pages.SignIn(w, d.skin(), http.StatusOK, "")
	default:
		pages.SignIn(w, d.skin(), http.StatusUnauthorized, "That link was used already or has expired.")
	}
}

func (d *door) byToken(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 4096)
	if d.isToken(r.PostFormValue("token")) {
		d.welcome(w, r)
	} else {
		pages.SignIn(w, d.skin(), http.StatusUnauthorized, "That is not the token.")
	}
}

// welcome leads to the page whose path follows /signin.
func (d *door) welcome(w http.ResponseWriter, r *http.Request) {
	d.setSession(w, r)
	http.Redirect(w, r, (&url.URL{Path: path.Join("/", r.PathValue("page"))}).EscapedPath(), http.StatusSeeOther)
}

func (d *door) setSession(w http.ResponseWriter, r *http.Request) {
	expires := time.Now().Add(sessionLife)
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: d.session(strconv.FormatInt(expires.Unix(), 10)), Path: "/", Expires: expires,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	})
}
