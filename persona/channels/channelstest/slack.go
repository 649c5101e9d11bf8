package channelstest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

const (
	slackBotToken = "xoxb-1-2-only-the-local-stand-in-takes-this"
	slackAppToken = "xapp-1-A0HER-3-onlythelocalstandintakesthis"
)

// SlackService is Slack's Web API, file store and Socket Mode. An event that is not
// acknowledged comes again on the next connection, until Expire.
type SlackService struct {
	hosted
	marks, sequences *regexp.Regexp

	app      string
	withheld []string // scopes
	clock    int64    // microseconds
	tickets  map[string]bool
	uploads  map[string]*slackUpload
	pending  []map[string]any // envelopes
	last     map[string]any
}

type slackUpload struct {
	File
	length int
}

// slackAnswer is the fields of an answer. It has failed if one is "error".
type slackAnswer = map[string]any

// Slack starts a *SlackService.
func Slack() Service {
	s := &SlackService{app: "A0HER", tickets: map[string]bool{}, uploads: map[string]*slackUpload{}}
	s.marks = regexp.MustCompile("(?m)```\n?((?s:.*?))\n?```|`([^`\n]+)`|" +
		`\x{ad}(.)|<[^<>|]+\|(?P<nested>[^<>]*)>|<([^<>]+)>|\B\*(?P<nested>[^*\s][^*\n]*)\*\B|\b_(?P<nested>\S.*?)_\b|\B~(?P<nested>[^~\s][^~\n]*)~\B|^> ?`)
	s.sequences = regexp.MustCompile(`<[!@][^>]*>`)
	mux := http.NewServeMux()
	for method, is := range map[string]struct {
		scope  string
		handle func(*http.Request) slackAnswer
	}{
		"auth.test": {"", func(*http.Request) slackAnswer {
			return slackAnswer{"user": "her_bot", "user_id": "U0HER", "bot_id": "B0HER", "team_id": "T0"}
		}},
		"bots.info": {"users:read", func(*http.Request) slackAnswer {
			return slackAnswer{"bot": slackAnswer{"id": "B0HER", "app_id": s.app}}
		}},
		"users.info":                   {"users:read", s.userInfo},
		"apps.connections.open":        {"connections:write", s.ticket},
		"chat.postMessage":             {"chat:write", s.post},
		"chat.update":                  {"chat:write", s.post},
		"conversations.open":           {"im:write", s.openChat},
		"conversations.history":        {"im:history", s.history},
		"files.getUploadURLExternal":   {"files:write", s.beginUpload},
		"files.completeUploadExternal": {"files:write", s.completeUpload},
	} {
		mux.HandleFunc("/api/"+method, s.method(is.scope, is.handle))
	}
	mux.HandleFunc("POST /upload/{id}", s.upload)
	mux.HandleFunc("GET /files-pri/{n}", s.download)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Sign in</html>") })
	mux.HandleFunc("GET /link/", s.socket)
	s.server = httptest.NewServer(mux)
	return s
}

func (s *SlackService) URL() string   { return s.server.URL + "/api" }
func (s *SlackService) Token() string { return slackBotToken + " " + slackAppToken }

// Withhold takes a scope from the token that has it.
func (s *SlackService) Withhold(scope string) {
	s.locked(func() { s.withheld = append(s.withheld, scope) })
}

// Mismatch makes the bot token one of another app.
func (s *SlackService) Mismatch() { s.locked(func() { s.app = "A0OTHER" }) }

func (s *SlackService) stamp() string {
	s.clock = max(s.clock+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.clock/1e6, s.clock%1e6)
}

func (s *SlackService) user(account string) string { return fmt.Sprintf("U%08d", s.number(account)) }

func (s *SlackService) chat(account string) string {
	if account == "group" {
		return fmt.Sprintf("C%08d", s.number(account))
	}
	return fmt.Sprintf("D%08d", s.number(account))
}

// account returns whose user or chat id that is.
func (s *SlackService) account(id string) (string, bool) {
	for _, account := range s.accounts {
		if s.user(account) == id || s.chat(account) == id {
			return account, true
		}
	}
	return "", false
}

func (s *SlackService) Shown(account string) (shown []Shown) {
	s.locked(func() { shown = s.shown(s.chat(account)) })
	return shown
}

