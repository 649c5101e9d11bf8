package gate

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"time"

	"eternego/home"
)

const mostRefused = 3 // hosts that she is told of at once

// Proxy is the way to the web for a program, such as a browser, that goes where pages send it.
// It dials as her own requests do, but cannot ask: a private address that she is not granted is refused.
type Proxy struct {
	URL    string
	server *http.Server
	cancel context.CancelFunc

	mu      sync.Mutex
	gate    *Gate // nothing passes until there is one
	passing map[*context.CancelFunc]home.Grant
	refused []home.Grant
}

// OpenProxy listens on a port of this machine until Close.
func OpenProxy() (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	p := &Proxy{URL: "http://" + listener.Addr().String(), cancel: cancel, passing: map[*context.CancelFunc]home.Grant{}}
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
	go p.server.Serve(listener) //nolint:errcheck // it ends with Close
	return p, nil
}

// Close ends every connection.
func (p *Proxy) Close() {
	p.cancel()
	_ = p.server.Close()
}

// Follow puts the grants of a call in force until the next, and cuts what was open on a grant that it lacks.
func (p *Proxy) Follow(g *Gate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for cut, need := range p.passing {
		if p.gate.granted(need) && !g.granted(need) {
			(*cut)()
		}
	}
	p.gate = &Gate{Grants: g.Grants, Net: g.Net}
}

// Refused returns the grants for want of which something was refused since it was last asked.
func (p *Proxy) Refused() (needs []home.Grant) {
	p.mu.Lock()
	defer p.mu.Unlock()
	needs, p.refused = p.refused, nil
	return needs
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	address := request.URL
	if request.Method == http.MethodConnect {
		address = &url.URL{Scheme: "https", Host: address.Host}
		if address.Port() == "80" { // a WebSocket without TLS
			address.Scheme = "http"
		}
	}
	ctx, cut := context.WithCancel(request.Context())
	defer cut()
	p.mu.Lock()
	if p.gate == nil || address.Host == "" {
		p.mu.Unlock()
		http.NotFound(w, request)
		return
	}
	g := *p.gate
	p.passing[&cut] = privateNeed(address)
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.passing, &cut)
	}()
	way := checked{gate: &g, net: g.Net.orSystem()}
	if request.Method != http.MethodConnect {
		(&httputil.ReverseProxy{
			Transport: way, FlushInterval: -1, ErrorHandler: p.fail, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
			Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		}).ServeHTTP(w, request.WithContext(ctx))
	} else if far, err := way.tunnel(ctx, address); err != nil {
		p.fail(w, request, err)
	} else {
		join(ctx, w, far)
	}
}

func (p *Proxy) fail(w http.ResponseWriter, _ *http.Request, err error) {
	question, refused := errors.AsType[*Question](err)
	if !refused {
		http.Error(w, "This could not be reached: "+err.Error(), http.StatusBadGateway)
		return
	}
	p.mu.Lock()
	if need := question.Needs[0]; len(p.refused) < mostRefused && !slices.Contains(p.refused, need) {
		p.refused = append(p.refused, need)
	}
	p.mu.Unlock()
	http.Error(w, "This is a private address, which eternego has not been allowed to reach.", http.StatusForbidden)
}

// tunnel connects to a host that she may reach, through the person's own proxy if they have one.
func (c checked) tunnel(ctx context.Context, address *url.URL) (net.Conn, error) {
	addresses, err := c.locate(ctx, address)
	if err != nil {
		return nil, err
	}
	proxy, err := c.net.Proxy(&http.Request{URL: address})
	switch {
	case err != nil:
		return nil, err
	case proxy == nil:
		return c.dial(ctx, addresses, address)
	case proxy.Scheme != "http":
		return nil, fmt.Errorf("a browser cannot go through a proxy of the kind %s; name one that starts with http://", proxy.Scheme)
	}
	conn, err := c.net.Dial(ctx, "tcp", net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), "80")))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address.Host}, Host: address.Host, Header: http.Header{}}
	if password, _ := proxy.User.Password(); proxy.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	_ = request.Write(conn)                                            // no answer comes then
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // its body is the tunnel, in which the browser speaks first
	if err != nil || response.StatusCode != http.StatusOK {
		return nil, errors.Join(errors.New("your proxy did not let it through"), conn.Close())
	}
	return conn, nil
}

// join passes bytes both ways until either side ends, or ctx does.
func join(ctx context.Context, w http.ResponseWriter, far net.Conn) {
	near, read, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = far.Close()
		return
	}
	end := func() { _, _ = near.Close(), far.Close() }
	defer end()
	defer context.AfterFunc(ctx, end)()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n") // the copies meet the same failure
	go func() {
		_, _ = io.Copy(far, read)
		end()
	}()
	_, _ = io.Copy(near, far)
}
