package telegram

import (
	"strings"

	"github.com/go-telegram/bot/models"
)

// block is any part of a rich message. Telegram's apps send one in place of text as soon as there is a list, a table or a heading in it.
type block struct {
	Type, Label, Language, Expression string
	Summary, Text, Caption, Credit    any  // each as inline takes it
	Checkbox                          bool `json:"has_checkbox"`
	Checked                           bool `json:"is_checked"`
	Blocks, Items                     []block
	Cells                             [][]any
	Location                          *models.Location
	media
	Animation *file
	VoiceNote *file `json:"voice_note"`
}

// words returns all that b says, much as Markdown would have it.
func (b *block) words() string {
	var lines []string
	say := func(words string) {
		if words != "" {
			lines = append(lines, words)
		}
	}
	say(inline(b.Summary) + inline(b.Text) + b.Expression + place(b.Location))
	for _, inner := range append(b.Blocks, b.Items...) {
		say(inner.words())
	}
	for _, row := range b.Cells {
		line := "|"
		for _, cell := range row {
			line += " " + inline(cell) + " |"
		}
		say(line)
	}
	say(inline(b.Caption) + inline(b.Credit))
	label := b.Label
	switch {
	case b.Type == "pre":
		return "```" + b.Language + "\n" + strings.Join(lines, "\n") + "\n```"
	case b.Type == "heading":
		label = "#"
	case strings.HasSuffix(b.Type, "quote"):
		return "> " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n> ")
	case b.Checked:
		label += " [x]"
	case b.Checkbox:
		label += " [ ]"
	}
	if label == "" {
		return strings.Join(lines, "\n")
	}
	return label + " " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ")
}

// files returns the files in b, in order.
func (b *block) files() []*file {
	all := append(b.media.files(), named(b.Animation, "video.mp4"), named(b.VoiceNote, "voice.ogg"))
	for _, inner := range append(b.Blocks, b.Items...) {
		all = append(all, inner.files()...)
	}
	return all
}

// inline returns the words of rich text, which is a string, a list of rich texts, or an object around one.
func inline(rich any) (text string) {
	switch rich := rich.(type) {
	case string:
		return rich
	case []any:
		for _, each := range rich {
			text += inline(each)
		}
	case map[string]any:
		text = inline([]any{rich["text"], rich["alternative_text"], rich["expression"]})
		for _, aside := range []string{inline(rich["url"]), inline(rich["credit"])} {
			if !strings.Contains(text, aside) {
				text += " (" + aside + ")"
			}
		}
	}
	return text
}
