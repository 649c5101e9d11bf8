package slack

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"eternego/persona/channels"
	"eternego/persona/channels/channelstest"
	"eternego/persona/channels/link/linktest"
)

func start(t *testing.T) (*channelstest.SlackService, *adapter) {
	t.Helper()
	fake := channelstest.Slack().(*channelstest.SlackService)
	t.Cleanup(func() {
		if fake.Close(); fake.Malformed() != nil {
			t.Error(fake.Malformed())
		}
	})
	a, err := Kind().Open(channels.Account{Token: fake.Token(), URL: fake.URL()})
	if err != nil {
		t.Fatal(err)
	}
	return fake, a.(*adapter)
}

func TestEachTokenIsCheckedInAnyOrder(t *testing.T) {
	fake, a := start(t)
	for token, cause := range map[string]string{
		a.bot + " " + a.app:                "",
		"\ufeff" + a.app + ",\r\n" + a.bot: "",
		a.bot:                              "(xapp-) is missing",
		"xoxp-a-persons-own " + a.app:      "(xoxb-) is missing",
		a.bot + "x " + a.app:               "refuses the bot token",
		a.bot + " " + a.app + "x":          "refuses the app-level token",
	} {
		adapter, err := Kind().Open(channels.Account{Token: token, URL: strings.TrimSuffix(fake.URL(), "api")})
		var bot channels.Bot
		if err == nil {
			bot, err = adapter.Check(t.Context(), nil)
		}
		if cause == "" {
			if err != nil || bot.Name != "her_bot" {
				t.Errorf("%q: %v, %v", token, bot, err)
			}
		} else if linktest.Troubled(t, err, channels.ErrRefused, cause, "api.slack.com/apps"); strings.Contains(err.Error(), "stand") {
			t.Errorf("%q holds a token", err)
		}
	}
	fake.Mismatch()
	_, err := a.Check(t.Context(), nil)
	linktest.Troubled(t, err, channels.ErrRefused, "different Slack apps")
}

func TestTheManifestHasEachScopeAndAMissingOneIsNamed(t *testing.T) {
	var app slack.Manifest
	if err := json.Unmarshal([]byte(manifest()), &app); err != nil || !app.Settings.SocketModeEnabled {
		t.Fatal(app, err)
	}
	for _, scope := range append(strings.Fields(scopes), "connections:write") {
		if scope != "connections:write" && !slices.Contains(app.OAuthConfig.Scopes.Bot, scope) {
			t.Errorf("the manifest lacks %s", scope)
		}
		fake, a := start(t)
		fake.Withhold(scope)
		_, err := a.Check(t.Context(), nil)
		linktest.Troubled(t, err, channels.ErrRefused, "lacks the scope "+scope)
	}
}

func TestAnEventIsAcknowledgedOnlyOnceTaken(t *testing.T) {
	fake, a := start(t)
	full := errors.New("the disk is full")
	l := linktest.Listen(t, a, full)
	linktest.Say(fake, "one")
	if err := l.End(); !errors.Is(err, full) || fake.Unacknowledged() != 1 {
		t.Fatal(err, fake.Unacknowledged())
	}
	first := l.Next()
	l = linktest.Listen(t, a, nil)
	if retry := l.Next(); retry.ID != first.ID || retry.Text != "one" || retry.SenderName != "owner" || !retry.Direct {
		t.Errorf("the retry is %+v, after %+v", retry, first)
	}
	for tries := 0; fake.Unacknowledged() > 0; tries++ {
		if time.Sleep(10 * time.Millisecond); tries == 2000 {
			t.Fatal("it was never acknowledged")
		}
	}
}

func TestARoutineDisconnectIsNoTrouble(t *testing.T) {
	fake, a := start(t)
	l := linktest.Listen(t, a, nil)
	fake.Disconnect("refresh_requested")
	linktest.Say(fake, "meanwhile")
	if got := l.Next().Text; got != "meanwhile" {
		t.Errorf("got %q", got)
	}
	fake.Disconnect("link_disabled")
	linktest.Troubled(t, l.End(), channels.ErrRefused, "Socket Mode is off")
}

func TestSilenceEndsTheConnectionAndLosesNothing(t *testing.T) {
	fake, a := start(t)
	a.silence = time.Second
	l := linktest.Listen(t, a, nil)
	fake.GoSilent()
	linktest.Say(fake, "unheard")
	linktest.Troubled(t, l.End(), channels.ErrPassing, "silent")
	if got := linktest.Listen(t, a, nil).Next().Text; got != "unheard" {
		t.Errorf("got %q", got)
	}
}

