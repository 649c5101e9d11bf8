package channelstest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // photos are measured
	_ "image/png"
	"io"
	"math"
	"mime"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// telegramRefusal is an answer that is not ok.
type telegramRefusal struct {
	code        int
	description string
	retryAfter  int
}

// bad refuses what a bot could have known better than to ask.
func (s *TelegramServer) bad(description string) telegramRefusal {
	s.malformed = append(s.malformed, errors.New(description))
	return telegramRefusal{code: 400, description: "Bad Request: " + description}
}

func (s *TelegramServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseMultipartForm(64 << 20); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	result := s.answer(r)
	s.mu.Unlock()
	switch result := result.(type) {
	case []byte:
		_, _ = w.Write(result)
	case telegramRefusal:
		answer := telegramObject{"ok": false, "error_code": result.code, "description": result.description}
		if result.retryAfter > 0 {
			answer["parameters"] = telegramObject{"retry_after": result.retryAfter}
		}
		w.WriteHeader(result.code)
		_ = json.NewEncoder(w).Encode(answer)
	default:
		_ = json.NewEncoder(w).Encode(telegramObject{"ok": true, "result": result})
	}
}

func (s *TelegramServer) answer(r *http.Request) any {
	rest, download := strings.CutPrefix(r.URL.Path, "/file")
	token, method, _ := strings.Cut(strings.TrimPrefix(rest, "/bot"), "/")
	if token != telegramToken || s.revoked {
		return telegramRefusal{code: 401, description: "Unauthorized"}
	}
	if data, ok := s.files[path.Base(method)]; ok && download {
		return data
	}
	switch method {
	case "getMe":
		return telegramMe()
	case "getUpdates":
		return s.getUpdates(r)
	case "setMyCommands":
		return s.setMyCommands(r)
	case "getFile":
		id := r.FormValue("file_id")
		if data, ok := s.files[id]; !ok {
			return s.bad("invalid file_id")
		} else if len(data) > 20<<20 {
			return telegramRefusal{code: 400, description: "Bad Request: file is too big"}
		}
		return telegramObject{"file_id": id, "file_unique_id": id, "file_path": "documents/" + id}
	case "answerCallbackQuery":
		if !s.presses[r.FormValue("callback_query_id")] {
			return telegramRefusal{code: 400, description: "Bad Request: query is too old and response timeout expired or query ID is invalid"}
		}
		delete(s.presses, r.FormValue("callback_query_id"))
		return true
	case "sendChatAction", "sendMessage", "editMessageText", "sendPhoto", "sendVoice", "sendAudio", "sendDocument":
		return s.write(method, r)
	}
	return telegramRefusal{code: 404, description: "Not Found"}
}

// getUpdates gives up the lock while it waits. A newer poll ends an older one.
func (s *TelegramServer) getUpdates(r *http.Request) any {
	offset, _ := strconv.ParseInt(r.FormValue("offset"), 10, 64)
	seconds, _ := strconv.Atoi(r.FormValue("timeout"))
	if _, known := s.polling[r.RemoteAddr]; !known {
		s.polling[r.RemoteAddr] = false
	}
	if !s.polling[r.RemoteAddr] {
		if allowed := r.FormValue("allowed_updates"); allowed != "" && json.Unmarshal([]byte(allowed), &s.allowed) != nil {
			return s.bad("can't parse allowed_updates")
		}
		s.polls++
		s.wake()
	}
	mine, timeout := s.polls, time.After(time.Duration(seconds)*time.Second)
	for over, gone := false, false; !gone; {
		if !s.polling[r.RemoteAddr] && mine == s.polls {
			s.updates = slices.DeleteFunc(s.updates, func(u telegramObject) bool { return u["update_id"].(int64) < offset })
		}
		switch {
		case s.polling[r.RemoteAddr]:
		case s.revoked:
			return telegramRefusal{code: 401, description: "Unauthorized"}
		case s.webhook:
			return telegramRefusal{code: 409, description: "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first"}
		case mine != s.polls:
			return telegramRefusal{code: 409, description: "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running"}
		case over || len(s.updates) > 0:
			return append([]telegramObject{}, s.updates[:min(len(s.updates), 100)]...)
		}
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-timeout:
			over = true
		case <-r.Context().Done():
			gone = true
		case <-s.closed:
			gone = true
		}
		s.mu.Lock()
	}
	delete(s.polling, r.RemoteAddr)
	return telegramRefusal{code: 502, description: "Bad Gateway"}
}

func (s *TelegramServer) setMyCommands(r *http.Request) any {
	var commands []struct{ Command, Description string }
	if json.Unmarshal([]byte(r.FormValue("commands")), &commands) != nil || len(commands) > 100 {
		return s.bad("BOT_COMMANDS_TOO_MUCH")
	}
	var menu []string
	valid := regexp.MustCompile(`^[a-z0-9_]{1,32}$`)
	for _, c := range commands {
		if !valid.MatchString(c.Command) || c.Description == "" || utf8.RuneCountInString(c.Description) > 256 {
			return s.bad("BOT_COMMAND_INVALID")
		}
		menu = append(menu, c.Command)
	}
	s.menu = menu
	return true
}

