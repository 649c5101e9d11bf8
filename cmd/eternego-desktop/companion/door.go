package companion

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	runningFile = "running.json"
	linkLife    = 10 * time.Minute
)

// running is running.json: how a second eternego-desktop reaches the first.
type running struct {
	URL string `json:"url"`
	Key string `json:"key"`
}

// door is the companion's server on loopback, for its settings page and for commands. Every POST
// holds its key, which a page gets by a link that works once. There is no cookie, which other ports would be sent too.
type door struct {
	running
	lock   *flock.Flock
	server *http.Server
	codes  sync.Map // unused links, and when each expires
}

// Start makes this the companion of its root. If there is one already, it passes command on and returns nil, as it does for Quit.
func Start(ctx context.Context, options Options, command string) (*Companion, error) {
	own := folder(options.Root)
	if err := own.Make(); err != nil {
		return nil, err
	}
	lock := flock.New(own.Path("desktop.lock"))
	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		got, err := lock.TryLock()
		if err != nil || got && command == Quit {
			return nil, errors.Join(err, lock.Unlock())
		}
		if got {
			break
		}
		var first running
		_ = own.ReadJSON(runningFile, &first) // one that is still starting has not written it
		if answered, err := first.pass(command); answered {
			return nil, err
		}
		if time.Since(began) > patience {
			return nil, errors.New("another eternego-desktop runs and does not answer; end it, and try again")
		}
	}
	c := newCompanion(options)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	c.door = &door{running: running{"http://" + listener.Addr().String(), rand.Text()}, lock: lock}
	c.door.server = &http.Server{Handler: c.routes(ctx), ReadTimeout: patience}
	go func() { _ = c.door.server.Serve(listener) }() // until Close
	if err := own.WriteJSON(runningFile, c.door.running); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close gives the root up to the next companion. The daemon goes on.
func (c *Companion) Close() error {
	parting, done := context.WithTimeout(context.Background(), time.Second)
	defer done()
	_ = c.door.server.Shutdown(parting) // whoever is still connected is cut off next
	return errors.Join(c.door.server.Close(), folder(c.Root).Remove(runningFile), c.door.lock.Unlock())
}

func (r running) pass(command string) (answered bool, err error) {
	response, err := (&http.Client{Timeout: 2 * time.Minute}).PostForm(r.URL+"/command", url.Values{"key": {r.Key}, "command": {command}})
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	if said, _ := io.ReadAll(io.LimitReader(response.Body, 4096)); response.StatusCode != http.StatusOK {
		return true, fmt.Errorf("%s", strings.TrimSpace(string(said)))
	}
	return true, nil
}

// link returns an address that shows the settings, once.
func (d *door) link() string {
	code := rand.Text()
	d.codes.Store(code, time.Now().Add(linkLife))
	return d.URL + "/settings?code=" + code
}

func (d *door) admits(r *http.Request) bool {
	if r.Method == http.MethodPost {
		return subtle.ConstantTimeCompare([]byte(r.PostFormValue("key")), []byte(d.Key)) == 1
	}
	expires, given := d.codes.LoadAndDelete(r.URL.Query().Get("code"))
	return given && time.Now().Before(expires.(time.Time))
}

// routes work under ctx and not a request's, since what they begin lasts.
func (c *Companion) routes(ctx context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /command", func(w http.ResponseWriter, r *http.Request) {
		if err := c.do(ctx, r.PostFormValue("command")); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		}
	})
	mux.HandleFunc("GET /settings", func(w http.ResponseWriter, _ *http.Request) { c.page().send(w) })
	mux.HandleFunc("POST /settings", func(w http.ResponseWriter, r *http.Request) { c.submit(ctx, r).send(w) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer")
		if r.Body = http.MaxBytesReader(w, r.Body, 1<<14); c.door.admits(r) {
			mux.ServeHTTP(w, r)
		} else {
			page{Closed: "This page has expired. Choose Connection settings in the tray to open it again.", status: http.StatusForbidden}.send(w)
		}
	})
}
