package discord

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"eternego/persona/channels"
	"eternego/persona/channels/link"
)

const (
	opDispatch  = 0
	opHeartbeat = 1
	opIdentify  = 2
	opResume    = 6
	opReconnect = 7
	opInvalid   = 9
	opHello     = 10
	opAck       = 11

	directMessages = 1 << 12 // the one intent; a direct message has its text without a privileged one
	spareStarts    = 100     // of the day's 1,000 identifies, past which Discord resets the token
)

// session is what Discord needs to deliver again all that came after seq, the last event that was taken.
type session struct {
	id, url, bot string
	seq          int64
}

func (a *adapter) current() session {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.session
}

func (a *adapter) keep(s session) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.session = s
}

type frame struct {
	Op int
	S  int64
	T  string
	D  json.RawMessage
}

func (a *adapter) Receive(ctx context.Context, take func(channels.Incoming) error, alive func()) error {
	return service.Stay(ctx, func(ctx context.Context) error {
		var workers sync.WaitGroup
		defer workers.Wait()
		ctx, end := context.WithCancelCause(ctx)
		defer end(nil)
		socket, err := a.dial(ctx)
		if err != nil {
			return err
		}
		c := &connection{adapter: a, socket: socket}
		pace, err := c.greet(ctx)
		if err != nil {
			return err
		}
		frames := link.NewLine[frame]()
		later := func(_ context.Context, see func(channels.Incoming) error) (err error) {
			for _, f := range frames.Waiting() {
				if in, ok := a.said(f); ok && err == nil {
					err = see(in)
				}
			}
			return err
		}
		var ended error
		workers.Go(func() { defer frames.Close(); ended = c.read(ctx, frames) })
		workers.Go(func() { end(c.beat(ctx, pace)) })
		for f := range frames.All() {
			if in, ok := a.said(f); ok {
				in.Later = later
				if err := take(in); err != nil {
					return err
				}
			}
			if err := a.received(f); err != nil {
				return err
			}
			alive()
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return a.explain(ctx, ended)
	})
}

// dial connects to where the session is resumed, or else to where a new one may begin.
// Its socket ends with no closing frame, which leaves the session open.
func (a *adapter) dial(ctx context.Context) (*websocket.Conn, error) {
	dial := func(url string) (*websocket.Conn, error) {
		return service.Dial(ctx, strings.TrimRight(url, "/")+"/?v=10&encoding=json")
	}
	if s := a.current(); s.id != "" {
		if socket, err := dial(s.url); err == nil {
			return socket, nil
		}
	}
	var gateway struct {
		URL    string
		Starts struct {
			Total, Remaining int
			ResetAfter       int64 `json:"reset_after"`
		} `json:"session_start_limit"`
	}
	if err := a.call(ctx, http.MethodGet, "/gateway/bot", nil, &gateway); err != nil {
		return nil, err
	}
	if starts := gateway.Starts; starts.Total > 0 && starts.Remaining <= spareStarts {
		return nil, link.Later(time.Duration(starts.ResetAfter)*time.Millisecond,
			"this bot has connected to Discord so often today that Discord would soon reset its token, so it waits for the count to start over; stop any other program that uses the token")
	}
	if a.current().id != "" { // a new one must not begin in place
		return nil, a.explain(ctx, errSessionOver)
	}
	return dial(gateway.URL)
}

// said returns what someone wrote, pressed or chose, if f tells of that.
func (a *adapter) said(f frame) (channels.Incoming, bool) {
	var m message
	if f.T == "MESSAGE_CREATE" && json.Unmarshal(f.D, &m) == nil {
		return a.incoming(m), m.written() && m.Author.ID != a.current().bot
	}
	i, ok := f.interaction()
	return i.incoming(), ok
}

// received moves the session past an event, which is then not delivered again.
func (a *adapter) received(f frame) error {
	s := a.current()
	if f.T == "READY" {
		var ready struct {
			ID   string `json:"session_id"`
			URL  string `json:"resume_gateway_url"`
			User user
		}
		if json.Unmarshal(f.D, &ready) != nil {
			return stranger()
		}
		s = session{id: ready.ID, url: ready.URL, bot: ready.User.ID}
	}
	s.seq = max(s.seq, f.S)
	a.keep(s)
	return nil
}

func (f frame) interaction() (i interaction, ok bool) {
	ok = f.T == "INTERACTION_CREATE" && json.Unmarshal(f.D, &i) == nil && (i.Type == commanded || i.Type == pressed)
	return i, ok
}

var errSessionOver = errors.New("invalid session")

// explain says why a connection ended, and forgets a session that cannot be resumed.
func (a *adapter) explain(ctx context.Context, err error) error {
	code := 0
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		code = closed.Code
	}
	switch {
	case errors.Is(err, link.ErrRenew), code == websocket.CloseGoingAway:
		return link.ErrRenew
	case errors.Is(err, os.ErrDeadlineExceeded):
		return service.Silent()
	case errors.Is(err, errSessionOver), code == 4003, code == 4007, code == 4009:
		// This is not renewed in place, as what was said meanwhile must be fetched with Missed.
		wait := time.Second
		if a.current().id == "" {
			wait = 5 * time.Second // which Discord wants between two identifies
		}
		a.keep(session{})
		return link.Later(wait, "Discord ended the bot's session; a new one begins by itself")
	case code == 4004:
		a.keep(session{})
		return revoked()
	case code == 4013, code == 4014:
		return link.Trouble(channels.ErrRefused, "Discord denies the bot the intent to read direct messages (code %d); switch on Message Content Intent on the Bot page at https://discord.com/developers/applications and add the channel again", code)
	case code == 4010, code == 4011:
		return link.Trouble(channels.ErrRefused, "this bot is in too many Discord servers for one connection (code %d); make a bot that is hers alone and add the channel with its token", code)
	case code == 4012:
		return link.Trouble(channels.ErrRefused, "Discord no longer speaks this version of its protocol (code %d); update eternego", code)
	default:
		return service.Unreachable(ctx, err)
	}
}

