package kinds_test

import (
	"bytes"
	"io"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"eternego/home/life"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/channels"
	fake "eternego/persona/channels/channelstest"
	"eternego/persona/channels/kinds"
	"eternego/persona/personatest"
)

const (
	owner = "olga"
	pace  = 20 * time.Millisecond
)

var must = personatest.Must

// chat is a real persona on one fake service.
type chat struct {
	*personatest.World
	fake.Service
	kind string
	log  *journal
	read int // of the messages shown to her owner
}

type journal struct {
	sync.Mutex
	bytes.Buffer
}

func (j *journal) Write(p []byte) (int, error) {
	j.Lock()
	defer j.Unlock()
	return j.Buffer.Write(p)
}

// echo does as a message says: "call TOOL ARGS" calls it. A recording holds its own transcript.
func echo(h model.Heard) model.Answer {
	last := h.Last()
	line, _, _ := strings.Cut(last.Text[strings.LastIndex(last.Text, "] ")+1:], "\n")
	switch words := strings.SplitN(strings.TrimSpace(line), " ", 3); {
	case h.Job == organs.Listen:
		return model.Say(string(last.Media[0].Data[5:]))
	case h.Job == organs.Speak:
		return model.Answer{Media: &organs.Media{Type: "audio/ogg", Data: recording(last.Text)}}
	case h.Consolidating():
		return model.Say(`{"edits":[],"digest":"We talked."}`)
	case last.Role == organs.Result && strings.Contains(last.Text, "waiting for approval"):
		return model.Say("I have asked.")
	case last.Role == organs.Result || strings.HasPrefix(last.Text, "SYSTEM"):
		return model.Say("Done.")
	case words[0] == "call":
		return model.Call(words[1], words[2])
	}
	return model.Say("Echo" + line)
}

func recording(words string) []byte { return []byte("OggS\x00" + words) }

// openChat returns a chat whose channel is added and not paired.
func openChat(t *testing.T, kind string, adjust ...func(*persona.Options)) *chat {
	services := map[string]func() fake.Service{"telegram": fake.Telegram, "discord": fake.Discord, "slack": fake.Slack}
	c := &chat{Service: services[kind](), kind: kind, log: new(journal)}
	t.Cleanup(func() {
		c.Close()
		must(t, c.Malformed())
	})
	c.World = personatest.New(t, echo, append([]func(*persona.Options){func(o *persona.Options) {
		o.Channels = channels.Options{Kinds: fake.Local(kinds.All()), Pace: pace}
		o.Log = slog.New(slog.NewTextHandler(io.MultiWriter(c.log, t.Output()), nil))
	}}, adjust...)...)
	_, err := c.AddChannel(t.Context(), channels.Wish{Kind: kind, Token: c.Token(), URL: c.URL()})
	must(t, err)
	c.connected()
	return c
}

// onEach runs a test on every kind.
func onEach(t *testing.T, test func(*testing.T, *chat), adjust ...func(*persona.Options)) {
	t.Parallel()
	for _, kind := range kinds.All() {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			test(t, openChat(t, kind.Name, adjust...))
		})
	}
}

// paired is onEach once her owner has paired the channel.
func paired(t *testing.T, test func(*testing.T, *chat), adjust ...func(*persona.Options)) {
	onEach(t, func(t *testing.T, c *chat) {
		c.pair()
		test(t, c)
	}, adjust...)
}

func (c *chat) until(what string, holds func() bool) {
	c.T.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.T.Fatalf("waited in vain until %s; the chat shows %.300q, and the channel is %+v", what, c.texts(owner), c.Channels())
		}
	}
}

func (c *chat) condition() channels.Condition { return c.Channels()[0] }

func (c *chat) connected() {
	c.T.Helper()
	c.until("it is connected", func() bool { return !c.condition().LastReceive.IsZero() && c.condition().Trouble == "" })
}

func (c *chat) write(text string) { c.Service.Say(fake.Said{Account: owner, Text: text}) }

func (c *chat) texts(account string) (texts []string) {
	for _, each := range c.Shown(account) {
		texts = append(texts, each.Text)
	}
	return texts
}

// next waits until the first unread message shows text, and returns it.
func (c *chat) next(text string) fake.Shown {
	c.T.Helper()
	c.until("the next message shows "+text, func() bool {
		shown := c.Shown(owner)
		return len(shown) > c.read && strings.Contains(shown[c.read].Text, text)
	})
	c.read++
	return c.Shown(owner)[c.read-1]
}

// nothingMore shows that nothing is unread or on its way: all is sent in order, so it would come before this answer.
func (c *chat) nothingMore() {
	c.T.Helper()
	c.write("anything else?")
	c.next("Echo anything else?")
}

func codeIn(text string) string { return regexp.MustCompile(`\b[0-9A-F]{6}\b`).FindString(text) }

func (c *chat) pair() {
	c.T.Helper()
	c.write("hello")
	_, err := c.Pair(strings.ToLower(codeIn(c.next("pairing code").Text)))
	must(c.T, err)
	c.next("paired")
	c.connected()
}

// heard returns what her person has said in main.
func (c *chat) heard() (all []life.Message) {
	messages, err := c.Conversation(life.Main, 0, 1000)
	must(c.T, err)
	return slices.DeleteFunc(messages, func(m life.Message) bool { return m.Role != life.Person })
}

func (c *chat) asked() (all string) {
	for _, h := range c.Model.Heard() {
		all += h.Text()
	}
	return all
}

func (c *chat) troubled() string {
	c.T.Helper()
	c.until("it is in trouble", func() bool { return c.condition().Trouble != "" })
	return c.condition().Trouble
}