func TestHerOwnPostsAndEditsDoNotComeBack(t *testing.T) {
	fake, a := start(t)
	l, hello := linktest.Greeted(t, fake, a)
	id := linktest.Send(t, a, hello.Chat, channels.Outgoing{Markdown: "May I, <!channel>?", Buttons: []channels.Button{{Label: "Yes", Value: "y"}, {Label: "No", Value: "n"}}})
	fake.Press("owner", "No")
	if in := l.Next(); in.Pressed != "n" || in.On != id || in.Sender != hello.Sender || !in.Direct {
		t.Errorf("the press is %+v", in)
	}
	for _, edit := range []channels.Outgoing{{Markdown: "rm *a* && <@U1>", Plain: true}, {Markdown: "done"}} {
		if err := a.Edit(t.Context(), hello.Chat, id, edit); err != nil {
			t.Fatal(err)
		}
		if shown := fake.Shown("owner")[0]; shown.Text != edit.Markdown || len(shown.Buttons) != 0 {
			t.Errorf("after the edit it is %+v", shown)
		}
	}
	fake.Say(channelstest.Said{Account: "other", Text: "beep", Bot: true, Group: true})
	if in := l.Next(); !in.Bot || in.Direct || !strings.HasSuffix(in.Text, "beep") {
		t.Errorf("got %+v, want the other bot's message, marked", in)
	}
}

func TestCommandsGetPastSlack(t *testing.T) {
	fake, a := start(t)
	l, hello := linktest.Greeted(t, fake, a)
	linktest.Say(fake, "/stop")
	fake.Command("owner", "feed a &amp; b")
	fake.Command("owner", "")
	var in channels.Incoming
	for _, want := range []string{"/stop", "/feed a & b", "/help"} {
		if in = l.Next(); in.Text != want || in.Chat != hello.Chat || !in.Direct {
			t.Errorf("got %+v, want %q in the direct chat", in, want)
		}
	}
	if got := linktest.Missed(t, a, in); len(got) != 0 {
		t.Errorf("missed %q after the last command", got)
	}
}

func TestHistoryHasWhatSlackGaveUpOn(t *testing.T) {
	fake, a := start(t)
	l, hello := linktest.Greeted(t, fake, a)
	l.Stop()
	linktest.Send(t, a, hello.Chat, channels.Outgoing{Markdown: "her own"})
	var want []string
	for i := range 40 {
		want = append(want, fmt.Sprintf("%d < https://a.example/?b&c", i))
		linktest.Say(fake, want[i])
	}
	fake.Expire()
	if got := linktest.Missed(t, a, hello); !slices.Equal(got, want) {
		t.Errorf("missed %q", got)
	}
	fake.Revoke()
	linktest.Troubled(t, a.Missed(t.Context(), hello.Chat, hello.ID, nil), channels.ErrRefused, "token_revoked")
}

func TestErrorsInsideA200AreErrors(t *testing.T) {
	fake, a := start(t)
	_, hello := linktest.Greeted(t, fake, a)
	message := channels.Outgoing{Markdown: "hello"}
	for _, wait := range []time.Duration{0, 2 * time.Second} {
		fake.Fail(channelstest.Failure{Times: 1, RetryAfter: wait})
		_, err := a.Send(t.Context(), hello.Chat, message)
		if got := linktest.Troubled(t, err, channels.ErrPassing).RetryAfter; got != wait {
			t.Errorf("it waits %v, want %v", got, wait)
		}
	}
	linktest.Troubled(t, a.Edit(t.Context(), hello.Chat, "1.0", message), channels.ErrUndeliverable, "message_not_found")
}

func TestFilesAndClipsGoBothWays(t *testing.T) {
	fake, a := start(t)
	l := linktest.Listen(t, a, nil)
	fake.Say(channelstest.Said{Account: "owner", File: &channelstest.File{Name: "audio_message.m4a", Voice: true, Data: []byte("sound")}})
	in := l.Next()
	if len(in.Files) != 1 || !in.Files[0].Voice || linktest.Read(t, in.Files[0]) != "sound" {
		t.Fatalf("got %+v", in)
	}
	linktest.Send(t, a, in.Chat, channels.Outgoing{File: &channels.File{Name: "Grüße.txt", Size: 5, Content: strings.NewReader("words")}})
	if got := fake.Shown("owner")[0].File; got.Name != "Grüße.txt" || string(got.Data) != "words" {
		t.Errorf("it arrived as %+v", got)
	}
	_, err := a.Send(t.Context(), in.Chat, channels.Outgoing{File: &channels.File{Name: "empty"}})
	linktest.Troubled(t, err, channels.ErrUndeliverable, "empty")
	fake.Withhold("files:read")
	_, err = in.Files[0].Open(t.Context())
	linktest.Troubled(t, err, channels.ErrUndeliverable) // and not the sign-in page as the file
}

