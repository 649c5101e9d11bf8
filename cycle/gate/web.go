package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"eternego/home"
)

const maxRedirects = 10

// Net is how hosts are found and reached. A nil field is the system's way.
type Net struct {
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	Proxy   func(*http.Request) (*url.URL, error)
}

func (n Net) orSystem() Net {
	if n.Resolve == nil {
		n.Resolve = net.DefaultResolver.LookupNetIP
	}
	if n.Dial == nil {
		n.Dial = new(net.Dialer).DialContext
	}
	if n.Proxy == nil {
		n.Proxy = http.ProxyFromEnvironment
	}
	return n
}

// reserved is what netip calls global and is not the public internet, or can stand for an address that is not.
const reserved = "0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 198.18.0.0/15 240.0.0.0/4 ::/96 64:ff9b:1::/48 2001::/32 2002::/16 fec0::/10"

func private(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if bytes := address.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(address) {
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		slices.ContainsFunc(strings.Fields(reserved), func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
}

// hostOf names a URL's host as a grant does: with its port, unless that is the usual one.
func hostOf(address *url.URL) string {
	host := strings.ToLower(address.Host)
	return strings.TrimSuffix(host, map[string]string{"http": ":80", "https": ":443"}[address.Scheme])
}

func checkHost(target string) (string, error) {
	address, err := parseHost(target)
	if err != nil {
		return "", err
	}
	return hostOf(address), nil
}

func parseHost(target string) (*url.URL, error) {
	if !strings.Contains(target, "://") {
		target = "https://" + target
	}
	address, err := url.Parse(target)
	if err != nil || address.Hostname() == "" {
		return nil, errors.New("that is not a host; write it like example.org or 127.0.0.1:8080")
	}
	return address, nil
}

// plainlyPrivate reports whether a URL's host is known to be private without a lookup.
func plainlyPrivate(address *url.URL) bool {
	literal, err := netip.ParseAddr(address.Hostname())
	return err == nil && private(literal) || address.Hostname() == "localhost"
}

// Fetch sends a request that she may send. Only a plain read follows
// redirects, so a call that ends in a *Question has changed nothing anywhere.
func (g *Gate) Fetch(request *http.Request, sendsData bool) (*http.Response, error) {
	sendsData = sendsData || request.Method != http.MethodGet && request.Method != http.MethodHead
	text := "read " + request.URL.String()
	if sendsData {
		text = "send data (" + request.Method + ") to " + request.URL.String()
	}
	// The name is not looked up before this is settled: a lookup can carry data out too.
	need := home.Grant{Kind: home.GrantHost, Target: hostOf(request.URL)}
	if plainlyPrivate(request.URL) {
		need.Kind, text = home.GrantPrivate, text+", a private address"
	} else if g.Marked && !sendsData {
		text += ", an address that she put together after reading outside text"
	}
	if sendsData || need.Kind == home.GrantPrivate || g.Marked && !g.given(request.URL) {
		if err := g.Ask(text, need); err != nil {
			return nil, err
		}
	}
	if sendsData {
		return g.do(request, 0, "")
	}
	return g.do(request, maxRedirects, "")
}

// Service sends a request to an address that her person's settings name, so it asks nothing and follows no redirect.
func (g *Gate) Service(request *http.Request) (*http.Response, error) {
	trusted := Gate{Net: g.Net, Grants: []home.Grant{{Kind: home.GrantPrivate, Target: hostOf(request.URL)}}}
	response, err := trusted.do(request, 0, request.URL.Host)
	g.Reached = g.Reached || trusted.Reached
	return response, err
}

// do sends a request that is allowed. shown, if not empty, stands for its URL in every question and error.
func (g *Gate) do(request *http.Request, redirects int, shown string) (*http.Response, error) {
	client := &http.Client{Transport: checked{g, g.Net.orSystem(), shown}, CheckRedirect: func(_ *http.Request, before []*http.Request) error {
		if len(before) >= redirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok && shown != "" {
		failure.URL = shown
	}
	return response, err
}

// given also knows a URL that was written with its accents plain.
func (g *Gate) given(address *url.URL) bool {
	plain, err := url.PathUnescape(address.String())
	return g.Given(address.String()) || err == nil && g.Given(plain)
}

// checked connects each hop to the very addresses that it has checked.
type checked struct {
	gate  *Gate
	net   Net
	shown string
}

func privateNeed(address *url.URL) home.Grant {
	return home.Grant{Kind: home.GrantPrivate, Target: hostOf(address)}
}

// locate returns the addresses of a URL's host, or a *Question if one is private.
func (c checked) locate(ctx context.Context, address *url.URL) ([]netip.Addr, error) {
	addresses, err := c.net.Resolve(ctx, "ip", address.Hostname())
	if err == nil && slices.ContainsFunc(addresses, private) {
		err = c.gate.Ask("reach "+cmp.Or(c.shown, address.String())+", a private address", privateNeed(address))
	}
	return addresses, err
}

func (c checked) dial(ctx context.Context, addresses []netip.Addr, of *url.URL) (conn net.Conn, err error) {
	port := cmp.Or(of.Port(), map[string]string{"http": "80", "https": "443"}[of.Scheme])
	for _, address := range addresses {
		if conn, err = c.net.Dial(ctx, "tcp", net.JoinHostPort(address.Unmap().String(), port)); err == nil {
			break
		}
	}
	return conn, err
}

func (c checked) RoundTrip(request *http.Request) (*http.Response, error) {
	if scheme := request.URL.Scheme; scheme != "http" && scheme != "https" {
		return nil, fmt.Errorf("only http and https can be fetched, not %q", scheme)
	}
	addresses, err := c.locate(request.Context(), request.URL)
	if err != nil {
		return nil, err
	}
	proxy, err := c.net.Proxy(request)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), DialContext: c.net.Dial, DisableKeepAlives: true}
	if proxy == nil {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return c.dial(ctx, addresses, request.URL) }
	}
	response, err := transport.RoundTrip(request)
	if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Op != "dial" {
		c.gate.Reached = true
	}
	return response, err
}
