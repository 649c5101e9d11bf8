package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"eternego/persona/channels"
	"eternego/persona/channels/link"
)

const largestDownload = 20 << 20

// update and message have only what is read of them. The library's own fail
// as a whole on a kind of origin or attachment that is newer than they are.
type update struct {
	ID      int64 `json:"update_id"`
	Message *message
	Press   *struct {
		ID, Data string
		From     models.User
		Message  message
	} `json:"callback_query"`
}

type message struct {
	ID              int `json:"message_id"`
	From            models.User
	Chat            models.Chat
	Origin          *struct{} `json:"forward_origin"`
	ViaBot          *struct{} `json:"via_bot"`
	Text, Caption   string
	Entities        []struct{ URL string }
	CaptionEntities []struct{ URL string } `json:"caption_entities"`
	Rich            block                  `json:"rich_message"`
	media

	Sticker  *struct{ Emoji string }
	Location *models.Location
	Contact  *models.Contact

	// Each of these makes it a notice of Telegram's, which nobody wrote.
	Pinned     *struct{} `json:"pinned_message"`
	Timer      *struct{} `json:"message_auto_delete_timer_changed"`
	Background *struct{} `json:"chat_background_set"`
	Topic      *struct{} `json:"forum_topic_created"`
	Renamed    *struct{} `json:"forum_topic_edited"`
}

type media struct {
	Photo                         []file // in several sizes, the largest last
	Voice, Audio, Video, Document *file
	VideoNote                     *file `json:"video_note"`
}

// files has nil for each kind that is not there.
func (m *media) files() []*file {
	var photo *file
	if len(m.Photo) > 0 {
		photo = &m.Photo[len(m.Photo)-1]
	}
	return []*file{
		named(photo, "photo.jpg"), named(m.Voice, "voice.ogg"), named(m.Audio, "audio.mp3"),
		named(cmp.Or(m.Video, m.VideoNote), "video.mp4"), named(m.Document, "document"),
	}
}

type file struct {
	ID   string `json:"file_id"`
	Name string `json:"file_name"`
	Size int64  `json:"file_size"`
}

// named gives a file a name if it has none.
func named(f *file, name string) *file {
	if f != nil {
		f.Name = cmp.Or(f.Name, name)
	}
	return f
}

func envelope(from models.User, chat models.Chat) channels.Incoming {
	name := strings.TrimSpace(from.FirstName + " " + from.LastName)
	if from.Username != "" {
		name += " (@" + from.Username + ")"
	}
	return channels.Incoming{
		Chat: strconv.FormatInt(chat.ID, 10), Sender: strconv.FormatInt(from.ID, 10), SenderName: name,
		Direct: chat.Type == models.ChatTypePrivate && chat.ID == from.ID, Bot: from.IsBot,
	}
}

func (a *adapter) incoming(m *message) channels.Incoming {
	in := envelope(m.From, m.Chat)
	// Messages are numbered within a chat, and a person's chat has the same id with every bot.
	in.ID = fmt.Sprintf("%d:%d:%d", a.api.ID(), m.Chat.ID, m.ID)
	in.Forwarded = m.Origin != nil || m.ViaBot != nil
	in.Text = m.words()
	if in.Direct && !in.Forwarded {
		in.Text = command(in.Text)
	}
	for _, f := range append(m.files(), m.Rich.files()...) {
		if f != nil {
			in.Files = append(in.Files, channels.Attachment{
				Name: f.Name, Voice: f == m.Voice && !in.Forwarded,
				Open: func(ctx context.Context) (io.ReadCloser, error) { return a.download(ctx, f) },
			})
		}
	}
	return in
}

// words returns what a message says, with the addresses that its links hide.
func (m *message) words() string {
	switch {
	case m.Sticker != nil:
		return cmp.Or(m.Sticker.Emoji, "(a sticker)")
	case m.Location != nil:
		return place(m.Location)
	case m.Contact != nil:
		return "Contact: " + strings.TrimSpace(m.Contact.FirstName+" "+m.Contact.LastName) + ", " + m.Contact.PhoneNumber
	}
	text := cmp.Or(m.Rich.words(), m.Text, m.Caption)
	for _, entity := range append(m.Entities, m.CaptionEntities...) {
		if !strings.Contains(text, entity.URL) {
			text += "\n" + entity.URL
		}
	}
	return text
}

func place(at *models.Location) string {
	if at == nil {
		return ""
	}
	return fmt.Sprintf("Location: %.6f, %.6f", at.Latitude, at.Longitude)
}

// command turns Telegram's ways of writing a command into hers. What follows /start
// is dropped, since it comes from whoever made the link that opened the chat.
func command(text string) string {
	if !strings.HasPrefix(text, "/") {
		return text
	}
	word := strings.FieldsFunc(text, unicode.IsSpace)[0]
	name, addressed, _ := strings.Cut(word, "@")
	if !strings.HasSuffix(strings.ToLower(addressed), "bot") {
		name = word
	}
	if name == "/start" {
		return "/help"
	}
	return name + text[len(word):]
}

func (a *adapter) download(ctx context.Context, f *file) (io.ReadCloser, error) {
	if f.Size > largestDownload {
		return nil, errTooLarge
	}
	found, err := within(ctx, link.CallTime, a.api.GetFile, &bot.GetFileParams{FileID: f.ID})
	if err != nil {
		return nil, err
	}
	content, err := service.Download(ctx, a.files, a.api.FileDownloadLink(found), http.Header{})
	if trouble, ok := errors.AsType[*channels.Trouble](err); ok {
		trouble.Sentence = a.wire.hide(trouble.Sentence) // a broken answer can quote the URL
	}
	return content, err
}
