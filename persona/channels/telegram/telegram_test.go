package telegram_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"eternego/home/hometest"
	"eternego/persona/channels"
	"eternego/persona/channels/channelstest"
	"eternego/persona/channels/telegram"
)

// scene is a bot that its owner has written to.
type scene struct {
	*testing.T
	channels.Adapter
	service *channelstest.TelegramServer
	chat    string
}

func begin(t *testing.T) *scene {
	s := &scene{T: t, service: channelstest.Telegram().(*channelstest.TelegramServer)}
	t.Cleanup(func() {
		s.service.Close()
		if err := s.service.Malformed(); err != nil {
			t.Errorf("Telegram objected: %v", err)
		}
	})
	s.Adapter = open(t, s.service.URL(), s.service.Token(), 0)
	s.chat = s.hear(channelstest.Said{Text: "hello"}, nil).Chat
	return s
}

func open(t *testing.T, url, token string, silence time.Duration) channels.Adapter {
	t.Helper()
	adapter, err := telegram.Kind().Open(channels.Account{URL: url, Token: token, Silence: silence})
	if err != nil {
		t.Fatal(err)
	}
	return adapter
}

// waiting receives and confirms all that waits.
func (s *scene) waiting() (all []channels.Incoming) {
	s.Helper()
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	err := open(s.T, s.service.URL(), s.service.Token(), 999*time.Millisecond).Receive(ctx, func(in channels.Incoming) error {
		all = append(all, in)
		return nil
	}, func() {
		if updates, _ := s.service.Open(); updates == 0 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		s.Fatal(err)
	}
	return all
}

func (s *scene) hear(said channelstest.Said, fields map[string]any) channels.Incoming {
	s.Helper()
	said.Account = "owner"
	s.service.SayWith(said, fields)
	all := s.waiting()
	if len(all) != 1 {
		s.Fatalf("%q arrived as %+v", said.Text, all)
	}
	return all[0]
}

func (s *scene) send(message channels.Outgoing) error {
	_, err := s.Send(s.Context(), s.chat, message)
	return err
}

func wantTrouble(t *testing.T, err, kind error, words string) {
	t.Helper()
	if _, ok := errors.AsType[*channels.Trouble](err); !ok || !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("error = %v, want %v with %q", err, kind, words)
	}
}

var must = hometest.Must

func ignore(channels.Incoming) error { return nil }

func TestAMessageIsConfirmedOnlyOnceItIsTaken(t *testing.T) {
	s := begin(t)
	s.service.Say(channelstest.Said{Account: "owner", Text: "keep this"})
	full, first := errors.New("the disk is full"), ""
	err := s.Receive(t.Context(), func(in channels.Incoming) error {
		first = in.ID
		return full
	}, func() {})
	if again := s.waiting(); !errors.Is(err, full) || len(again) != 1 || again[0].ID != first || again[0].Text != "keep this" {
		t.Errorf("after %v, there came %+v", err, again)
	}
	if later := s.waiting(); len(later) != 0 {
		t.Errorf("once taken, it came again: %+v", later)
	}
}

func TestAMessageArrivesAfterUpdateIDsBeginLower(t *testing.T) {
	s := begin(t)
	s.service.Say(channelstest.Said{Account: "owner", Text: "before"})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	polls, last := 0, ""
	_ = open(t, s.service.URL(), s.service.Token(), time.Second).Receive(ctx, func(in channels.Incoming) error {
		last = in.Text
		return nil
	}, func() {
		switch polls++; polls {
		case 2:
			s.service.RestartIDs()
			s.service.Say(channelstest.Said{Account: "owner", Text: "a week later"})
		case 3:
			cancel()
		}
	})
	if last != "a week later" {
		t.Errorf("the last to arrive was %q", last)
	}
}

func TestASilentPollIsGivenUpAndANewOneWorks(t *testing.T) {
	s := begin(t)
	err := open(t, s.service.URL(), s.service.Token(), time.Second).Receive(t.Context(), ignore, func() {
		s.service.GoSilent()
		s.service.Say(channelstest.Said{Account: "owner", Text: "still there?"})
		must(t, s.send(channels.Outgoing{Markdown: "sends work"}))
	})
	wantTrouble(t, err, channels.ErrPassing, "in time")
	if got := s.waiting(); len(got) != 1 {
		t.Errorf("a new poll got %+v", got)
	}
}

func TestASecondPollerIsNamed(t *testing.T) {
	s := begin(t)
	ended := make(chan error, 2)
	for _, adapter := range []channels.Adapter{s.Adapter, open(t, s.service.URL(), s.service.Token(), 0)} {
		go func() { ended <- adapter.Receive(t.Context(), ignore, func() {}) }()
	}
	wantTrouble(t, <-ended, channels.ErrPassing, "another program is reading")
}