func (s *SlackService) method(scope string, handle func(*http.Request) slackAnswer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		token := cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.PostFormValue("token"))
		var answer slackAnswer
		switch {
		case token != slackBotToken && token != slackAppToken:
			answer = slackAnswer{"error": "invalid_auth"}
		case s.revoked:
			answer = slackAnswer{"error": "token_revoked"}
		case (token == slackAppToken) != (scope == "connections:write"):
			answer = slackAnswer{"error": "not_allowed_token_type"}
		case slices.Contains(s.withheld, scope):
			answer = slackAnswer{"error": "missing_scope", "needed": scope}
		default:
			answer = handle(r)
		}
		granted := []string{"chat:write", "commands", "files:read", "files:write", "im:history", "im:write", "users:read"}
		w.Header().Set("X-OAuth-Scopes", strings.Join(slices.DeleteFunc(granted, func(scope string) bool { return slices.Contains(s.withheld, scope) }), ","))
		w.Header().Set("Content-Type", "application/json")
		if answer["ok"] = answer["error"] == nil; answer["error"] == "ratelimited" {
			w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(s.failure.RetryAfter.Seconds())))
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func (s *SlackService) invalid(code, format string, args ...any) slackAnswer {
	s.fault(format, args...)
	return slackAnswer{"error": code}
}

// obstacle returns why nothing can be posted to a chat now, or nil.
func (s *SlackService) obstacle(chat string) slackAnswer {
	switch _, known := s.account(chat); {
	case !known:
		return slackAnswer{"error": "channel_not_found"}
	case !s.fails():
		return nil
	case s.failure.RetryAfter > 0:
		return slackAnswer{"error": "ratelimited"}
	default:
		return slackAnswer{"error": "internal_error"}
	}
}

func (s *SlackService) userInfo(r *http.Request) slackAnswer {
	if account, known := s.account(r.FormValue("user")); known {
		return slackAnswer{"user": slackAnswer{"id": r.FormValue("user"), "name": account, "real_name": account}}
	}
	return slackAnswer{"error": "user_not_found"}
}

func (s *SlackService) openChat(r *http.Request) slackAnswer {
	if account, known := s.account(r.FormValue("users")); known {
		return slackAnswer{"channel": slackAnswer{"id": s.chat(account)}}
	}
	return slackAnswer{"error": "user_not_found"}
}

// history gives the newest first, in pages that may be smaller than was asked for.
func (s *SlackService) history(r *http.Request) slackAnswer {
	oldest, before := r.FormValue("oldest"), r.FormValue("cursor")
	if _, err := strconv.ParseFloat(cmp.Or(oldest, "0"), 64); err != nil {
		return s.invalid("invalid_ts_oldest", "history was asked for after %q", oldest)
	}
	page, cursor := []any{}, ""
	for _, post := range slices.Backward(s.posts) {
		if post.chat != r.FormValue("channel") || post.id <= oldest || before != "" && post.id >= before {
			continue
		}
		if len(page) == 15 {
			return slackAnswer{"messages": page, "has_more": true, "response_metadata": slackAnswer{"next_cursor": cursor}}
		}
		page, cursor = append(page, post.wire), post.id
	}
	return slackAnswer{"messages": page, "has_more": false}
}

type slackText struct {
	Type, Text string
	Verbatim   bool
}

