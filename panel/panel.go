// Package panel is eternego's HTTP face: the API, the websockets and the pages,
// behind defences that wrap the whole router so that no route can forget them.
package panel

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"eternego/panel/api"
	"eternego/panel/pages"
	"eternego/persona"
)

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; connect-src 'self'; " +
	"manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Options is what the panel is given.
type Options struct {
	Roster  *persona.Roster
	Hosts   []string // names under which it may be reached, beside localhost and its own address
	Version string
	Stop    func() // stops the daemon
}

// New returns the handler of every route.
func New(options Options) http.Handler {
	all, _ := routers(options)
	return api.OpenAIErrors(limit(defend(all, options.Hosts)))
}

// routers returns all routes, and those of them that lie behind the door.
func routers(options Options) (all, inside *http.ServeMux) {
	door := newDoor(options.Roster.Skin, options.Roster.Token)
	inside = http.NewServeMux()
	api.Register(inside, api.Options{Roster: options.Roster, Version: options.Version, Link: door.link, Stop: options.Stop, Frame: frame{}})
	pages.Register(inside, options.Roster, options.Version)
	sockets{options.Roster}.register(inside)

	all = http.NewServeMux()
	all.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		api.WriteJSON(w, http.StatusOK, api.Health{Status: "ok", PID: os.Getpid()})
	})
	all.HandleFunc("GET /signin", door.byLink)
	all.HandleFunc("POST /signin", door.byToken)
	all.HandleFunc("GET /signin/style.css", pages.Style(options.Roster.Skins))
	all.HandleFunc("GET /signin/{page...}", door.byLink)
	all.HandleFunc(pages.AppRoute, pages.App(options.Roster))
	all.HandleFunc(api.WebhookRoute, api.CallWebhook(options.Roster))
	for _, pattern := range []string{api.MCPRoute, "/mcp", "/mcp/{$}"} {
		all.Handle(pattern, door.forClients(options))
	}
	all.Handle("/", door.require(inside))
	return all, inside
}

// defend refuses a request made under a foreign name, as DNS rebinding makes them, or by a foreign page.
func defend(next http.Handler, hosts []string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		// A page on another port of this machine is "same-site", and gets the cookie sent with what it embeds.
		embedded := (site == "same-site" || site == "cross-site") && !opensPage(r)
		switch {
		case !ours(r, hosts):
			api.Refuse(w, http.StatusForbidden, `eternego does not answer under that host name; use its own address, or add the name to "hosts" in settings.json`)
		case r.URL.Path == pages.ProbePath && pages.IsOwnName(hostname(r.Host)):
			header.Set("Access-Control-Allow-Origin", "*")
			w.WriteHeader(http.StatusNoContent)
		case embedded || origin != "" && !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host):
			api.Refuse(w, http.StatusForbidden, "another site's page may not call eternego; open the panel itself")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func ours(r *http.Request, hosts []string) bool {
	name := (&url.URL{Host: r.Host}).Hostname()
	if ip := net.ParseIP(name); ip != nil {
		if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ip.IsLoopback() || ok && local.IP.Equal(ip) {
			return true
		}
	}
	return strings.EqualFold(name, "localhost") || pages.IsOwnName(name) ||
		slices.ContainsFunc(hosts, func(host string) bool { return strings.EqualFold(hostname(host), name) })
}

// hostname takes a host as people write it: bare, with a port, or as a URL.
func hostname(written string) string {
	if _, rest, isURL := strings.Cut(written, "://"); isURL {
		written = rest
	}
	written = strings.Trim(written, "/ ")
	if net.ParseIP(written) != nil {
		return written
	}
	return (&url.URL{Host: written}).Hostname()
}