func TestEachRefusalIsNamedWithItsCure(t *testing.T) {
	s := begin(t)
	hello := channels.Outgoing{Markdown: "**hello**"}

	s.service.Webhook(true)
	wantTrouble(t, s.Receive(t.Context(), ignore, func() {}), channels.ErrPassing, "webhook")

	s.service.Block("owner", true)
	wantTrouble(t, s.send(hello), channels.ErrUndeliverable, "Unblock")
	s.service.Block("owner", false)

	s.service.Fail(channelstest.Failure{Times: 1})
	wantTrouble(t, s.send(hello), channels.ErrPassing, "500")

	s.service.Fail(channelstest.Failure{Times: 1, RetryAfter: 7 * time.Second})
	if got, _ := errors.AsType[*channels.Trouble](s.send(hello)); !errors.Is(got, channels.ErrPassing) || got.RetryAfter != 7*time.Second {
		t.Errorf("a rate limit gave %#v", got)
	}

	s.service.Fail(channelstest.Failure{Times: 9, Markup: true})
	wantTrouble(t, s.send(hello), channels.ErrMarkup, "formatting")
	hello.Plain = true
	must(t, s.send(hello))
	if shown := s.service.Shown("owner"); len(shown) != 1 || shown[0].Text != "**hello**" {
		t.Errorf("shown = %+v", shown)
	}

	s.service.Revoke()
	_, err := s.Check(t.Context(), nil)
	for _, err := range []error{err, s.send(hello), s.Receive(t.Context(), ignore, func() {})} {
		wantTrouble(t, err, channels.ErrRefused, "@BotFather")
	}
}

