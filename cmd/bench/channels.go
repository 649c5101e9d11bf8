package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona/channels/channelstest"
)

const account = "person"

// chat is a stand-in for a chat service, on which account has a persona.
type chat struct{ channelstest.Service }

// exchange says text, and returns the first new message that holds want, and how long that took to come.
func (c chat) exchange(text, want string) (string, time.Duration, error) {
	before, began := len(c.Shown(account)), time.Now()
	c.Say(channelstest.Said{Account: account, Text: text})
	for time.Since(began) < time.Minute {
		time.Sleep(10 * time.Millisecond) // the service notes the time, and a look disturbs it
		for _, shown := range c.Shown(account)[before:] {
			if strings.Contains(shown.Text, want) {
				return shown.Text, shown.Time.Sub(began), c.Malformed()
			}
		}
	}
	return "", 0, fmt.Errorf("no message with %q came", want)
}

// pair puts who on a service.
func (r *rig) pair(who, kind string, c chat) error {
	err := r.Post(r.ctx, client.Hers(who, "/channels"), api.NewChannel{Kind: kind, URL: c.URL(), Credentials: api.ChannelCredentials{Token: c.Token()}}, nil)
	const connecting = 300 * time.Millisecond // not every service keeps a stranger's message meanwhile
	if time.Sleep(connecting); err != nil {
		return err
	}
	told, _, err := c.exchange("hello", "pairing code")
	err = cmp.Or(err, r.Post(r.ctx, client.Hers(who, "/pair"), api.PairingCode{Code: regexp.MustCompile(`[0-9A-F]{6}`).FindString(told)}, nil))
	time.Sleep(connecting)
	return err
}

// channels times a message from its arrival at a chat service until her reply stands there.
func (b *bench) channels() error {
	return b.withRig(func(r *rig) error {
		for _, service := range []struct {
			name  string
			start func() channelstest.Service
		}{{"Telegram", channelstest.Telegram}, {"Discord", channelstest.Discord}, {"Slack", channelstest.Slack}} {
			c := chat{service.start()}
			defer c.Close()
			_, err := r.create(service.name, compatible)
			err = cmp.Or(err, r.pair(service.name, strings.ToLower(service.name), c))
			times := make([]time.Duration, 40)
			for i := 0; i < len(times) && err == nil; i++ {
				_, times[i], err = c.exchange(line(i), "Reply")
			}
			if err != nil {
				return fmt.Errorf("%s: %w", service.name, err)
			}
			floor, err := r.floor()
			if b.report(figure{name: "Message to reply, warm: " + service.name, unit: "ms", value: middle(times), floor: floor, target: 8}); err != nil {
				return err
			}
		}
		return nil
	})
}
