package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync/atomic"
	"testing"

	"eternego/home"
)

// browsing returns a proxy that follows g, and a client that goes through it and trusts site.
func browsing(t *testing.T, g *Gate, site *httptest.Server) (*Proxy, *http.Client) {
	proxy, err := OpenProxy()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	proxy.Follow(g)
	transport := site.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) }
	t.Cleanup(transport.CloseIdleConnections)
	return proxy, &http.Client{Transport: transport}
}

func page(client *http.Client, address string) string {
	response, err := client.Get(address)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func TestAProxyReachesWhatSheMayAndNoMore(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.Host, r.RequestURI) })
	need := []home.Grant{{Kind: home.GrantPrivate, Target: "example.com"}} // the name in httptest's certificate
	for scheme, site := range map[string]*httptest.Server{"http": httptest.NewServer(echo), "https": httptest.NewTLSServer(echo)} {
		defer site.Close()
		var lookups, dials atomic.Int32
		public, inside := fakeNet(site, "203.0.113.7", &lookups, &dials), fakeNet(site, "192.168.1.1", &lookups, &dials)
		proxy, client := browsing(t, &Gate{Net: inside}, site)
		reaches := func() bool { return page(client, scheme+"://example.com/a?b;c") == "example.com/a?b;c" }
		if reaches() || dials.Load() != 0 || !slices.Equal(proxy.Refused(), need) {
			t.Errorf("%s: a private address was not refused, after %d dials", scheme, dials.Load())
		}
		if proxy.Follow(&Gate{Net: inside, Grants: need}); !reaches() || proxy.Refused() != nil {
			t.Errorf("%s: a granted one was refused", scheme)
		}
		proxy.Follow(&Gate{Net: inside})
		for range 1000 { // what was open is cut a moment later
			if !reaches() {
				break
			}
		}
		if reaches() {
			t.Errorf("%s: a connection outlasts its grant", scheme)
		}
		if proxy.Follow(&Gate{Net: public}); !reaches() {
			t.Errorf("%s: a public address was refused", scheme)
		}
	}
}

func TestAProxyGoesThroughThePersonsOwn(t *testing.T) {
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "through") }))
	defer site.Close()
	theirs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != "example.com:443" || r.Header.Get("Proxy-Authorization") != "Basic bWU6cHc=" {
			w.WriteHeader(http.StatusProxyAuthRequired)
		} else if far, err := net.Dial("tcp", site.Listener.Addr().String()); err == nil {
			join(r.Context(), w, far)
		}
	}))
	defer theirs.Close()
	var lookups, dials atomic.Int32
	g := &Gate{Net: fakeNet(theirs, "203.0.113.7", &lookups, &dials)}
	g.Net.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse("http://me:pw@proxy.test") }
	if _, client := browsing(t, g, site); page(client, "https://example.com/") != "through" {
		t.Error(page(client, "https://example.com/"))
	}
}

func TestABrowserAsksBeforeAPrivateAddress(t *testing.T) {
	var lookups, dials atomic.Int32
	g := &Gate{Net: fakeNet(nil, "192.168.1.1", &lookups, &dials)}
	wants := func(address, needs string) {
		t.Helper()
		got := "nothing"
		err := g.Plugin(context.Background(), PluginCall{Plugin: "web", Tool: "web_go", Args: map[string]any{"url": address}, AskOnce: true, Proxied: true})
		if question, ok := errors.AsType[*Question](err); ok {
			got, g.Grants = fmt.Sprint(question.Needs), question.Needs
		}
		if got != needs {
			t.Errorf("%s needs %s, want %s", address, got, needs)
		}
	}
	if wants("http://router.test/", "[{tool web_*}]"); lookups.Load() != 0 {
		t.Error("a name was looked up before she was allowed the plugin's tools")
	}
	wants("http://router.test/", "[{private router.test}]")
	wants("http://localhost:3000/", "[{tool web_*} {private localhost:3000}]")
	wants("http://localhost:3000/more", "nothing")
}
