package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"

	"eternego/persona/channels"
	"eternego/persona/channels/link"
)

// answerTime is how long a command or a press goes unacknowledged at most. After three seconds Slack shows the person a failure.
const answerTime = 2 * time.Second

type envelope struct {
	ID           string `json:"envelope_id"`
	Type, Reason string
	Payload      json.RawMessage

	arrived     time.Time
	acknowledge func()
}

// Receive reads the socket itself: slack-go's client reconnects out of sight.
func (a *adapter) Receive(ctx context.Context, take func(channels.Incoming) error, alive func()) error {
	return service.Stay(ctx, func(ctx context.Context) error {
		me, err := a.self(ctx) // the socket itself never tells of a revoked bot token
		if err != nil {
			return err
		}
		address, err := a.socketURL(ctx)
		if err != nil {
			return err
		}
		var workers sync.WaitGroup
		defer workers.Wait()
		ctx, end := context.WithCancel(ctx)
		defer end()
		socket, err := service.Dial(ctx, address)
		if err != nil {
			return err
		}
		silence, line := cmp.Or(a.silence, 90*time.Second), link.NewLine[envelope]()
		var ended error
		workers.Go(func() { defer line.Close(); ended = read(ctx, socket, silence, line) })
		workers.Go(func() { ping(ctx, socket, silence/3) })
		later := func(ctx context.Context, see func(channels.Incoming) error) (err error) {
			for _, e := range line.Waiting() {
				err = errors.Join(err, a.handle(ctx, e, me, see))
			}
			return err
		}
		for e := range line.All() {
			if err := a.handle(ctx, e, me, func(in channels.Incoming) error { in.Later = later; return take(in) }); err != nil {
				return err
			}
			if e.ID != "" {
				e.acknowledge()
			}
			alive()
		}
		if broken, ok := errors.AsType[net.Error](ended); ok && broken.Timeout() {
			return service.Silent()
		}
		return service.Unreachable(ctx, ended)
	})
}

// read puts in line each envelope, and an empty one for a sign of life. Only an event is ever
// delivered again, so only its acknowledgement waits for as long as taking it does.
func read(ctx context.Context, socket *websocket.Conn, silence time.Duration, line *link.Line[envelope]) error {
	listen := func() error { return socket.SetReadDeadline(time.Now().Add(silence)) }
	socket.SetPongHandler(func(string) error {
		if len(line.Waiting()) == 0 {
			_ = line.Put(ctx, envelope{}) // there is room
		}
		return listen()
	})
	var writing sync.Mutex
	for {
		var e envelope
		_ = listen() // the read fails too
		if err := socket.ReadJSON(&e); err != nil {
			return err
		}
		e.arrived, e.acknowledge = time.Now(), sync.OnceFunc(func() { // a socket that fails here fails the next read too
			writing.Lock()
			defer writing.Unlock()
			_ = socket.SetWriteDeadline(time.Now().Add(silence))
			_ = socket.WriteJSON(map[string]string{"envelope_id": e.ID})
		})
		if e.ID != "" && e.Type != "events_api" {
			time.AfterFunc(answerTime, e.acknowledge)
		}
		if err := line.Put(ctx, e); err != nil {
			return err
		}
	}
}

func ping(ctx context.Context, socket *websocket.Conn, pace time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pace):
			_ = socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(link.CallTime))
		}
	}
}

// handle passes on a retry like any event, as it may be the only delivery. Its ID tells a repeat.
func (a *adapter) handle(ctx context.Context, e envelope, me *slack.AuthTestResponse, take func(channels.Incoming) error) error {
	switch e.Type {
	case "disconnect":
		if e.Reason == "link_disabled" {
			return link.Trouble(channels.ErrRefused, "Socket Mode is off for this Slack app; switch it on"+addAgain)
		}
		return link.ErrRenew
	case "events_api":
		var payload struct{ Event message }
		if json.Unmarshal(e.Payload, &payload) == nil && payload.Event.written() {
			if m := payload.Event; m.User != me.UserID && (m.BotID == "" || m.BotID != me.BotID) {
				return take(a.incoming(ctx, m))
			}
		}
	case "interactive":
		var press struct {
			User, Channel struct{ ID, Name string }
			Message       struct{ TS string }
			Actions       []struct {
				Value string
				TS    string `json:"action_ts"`
			}
		}
		if json.Unmarshal(e.Payload, &press) == nil && len(press.Actions) > 0 {
			return take(channels.Incoming{
				ID: press.Actions[0].TS, Chat: press.Channel.ID, Sender: press.User.ID, SenderName: press.User.Name,
				Direct: strings.HasPrefix(press.Channel.ID, "D"), Pressed: press.Actions[0].Value, On: press.Message.TS,
			})
		}
	case "slash_commands":
		var c command
		if json.Unmarshal(e.Payload, &c) == nil {
			return a.command(ctx, c, e.arrived, take)
		}
	}
	return nil
}

type command struct {
	User string `json:"user_id"`
	Name string `json:"user_name"`
	Text string
}

// command passes on "/her stop" as "/stop". It can be typed in any chat, and counts as said in the sender's direct one.
func (a *adapter) command(ctx context.Context, c command, at time.Time, take func(channels.Incoming) error) error {
	var chat *slack.Channel
	err := botToken().call(ctx, func(ctx context.Context) (err error) {
		chat, _, _, err = a.web.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{c.User}})
		return err
	})
	if errors.Is(err, channels.ErrUndeliverable) || err == nil && chat == nil {
		return nil // the bot may not talk to this account
	}
	if err != nil {
		return err
	}
	// A command has no time stamp and is never delivered again. One of Slack's form lets Missed go on from it.
	return take(channels.Incoming{
		ID: a.IDAt(at), Chat: chat.ID, Sender: c.User, SenderName: c.Name, Direct: true,
		Text: "/" + cmp.Or(strings.TrimPrefix(strings.TrimSpace(readable(c.Text)), "/"), "help"),
	})
}
