package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"eternego/panel/api"
	fake "eternego/persona/channels/channelstest"
)

func awaitChat(t *testing.T, service fake.Service, text string) (all string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		all = ""
		for _, shown := range service.Shown("olga") {
			all += shown.Text + "\n"
		}
		if strings.Contains(all, text) {
			return all
		}
	}
	t.Fatalf("the chat never showed %q, only:\n%s", text, all)
	return ""
}

// codeFrom has Olga write to a bot that is nobody's.
func codeFrom(t *testing.T, service fake.Service) string {
	t.Helper()
	service.Say(fake.Said{Account: "olga", Text: "hello"})
	return regexp.MustCompile(`\b[0-9A-F]{6}\b`).FindString(awaitChat(t, service, "pairing code"))
}

func TestKilledOnAChannel(t *testing.T) {
	for kind, open := range map[string]func() fake.Service{"telegram": fake.Telegram, "discord": fake.Discord, "slack": fake.Slack} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			service := open()
			t.Cleanup(service.Close)
			killOnChannel(newRig(t), kind, service)
		})
	}
}

func killOnChannel(r *rig, kind string, service fake.Service) {
	r.pair(kind, service)
	ask := func() string { // the service has it, so to her person it is sent
		r.acknowledged++
		service.Say(fake.Said{Account: "olga", Text: "please " + jobName(r.acknowledged)})
		return jobName(r.acknowledged)
	}
	// A kill between a service's taking a part and her noting that has the part sent again, at once.
	answers := func() string {
		lines := strings.Split(awaitChat(r.t, service, ""), "\n")
		return strings.Join(slices.Compact(slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "Answered: job") })), "")
	}
	r.killDuring(20, func(strike func()) landing {
		strike()
		name := ask()
		shown := func() bool { return strings.Contains(answers(), name) }
		r.whileAlive(func() bool { return len(r.approve()) > 0 || !shown() })
		r.kill()
		defer r.start()
		return landed(true, shown())
	})
	last := ask()
	r.await("her last answer", func() bool { return strings.Contains(answers(), last) })
	for n := 1; n <= r.acknowledged; n++ {
		if shown := strings.Count(answers(), jobName(n)); shown != 1 {
			r.t.Errorf("%s was shown %d times", jobName(n), shown)
		}
	}
	var talk api.Conversation
	r.get(ada("/conversation?limit=1000"), &talk)
	if through := talk.Messages[0].Channel; through == nil || through.Type != kind {
		r.t.Errorf("her conversation says that it came through %+v", through)
	}
	r.check()
}
