package feed

import (
	"bytes"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"eternego/home/life"
)

// chatGPT is a conversation of a ChatGPT export: a tree, with a branch for each edit and each answer asked for again.
type chatGPT struct {
	ID             any    `json:"id"`
	ConversationID any    `json:"conversation_id"`
	CreateTime     any    `json:"create_time"`
	CurrentNode    string `json:"current_node"`
	Mapping        *nodes `json:"mapping"`
}

type node struct {
	id      string
	Parent  string `json:"parent"`
	Message struct {
		Author     struct{ Role string } `json:"author"`
		Recipient  string                `json:"recipient"`
		CreateTime any                   `json:"create_time"`
		Content    struct{ Parts []any } `json:"content"`
		Metadata   struct {
			Hidden bool `json:"is_visually_hidden_from_conversation"`
		} `json:"metadata"`
	} `json:"message"`
}

// nodes is a mapping in the order of the file, which is all the order there is when no node has a parent.
type nodes []node

func (all *nodes) UnmarshalJSON(data []byte) error {
	values := json.NewDecoder(bytes.NewReader(data))
	if open, err := values.Token(); err != nil || open != json.Delim('{') {
		return &json.UnmarshalTypeError{Value: "value other than an object", Type: reflect.TypeFor[nodes]()}
	}
	for values.More() {
		key, _ := values.Token() // data is valid JSON
		var n node
		if err := values.Decode(&n); err != nil {
			return err
		}
		n.id, _ = key.(string)
		*all = append(*all, n)
	}
	return nil
}

// citations are the marks that ChatGPT's page draws as links.
var citations = regexp.MustCompile(`\x{e200}(?:file)?cite\x{e202}[^\x{e201}]*\x{e201}`)

func (c *chatGPT) messages(zone *time.Location) (messages []life.Message) {
	for _, n := range c.branch(zone) {
		said := n.Message
		m := life.Message{Role: role(said.Author.Role), Time: moment(said.CreateTime, zone)}
		if m.Role == "" || said.Metadata.Hidden || said.Recipient != "" && said.Recipient != "all" {
			continue
		}
		var texts []string
		for _, part := range said.Content.Parts {
			if object, ok := part.(map[string]any); ok { // speech has a text, and a picture has none
				part = object["text"]
			}
			if text, _ := part.(string); text != "" {
				texts = append(texts, text)
			}
		}
		if m.Text = strings.Join(texts, "\n"); m.Role == life.Assistant {
			m.Name, m.Text = "ChatGPT", citations.ReplaceAllString(m.Text, "")
		}
		messages = append(messages, m)
	}
	return dated(messages, moment(c.CreateTime, zone))
}

// branch returns the conversation as it was last shown, from its start.
func (c *chatGPT) branch(zone *time.Location) (branch []node) {
	byID, parents := map[string]node{}, map[string]bool{}
	for _, n := range *c.Mapping {
		if byID[n.id] = n; n.Parent != "" {
			parents[n.Parent] = true
		}
	}
	if len(parents) == 0 {
		return *c.Mapping
	}
	leaf := c.CurrentNode
	if _, there := byID[leaf]; !there {
		var newest time.Time
		for _, n := range *c.Mapping {
			if when := moment(n.Message.CreateTime, zone); !parents[n.id] && !when.Before(newest) {
				leaf, newest = n.id, when
			}
		}
	}
	for n, there := byID[leaf]; there; n, there = byID[n.Parent] {
		delete(byID, n.id) // so that a loop ends
		branch = append(branch, n)
	}
	slices.Reverse(branch)
	return branch
}
