package channelstest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf16"
)

const discordBot, discordApplication, discordGuild = "900000000000000001", "900000000000000002", "900000000000000003"

// DiscordService is Discord's REST API, file store and gateway. What is said while the
// bot has no session is only in the chat's history, and a group needs its own intent.
type DiscordService struct {
	hosted
	marks      *regexp.Regexp
	lastID     int64
	nonces     map[string]*hostedPost
	commands   []string
	unanswered map[string]time.Time // interactions, by id
	sessions   []*discordSession
	last       discordEvent
	starts     int // identifies left for today
	refusal    int // the code with which the gateway closes on an identify
	stranded   atomic.Bool
}

// Discord starts a *DiscordService.
func Discord() Service {
	d := &DiscordService{lastID: 1300000000000000000, starts: 1000, nonces: map[string]*hostedPost{}, unanswered: map[string]time.Time{}}
	const inner = `(?P<nested>(?:\\.|[^\\\n])+?)`
	d.marks = regexp.MustCompile("(?m)\\\\([^\\w\\s]|_)|```(?:[\\w+#.-]*\n)?((?s:.*?))\n?```|`` ?(.+?) ?``|`([^`]+)`|" +
		`\[` + inner + `\]\(<?https?://[^\s)]+\)|<(https?://[^\s>]+)>|(https?://[^\s<]+)|\*\*\*` + inner + `\*\*\*|\*\*` + inner + `\*\*|\*` + inner + `\*|\b_` + inner + `_\b|~~` + inner + `~~|^#{1,3} |^> `)
	mux := http.NewServeMux()
	for route, handle := range map[string]func(*http.Request) (int, any){
		"GET /users/@me":                           func(*http.Request) (int, any) { return 200, discordSelf() },
		"GET /applications/@me":                    func(*http.Request) (int, any) { return 200, map[string]any{"id": discordApplication} },
		"GET /gateway/bot":                         d.gatewayBot,
		"PUT /applications/{application}/commands": d.register,
		"GET /channels/{chat}/messages":            d.history,
		"POST /channels/{chat}/messages":           d.post,
		"PATCH /channels/{chat}/messages/{id}":     d.post,
		"POST /channels/{chat}/typing":             func(*http.Request) (int, any) { d.typed++; return 204, nil },
		"POST /interactions/{id}/{token}/callback": d.callback,
	} {
		mux.HandleFunc(strings.Replace(route, " ", " /api/v10", 1), d.rest(handle))
	}
	mux.HandleFunc("GET /attachments/{n}", d.attachment)
	mux.HandleFunc("GET /gateway/", d.gateway)
	mux.HandleFunc("GET /resume/", func(w http.ResponseWriter, r *http.Request) {
		if d.stranded.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		d.gateway(w, r)
	})
	d.server = httptest.NewServer(mux)
	return d
}

func (d *DiscordService) URL() string { return d.server.URL + "/api/v10" }
func (d *DiscordService) Token() string {
	return "OTAwMDAwMDAwMDAwMDAwMDAx.Gfake0.only-the-local-stand-in-takes-this"
}

func discordSelf() map[string]any {
	return map[string]any{"id": discordBot, "username": "her_bot", "bot": true}
}

// nextID is a snowflake, whose upper bits are the milliseconds since 2015.
func (d *DiscordService) nextID() string {
	d.lastID = max(d.lastID, time.Since(time.Date(2015, 1, 1, 0, 0, 0, 0, time.UTC)).Milliseconds()<<22) + 1
	return strconv.FormatInt(d.lastID, 10)
}

func (d *DiscordService) chat(account string) string {
	return fmt.Sprintf("8%017d", d.number(account))
}

func (d *DiscordService) user(account string, bot bool) map[string]any {
	return map[string]any{"id": fmt.Sprintf("7%017d", d.number(account)), "username": account, "bot": bot}
}

func (d *DiscordService) Shown(account string) (shown []Shown) {
	d.locked(func() { shown = d.shown(d.chat(account)) })
	return shown
}

func discordError(status, code int, message string) (int, any) {
	return status, map[string]any{"code": code, "message": message}
}

