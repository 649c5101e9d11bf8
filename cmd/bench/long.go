package main

import (
	"cmp"
	"fmt"
	"strings"

	"eternego/organs/organstest"
	"eternego/panel/client"
	"eternego/persona/channels/channelstest"
)

// essay is Markdown of that many sections, of about 500 bytes each.
func essay(sections int) string {
	var text strings.Builder
	say := babble(4)
	for i := range sections {
		fmt.Fprintf(&text, "## Part %d\n\n%s**%s** and `%s`.\n\n- %s\n- %s\n\n```\n%s\n```\n\n", i, say(50), strings.TrimSpace(say(3)), say(1), say(10), say(10), say(15))
	}
	return text.String()
}

// long times the longest message that she takes, and a reply of 100 kB that comes word by word.
func (b *bench) long() error {
	return b.withRig(func(r *rig) error {
		const ask, end = "Write it all down.", "That was all"
		message, reply := essay(3000)[:megabyte], strings.SplitAfter(essay(300)[:megabyte/10]+"\n\n"+end, " ")
		r.model.Follow(func(heard organstest.Heard) organstest.Answer {
			if !heard.Consolidating() && strings.Contains(heard.Last().Text, ask) {
				return organstest.Answer{Chunks: reply}
			}
			return script(heard)
		})
		var err error
		for _, name := range []string{"Hears", "Turn", "Socket", "Completions", "Zero", "Telegram"} {
			_, failed := r.create(name, compatible)
			err = cmp.Or(err, failed)
		}
		telegram := chat{channelstest.Telegram()}
		defer telegram.Close()
		if err = cmp.Or(err, r.pair("Telegram", "telegram", telegram)); err != nil {
			return err
		}
		socket := r.bySocket()
		err = b.timeEach("A message of 1 MB", 3, []probe{
			{"/turn", func(i int) error { return r.say("Hears", fmt.Sprint(i, message)) }},
			{"the next turn", func(i int) error { return r.say("Hears", line(i)) }},
			{"the chat page with three", r.fetching("/persona/Hears/chat")[0].call},
			{"a recall", r.fetching(client.Hers("Hears", "/recall?q=part+12"))[0].call},
		})
		return cmp.Or(err, b.timeEach("A reply of 100 kB, word by word", 3, []probe{
			{"the model alone", func(int) error { return r.direct(chatRequest(organstest.Name, ask, true)) }},
			{"/turn", func(int) error { return r.say("Turn", ask) }},
			{"the websocket", func(int) error { return socket("Socket", ask) }},
			{"/v1/chat/completions", func(int) error {
				return r.Post(r.ctx, "/v1/chat/completions", chatRequest("Completions", ask, true), nil)
			}},
			{"eternego -z", func(int) error { return r.command("-z", ask, "--persona", "Zero").Run() }},
			{"Telegram", func(int) error { _, _, err := telegram.exchange(ask, end); return err }},
			{"the chat page with three", r.fetching("/persona/Socket/chat")[0].call},
		}))
	})
}
