package kinds_test

import (
	"context"
	"io"
	"slices"
	"testing"

	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/channels"
	fake "eternego/persona/channels/channelstest"
	"eternego/persona/channels/discord"
	"eternego/persona/channels/kinds"
	"eternego/persona/channels/slack"
)

// slowFiles is an adapter on which a file comes only when its test lets it.
type slowFiles struct {
	channels.Adapter
	let <-chan struct{}
}

func (s slowFiles) Receive(ctx context.Context, take func(channels.Incoming) error, alive func()) error {
	return s.Adapter.Receive(ctx, func(in channels.Incoming) error {
		for i, file := range in.Files {
			in.Files[i].Open = func(ctx context.Context) (io.ReadCloser, error) {
				select {
				case <-s.let:
				case <-ctx.Done():
				}
				return file.Open(ctx)
			}
		}
		return take(in)
	}, alive)
}

// stopBehindAFile has stop end her work while a file is being fetched, and returns what lets that come.
func stopBehindAFile(t *testing.T, kind channels.Kind, stop func(fake.Service)) (c *chat, let chan struct{}) {
	let, open := make(chan struct{}), kind.Open
	kind.Open = func(account channels.Account) (channels.Adapter, error) {
		adapter, err := open(account)
		return slowFiles{adapter, let}, err
	}
	c = openChat(t, kind.Name, func(o *persona.Options) { o.Channels.Kinds = []channels.Kind{kind} })
	c.pair()
	c.Model.Follow(model.InOrder(model.Answer{Hang: true}, model.Say("I have stopped.")))
	c.write("work for ever")
	c.until("she is at work", func() bool { return len(c.Model.Heard()) > 0 })
	c.Service.Say(fake.Said{Account: owner, Text: "and this", File: &fake.File{Name: "a.txt", Type: "text/plain", Data: []byte("words")}})
	stop(c.Service)
	c.until("she has stopped", func() bool { return slices.Contains(c.Said(), "I have stopped.") })
	return c, let
}

func TestStopDoesNotWaitBehindAFile(t *testing.T) {
	for _, kind := range kinds.All() {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			c, let := stopBehindAFile(t, kind, func(service fake.Service) { service.Say(fake.Said{Account: owner, Text: "Stop"}) })
			close(let)
			c.until("all is heard", func() bool { return len(c.heard()) == 4 })
			if heard := c.heard(); heard[2].Text != "and this" || len(heard[2].Files) != 1 || heard[3].Text != "Stop" {
				t.Errorf("she has heard %+v", heard)
			}
		})
	}
}

func TestStopFromAMenuDoesNotWaitBehindAFile(t *testing.T) {
	t.Run("discord", func(t *testing.T) {
		t.Parallel()
		stopBehindAFile(t, discord.Kind(), func(service fake.Service) { service.(*fake.DiscordService).Choose(owner, "/stop") })
	})
	t.Run("slack", func(t *testing.T) {
		t.Parallel()
		c, _ := stopBehindAFile(t, slack.Kind(), func(service fake.Service) { service.(*fake.SlackService).Command(owner, "stop") })
		c.next("I have stopped.")
		c.until("only the file, and the echo of her report behind it, are unacknowledged", func() bool { return c.Service.(*fake.SlackService).Unacknowledged() == 2 })
	})
}

func TestHerReportAfterAStopCommandComesToTheChat(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		reported := func(report string) {
			t.Helper()
			c.until("it shows "+report, func() bool { return slices.Contains(c.texts(owner), report) })
		}
		work := func(begin func(), report string) {
			calls := len(c.Model.Heard())
			c.Model.Follow(model.InOrder(model.Answer{Hang: true}, model.Say(report)))
			begin()
			c.until("she is at work", func() bool { return len(c.Model.Heard()) > calls })
			c.write("/stop")
			reported(report)
		}
		work(func() { c.write("work for ever") }, "I had sent two of them.")
		work(func() { _, _ = c.Hear(persona.Words{Text: "from the panel"}) }, "I had sent none.")

		c.Model.Follow(echo)
		c.World.Say("back at the panel")
		c.write("anything else?")
		reported("Echo anything else?")
		if slices.Contains(c.texts(owner), "Echo back at the panel") {
			t.Errorf("the chat shows %q", c.texts(owner))
		}
	})
}
