package plugins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// errForgotten is a request that a server turned away because it no longer knows the session.
var errForgotten = errors.New("forgets its session at once")

// outage is why a server at a URL cannot be used now.
type outage struct{ error }

// remote is a program that is reached over HTTP.
type remote struct {
	mcp.Transport
	run     *run
	address *url.URL
	base    *http.Transport
	ctx     context.Context
	stop    func()
}

func (r *run) reach(way way) (link, error) {
	address, err := url.Parse(r.expand(r.plugin.URL))
	if err != nil {
		return nil, errors.New("has a URL that is none once its secrets are filled in; give them again")
	}
	m := &remote{run: r, address: address, base: http.DefaultTransport.(*http.Transport).Clone()}
	ctx, cancel := context.WithCancel(context.Background())
	m.ctx, m.stop = ctx, cancel
	client := &http.Client{Transport: m}
	if m.Transport = (&mcp.StreamableClientTransport{Endpoint: address.String(), HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true, MaxEventSize: maxMessage}); way == overSSE {
		m.Transport = &mcp.SSEClientTransport{Endpoint: address.String(), HTTPClient: client, MaxEventSize: maxMessage}
	}
	return m, nil
}

// RoundTrip adds the plugin's headers, which go to no other origin, and names what went wrong.
func (m *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != m.address.Scheme || !strings.EqualFold(request.URL.Host, m.address.Host) {
		return nil, &outage{fmt.Errorf("points on to another address, at %s; if you trust that one, add it instead", request.URL.Host)}
	}
	account := m.run.shelf.accountOf(m.run.plugin)
	response, err := m.send(request, account, "")
	if err == nil && response.StatusCode == http.StatusUnauthorized && account != nil { // a token can lapse early
		_ = response.Body.Close()
		response, err = m.send(request, account, strings.TrimPrefix(response.Request.Header.Get("Authorization"), "Bearer "))
	}
	if err != nil {
		return nil, err
	}
	// A secret in the URL alone may be only an id, at a server that asks for a sign-in.
	keyed := len(m.run.given) > 0 && (len(m.run.plugin.Headers) > 0 || !strings.Contains(response.Header.Get("WWW-Authenticate"), "resource_metadata"))
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized && account == nil && keyed:
		err = &outage{fmt.Errorf("does not take its token (%s); give a new one with `eternego plugin secret %s`", response.Status, m.run.plugin.ID)}
	case status == http.StatusUnauthorized:
		err = &outage{errSignIn(m.run.plugin.ID)}
	case status == http.StatusForbidden || status == http.StatusTooManyRequests || status >= 500:
		err = &outage{fmt.Errorf("is answered with %d %s by %s", status, http.StatusText(status), m.address.Host)}
	case (status == http.StatusNotFound || status == http.StatusBadRequest && !isAnswer(response)) && request.Header.Get("Mcp-Session-Id") != "":
		err = errForgotten
	default:
		return response, nil
	}
	_ = response.Body.Close()
	return nil, err
}

// isAnswer reports whether a refusal is about the request, and not about its session.
func isAnswer(response *http.Response) bool {
	start, _ := io.ReadAll(io.LimitReader(response.Body, 4096)) // what is cut short says less
	response.Body = body{io.MultiReader(strings.NewReader(string(start)), response.Body), response.Body.Close}
	return !strings.Contains(strings.ToLower(string(start)), "session")
}

type body struct {
	io.Reader
	close func() error
}

func (b body) Close() error { return b.close() }

func (m *remote) send(request *http.Request, account *account, refused string) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	unwatch := context.AfterFunc(m.ctx, cancel)
	done := func() { unwatch(); cancel() }
	request = request.Clone(ctx)
	for name, value := range m.run.plugin.Headers {
		request.Header.Set(name, m.run.expand(value))
	}
	var err error
	if refused != "" && request.GetBody != nil {
		request.Body, _ = request.GetBody() // it is in memory
	}
	if account != nil {
		var token string
		if token, err = account.token(ctx, refused); err != nil {
			done()
			return nil, &outage{err}
		}
		m.run.hidden.Store(token, nil)
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := m.base.RoundTrip(request)
	if err != nil {
		done()
		return nil, &outage{fmt.Errorf("cannot be reached at %s (%w); check that it is up", m.address.Host, err)}
	}
	whole, from := response.Body, io.Reader(response.Body)
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") { // the SDK bounds each event
		from = io.LimitReader(whole, maxMessage)
	}
	response.Body = body{from, func() error { defer done(); return whole.Close() }}
	return response, nil
}

func (m *remote) explain(err error) error {
	if lost, ok := errors.AsType[*outage](err); ok {
		return lost
	}
	if err == nil {
		return fmt.Errorf("was cut off by %s", m.address.Host)
	}
	return refusal{fmt.Errorf("gets no answer in MCP from %s (%w); check its URL, which often ends in /mcp", m.address.Host, err)}
}

// close first gives the session a moment to tell the server that it is over.
func (m *remote) close() {
	if closed(m.run.ready) {
		ctx, done := context.WithTimeout(context.Background(), graceTime)
		m.run.shelf.running.Go(func() { defer done(); _ = m.run.session.Close() })
		<-ctx.Done()
	}
	m.stop()
	m.base.CloseIdleConnections()
}