// post creates a message or edits one.
func (s *SlackService) post(r *http.Request) slackAnswer {
	chat, text, editing := r.FormValue("channel"), r.FormValue("text"), strings.HasSuffix(r.URL.Path, "update")
	var blocks []struct {
		Type     string
		Text     slackText
		Elements []struct {
			Text  slackText
			Value string
			ID    string `json:"action_id"`
		}
	}
	switch {
	case json.Unmarshal([]byte(cmp.Or(r.FormValue("blocks"), "[]")), &blocks) != nil:
		return s.invalid("invalid_blocks_format", "the blocks of %.40q are no list", text)
	case strings.TrimSpace(text) == "" && len(blocks) == 0:
		return s.invalid("no_text", "a message is empty")
	case len([]rune(text)) > 4000:
		return s.invalid("msg_too_long", "the message %.40q has more than 4,000 characters", text)
	case !editing && (r.FormValue("unfurl_links") != "false" || r.FormValue("unfurl_media") != "false"):
		s.fault("the message %.40q allows link previews", text)
	case editing && r.FormValue("parse") != "none":
		s.fault("the edit %.40q has its links escaped, for want of parse=none", text)
	}
	body, values, ids := slackText{Type: "mrkdwn", Text: text}, map[string]string{}, map[string]bool{}
	var labels []string
	for _, block := range blocks {
		if block.Type == "section" {
			if body = block.Text; body.Text == "" || len(utf16.Encode([]rune(body.Text))) > 3000 {
				return s.invalid("invalid_blocks", "the section %.40q is empty or has more than 3,000 characters", body.Text)
			}
			if body.Type == "mrkdwn" && !body.Verbatim {
				s.fault("the section %.40q lets a bare @here ping", body.Text)
			}
		}
		for _, b := range block.Elements {
			if n := len([]rune(b.Text.Text)); b.Text.Type != "plain_text" || n == 0 || n > 75 || ids[b.ID] {
				return s.invalid("invalid_blocks", "the button %q has a bad label or id", b.Text.Text)
			}
			labels, values[b.Text.Text], ids[b.ID] = append(labels, b.Text.Text), b.Value, true
		}
	}
	if ping := s.sequences.FindString(text + body.Text); ping != "" {
		s.fault("a message pings with %s", ping)
	}
	if failed := s.obstacle(chat); failed != nil {
		return failed
	}
	post := s.mine(chat, r.FormValue("ts"))
	switch {
	case !editing:
		post = s.add(chat, slackAnswer{"text": text})
	case post == nil:
		return slackAnswer{"error": "message_not_found"}
	default:
		post.Edits++
		s.event(chat, slackAnswer{"type": "message", "subtype": "message_changed", "ts": s.stamp(), "message": post.wire})
	}
	if post.Raw, post.Text, post.Time = body.Text, body.Text, time.Now(); body.Type == "mrkdwn" {
		post.Text = unmark(s.marks, body.Text)
	}
	post.Text = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(post.Text)
	if r.Form.Has("blocks") {
		post.Buttons, post.values = labels, values
	}
	return slackAnswer{"channel": chat, "ts": post.id}
}

// add posts as the bot, which hears of that like of any message.
func (s *SlackService) add(chat string, wire slackAnswer) *hostedPost {
	post := &hostedPost{id: s.stamp(), chat: chat, mine: true, wire: wire}
	wire["type"], wire["ts"], wire["user"], wire["bot_id"] = "message", post.id, "U0HER", "B0HER"
	s.posts = append(s.posts, post)
	s.event(chat, wire)
	return post
}

func (s *SlackService) beginUpload(r *http.Request) slackAnswer {
	length, _ := strconv.Atoi(r.FormValue("length"))
	if length <= 0 || r.FormValue("filename") == "" {
		return s.invalid("invalid_arguments", "an upload has no name or length")
	}
	id := "F" + s.stamp()
	s.uploads[id] = &slackUpload{File{Name: r.FormValue("filename")}, length}
	return slackAnswer{"file_id": id, "upload_url": s.server.URL + "/upload/" + id}
}

func (s *SlackService) upload(w http.ResponseWriter, r *http.Request) {
	var content io.Reader = r.Body
	if part, _, err := r.FormFile("file"); err == nil {
		content = part
	}
	data, err := io.ReadAll(content)
	s.locked(func() {
		upload := s.uploads[r.PathValue("id")]
		if err != nil || upload == nil {
			http.NotFound(w, r)
			return
		}
		upload.Data, upload.Type = data, http.DetectContentType(data)
		_, _ = fmt.Fprint(w, "OK - ", len(data))
	})
}

func (s *SlackService) completeUpload(r *http.Request) slackAnswer {
	var files []struct {
		ID string `json:"id"`
	}
	if json.Unmarshal([]byte(r.FormValue("files")), &files) != nil || len(files) != 1 {
		return s.invalid("invalid_arguments", "an upload was completed without its file")
	}
	upload, chat := s.uploads[files[0].ID], r.FormValue("channel_id")
	if upload == nil || len(upload.Data) != upload.length {
		return s.invalid("file_not_found", "an upload was completed twice, or is not of the length that was announced")
	}
	if failed := s.obstacle(chat); failed != nil {
		return failed
	}
	delete(s.uploads, files[0].ID)
	s.add(chat, slackAnswer{"subtype": "file_share", "files": files}).File = &upload.File
	return slackAnswer{"files": files}
}

func (s *SlackService) download(w http.ResponseWriter, r *http.Request) {
	s.locked(func() {
		switch n, err := strconv.Atoi(r.PathValue("n")); {
		case s.revoked || r.Header.Get("Authorization") != "Bearer "+slackBotToken || slices.Contains(s.withheld, "files:read"):
			http.Redirect(w, r, "/?redir="+r.URL.Path, http.StatusFound)
		case err != nil || n < 0 || n >= len(s.files):
			http.NotFound(w, r)
		default:
			_, _ = w.Write(s.files[n].Data)
		}
	})
}
