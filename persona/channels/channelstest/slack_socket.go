package channelstest

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gorilla/websocket"
)

func (s *SlackService) ticket(*http.Request) slackAnswer {
	ticket := s.stamp()
	s.tickets[ticket] = true
	return slackAnswer{"url": s.socketURL("/link/?ticket=" + ticket)}
}

func (s *SlackService) socket(w http.ResponseWriter, r *http.Request) {
	s.serve(w, r, func(socket *hostedSocket) {
		if ticket := r.FormValue("ticket"); s.tickets[ticket] && len(s.sockets) <= 10 {
			delete(s.tickets, ticket)
		} else {
			s.fault("a socket's address was used twice, or more than ten are open")
			socket.end(websocket.ClosePolicyViolation)
		}
		socket.push(slackAnswer{"type": "hello", "num_connections": len(s.sockets), "connection_info": slackAnswer{"app_id": "A0HER"}})
		s.pending = slices.DeleteFunc(s.pending, func(envelope map[string]any) bool { return envelope["type"] != "events_api" })
		for _, envelope := range s.pending {
			envelope["retry_attempt"], envelope["retry_reason"] = 1, "timeout"
			socket.push(envelope)
		}
	}, func(_ *hostedSocket, data []byte) {
		var ack struct {
			ID string `json:"envelope_id"`
		}
		if json.Unmarshal(data, &ack) != nil || ack.ID == "" {
			s.fault("the frame %.80q acknowledges no envelope", data)
		}
		s.pending = slices.DeleteFunc(s.pending, func(envelope map[string]any) bool { return envelope["envelope_id"] == ack.ID })
	})
}

// deliver sends an envelope down one socket of those that are open. Only events are ever tried again.
func (s *SlackService) deliver(envelope slackAnswer) slackAnswer {
	envelope["envelope_id"] = "envelope-" + s.stamp()
	s.pending = append(s.pending, envelope)
	if len(s.sockets) > 0 {
		s.sockets[len(s.sockets)-1].push(envelope)
	}
	return envelope
}

func (s *SlackService) event(chat string, wire slackAnswer) slackAnswer {
	event := maps.Clone(wire)
	if event["channel"], event["channel_type"] = chat, "im"; chat[0] == 'C' {
		event["channel_type"] = "channel"
	}
	return s.deliver(slackAnswer{"type": "events_api", "retry_attempt": 0, "payload": slackAnswer{"type": "event_callback", "event_id": "Ev" + s.stamp(), "event": event}})
}

// Say sends a command with the space before it that a person must type.
func (s *SlackService) Say(said Said) {
	s.locked(func() {
		text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(said.Text)
		if text = regexp.MustCompile(`https?://[^\s|]+`).ReplaceAllString(text, "<$0>"); strings.HasPrefix(text, "/") {
			text = " " + text
		}
		post := &hostedPost{id: s.stamp(), chat: s.chat(said.Account)}
		if said.Group {
			post.chat, text = s.chat("group"), "<@U0HER> "+text
		}
		post.wire = slackAnswer{"type": "message", "ts": post.id, "user": s.user(said.Account), "text": text}
		if said.Bot {
			post.wire["bot_id"] = "B" + s.user(said.Account)
		}
		if said.File != nil {
			file := slackAnswer{"name": said.File.Name, "mimetype": said.File.Type, "size": len(said.File.Data), "url_private": s.server.URL + "/files-pri/" + strconv.Itoa(len(s.files))}
			if s.files = append(s.files, said.File); said.File.Voice {
				file["subtype"] = "slack_audio"
			}
			post.wire["subtype"], post.wire["files"] = "file_share", []any{file}
		}
		s.posts = append(s.posts, post)
		s.last = s.event(post.chat, post.wire)
	})
}

func (s *SlackService) Redeliver() {
	s.locked(func() {
		again := maps.Clone(s.last)
		again["retry_attempt"], again["retry_reason"] = 1, "timeout"
		s.deliver(again)
	})
}

func (s *SlackService) Press(account, label string) {
	s.locked(func() {
		if post := s.button(s.chat(account), label); post != nil {
			s.last = s.deliver(slackAnswer{"type": "interactive", "payload": slackAnswer{
				"type": "block_actions", "user": slackAnswer{"id": s.user(account), "name": account},
				"channel": slackAnswer{"id": post.chat, "name": "directmessage"}, "message": post.wire,
				"actions": []any{slackAnswer{"type": "button", "value": post.values[label], "action_ts": s.stamp()}},
			}})
		}
	})
}

// Command has an account type the app's own command, with text after it, in the group.
func (s *SlackService) Command(account, text string) {
	s.locked(func() {
		s.deliver(slackAnswer{"type": "slash_commands", "payload": slackAnswer{
			"command": "/her", "text": text, "user_id": s.user(account), "user_name": account, "channel_id": s.chat("group"),
		}})
	})
}

func (s *SlackService) Revoke() {
	s.locked(func() {
		s.revoked = true
		for _, socket := range s.sockets {
			socket.end(websocket.CloseNormalClosure)
		}
	})
}

// Disconnect ends each connection for a reason, such as "refresh_requested" or "link_disabled".
func (s *SlackService) Disconnect(reason string) {
	s.locked(func() {
		for _, socket := range s.sockets {
			socket.push(slackAnswer{"type": "disconnect", "reason": reason})
			socket.silent = true
		}
	})
}

// Expire gives up on the events that were not acknowledged, as Slack does after five minutes.
func (s *SlackService) Expire() { s.locked(func() { s.pending = nil }) }

// Unacknowledged returns how many envelopes have had no answer.
func (s *SlackService) Unacknowledged() (n int) {
	s.locked(func() { n = len(s.pending) })
	return n
}