func (d *DiscordService) invalid(format string, args ...any) (int, any) {
	d.fault(format, args...)
	return discordError(400, 50035, "Invalid Form Body")
}

func (d *DiscordService) rest(handle func(*http.Request) (int, any)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		d.mu.Lock()
		defer d.mu.Unlock()
		var status int
		var answer any
		switch chat := r.PathValue("chat"); {
		case !strings.HasPrefix(r.UserAgent(), "DiscordBot ("):
			status, answer = d.invalid("Discord blocks the user agent %q", r.UserAgent())
		case d.revoked || r.Header.Get("Authorization") != "Bot "+d.Token():
			status, answer = discordError(401, 0, "401: Unauthorized")
		case chat != "" && !slices.ContainsFunc(d.accounts, func(account string) bool { return d.chat(account) == chat }):
			status, answer = discordError(404, 10003, "Unknown Channel")
		default:
			status, answer = handle(r)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func (d *DiscordService) register(r *http.Request) (int, any) {
	var commands []struct{ Name, Description string }
	if json.NewDecoder(r.Body).Decode(&commands) != nil || r.PathValue("application") != discordApplication {
		return d.invalid("the commands are no list, or are another application's")
	}
	d.commands = nil
	name := regexp.MustCompile(`^[-_a-z0-9]{1,32}$`)
	for _, command := range commands {
		if n := len([]rune(command.Description)); !name.MatchString(command.Name) || n == 0 || n > 100 {
			return d.invalid("the command %q has a bad name or description", command.Name)
		}
		d.commands = append(d.commands, command.Name)
	}
	return 200, commands
}

func (d *DiscordService) history(r *http.Request) (int, any) {
	after, err := strconv.ParseInt(r.FormValue("after"), 10, 64)
	limit, _ := strconv.Atoi(cmp.Or(r.FormValue("limit"), "50"))
	if err != nil || limit < 1 || limit > 100 {
		return d.invalid("history was asked for with %s", r.URL.RawQuery)
	}
	page := []any{}
	for _, post := range d.posts {
		if id, _ := strconv.ParseInt(post.id, 10, 64); post.chat == r.PathValue("chat") && id > after && len(page) < limit {
			page = append(page, post.wire)
		}
	}
	slices.Reverse(page)
	return 200, page
}

type discordDraft struct {
	Content, Nonce string
	Flags          int
	Enforce        bool                      `json:"enforce_nonce"`
	Mentions       *struct{ Parse []string } `json:"allowed_mentions"`
	Components     *[]struct {
		Type       int
		Components []struct {
			Type, Style int
			Label       string
			Value       string `json:"custom_id"`
		}
	}
	Attachments []struct {
		Seconds  float64 `json:"duration_secs"`
		Waveform []byte
	}
	file *File
}

func readDiscordDraft(r *http.Request) (draft discordDraft, err error) {
	if r.Header.Get("Content-Type") == "application/json" {
		return draft, json.NewDecoder(r.Body).Decode(&draft)
	}
	part, header, err := r.FormFile("files[0]")
	if err != nil {
		return draft, err
	}
	draft.file = &File{Name: header.Filename, Type: header.Header.Get("Content-Type")}
	if draft.file.Data, err = io.ReadAll(part); err != nil {
		return draft, err
	}
	err = json.Unmarshal([]byte(r.FormValue("payload_json")), &draft)
	draft.file.Voice = draft.Flags&8192 != 0
	return draft, err
}

// flaw says what Discord would refuse, or would preview or ping.
func (m discordDraft) flaw() string {
	voice := m.Flags&8192 != 0
	switch {
	case len(utf16.Encode([]rune(m.Content))) > 2000:
		return "has more than 2,000 characters"
	case strings.TrimSpace(m.Content) == "" && m.file == nil:
		return "is empty"
	case len(m.Nonce) > 25:
		return "has a nonce of more than 25 characters"
	case m.Mentions == nil || len(m.Mentions.Parse) > 0:
		return "allows mentions"
	case m.Flags&4 == 0 && !voice:
		return "allows link previews"
	case voice && (m.Content != "" || m.file == nil || !strings.HasPrefix(m.file.Type, "audio/") || len(m.Attachments) != 1 ||
		m.Attachments[0].Seconds <= 0 || len(m.Attachments[0].Waveform) == 0 || len(m.Attachments[0].Waveform) > 256):
		return "is a voice message with text, or without sound, length or waveform"
	case m.Components == nil:
		return ""
	}
	seen := map[string]bool{"": true}
	for i, row := range *m.Components {
		if i >= 5 || row.Type != 1 || len(row.Components) == 0 || len(row.Components) > 5 {
			return "has a bad row of buttons"
		}
		for _, b := range row.Components {
			if b.Type != 2 || b.Style < 1 || b.Style > 4 || b.Label == "" || len([]rune(b.Label)) > 80 || len(b.Value) > 100 || seen[b.Value] {
				return "has a bad button"
			}
			seen[b.Value] = true
		}
	}
	return ""
}

// post creates a message or edits one.
func (d *DiscordService) post(r *http.Request) (int, any) {
	draft, err := readDiscordDraft(r)
	switch {
	case err != nil:
		return discordError(400, 50109, "The request body contains invalid JSON.")
	case draft.flaw() != "":
		return d.invalid("the message %.40q %s", draft.Content, draft.flaw())
	case draft.file != nil && len(draft.file.Data) > 20<<20:
		return discordError(413, 40005, "Request entity too large")
	case d.fails():
		if wait := d.failure.RetryAfter; wait > 0 {
			return 429, map[string]any{"message": "You are being rate limited.", "retry_after": wait.Seconds(), "global": false}
		}
		return discordError(500, 0, "500: Internal Server Error")
	case draft.Enforce && d.nonces[draft.Nonce] != nil:
		return 200, d.nonces[draft.Nonce].wire
	}
	chat, event := r.PathValue("chat"), "MESSAGE_UPDATE"
	post := d.mine(chat, r.PathValue("id"))
	switch {
	case r.Method == http.MethodPost:
		post, event = &hostedPost{id: d.nextID(), chat: chat, mine: true, Shown: Shown{File: draft.file}}, "MESSAGE_CREATE"
		d.posts, d.nonces[draft.Nonce] = append(d.posts, post), post
	case post == nil:
		return discordError(404, 10008, "Unknown Message")
	default:
		post.Edits++
	}
	post.Raw, post.Text, post.Time = draft.Content, unmark(d.marks, draft.Content), time.Now()
	if draft.Components != nil {
		post.Buttons, post.values = nil, map[string]string{}
		for _, row := range *draft.Components {
			for _, b := range row.Components {
				post.Buttons, post.values[b.Label] = append(post.Buttons, b.Label), b.Value
			}
		}
	}
	post.wire = map[string]any{"id": post.id, "channel_id": chat, "type": 0, "author": discordSelf(), "content": post.Raw}
	d.dispatch(discordEvent{event, discordDirect, post.wire})
	return 200, post.wire
}

func (d *DiscordService) callback(r *http.Request) (int, any) {
	var response struct {
		Type int
		Data discordDraft
	}
	id, token := r.PathValue("id"), r.PathValue("token")
	if _, open := d.unanswered[id]; !open {
		return discordError(400, 40060, "Interaction has already been acknowledged.")
	}
	err := json.NewDecoder(r.Body).Decode(&response)
	if right := response.Type == 6 && token == "press"+id || response.Type == 4 && response.Data.flaw() == ""; err != nil || !right {
		return d.invalid("an interaction got an answer of type %d that does not suit it", response.Type)
	}
	if time.Since(d.unanswered[id]) > 3*time.Second {
		return discordError(404, 10062, "Unknown interaction")
	}
	delete(d.unanswered, id)
	return 204, nil
}

// Unanswered returns how many presses and commands have had no answer in time.
func (d *DiscordService) Unanswered() (n int) {
	d.locked(func() { n = len(d.unanswered) })
	return n
}

func (d *DiscordService) attachment(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.Header.Get("Authorization") != "" {
		d.fault("the token was sent to the file store")
	}
	n, err := strconv.Atoi(r.PathValue("n"))
	if err != nil || n < 0 || n >= len(d.files) || r.FormValue("hm") != "signed" {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(d.files[n].Data)
}
