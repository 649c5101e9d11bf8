package companion

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"eternego/cmd/eternego-desktop/system"
	"eternego/home"
	"eternego/home/bell"
)

const firstWait, longestWait = 250 * time.Millisecond, 10 * time.Second

var errNotRunning = errors.New("eternego is not running on this computer; choose Open eternego in the tray to start it")

// state is how a connection stands. Before its first attempt it is empty.
type state struct {
	Connected bool
	Problem   error
	Personas  []glance
}

// connection keeps in touch with one daemon. Another choice of daemon gets another connection.
type connection struct {
	root    home.Root
	program string
	url     string // "" for the daemon of root
	broken  error  // it is not known which daemon is meant
	changed bell.Bell
	again   bell.Bell // has it look now
	ended   context.Context
	end     func()

	starting sync.Mutex
	mu       sync.Mutex
	state    state
	token    func() (string, error) // of a remote daemon; it asks the keychain once, since a locked one asks the person
}

func (c *Companion) newConnection(url string, broken error) *connection {
	n := &connection{root: c.Root, program: c.Program, url: url, broken: broken, changed: c.changed, again: bell.New()}
	n.ended, n.end = context.WithCancel(context.Background())
	n.askKeychain()
	return n
}

func (n *connection) askKeychain() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.token = sync.OnceValues(func() (string, error) { return keptToken(n.url) })
}

func (n *connection) set(now state) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.state = now
	n.changed.Ring()
}

func (n *connection) now() state {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.state
}

// keep follows the daemon, and looks for it again whenever it goes. It starts none, so one that the person stops stays stopped.
func (n *connection) keep(ctx context.Context) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	defer context.AfterFunc(n.ended, done)()
	for wait := firstWait; ctx.Err() == nil; wait = min(2*wait, longestWait) {
		daemon, err := n.find(ctx)
		if err == nil {
			err = daemon.watch(ctx, n.again, func(all []glance) {
				wait = firstWait
				n.set(state{Connected: true, Personas: all})
			})
		}
		if before := n.now().Problem; before == nil || !errors.Is(err, errNotRunning) || !errors.As(before, new(notStarted)) {
			n.set(state{Problem: err})
		}
		select {
		case <-ctx.Done():
		case <-n.again:
		case <-time.After(wait):
		}
	}
}

func (n *connection) find(ctx context.Context) (daemon, error) {
	if n.broken != nil {
		return daemon{}, n.broken
	}
	if n.url != "" {
		n.mu.Lock()
		kept := n.token
		n.mu.Unlock()
		token, err := kept()
		return daemon{n.url, token}, err
	}
	// The token is sent only to the process that daemon.json names.
	named := n.root.Daemon()
	var health struct{ PID int }
	if named.URL == "" || (daemon{url: named.URL}).call(ctx, http.MethodGet, "/healthz", &health) != nil || health.PID != named.PID {
		return daemon{}, errNotRunning
	}
	token, err := n.root.Token()
	return daemon{named.URL, token}, err
}

// reach finds the daemon because the person wants it now: it starts a local one, and asks a keychain again.
func (n *connection) reach(ctx context.Context) (daemon, error) {
	n.starting.Lock()
	defer n.starting.Unlock()
	defer n.again.Ring()
	if !n.now().Connected {
		n.askKeychain()
	}
	found, err := n.find(ctx)
	if !errors.Is(err, errNotRunning) {
		return found, err
	}
	if err := n.start(ctx); err != nil {
		n.set(state{Problem: err})
		return found, err
	}
	return n.find(ctx)
}

// notStarted is why the daemon could not be started, which says more than that it does not run.
type notStarted struct{ error }

// start runs the eternego that lies beside the companion, or else the one on the PATH.
func (n *connection) start(ctx context.Context) error {
	program, err := exec.LookPath(filepath.Join(filepath.Dir(n.program), "eternego"))
	if err != nil {
		program, err = exec.LookPath("eternego")
	}
	if err != nil {
		return notStarted{fmt.Errorf("the program eternego is not on this computer; put it in %s, or connect to another machine", filepath.Dir(n.program))}
	}
	cmd := exec.CommandContext(ctx, program, "daemon", "start", "--root", string(n.root.Folder))
	cmd.Env = slices.DeleteFunc(os.Environ(), func(each string) bool { return strings.HasPrefix(each, "ETERNEGO_URL=") })
	cmd.SysProcAttr = system.Unseen()
	if said, err := cmd.CombinedOutput(); err != nil {
		if said = bytes.TrimPrefix(bytes.TrimSpace(said), []byte("eternego: ")); len(said) > 0 {
			err = errors.New(string(said))
		}
		return notStarted{fmt.Errorf("eternego did not start: %w", err)}
	}
	return nil
}
