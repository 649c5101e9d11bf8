package discord

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
	"sync"

	"eternego/home/prose"
	"eternego/persona/channels"
	"eternego/persona/channels/link"
	"eternego/persona/channels/markup"
)

const (
	longest     = 2000
	largestFile = 20 << 20
)

// The flags of a message.
const (
	noEmbeds  = 1 << 2
	ephemeral = 1 << 6
	voice     = 1 << 13
)

func (a *adapter) Fits(markdown string) bool {
	return link.Length(escape(markdown)) <= longest && link.Length(markup.Discord(markdown)) <= longest
}

func (a *adapter) Send(ctx context.Context, chat string, message channels.Outgoing) (string, error) {
	fields := compose(message)
	if message.Key != "" {
		sum := sha256.Sum256([]byte(message.Key))
		fields["nonce"], fields["enforce_nonce"] = hex.EncodeToString(sum[:12]), true // a nonce has at most 25 characters
	}
	var body any = fields
	if message.File != nil {
		var err error
		if body, err = attach(fields, message.File); err != nil {
			return "", err
		}
	}
	var sent struct{ ID string }
	err := a.call(ctx, http.MethodPost, "/channels/"+chat+"/messages", body, &sent)
	return sent.ID, err
}

func (a *adapter) Edit(ctx context.Context, chat, id string, message channels.Outgoing) error {
	return a.call(ctx, http.MethodPatch, "/channels/"+chat+"/messages/"+id, compose(message), nil)
}

func (a *adapter) Typing(ctx context.Context, chat string) error {
	return a.call(ctx, http.MethodPost, "/channels/"+chat+"/typing", nil, nil)
}

// compose names every field, so that an edit removes buttons and brings back neither pings nor previews.
func compose(message channels.Outgoing) object {
	const row, button, grey, inRow = 1, 2, 2, 5
	rows := []object{}
	for some := range slices.Chunk(message.Buttons, inRow) {
		var buttons []object
		for _, b := range some {
			buttons = append(buttons, object{"type": button, "style": grey, "label": prose.Clip(b.Label, 80), "custom_id": b.Value})
		}
		rows = append(rows, object{"type": row, "components": buttons})
	}
	format := markup.Discord
	if message.Plain {
		format = escape
	}
	return object{"content": format(message.Markdown), "components": rows, "flags": noEmbeds, "allowed_mentions": object{"parse": []string{}}}
}

var marks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?m)https?://[^\\s<]+|[\\\\*_~|`<\\[]|^ *[>#-]")
})

// escape has Discord show text as it is. An address is left alone, as a backslash in one would be shown.
func escape(text string) string {
	return marks().ReplaceAllStringFunc(text, func(mark string) string {
		if strings.HasPrefix(mark, "http") {
			return mark
		}
		return mark[:len(mark)-1] + `\` + mark[len(mark)-1:]
	})
}

func oversized() error {
	return link.Trouble(channels.ErrUndeliverable, "that file is too large for Discord, which takes at most %d MiB; get it from the panel", largestFile>>20)
}

// attach makes a form of a message and its file. Only Ogg can be a voice message; other sound goes as a file that plays.
func attach(fields object, file *channels.File) (form, error) {
	if file.Size > largestFile {
		return form{}, oversized()
	}
	data, err := io.ReadAll(io.LimitReader(file.Content, largestFile+1))
	if err != nil {
		return form{}, link.Trouble(channels.ErrUndeliverable, "%s cannot be read (%v)", file.Name, err)
	}
	attachment := object{"id": 0, "filename": file.Name}
	if file.Voice && strings.HasPrefix(file.Type, "audio/ogg") && fields["content"] == "" {
		delete(fields, "content")
		fields["flags"] = voice
		// Discord demands a waveform. A level one saves decoding the sound.
		attachment["duration_secs"], attachment["waveform"] = duration(data), bytes.Repeat([]byte{128}, 64)
	}
	fields["attachments"] = []object{attachment}

	var body bytes.Buffer // writing to it cannot fail
	parts := multipart.NewWriter(&body)
	part, _ := parts.CreateFormField("payload_json")
	_ = json.NewEncoder(part).Encode(fields)
	header := textproto.MIMEHeader{"Content-Disposition": {multipart.FileContentDisposition("files[0]", file.Name)}}
	if file.Type != "" {
		header.Set("Content-Type", file.Type)
	}
	part, _ = parts.CreatePart(header)
	_, _ = part.Write(data)
	_ = parts.Close()
	return form{parts.FormDataContentType(), body.Bytes()}, nil
}

// duration is the seconds of Opus in an Ogg file, whose last page counts the samples at 48 kHz.
func duration(ogg []byte) float64 {
	page := bytes.LastIndex(ogg, []byte("OggS\x00"))
	if page < 0 || len(ogg) < page+14 {
		return 1
	}
	return max(1, float64(int64(binary.LittleEndian.Uint64(ogg[page+6:])))/48000)
}
