package gate

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"eternego/home"
)

// fakeNet resolves every name to address, and connects every dial to server. It counts both.
func fakeNet(server *httptest.Server, address string, lookups, dials *atomic.Int32) Net {
	return Net{
		Resolve: func(context.Context, string, string) ([]netip.Addr, error) {
			lookups.Add(1)
			return []netip.Addr{netip.MustParseAddr("203.0.113.9"), netip.MustParseAddr(address)}, nil
		},
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			dials.Add(1)
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
		Proxy: func(*http.Request) (*url.URL, error) { return nil, nil },
	}
}

// asks returns what a request needs, or "" if it went through.
func asks(t *testing.T, g *Gate, method, address string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := g.Fetch(request, false)
	if question, ok := errors.AsType[*Question](err); ok {
		return question.Needs[0].Kind + " " + question.Needs[0].Target
	}
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	return ""
}

func TestPrivateAddressesAreRefusedWhenDialling(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	const private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 " +
		":: ::1 fe80::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
	for address := range strings.FieldsSeq(private + " 203.0.113.7 2001:db8::1 64:ff9b::cb00:7107") {
		for _, proxied := range []bool{false, true} {
			var lookups, dials atomic.Int32
			g := &Gate{Net: fakeNet(server, address, &lookups, &dials), Grants: []home.Grant{{Kind: home.GrantHost, Target: "site.test"}}}
			if proxied {
				g.Net.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(server.URL) }
			}
			want, wantDials := "", int32(1)
			if strings.Contains(" "+private+" ", " "+address+" ") {
				want, wantDials = "private site.test", 0
			}
			if got := asks(t, g, http.MethodGet, "http://site.test/"); got != want || dials.Load() != wantDials || lookups.Load() != 1 {
				t.Errorf("%s (proxy %v) needs %q after %d dials and %d lookups, want %q", address, proxied, got, dials.Load(), lookups.Load(), want)
			}
		}
	}
}

func TestEachRedirectIsChecked(t *testing.T) {
	var hits atomic.Int32
	second := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer second.Close()
	first := httptest.NewServer(http.RedirectHandler(second.URL, http.StatusTemporaryRedirect))
	defer first.Close()
	g := &Gate{Grants: []home.Grant{{Kind: home.GrantPrivate, Target: first.Listener.Addr().String()}}}
	if got, want := asks(t, g, http.MethodGet, first.URL), "private "+second.Listener.Addr().String(); got != want {
		t.Errorf("a read needs %q, want %q", got, want)
	}
	if got := asks(t, g, http.MethodPost, first.URL); got != "" || hits.Load() != 0 {
		t.Errorf("a POST needs %q, and the second server had %d hits", got, hits.Load())
	}
}

func TestWhatARequestToAPublicHostNeeds(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for _, c := range []struct {
		name, method  string
		marked, given bool
		want          string
	}{
		{"a read", http.MethodGet, false, false, ""},
		{"sending data", http.MethodPost, false, true, "host site.test"},
		{"her own URL beside outside text", http.MethodGet, true, false, "host site.test"},
		{"a given URL beside outside text", http.MethodGet, true, true, ""},
	} {
		var lookups, dials atomic.Int32
		g := &Gate{Net: fakeNet(server, "203.0.113.7", &lookups, &dials), Marked: c.marked, Given: func(string) bool { return c.given }}
		if got := asks(t, g, c.method, "http://Site.test:80/?q=x"); got != c.want || got != "" && lookups.Load() > 0 {
			t.Errorf("%s needs %q after %d lookups, want %q", c.name, got, lookups.Load(), c.want)
		}
	}
}
