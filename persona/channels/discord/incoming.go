package discord

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"eternego/persona/channels"
)

type user struct {
	ID, Username string
	Bot          bool
}

type message struct {
	ID, Content string
	Chat        string `json:"channel_id"`
	Guild       string `json:"guild_id"`
	Type, Flags int
	Author      user
	Attachments []struct{ Filename, URL string }
	Forwards    []struct{ Message message } `json:"message_snapshots"`
	Stickers    []struct{ Name string }     `json:"sticker_items"`
}

// written reports whether someone wrote it, as opposed to a notice of a pin or a call.
func (m message) written() bool {
	const ordinary, reply = 0, 19
	return m.Type == ordinary || m.Type == reply
}

func (a *adapter) incoming(m message) channels.Incoming {
	in := channels.Incoming{ID: m.ID, Chat: m.Chat, Sender: m.Author.ID, SenderName: m.Author.Username, Direct: m.Guild == "", Bot: m.Author.Bot}
	if in.Forwarded = len(m.Forwards) > 0; in.Forwarded {
		m = m.Forwards[0].Message
	}
	in.Text = m.Content
	for _, sticker := range m.Stickers {
		in.Text = strings.TrimSpace(in.Text + " (sticker: " + sticker.Name + ")")
	}
	for _, file := range m.Attachments {
		in.Files = append(in.Files, channels.Attachment{
			Name: file.Filename, Voice: m.Flags&voice != 0 && !in.Forwarded,
			Open: func(ctx context.Context) (io.ReadCloser, error) {
				return service.Download(ctx, a.client, file.URL, http.Header{}) // the address is signed, and gets no token
			},
		})
	}
	return in
}

// IDAt counts as Discord does: the milliseconds since 2015, above 22 bits of its own.
func (a *adapter) IDAt(t time.Time) string {
	const epoch = 1420070400000
	return strconv.FormatInt(max(0, t.UnixMilli()-epoch)<<22, 10)
}

func (a *adapter) Missed(ctx context.Context, chat, after string, take func(channels.Incoming) error) error {
	for {
		var page []message
		if err := a.call(ctx, http.MethodGet, "/channels/"+chat+"/messages?limit=100&after="+url.QueryEscape(cmp.Or(after, "0")), nil, &page); err != nil {
			return err
		}
		slices.SortFunc(page, func(a, b message) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
		for _, m := range page {
			if after = m.ID; m.written() && !m.Author.Bot { // the only bot in a direct chat is this one
				if err := take(a.incoming(m)); err != nil {
					return err
				}
			}
		}
		if len(page) < 100 {
			return nil
		}
	}
}

// The types of interaction, and the context of one in the bot's own direct chat.
const (
	commanded = 2
	pressed   = 3
	botChat   = 1
)

// interaction is a press of a button or a command from the menu.
type interaction struct {
	ID, Token string
	Type      int
	Chat      string `json:"channel_id"`
	Guild     string `json:"guild_id"`
	Context   *int
	User      user
	Member    struct{ User user }
	Message   struct{ ID string }
	Data      struct {
		Name    string
		Value   string `json:"custom_id"`
		Options []struct{ Value string }
	}
}

func (i interaction) incoming() channels.Incoming {
	sender := cmp.Or(i.User, i.Member.User)
	in := channels.Incoming{
		ID: i.ID, Chat: i.Chat, Sender: sender.ID, SenderName: sender.Username,
		Direct: i.Guild == "" && (i.Context == nil || *i.Context == botChat), Pressed: i.Data.Value, On: i.Message.ID,
	}
	if i.Type == commanded {
		in.Text = "/" + i.Data.Name
		for _, option := range i.Data.Options {
			in.Text += " " + option.Value
		}
	}
	return in
}

// answer tells Discord that an interaction arrived. After three seconds it would show the person a failure.
func (a *adapter) answer(ctx context.Context, i interaction) {
	const withMessage, silently = 4, 6
	response := object{"type": silently}
	if i.Type == commanded { // which cannot be answered silently
		echo := compose(channels.Outgoing{Markdown: "/" + i.Data.Name, Plain: true})
		echo["flags"] = noEmbeds | ephemeral
		response = object{"type": withMessage, "data": echo}
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	// One that is replayed is too old to answer, and counts all the same.
	_ = a.call(ctx, http.MethodPost, "/interactions/"+i.ID+"/"+i.Token+"/callback", response, nil)
}