// connection is one socket to the gateway.
type connection struct {
	*adapter
	socket  *websocket.Conn
	writing sync.Mutex
	unacked atomic.Bool
}

// write leaves a failure for the reader to meet, which also learns the reason.
func (c *connection) write(op int, data any) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = c.socket.SetWriteDeadline(time.Now().Add(link.CallTime))
	_ = c.socket.WriteJSON(object{"op": op, "d": data})
}

// greet resumes the session or begins one, and returns the time between heartbeats.
func (c *connection) greet(ctx context.Context) (time.Duration, error) {
	var hello struct {
		Op int
		D  struct {
			Interval float64 `json:"heartbeat_interval"`
		}
	}
	_ = c.socket.SetReadDeadline(time.Now().Add(link.CallTime))
	if err := c.socket.ReadJSON(&hello); err != nil {
		return 0, c.explain(ctx, err)
	}
	_ = c.socket.SetReadDeadline(time.Time{})
	if hello.Op != opHello || hello.D.Interval < 1 {
		return 0, stranger()
	}
	if s := c.current(); s.id != "" {
		c.write(opResume, object{"token": c.token, "session_id": s.id, "seq": s.seq})
	} else {
		c.write(opIdentify, object{"token": c.token, "intents": directMessages, "properties": object{"os": runtime.GOOS, "browser": "eternego", "device": "eternego"}})
	}
	pace := time.Duration(hello.D.Interval) * time.Millisecond
	if c.silence > 0 {
		pace = min(pace, c.silence/2)
	}
	return pace, nil
}

// beat sends heartbeats until one is not acknowledged before the next is due.
func (c *connection) beat(ctx context.Context, pace time.Duration) error {
	for wait := pace / 2; ; wait = pace {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
		if c.unacked.Swap(true) {
			return service.Silent()
		}
		c.heartbeat()
	}
}

func (c *connection) heartbeat() {
	var seq any
	if s := c.current(); s.seq > 0 {
		seq = s.seq
	}
	c.write(opHeartbeat, seq)
}

func (c *connection) read(ctx context.Context, frames *link.Line[frame]) error {
	for {
		var f frame
		if err := c.socket.ReadJSON(&f); err != nil {
			return err
		}
		switch f.Op {
		case opHeartbeat:
			c.heartbeat()
		case opReconnect:
			return link.ErrRenew
		case opInvalid:
			if string(f.D) == "true" { // it can be resumed
				return link.ErrRenew
			}
			return errSessionOver
		case opAck:
			c.unacked.Store(false)
			if len(frames.Waiting()) == 0 && c.current().id != "" {
				_ = frames.Put(ctx, f) // there is room
			}
		case opDispatch:
			if i, ok := f.interaction(); ok {
				c.answer(ctx, i)
			}
			if err := frames.Put(ctx, f); err != nil {
				return err
			}
		}
	}
}
