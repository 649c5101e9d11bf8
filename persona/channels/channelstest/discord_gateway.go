package channelstest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The intents.
const discordGroups, discordDirect, discordPrivileged = 1 << 9, 1 << 12, 1<<1 | 1<<8 | 1<<15

type discordEvent struct {
	name   string
	intent int // that a session needs for it, if any
	data   map[string]any
}

type discordSession struct {
	id      string
	intents int
	socket  *hostedSocket
	frames  []any // all that it was sent, by sequence number less one
}

func (s *discordSession) send(name string, data any) {
	frame := map[string]any{"op": 0, "s": len(s.frames) + 1, "t": name, "d": data}
	s.frames = append(s.frames, frame)
	s.socket.push(frame)
}

func (d *DiscordService) dispatch(event discordEvent) {
	for _, session := range d.sessions {
		if session.intents&event.intent == event.intent {
			session.send(event.name, event.data)
		}
	}
}

func (d *DiscordService) gatewayBot(*http.Request) (int, any) {
	return 200, map[string]any{"url": d.socketURL("/gateway"), "shards": 1,
		"session_start_limit": map[string]any{"total": 1000, "remaining": d.starts, "reset_after": time.Hour.Milliseconds(), "max_concurrency": 1}}
}

func (d *DiscordService) gateway(w http.ResponseWriter, r *http.Request) {
	d.serve(w, r, func(s *hostedSocket) {
		if r.FormValue("v") != "10" || r.FormValue("encoding") != "json" {
			s.end(4012)
		}
		s.push(map[string]any{"op": 10, "s": nil, "t": nil, "d": map[string]any{"heartbeat_interval": 41250}})
	}, func(s *hostedSocket, data []byte) {
		var frame struct {
			Op int
			D  json.RawMessage
		}
		var login struct {
			Token        string
			Intents, Seq int
			Session      string `json:"session_id"`
			Properties   map[string]string
		}
		err := json.Unmarshal(data, &frame)
		switch {
		case err == nil && frame.Op == 1:
			s.push(map[string]any{"op": 11})
		case err != nil || json.Unmarshal(frame.D, &login) != nil || frame.Op != 6 && (frame.Op != 2 || login.Properties == nil):
			d.fault("the gateway cannot read a frame with op %d", frame.Op)
			s.end(4002)
		case d.revoked || login.Token != d.Token():
			s.end(4004)
		case frame.Op == 2:
			d.identify(s, login.Intents)
		case r.URL.Path != "/resume/":
			d.fault("a session was resumed elsewhere than at its resume_gateway_url")
			s.push(map[string]any{"op": 9, "d": false})
		default:
			d.resume(s, login.Session, login.Seq)
		}
	})
}

func (d *DiscordService) identify(s *hostedSocket, intents int) {
	switch d.starts--; {
	case d.starts < 0:
		d.fault("the bot identified so often that its token was reset")
		d.revoked = true
		s.end(4004)
	case d.refusal != 0:
		s.end(d.refusal)
	case intents&discordPrivileged != 0:
		s.end(4014)
	default:
		session := &discordSession{id: d.nextID(), intents: intents, socket: s}
		d.sessions = append(d.sessions, session)
		session.send("READY", map[string]any{"v": 10, "session_id": session.id, "resume_gateway_url": d.socketURL("/resume"), "user": discordSelf()})
	}
}

func (d *DiscordService) resume(s *hostedSocket, id string, seq int) {
	i := slices.IndexFunc(d.sessions, func(session *discordSession) bool { return session.id == id })
	if i < 0 {
		s.push(map[string]any{"op": 9, "d": false})
		return
	}
	session := d.sessions[i]
	if seq < 0 || seq > len(session.frames) {
		s.end(4007)
		return
	}
	session.socket = s
	for _, frame := range session.frames[seq:] {
		s.push(frame)
	}
	session.send("RESUMED", nil)
}

func (d *DiscordService) Say(said Said) {
	d.locked(func() {
		post := &hostedPost{id: d.nextID(), chat: d.chat(said.Account)}
		post.wire = map[string]any{"id": post.id, "type": 0, "author": d.user(said.Account, said.Bot), "content": said.Text}
		d.last = discordEvent{"MESSAGE_CREATE", discordDirect, post.wire}
		if said.Group {
			post.chat, d.last.intent = d.chat("group"), discordGroups
			post.wire["guild_id"], post.wire["content"] = discordGuild, "<@"+discordBot+"> "+said.Text
		}
		post.wire["channel_id"] = post.chat
		if file := said.File; file != nil {
			post.wire["attachments"] = []any{map[string]any{"id": d.nextID(), "filename": file.Name, "content_type": file.Type, "size": len(file.Data),
				"url": d.server.URL + "/attachments/" + strconv.Itoa(len(d.files)) + "?hm=signed"}}
			d.files = append(d.files, file)
			if file.Voice {
				post.wire["flags"] = 8192
			}
		}
		d.posts = append(d.posts, post)
		d.dispatch(d.last)
	})
}

func (d *DiscordService) Redeliver() { d.locked(func() { d.dispatch(d.last) }) }

func (d *DiscordService) Press(account, label string) {
	d.locked(func() {
		if post := d.button(d.chat(account), label); post != nil {
			d.interact(account, "press", map[string]any{"type": 3, "message": post.wire, "data": map[string]any{"component_type": 2, "custom_id": post.values[label]}})
		}
	})
}

// Choose has an account pick a command from the menu, as in "/stop now".
func (d *DiscordService) Choose(account, command string) {
	d.locked(func() {
		name, text, _ := strings.Cut(strings.TrimPrefix(command, "/"), " ")
		if !slices.Contains(d.commands, name) {
			d.fault("the menu has no command %q", name)
			return
		}
		data := map[string]any{"type": 1, "name": name}
		if text != "" {
			data["options"] = []any{map[string]any{"type": 3, "name": "text", "value": text}}
		}
		d.interact(account, "command", map[string]any{"type": 2, "data": data})
	})
}

func (d *DiscordService) interact(account, kind string, data map[string]any) {
	id := d.nextID()
	data["id"], data["token"], data["context"] = id, fmt.Sprint(kind, id), 1
	data["channel_id"], data["user"] = d.chat(account), d.user(account, false)
	d.unanswered[id] = time.Now()
	d.last = discordEvent{"INTERACTION_CREATE", 0, data}
	d.dispatch(d.last)
}

func (d *DiscordService) Revoke() {
	d.locked(func() {
		d.revoked, d.sessions = true, nil
		for _, s := range d.sockets {
			s.end(4004)
		}
	})
}

// Refuse has the gateway close on each identify with that code, such as 4014 for an intent; 0 ends that.
func (d *DiscordService) Refuse(code int) { d.locked(func() { d.refusal = code }) }

// Renew asks each connection to reconnect and resume.
func (d *DiscordService) Renew() {
	d.locked(func() {
		for _, s := range d.sockets {
			s.push(map[string]any{"op": 7, "d": nil})
			s.silent = true
		}
	})
}

// Strand takes down the address at which sessions are resumed. New ones can still begin.
func (d *DiscordService) Strand() { d.stranded.Store(true) }

// Expire ends every session, as when the bot has been away for long.
func (d *DiscordService) Expire() { d.locked(func() { d.sessions = nil }) }

// Spend uses up so many of the day's identifies, and returns how many are left.
func (d *DiscordService) Spend(identifies int) (left int) {
	d.locked(func() { d.starts -= identifies; left = d.starts })
	return left
}
