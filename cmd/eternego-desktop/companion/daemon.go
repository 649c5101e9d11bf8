package companion

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"eternego/home/bell"
)

const (
	patience = 10 * time.Second
	silence  = 75 * time.Second // the daemon pings every 30
	gather   = 200 * time.Millisecond
)

// daemon is the few calls that the companion makes. The command line's client would bring the whole daemon with it.
type daemon struct{ url, token string }

// glance is a persona as /api/glance has her.
type glance struct {
	ID, Name, Status string
	Unread           int
	Waiting          bool
}

func (d daemon) host() string {
	_, host, _ := strings.Cut(d.url, "://")
	return host
}

func (d daemon) header() http.Header {
	if d.token == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + d.token}}
}

// call follows no redirect, so the token goes to no address but the one that the person gave.
func (d daemon) call(ctx context.Context, method, path string, out any) error {
	ctx, done := context.WithTimeout(ctx, patience)
	defer done()
	request, err := http.NewRequestWithContext(ctx, method, d.url+path, nil)
	if err != nil {
		return err
	}
	request.Header = d.header()
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return d.lost(err)
	}
	defer response.Body.Close()
	answer := json.NewDecoder(io.LimitReader(response.Body, 8<<20))
	var problem struct{ Detail string }
	switch status := response.StatusCode; {
	case status == http.StatusOK && answer.Decode(out) == nil:
		return nil
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%s does not take this token; copy it from the file named token in eternego's folder on that machine", d.host())
	case status == http.StatusForbidden && answer.Decode(&problem) == nil && problem.Detail != "":
		return errors.New(problem.Detail)
	case status > http.StatusNotImplemented: // a proxy answers so for a daemon that is away
		return d.lost(errors.New(response.Status))
	case status/100 == 3:
		return fmt.Errorf("%s sends its callers to %.200s; if that is eternego, give that address", d.host(), response.Header.Get("Location"))
	}
	return fmt.Errorf("what answers at %s is not eternego, or is an older one (%s); check the address, or update it", d.host(), response.Status)
}

func (d daemon) lost(cause error) error {
	if errors.Is(cause, context.DeadlineExceeded) {
		cause = errors.New("it took too long")
	}
	return fmt.Errorf("eternego at %s does not answer (%w); see that it runs there, and that the address is right", d.host(), cause)
}

func (d daemon) glance(ctx context.Context) (all []glance, err error) {
	err = d.call(ctx, http.MethodGet, "/api/glance", &all)
	return all, err
}

// link returns an address that signs a browser in, once, and leads to page. Only the code is the daemon's, so it cannot have anything else opened.
func (d daemon) link(ctx context.Context, page string) (string, error) {
	var link struct{ Path string }
	err := d.call(ctx, http.MethodPost, "/api/link?own=true", &link)
	_, code, _ := strings.Cut(link.Path, "code=")
	return d.url + (&url.URL{Path: "/signin" + page, RawQuery: "code=" + url.QueryEscape(code)}).String(), err
}

// watch calls show with everyone as they are now, after each change and whenever stirred, until ctx ends or the daemon goes.
func (d daemon) watch(ctx context.Context, stirred bell.Bell, show func([]glance)) error {
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: patience}
	conn, response, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(d.url, "http")+"/ws/system", d.header())
	if response != nil {
		defer response.Body.Close()
	}
	if err != nil && response == nil {
		return d.lost(err)
	} else if err != nil {
		if _, err := d.glance(ctx); err != nil {
			return err
		}
		return fmt.Errorf("%s lets no websocket through; allow them in the proxy in front of eternego", d.host())
	}
	defer func() { _ = conn.Close() }() // nothing was written
	ended := make(chan error, 1)
	go func() { ended <- hear(conn, stirred) }()
	for {
		all, err := d.glance(ctx)
		if err != nil {
			return err
		}
		show(all)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-ended:
			return d.lost(err)
		case <-stirred:
			time.Sleep(gather) // a reply that is read as it comes leaves no mark
		}
	}
}

// hear rings stirred at each frame, and returns when the socket ends or has been silent for too long.
func hear(conn *websocket.Conn, stirred bell.Bell) error {
	alive := func(string) error { return conn.SetReadDeadline(time.Now().Add(silence)) }
	conn.SetPingHandler(alive)
	for {
		if err := alive(""); err != nil {
			return err
		}
		if _, _, err := conn.NextReader(); err != nil {
			return errors.New("the connection ended")
		}
		stirred.Ring()
	}
}