func (s *TelegramServer) write(method string, r *http.Request) any {
	chat, _ := strconv.ParseInt(r.FormValue("chat_id"), 10, 64)
	switch {
	case s.chats[chat] == nil:
		return s.bad("chat not found")
	case s.blocked[chat]:
		return telegramRefusal{code: 403, description: "Forbidden: bot was blocked by the user"}
	case method == "sendChatAction" && r.FormValue("action") != "typing":
		return s.bad("wrong parameter action in request")
	case method == "sendChatAction":
		s.typed++
		return true
	case method == "sendVoice" && s.noVoice:
		return telegramRefusal{code: 400, description: "Bad Request: VOICE_MESSAGES_FORBIDDEN"}
	}
	if refusal, failed := s.fail(r.FormValue("parse_mode") != ""); failed {
		return refusal
	}
	m := &telegramMessage{Shown: Shown{Time: time.Now()}, method: method}
	read := m.readFile
	if method == "sendMessage" || method == "editMessageText" {
		read = m.readText
		var preview struct {
			Off bool `json:"is_disabled"`
		}
		if json.Unmarshal([]byte(r.FormValue("link_preview_options")), &preview) != nil || !preview.Off {
			s.malformed = append(s.malformed, errors.New(method+" leaves link previews on"))
		}
	}
	if err := cmp.Or(read(r), m.readButtons(r)); err != nil {
		return s.bad(err.Error())
	}
	if method != "editMessageText" {
		m.id = s.next()
		s.chats[chat] = append(s.chats[chat], m)
		return m.object(chat)
	}
	for _, old := range s.chats[chat] {
		switch {
		case strconv.Itoa(old.id) != r.FormValue("message_id"):
			continue
		case old.File != nil:
			return s.bad("there is no text in the message to edit")
		case old.Raw == m.Raw && old.Text == m.Text && slices.Equal(old.Buttons, m.Buttons) && slices.Equal(old.values, m.values):
			return telegramRefusal{code: 400, description: "Bad Request: message is not modified: specified new message content and reply markup are exactly the same as a current content and reply markup of the message"}
		}
		m.Edits = old.Edits + 1
		old.Shown, old.values = m.Shown, m.values
		return old.object(chat)
	}
	return telegramRefusal{code: 400, description: "Bad Request: message to edit not found"}
}

func (s *TelegramServer) fail(formatted bool) (telegramRefusal, bool) {
	f := &s.failure
	if f.After > 0 {
		f.After--
		return telegramRefusal{}, false
	}
	if f.Times == 0 || f.Markup && !formatted {
		return telegramRefusal{}, false
	}
	f.Times--
	switch seconds := int(math.Ceil(f.RetryAfter.Seconds())); {
	case f.Markup:
		return telegramRefusal{code: 400, description: "Bad Request: can't parse entities: Unexpected end tag at byte offset 0"}, true
	case seconds > 0:
		return telegramRefusal{429, fmt.Sprint("Too Many Requests: retry after ", seconds), seconds}, true
	}
	return telegramRefusal{code: 500, description: "Internal Server Error"}, true
}

func (m *telegramMessage) readText(r *http.Request) (err error) {
	m.Raw = r.FormValue("text")
	switch m.Text = m.Raw; r.FormValue("parse_mode") {
	case "":
	case "HTML":
		if m.Text, err = TelegramText(m.Raw); err != nil {
			return fmt.Errorf("can't parse entities: %w", err)
		}
	default:
		return errors.New("unsupported parse_mode")
	}
	switch m.Text = strings.TrimSpace(m.Text); {
	case !utf8.ValidString(m.Raw):
		return errors.New("strings must be encoded in UTF-8")
	case m.Text == "":
		return errors.New("message text is empty")
	case len(utf16.Encode([]rune(m.Text))) > 4096:
		return errors.New("message is too long")
	}
	return nil
}

func (m *telegramMessage) readButtons(r *http.Request) error {
	var keyboard struct {
		Rows [][]struct {
			Text string
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	}
	if given := r.FormValue("reply_markup"); given != "" && (json.Unmarshal([]byte(given), &keyboard) != nil || keyboard.Rows == nil) {
		return errors.New("can't parse reply keyboard markup JSON object")
	}
	for _, button := range slices.Concat(keyboard.Rows...) {
		if button.Text == "" || button.Data == "" || len(button.Data) > 64 {
			return errors.New("BUTTON_DATA_INVALID")
		}
		m.Buttons, m.values = append(m.Buttons, button.Text), append(m.values, button.Data)
	}
	return nil
}

func (m *telegramMessage) readFile(r *http.Request) error {
	kind := strings.ToLower(strings.TrimPrefix(m.method, "send"))
	part, header, err := r.FormFile(kind)
	if err != nil {
		return fmt.Errorf("there is no %s in the request", kind)
	}
	defer part.Close()
	data, err := io.ReadAll(part)
	size, _, unreadable := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil || len(data) == 0:
		return errors.New("file must be non-empty")
	case len(data) > 50<<20, kind == "photo" && len(data) > 10<<20:
		return errors.New("file is too big")
	case kind == "photo" && unreadable != nil:
		return errors.New("IMAGE_PROCESS_FAILED")
	case kind == "photo" && (size.Width+size.Height > 10_000 || size.Width > 20*size.Height || size.Height > 20*size.Width):
		return errors.New("PHOTO_INVALID_DIMENSIONS")
	case kind == "voice" && !bytes.HasPrefix(data, []byte("OggS")):
		return errors.New("a voice message must be Ogg")
	}
	media, _, _ := strings.Cut(cmp.Or(mime.TypeByExtension(path.Ext(header.Filename)), http.DetectContentType(data)), ";")
	m.File = &File{Name: header.Filename, Type: media, Voice: kind == "voice", Data: data}
	return nil
}