func TestNoErrorHoldsTheToken(t *testing.T) {
	const secret = "AAsecret_0123456789"
	for name, answer := range map[string]http.HandlerFunc{
		"a proxy's page": func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.Path, http.StatusNotFound) },
		"not JSON":       func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) },
		"a redirect":     func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path, http.StatusFound) },
		"a hang-up":      func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"an echo": func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"ok":false,"error_code":400,"description":%q}`, r.URL.Path)
		},
		"not HTTP": func(w http.ResponseWriter, r *http.Request) {
			connection, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(connection, r.URL.Path+"\r\n\r\n")
			_ = connection.Close()
		},
	} {
		server := httptest.NewServer(answer)
		adapter := open(t, server.URL, "1:"+secret, 0)
		_, checking := adapter.Check(t.Context(), nil)
		_, sending := adapter.Send(t.Context(), "1", channels.Outgoing{Markdown: "a"})
		for _, err := range []error{checking, sending, adapter.Typing(t.Context(), "1"), adapter.Receive(t.Context(), ignore, func() {})} {
			if _, ok := errors.AsType[*channels.Trouble](err); !ok || strings.Contains(err.Error(), secret) || errors.Is(err, channels.ErrRefused) {
				t.Errorf("%s: error = %v", name, err)
			}
		}
		server.Close()
	}
}

func TestNoErrorOfADownloadHoldsTheToken(t *testing.T) {
	s := begin(t)
	_, secret, _ := strings.Cut(s.service.Token(), ":")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/file/") {
			s.service.ServeHTTP(w, r)
			return
		}
		connection, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(connection, r.URL.Path+"\r\n\r\n")
		_ = connection.Close()
	}))
	defer proxy.Close()
	s.service.Say(channelstest.Said{Account: "owner", File: &channelstest.File{Name: "plan.pdf", Data: []byte("words")}})
	err := open(t, proxy.URL, s.service.Token(), 0).Receive(t.Context(), func(in channels.Incoming) error {
		_, err := in.Files[0].Open(t.Context())
		return cmp.Or(err, errors.New("the file came"))
	}, func() {})
	if wantTrouble(t, err, channels.ErrPassing, "/file/bot"); strings.Contains(err.Error(), secret) {
		t.Errorf("error = %v", err)
	}
}

func TestATokenIsTakenAsPeoplePasteIt(t *testing.T) {
	s := begin(t)
	token := s.service.Token()
	for _, pasted := range []string{"\ufeff" + token + "\r\n", `"` + token + `"`, "bot" + token} {
		_, err := open(t, s.service.URL()+"/", pasted, 0).Check(t.Context(), nil)
		must(t, err)
	}
	for _, wrong := range []string{"", "@her_bot", "12:", token + "/x", token + " " + token} {
		_, err := telegram.Kind().Open(channels.Account{URL: s.service.URL(), Token: wrong})
		wantTrouble(t, err, channels.ErrRefused, "not a Telegram bot token")
	}
}

func TestTheMenuHasTheCommandsThatTelegramAllows(t *testing.T) {
	s := begin(t)
	me, err := s.Check(t.Context(), []channels.Command{{Name: "stop", Description: strings.Repeat("é", 300)}, {Name: "check-in"}, {Name: "/help"}})
	must(t, err)
	if menu := s.service.Menu(); me.Name != "@her_bot" || !slices.Equal(menu, []string{"stop", "help"}) {
		t.Errorf("%+v has the menu %q", me, menu)
	}
}

func TestWhatIsSaidArrivesAsWords(t *testing.T) {
	s := begin(t)
	type object = map[string]any
	for _, c := range []struct {
		text, want string
		fields     object
		forwarded  bool
	}{
		{text: "/start", want: "/help"},
		{text: "/start yes", want: "/help"},
		{text: "/thread@Her_Bot a@b", want: "/thread a@b"},
		{text: "/home/a@b is where?", want: "/home/a@b is where?"},
		{text: "/start", want: "/start", fields: object{"forward_origin": object{"type": "a new kind"}}, forwarded: true},
		{text: "see", want: "see\nhttps://x.example", fields: object{"entities": []object{{"type": "bold"}, {"url": "https://x.example"}}}},
		{text: "odd", want: "odd", fields: object{"video": "no object", "entities": 1}},
		{want: "👍", fields: object{"sticker": object{"emoji": "👍"}}},
		{want: "Location: 1.500000, -2.000000", fields: object{"location": object{"latitude": 1.5, "longitude": -2}}},
	} {
		if in := s.hear(channelstest.Said{Text: c.text}, c.fields); in.Text != c.want || in.Forwarded != c.forwarded || !in.Direct {
			t.Errorf("%q with %v arrived as %+v", c.text, c.fields, in)
		}
	}
	if in := s.hear(channelstest.Said{Text: "hi", Group: true, Bot: true}, nil); in.Direct || !in.Bot {
		t.Errorf("a bot in a group arrived as %+v", in)
	}
}

func TestARichMessageArrivesWhole(t *testing.T) {
	in := begin(t).hear(channelstest.Said{}, map[string]any{"rich_message": json.RawMessage(`{"blocks":[
		{"type":"heading","size":1,"text":"Plan"},
		{"type":"paragraph","text":["Read ",{"type":"bold","text":{"type":"url","text":"this","url":"https://x.example"}},{"type":"custom_emoji","alternative_text":"🐝"}]},
		{"type":"list","items":[{"label":"1.","blocks":[{"type":"paragraph","text":"one"},
			{"type":"list","items":[{"label":"-","has_checkbox":true,"is_checked":true,"blocks":[{"type":"paragraph","text":"done"}]}]}]}]},
		{"type":"table","cells":[[{"text":"a"},{},{"text":"c"}]]},
		{"type":"pre","language":"go","text":"x := 1"},
		{"type":"blockquote","blocks":[{"type":"a new kind","text":"said"}],"credit":"someone"},
		{"type":"collage","blocks":[{"type":"photo","photo":[{"file_id":"p"}],"caption":{"text":"bees"}}]}]}`)})
	const want = "# Plan\nRead this (https://x.example)🐝\n1. one\n  - [x] done\n| a |  | c |\n```go\nx := 1\n```\n> said\n> someone\nbees"
	if in.Text != want || len(in.Files) != 1 || in.Files[0].Name != "photo.jpg" {
		t.Errorf("it arrived as %q with %+v", in.Text, in.Files)
	}
}

func TestAnUnknownKindOfMessageIsPassedOnAndANoticeIsNot(t *testing.T) {
	s := begin(t)
	s.service.SayWith(channelstest.Said{Account: "owner"}, map[string]any{"pinned_message": map[string]any{"text": "hello"}})
	s.hear(channelstest.Said{}, map[string]any{"poll": map[string]any{"question": "Which?"}})
}

func TestAPressIsPassedOnAndAnsweredAndAnEditRemovesTheButtons(t *testing.T) {
	s := begin(t)
	id, err := s.Send(t.Context(), s.chat, channels.Outgoing{Markdown: "May I?", Buttons: []channels.Button{{Label: "Yes", Value: "y"}, {Label: "No", Value: "n"}}})
	must(t, err)
	s.service.Press("owner", "No")
	got := s.waiting()
	if _, unanswered := s.service.Open(); len(got) != 1 || got[0].Pressed != "n" || got[0].On != id || !got[0].Direct || got[0].Bot || unanswered != 0 {
		t.Errorf("arrived: %+v; unanswered: %d", got, unanswered)
	}
	for range 2 {
		must(t, s.Edit(t.Context(), s.chat, id, channels.Outgoing{Markdown: "Refused, see https://x.example"}))
	}
	if shown := s.service.Shown("owner")[0]; shown.Edits != 1 || shown.Buttons != nil {
		t.Errorf("shown = %+v", shown)
	}
}

func TestALongReplyArrivesWholeInPartsThatFit(t *testing.T) {
	s := begin(t)
	if !s.Fits(strings.Repeat("😀", 2048)) || s.Fits(strings.Repeat("😀", 2048)+"a") || !s.Fits(strings.Repeat("<", 4096)) {
		t.Error("the limit is not 4096 UTF-16 units as shown")
	}
	reply := strings.Repeat("😀", 5000) + "\n\n```go\n" + strings.Repeat("if a < b && c {}\n", 600) + "```\n\n" +
		"| " + strings.Repeat("w", 40) + " | b |\n|-|-|\n" + strings.Repeat("|a|row|\n", 300) + "\n" + strings.Repeat("**bold** ", 300)
	for _, part := range channels.Split(reply, s.Fits) {
		must(t, s.send(channels.Outgoing{Markdown: part}))
	}
	var all string
	for _, shown := range s.service.Shown("owner") {
		if strings.Contains(shown.Text, "if a") && !strings.Contains(shown.Raw, "language-go") || strings.Count(shown.Raw, "<b>") > 100 {
			t.Errorf("a part has lost its formatting: %.80q", shown.Raw)
		}
		all += shown.Text + "\n"
	}
	for what, want := range map[string]int{"😀": 5000, "if a < b && c {}": 600, "  row": 300, "bold": 300, "`": 0, "|": 0, "*": 0} {
		if got := strings.Count(all, what); got != want {
			t.Errorf("%q is shown %d times, want %d", what, got, want)
		}
	}
}

