package pages

import (
	"net/http"
	"net/url"
	"strings"

	"eternego/home"
)

// ProbePath answers any page under the panel's own name, so that a browser can learn whether it gets there.
const ProbePath = "/app/here"

// OwnName makes the host name under which a session lives on this machine, from a secret in hex.
func OwnName(secret string) string { return "eternego-" + secret[:24] + ".localhost" }

// IsOwnName reports whether name is such a name, of this token or any other.
func IsOwnName(name string) bool {
	return strings.HasPrefix(name, "eternego-") && strings.HasSuffix(name, ".localhost")
}

// forPrograms is the host to give another program: the panel's own name is a secret, and only browsers find it.
func forPrograms(host string) string {
	if name := (&url.URL{Host: host}).Hostname(); IsOwnName(name) {
		return strings.Replace(host, name, "127.0.0.1", 1)
	}
	return host
}

// Way tells the sign-in page where a browser's session belongs.
type Way struct {
	Elsewhere  bool   // under a name that the browser may remember
	Host, Link string // for one that has just signed in: the name with its port, and a link that works once
}

// SignIn sends the page for a browser that has no session where it is.
func SignIn(w http.ResponseWriter, skin home.Skin, status int, problem string, way Way) {
	send(w, status, "signin", page{Title: "Sign in", Skin: skin.Name, Problem: problem, View: way})
}
