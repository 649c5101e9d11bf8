package feed

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"eternego/home/life"
)

// claude is a conversation of a Claude export.
type claude struct {
	UUID         any `json:"uuid"`
	CreatedAt    any `json:"created_at"`
	ChatMessages []struct {
		Sender      string                        `json:"sender"`
		CreatedAt   any                           `json:"created_at"`
		Text        string                        `json:"text"`
		Content     []struct{ Type, Text string } `json:"content"`
		Attachments []struct {
			Content string `json:"extracted_content"`
		} `json:"attachments"`
	} `json:"chat_messages"`
}

func (c *claude) messages(zone *time.Location) (messages []life.Message, err error) {
	for _, said := range c.ChatMessages {
		m := life.Message{Role: role(said.Sender), Time: moment(said.CreatedAt, zone), Text: said.Text}
		if said.Sender == "system" || said.Sender == "tool" {
			continue
		}
		if m.Role == "" {
			return nil, fmt.Errorf(`the sender %.40q is not known; write "human" or "assistant"`, said.Sender)
		}
		var texts, attached []string
		for _, block := range said.Content {
			if block.Type == "text" || block.Type == "voice_note" {
				texts = append(texts, block.Text)
			}
		}
		if len(said.Content) > 0 { // its Text then has thinking and tool use mixed in
			m.Text = strings.Join(texts, "\n")
		}
		for _, attachment := range said.Attachments {
			attached = append(attached, attachment.Content)
		}
		if m.Attached = strings.TrimSpace(strings.Join(attached, "\n\n")); m.Attached != "" {
			m.Text = cmp.Or(strings.TrimSpace(m.Text), "(an attachment)")
		}
		if m.Role == life.Assistant {
			m.Name = "Claude"
		}
		messages = append(messages, m)
	}
	return dated(messages, moment(c.CreatedAt, zone)), nil
}
