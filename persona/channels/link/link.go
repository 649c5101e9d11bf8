// Package link is the connections that the adapters of the chat services need.
package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/gorilla/websocket"

	"eternego/persona/channels"
)

const (
	CallTime = 30 * time.Second // for a call that carries no file
	FileTime = 5 * time.Minute
	Largest  = 8 << 20 // bytes of one answer or frame
)

// Service is a chat service's name, as a person knows it.
type Service string

// Client returns a client that notices when a connection which it keeps has died.
func Client() *http.Client {
	return &http.Client{Timeout: FileTime, Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: CallTime,
		ForceAttemptHTTP2: true, HTTP2: &http.HTTP2Config{SendPingTimeout: CallTime},
	}}
}

// API returns the address of an API with no last slash: the usual one if none is given, and with its path if only a host is.
func (s Service) API(given, host, path string) (*url.URL, error) {
	if given == "" {
		given = host
	}
	api, err := url.Parse(strings.TrimRight(given, "/"))
	if err != nil || api.Host == "" || api.Scheme != "http" && api.Scheme != "https" {
		return nil, Trouble(channels.ErrRefused, "that is not an address of %s's API; leave it out, or give one such as %s", s, host+path)
	}
	if api.Path == "" {
		api.Path = path
	}
	return api, nil
}

// Trouble is a failure of that kind.
func Trouble(kind error, format string, args ...any) error {
	return &channels.Trouble{Kind: kind, Sentence: fmt.Sprintf(format, args...)}
}

// Later is a failure that should pass after a while.
func Later(wait time.Duration, sentence string) error {
	return &channels.Trouble{Kind: channels.ErrPassing, Sentence: sentence, RetryAfter: wait}
}

// Unreachable is the trouble of a request or socket that broke. It leaves out the address, which can hold a secret.
func (s Service) Unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return Trouble(channels.ErrPassing, "%s cannot be reached (%v); if this lasts, check this computer's connection", s, err)
}

// Silent is the trouble of a socket on which nothing arrives any more.
func (s Service) Silent() error {
	return Trouble(channels.ErrPassing, "the connection to %s went silent; if this keeps happening, check this computer's connection", s)
}

// Dial opens a socket that is closed when ctx ends, which the caller must see to.
func (s Service) Dial(ctx context.Context, address string) (*websocket.Conn, error) {
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: CallTime}
	socket, _, err := dialer.DialContext(ctx, address, nil) //nolint:bodyclose // the dialer has closed it
	if err != nil {
		return nil, s.Unreachable(ctx, err)
	}
	socket.SetReadLimit(Largest)
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	return socket, nil
}

// ErrRenew ends a connection that the service wants replaced, which is routine.
var ErrRenew = errors.New("the service asks for a new connection")

// Stay runs one connection after another for as long as they end in ErrRenew, but not in a rush.
func (s Service) Stay(ctx context.Context, connection func(context.Context) error) error {
	for brief := 0; brief < 3; brief++ {
		began := time.Now()
		one, end := context.WithCancel(ctx)
		err := connection(one)
		end()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !errors.Is(err, ErrRenew) {
			return err
		}
		if time.Since(began) > time.Minute {
			brief = 0
		}
	}
	return Trouble(channels.ErrPassing, "%s keeps ending the connection; this usually passes by itself", s)
}

// Download opens a file that came with a message.
func (s Service) Download(ctx context.Context, client *http.Client, address string, header http.Header) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, Trouble(channels.ErrUndeliverable, "%s gave no address for that file; send it again", s)
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return nil, s.Unreachable(ctx, err)
	}
	// Slack answers a token that may not read a file with the way to its sign-in page.
	if response.StatusCode == http.StatusOK && !response.Request.URL.Query().Has("redir") {
		return response.Body, nil
	}
	response.Body.Close()
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= 500 {
		return nil, s.Down(response.StatusCode)
	}
	return nil, Trouble(channels.ErrUndeliverable, "%s does not hand over that file; send it again", s)
}

// Down is the trouble of an answer that says nothing but its status.
func (s Service) Down(status int) error {
	return Trouble(channels.ErrPassing, "%s answered with HTTP status %d; if this lasts, check its status page and the channel's address", s, status)
}

// Length counts UTF-16 units, which is never less than a service counts.
func Length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}
