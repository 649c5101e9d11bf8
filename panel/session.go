package panel

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"eternego/panel/pages"
)

// A browser sends a host's cookies to every port of that host, so a session at 127.0.0.1 would go to any
// other server of this machine. It therefore lives under the panel's own name, a NAME.localhost that follows
// from the token. Only a browser that has signed in is told the name, and nobody else can lead one there.

const sessionLife = 30 * 24 * time.Hour

func (d *door) sign(words string) string {
	mac := hmac.New(sha256.New, []byte(d.token))
	mac.Write([]byte(words))
	return hex.EncodeToString(mac.Sum(nil))
}

func (d *door) ownName() string { return pages.OwnName(d.sign("name")) }

// misplaced reports whether r came under a name of this machine at which no session should live.
func (d *door) misplaced(r *http.Request) bool {
	name := strings.ToLower(hostname(r.Host))
	return slices.Contains([]string{"127.0.0.1", "::1", "localhost"}, name) || pages.IsOwnName(name) && name != d.ownName()
}

func portOf(r *http.Request) string { return (&url.URL{Host: r.Host}).Port() }

// Daemons that share a host each name their own cookie.
func cookieName(r *http.Request) string { return "eternego" + portOf(r) }

// session is signed with the token, so it outlives a restart and ends when the token is replaced.
func (d *door) session(r *http.Request, expires string) string {
	return expires + "." + d.sign("session "+hostname(r.Host)+" "+expires)
}

func (d *door) hasSession(r *http.Request) bool {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return false
	}
	expires, _, _ := strings.Cut(cookie.Value, ".")
	until, _ := strconv.ParseInt(expires, 10, 64)
	return time.Now().Unix() < until && hmac.Equal([]byte(cookie.Value), []byte(d.session(r, expires)))
}

func (d *door) setSession(w http.ResponseWriter, r *http.Request) {
	expires := time.Now().Add(sessionLife)
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: d.session(r, strconv.FormatInt(expires.Unix(), 10)), Path: "/", Expires: expires,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func opensPage(r *http.Request) bool { return r.Header.Get("Sec-Fetch-Dest") == "document" }

// welcome signs in, and leads to the page whose path follows /signin. A misplaced browser
// gets a new link to use under the panel's own name, or with "stay" if it cannot reach that.
func (d *door) welcome(w http.ResponseWriter, r *http.Request) {
	page := (&url.URL{Path: path.Join("/", r.PathValue("page"))}).EscapedPath()
	if opensPage(r) && d.misplaced(r) && !r.URL.Query().Has("stay") {
		host := strings.TrimSuffix(d.ownName()+":"+portOf(r), ":")
		w.Header().Set("Content-Security-Policy", strings.Replace(policy, "connect-src 'self'", "connect-src "+host, 1))
		pages.SignIn(w, d.skin(), http.StatusOK, "", pages.Way{Host: host, Link: d.linkTo(strings.TrimSuffix(page, "/"), "")})
		return
	}
	d.setSession(w, r)
	http.Redirect(w, r, page, http.StatusSeeOther)
}

// askToSignIn shows the form, unless the browser remembers where its session lives.
func (d *door) askToSignIn(w http.ResponseWriter, r *http.Request, status int, problem string) {
	pages.SignIn(w, d.skin(), status, problem, pages.Way{Elsewhere: d.misplaced(r)})
}
