package organs

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/websocket"
)

// Socket is a websocket to a model's server, which keeps the promises of Client. Its errors are for Broke.
type Socket struct {
	conn  *websocket.Conn
	watch *watchedBody
	left  int64 // bytes that may still come
}

// Dial opens a socket at an http or https address. It ends with ctx, and the caller closes it.
func (c Config) Dial(ctx context.Context, address *url.URL) (*Socket, error) {
	w, header := wire{c}, http.Header{}
	w.sign(header)
	watch := w.watch(ctx, address.Hostname())
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, NetDialContext: func(ctx context.Context, network, host string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, host)
		if err == nil { // the dialer heeds no cancel once it is connected
			context.AfterFunc(watch.ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}}
	conn, response, err := dialer.DialContext(watch.ctx, "ws"+strings.TrimPrefix(address.String(), "http"), header) //nolint:bodyclose // the dialer has closed it
	if err == nil {
		return &Socket{conn, watch, maxAnswer}, nil
	}
	defer watch.stop()
	switch {
	case response == nil:
		return nil, &url.Error{Err: watch.explain(err)}
	case response.StatusCode < http.StatusMultipleChoices:
		return nil, c.NotAServer()
	}
	return nil, w.refused(response)
}

// Send writes one frame of JSON.
func (s *Socket) Send(frame any) error { return s.watch.explain(s.conn.WriteJSON(frame)) }

// Next waits for a frame.
func (s *Socket) Next() ([]byte, error) {
	s.conn.SetReadLimit(max(s.left, 1))
	_, frame, err := s.conn.ReadMessage()
	s.left -= int64(len(frame))
	s.watch.timer.Reset(s.watch.silence)
	return frame, s.watch.explain(err)
}

// Close hangs up, without waiting for the server.
func (s *Socket) Close() { s.watch.stop() }