func TestFilesArriveUpToTheLimit(t *testing.T) {
	s := begin(t)
	for name, f := range map[string]channelstest.File{
		"photo.jpg": {Type: "image/jpeg"}, "voice.ogg": {Type: "audio/ogg", Voice: true},
		"song.mp3": {Name: "song.mp3", Type: "audio/mpeg"}, "plan.pdf": {Name: "plan.pdf", Type: "application/pdf"},
	} {
		f.Data = []byte("all of " + name)
		in := s.hear(channelstest.Said{Text: "look", File: &f}, nil)
		content, err := in.Files[0].Open(t.Context())
		must(t, err)
		data, err := io.ReadAll(content)
		must(t, errors.Join(err, content.Close()))
		if in.Text != "look" || in.Files[0].Name != name || in.Files[0].Voice != f.Voice || !bytes.Equal(data, f.Data) {
			t.Errorf("%s arrived as %+v with %q", name, in, data)
		}
	}
	in := s.hear(channelstest.Said{File: &channelstest.File{Name: "big", Data: make([]byte, 20<<20+1)}}, nil)
	_, err := in.Files[0].Open(t.Context())
	wantTrouble(t, err, channels.ErrUndeliverable, "20 MB")
}

func TestAFileGoesAsWhatItIsOrElseAsADocument(t *testing.T) {
	s := begin(t)
	picture := func(width, height, padding int) []byte {
		var b bytes.Buffer
		must(t, png.Encode(&b, image.NewGray(image.Rect(0, 0, width, height))))
		return append(b.Bytes(), make([]byte, padding)...)
	}
	goes := func(method, media string, voice bool, data []byte) {
		t.Helper()
		must(t, s.send(channels.Outgoing{File: &channels.File{Name: "née \"a\"", Type: media, Voice: voice, Size: int64(len(data)), Content: bytes.NewReader(data)}}))
		methods, shown := s.service.Methods("owner"), s.service.Shown("owner")
		if last := len(shown) - 1; methods[last] != method || shown[last].File.Name != "née \"a\"" || !bytes.Equal(shown[last].File.Data, data) {
			t.Errorf("%d bytes of %s went by %s as %q, want them unchanged by %s", len(data), media, methods[last], shown[last].File.Name, method)
		}
	}
	goes("sendPhoto", "image/png", false, picture(40, 30, 0))
	goes("sendDocument", "image/png", false, picture(40, 30, 11<<20))
	goes("sendDocument", "image/png", false, picture(420, 20, 0))
	goes("sendDocument", "image/png", false, picture(9500, 501, 0))
	goes("sendVoice", "audio/ogg", true, []byte("OggS"))
	goes("sendAudio", "audio/mpeg", true, []byte("ID3"))
	goes("sendDocument", "audio/wav", true, []byte("RIFF"))
	s.service.ForbidVoice()
	goes("sendDocument", "audio/ogg", true, []byte("OggS"))

	wantTrouble(t, s.send(channels.Outgoing{File: &channels.File{Size: 51 << 20}}), channels.ErrUndeliverable, "50 MB")
	wantTrouble(t, s.send(channels.Outgoing{File: &channels.File{Content: strings.NewReader("")}}), channels.ErrUndeliverable, "empty")
}
