package panel

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// spelledOut returns address with an IP address for its host. Only one that is written in full leads
// beyond loopback: the system would take a missing host, 0 or a name for this machine's whole network.
func spelledOut(address string) (string, error) {
	host, port, err := net.SplitHostPort(strings.TrimSpace(address))
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	ip, unnumbered := netip.ParseAddr(host)
	_, noPort := strconv.ParseUint(port, 10, 16)
	switch {
	case err != nil || unnumbered != nil || noPort != nil:
		return "", fmt.Errorf("%q is not an IP address and a port; write it like --listen 127.0.0.1:5370", address)
	case ip.Is6() && ip.WithZone("").Unmap().IsUnspecified(): // one slip away from [::1]
		return "", fmt.Errorf("%q would open eternego to the network; write [::1]:%s for this machine alone, or 0.0.0.0:%[2]s if you mean it", address, port)
	}
	return net.JoinHostPort(host, port), nil
}

// Exposed reports whether other machines can reach listener.
func Exposed(listener net.Listener) bool { return !listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

// Listen opens address, and returns the URL under which this machine reaches it.
func Listen(address string) (net.Listener, string, error) {
	address, err := spelledOut(address)
	if err != nil {
		return nil, "", err
	}
	listener, err := listenTwice(address)
	for try := 0; taken(err) && strings.HasSuffix(address, ":0") && try < 10; try++ {
		listener, err = listenTwice(address)
	}
	if failure := new(net.OpError); taken(err) && errors.As(err, &failure) {
		return nil, "", fmt.Errorf("%s is already in use by another program; stop that one, or choose another port with --listen 127.0.0.1:PORT", failure.Addr)
	}
	if err != nil {
		return nil, "", fmt.Errorf("eternego cannot listen on %s (%w); give an address like --listen 127.0.0.1:5370", address, err)
	}
	at := *listener.Addr().(*net.TCPAddr)
	if at.IP.IsUnspecified() {
		at.IP = net.IPv4(127, 0, 0, 1)
	}
	return listener, "http://" + at.String(), nil
}

func taken(err error) bool {
	const onWindows = syscall.Errno(10048)
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, onWindows)
}

// twins is one port on both addresses that a browser tries for localhost and the names under it.
// Whoever held the other would be sent the browser's session.
type twins struct {
	net.Listener
	other net.Listener
}

func (t twins) Close() error {
	_ = t.other.Close() // a server that it was given to may have closed it
	return t.Listener.Close()
}

func listenTwice(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	twin, ok := map[string]string{"127.0.0.1": "::1", "::1": "127.0.0.1"}[host]
	if !ok {
		return listener, nil
	}
	switch other, err := net.Listen("tcp", net.JoinHostPort(twin, port)); {
	case err == nil:
		return twins{listener, other}, nil
	case taken(err):
		return nil, errors.Join(err, listener.Close())
	default: // this machine has no such address, so nobody else listens there
		return listener, nil
	}
}

// Serve answers on listener until ctx ends. Then it stops the personas, which
// ends their turns and sockets, and gives the last answers a moment to go out.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	ctx, options.Stop = context.WithCancel(ctx)
	defer options.Stop()
	server := &http.Server{
		Handler: New(options), ReadHeaderTimeout: headerPatience, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 4 * maxHeaders, // up to here the refusal is a sentence of ours
		ErrorLog:       slog.NewLogLogger(options.Roster.Log.Handler(), slog.LevelWarn),
	}
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	server.BaseContext = func(net.Listener) context.Context { return requests }
	failed := make(chan error, 2)
	if both, ok := listener.(twins); ok {
		listener = both.Listener
		go func() { failed <- server.Serve(both.other) }()
	}
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	time.AfterFunc(time.Second, endRequests) // a long restore or export must not hold the stop up
	err = errors.Join(err, options.Roster.Close())
	parting, done := context.WithTimeout(requests, time.Second)
	defer done()
	_ = server.Shutdown(parting) // whoever is still connected is cut off next
	return errors.Join(err, server.Close())
}
