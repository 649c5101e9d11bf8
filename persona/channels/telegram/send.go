package telegram

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"html"
	"image"
	_ "image/jpeg" // to learn a picture's size
	_ "image/png"
	"io"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"eternego/persona/channels"
	"eternego/persona/channels/link"
	"eternego/persona/channels/markup"
)

const (
	longestText   = 4096 // in UTF-16 units, as it is shown
	mostEntities  = 100  // Telegram drops the formatting and links after so many
	largestPhoto  = 10_000_000
	largestUpload = 50_000_000
)

var errTooHeavy = link.Trouble(channels.ErrUndeliverable, "Telegram lets a bot send files of up to 50 MB; get this one from the panel")

func (a *adapter) Fits(markdown string) bool {
	if len(markdown) > 3*longestText || link.Length(markdown) > longestText {
		return false
	}
	formatted := markup.Telegram(markdown)
	shown := 0
	for piece := range strings.SplitSeq(formatted, ">") {
		text, _, _ := strings.Cut(piece, "<")
		shown += link.Length(html.UnescapeString(text))
	}
	return shown <= longestText && strings.Count(formatted, "</") <= mostEntities
}

func (a *adapter) Send(ctx context.Context, chat string, message channels.Outgoing) (string, error) {
	var sent *models.Message
	var err error
	if message.File != nil {
		sent, err = a.upload(ctx, chat, message.File)
	} else {
		text, mode := written(message)
		sent, err = within(ctx, link.CallTime, a.api.SendMessage, &bot.SendMessageParams{
			ChatID: chat, Text: text, ParseMode: mode, ReplyMarkup: keyboard(message.Buttons),
			LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: bot.True()},
		})
	}
	if err != nil {
		return "", err
	}
	return strconv.Itoa(sent.ID), nil
}

func (a *adapter) Edit(ctx context.Context, chat, id string, message channels.Outgoing) error {
	number, _ := strconv.Atoi(id) // Telegram says so if there is no such message
	text, mode := written(message)
	_, err := within(ctx, link.CallTime, a.api.EditMessageText, &bot.EditMessageTextParams{
		ChatID: chat, MessageID: number, Text: text, ParseMode: mode, ReplyMarkup: keyboard(message.Buttons),
		LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: bot.True()},
	})
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}

func written(message channels.Outgoing) (string, models.ParseMode) {
	if message.Plain {
		return strings.ToValidUTF8(message.Markdown, "\uFFFD"), ""
	}
	return markup.Telegram(message.Markdown), models.ParseModeHTML
}

// keyboard gives each button a row, where a phone does not cut its label short.
func keyboard(buttons []channels.Button) models.ReplyMarkup {
	if len(buttons) == 0 {
		return nil
	}
	var rows [][]models.InlineKeyboardButton
	for _, button := range buttons {
		rows = append(rows, []models.InlineKeyboardButton{{Text: button.Label, CallbackData: button.Value}})
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: rows}
}

// upload sends a file as what it is, or as a document if Telegram or the person's settings will not have that.
func (a *adapter) upload(ctx context.Context, chat string, f *channels.File) (sent *models.Message, err error) {
	if f.Size > largestUpload {
		return nil, errTooHeavy
	}
	data, err := io.ReadAll(io.LimitReader(f.Content, largestUpload+1))
	switch {
	case err != nil:
		return nil, link.Trouble(channels.ErrUndeliverable, "her file could not be read to send it on Telegram; ask her for it again")
	case len(data) == 0:
		return nil, link.Trouble(channels.ErrUndeliverable, "her file is empty, and Telegram takes no empty files")
	case len(data) > largestUpload:
		return nil, errTooHeavy
	}
	content := func() models.InputFile {
		return &models.InputFileUpload{Filename: cmp.Or(f.Name, "file"), Data: bytes.NewReader(data)}
	}
	switch {
	case f.Voice && bytes.HasPrefix(data, []byte("OggS")):
		sent, err = within(ctx, uploadTime, a.api.SendVoice, &bot.SendVoiceParams{ChatID: chat, Voice: content()})
	case f.Type == "audio/mpeg" || f.Type == "audio/mp4" || f.Type == "audio/x-m4a":
		sent, err = within(ctx, uploadTime, a.api.SendAudio, &bot.SendAudioParams{ChatID: chat, Audio: content()})
	case isPhoto(data):
		sent, err = within(ctx, uploadTime, a.api.SendPhoto, &bot.SendPhotoParams{ChatID: chat, Photo: content()})
	default:
		err = channels.ErrUndeliverable
	}
	if errors.Is(err, channels.ErrUndeliverable) {
		return within(ctx, uploadTime, a.api.SendDocument, &bot.SendDocumentParams{ChatID: chat, Document: content()})
	}
	return sent, err
}

func isPhoto(data []byte) bool {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	return err == nil && format != "gif" && len(data) <= largestPhoto &&
		size.Width+size.Height <= 10_000 && max(size.Width, size.Height) <= 20*min(size.Width, size.Height)
}