func TestTheTokenGoesOnlyToSlack(t *testing.T) {
	_, a := start(t)
	drive := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the drive was asked") }))
	defer drive.Close()
	_, err := a.download(t.Context(), drive.URL+"/file")
	linktest.Troubled(t, err, channels.ErrUndeliverable, "not kept by Slack")

	usual := &adapter{api: &url.URL{Scheme: "https", Host: "slack.com"}}
	for at, want := range map[url.URL]bool{
		{Scheme: "https", Host: "files.slack.com"}: true, {Scheme: "http", Host: "files.slack.com"}: false, {Scheme: "https", Host: "files.slack.com.example"}: false,
	} {
		if usual.keepsFiles(&at) != want {
			t.Errorf("keepsFiles(%s) is not %v", &at, want)
		}
	}
}

func TestASharedMessageIsSomeoneElsesText(t *testing.T) {
	var m message
	if err := json.Unmarshal([]byte(`{"text": "look", "attachments": [{"text": "a preview"}, {"is_share": true, "text": "a &amp; b"}]}`), &m); err != nil {
		t.Fatal(err)
	}
	if in := new(adapter).incoming(t.Context(), m); !in.Forwarded || in.Text != "look\n\na & b" {
		t.Errorf("got %+v", in)
	}
}

func TestReadable(t *testing.T) {
	for sent, want := range map[string]string{
		"<https://a.example/?b=1&amp;c=2>":                              "https://a.example/?b=1&c=2",
		"<http://a.example|a.example> <mailto:a@b.example|a@b.example>": "a.example a@b.example",
		"<https://a.example|this page>":                                 "this page (https://a.example)",
		"<@U1> <#C1|general> <!here> &amp;lt;":                          "@U1 #general @here &lt;",
	} {
		if got := readable(sent); got != want {
			t.Errorf("readable(%q) = %q, want %q", sent, got, want)
		}
	}
}

func FuzzReadable(f *testing.F) {
	f.Add("<a|b> &lt; <>")
	f.Fuzz(func(t *testing.T, typed string) {
		readable(typed)
		if got := readable(slackutilsx.EscapeMessage(typed)); got != typed && utf8.ValidString(typed) {
			t.Errorf("%q came back as %q", typed, got)
		}
	})
}

func TestFitsCountsEntities(t *testing.T) {
	for text, want := range map[string]bool{strings.Repeat("a", 3000): true, strings.Repeat("a", 3001): false, strings.Repeat("&", 601): false} {
		if new(adapter).Fits(text) != want {
			t.Errorf("Fits(%.5q, of %d bytes) is not %v", text, len(text), want)
		}
	}
}

func TestTheDocsShowTheSameManifest(t *testing.T) {
	page, err := os.ReadFile("../../../docs/slack.md")
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	if err != nil || !strings.Contains(squeezed(string(page)), squeezed(manifest())) {
		t.Errorf("docs/slack.md does not hold %s (%v)", manifest(), err)
	}
}

func TestAPastedTableArrives(t *testing.T) {
	var m message
	err := json.Unmarshal([]byte(`{"text":"which?","attachments":[{"fallback":"[no preview available]","blocks":[{"type":"table","rows":[`+
		`[{"type":"raw_text","text":"a < b"},null,{"type":"raw_number","value":1200000}],`+
		`[{"type":"rich_text","elements":[{"elements":[{"text":"see "},{"type":"link","url":"https://x.example"}]}]}]]}]},`+
		`{"from_url":"https://x.example","blocks":[{"rows":[[{"text":"not hers"}]]}]}]}`), &m)
	if in := new(adapter).incoming(t.Context(), m); err != nil || in.Forwarded || in.Text != "which?\n\n| a < b |  | 1200000 |\n| see https://x.example |" {
		t.Errorf("it arrived as %q, %v", in.Text, err)
	}
}
