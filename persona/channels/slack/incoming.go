package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"eternego/persona/channels"
	"eternego/persona/channels/link"
)

// message is read here, as slack-go's own has no room for what marks a voice clip or a forward.
type message struct {
	Type, Subtype, TS, User, Text, Channel string

	ChannelType string `json:"channel_type"`
	BotID       string `json:"bot_id"`
	Files       []struct {
		Name, Subtype string
		URL           string `json:"url_private"`
	}
	Attachments []struct {
		Text     string
		Shared   bool   `json:"is_share"`
		From     string `json:"from_url"` // these two mark the preview of a link, which is not the sender's
		Unfurled bool   `json:"is_app_unfurl"`
		Blocks   blocks
	}
	Blocks blocks
}

// blocks are read for their tables alone, which a message's text leaves out.
type blocks []struct{ Rows [][]any }

func (all blocks) tables() (text string) {
	for _, block := range all {
		var lines []string
		for _, row := range block.Rows {
			var cells []string
			for _, each := range row {
				cells = append(cells, cell(each))
			}
			lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
		}
		if lines != nil {
			text += "\n\n" + strings.Join(lines, "\n")
		}
	}
	return text
}

// cell returns the words of raw text, a raw number or rich text.
func cell(part any) (text string) {
	fields, _ := part.(map[string]any)
	inner, _ := fields["elements"].([]any)
	for _, each := range inner {
		text += cell(each)
	}
	if number, ok := fields["value"].(float64); ok {
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	words, _ := fields["text"].(string)
	address, _ := fields["url"].(string)
	return cmp.Or(words, address, text)
}

// written reports whether it is new words, as opposed to an edit, a deletion or a notice.
func (m message) written() bool {
	return m.Type == "message" && slices.Contains([]string{"", "file_share", "thread_broadcast", "me_message", "bot_message"}, m.Subtype)
}

func (a *adapter) incoming(ctx context.Context, m message) channels.Incoming {
	in := channels.Incoming{
		ID: m.TS, Chat: m.Channel, Sender: cmp.Or(m.User, m.BotID), Text: readable(m.Text),
		Direct: m.ChannelType == "im", Bot: m.BotID != "" || m.User == "USLACKBOT",
	}
	if in.Direct && !in.Bot {
		in.SenderName = a.name(ctx, m.User)
	}
	if command := strings.TrimSpace(in.Text); strings.HasPrefix(command, "/") { // a space got it past Slack
		in.Text = command
	}
	more := m.Blocks.tables()
	for _, attachment := range m.Attachments {
		switch {
		case attachment.Shared:
			in.Forwarded, more = true, more+"\n\n"+readable(attachment.Text)+attachment.Blocks.tables()
		case attachment.From == "" && !attachment.Unfurled:
			more += attachment.Blocks.tables()
		}
	}
	if more != "" {
		in.Text = strings.TrimSpace(in.Text + more)
	}
	for _, file := range m.Files {
		in.Files = append(in.Files, channels.Attachment{
			Name: file.Name, Voice: file.Subtype == "slack_audio",
			Open: func(ctx context.Context) (io.ReadCloser, error) { return a.download(ctx, file.URL) },
		})
	}
	return in
}

// name is what an account is called, or its id if Slack does not say so at once.
func (a *adapter) name(ctx context.Context, id string) string {
	if name, ok := a.names.Load(id); ok {
		return name.(string)
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	user, err := a.web.GetUserInfoContext(ctx, id)
	if err != nil {
		return id
	}
	name := cmp.Or(user.RealName, user.Name, id)
	a.names.Store(id, name)
	return name
}

// download shows the token only to Slack: a file that is linked from a drive has that drive's address.
func (a *adapter) download(ctx context.Context, address string) (io.ReadCloser, error) {
	at, err := url.Parse(address)
	if err != nil || !a.keepsFiles(at) {
		return nil, link.Trouble(channels.ErrUndeliverable, "that file is not kept by Slack; upload the file itself")
	}
	return service.Download(ctx, a.client, address, http.Header{"Authorization": {"Bearer " + a.bot}})
}

func (a *adapter) keepsFiles(at *url.URL) bool {
	return at.Scheme == a.api.Scheme && (at.Host == a.api.Host || at.Host == "files."+a.api.Host)
}

var sequences = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^<>]+>`) })

// readable turns Slack's links, mentions and entities back into what the person typed.
func readable(text string) string {
	text = sequences().ReplaceAllStringFunc(text, func(sequence string) string {
		target, label, _ := strings.Cut(sequence[1:len(sequence)-1], "|")
		_, bare, _ := strings.Cut(target, ":")
		switch {
		case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "#"):
			return target[:1] + cmp.Or(label, target[1:])
		case strings.HasPrefix(target, "!"):
			return cmp.Or(label, "@"+target[1:])
		case label == "", label == target:
			return target
		case label == strings.TrimPrefix(bare, "//"), strings.HasPrefix(target, "tel:"): // Slack made the link
			return label
		default:
			return label + " (" + target + ")"
		}
	})
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(text)
}

func (a *adapter) IDAt(t time.Time) string {
	return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000)
}

// Missed does not see replies inside a Slack thread, which a chat's history leaves out.
func (a *adapter) Missed(ctx context.Context, chat, after string, take func(channels.Incoming) error) error {
	var missed []message
	query := url.Values{"channel": {chat}, "oldest": {cmp.Or(after, "0")}, "limit": {"200"}}
	for {
		var page history
		if err := botToken().call(ctx, func(ctx context.Context) error { return a.history(ctx, query, &page) }); err != nil {
			return err
		}
		// The only bot in a direct chat is this one.
		missed = append(missed, slices.DeleteFunc(page.Messages, func(m message) bool { return !m.written() || m.BotID != "" })...)
		if page.ResponseMetadata.Cursor == "" {
			break
		}
		query.Set("cursor", page.ResponseMetadata.Cursor)
	}
	slices.SortFunc(missed, func(a, b message) int { return cmp.Compare(a.TS, b.TS) })
	for _, m := range missed {
		m.Channel, m.ChannelType = chat, "im"
		if err := take(a.incoming(ctx, m)); err != nil {
			return err
		}
	}
	return nil
}

type history struct {
	slack.SlackResponse
	Messages []message
}

// history fails as slack-go's calls do.
func (a *adapter) history(ctx context.Context, query url.Values, page *history) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.api.String()+"/conversations.history", strings.NewReader(query.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.bot)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if wait, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return &slack.RateLimitedError{RetryAfter: time.Duration(wait) * time.Second}
	}
	if response.StatusCode != http.StatusOK {
		return slack.StatusCodeError{Code: response.StatusCode}
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, link.Largest)).Decode(page); err != nil {
		return err
	}
	return page.Err()
}
