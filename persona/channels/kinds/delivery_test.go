package kinds_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"eternego/home"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/channels"
	fake "eternego/persona/channels/channelstest"
)

func TestSheAnswersWhereHerPersonLastSpoke(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		c.write("from the phone")
		c.next("Echo from the phone")
		c.Redeliver()
		c.World.Say("from the panel")
		c.Events(c.Talk(persona.Words{Text: "aside", Thread: "cli:a"}))
		c.nothingMore()
		if heard := c.heard(); len(heard) != 3 || heard[0].Text != "from the phone" {
			t.Errorf("she has heard %+v", heard)
		}

		c.World.Say("back at the panel")
		_, err := c.Book(0, persona.Appointment{Kind: life.Reminder, Text: "water the fern", When: time.Now().Add(2 * time.Second).Format(time.RFC3339)})
		must(t, err)
		c.next("Reminder: water the fern")
	})
}

func TestWhatIsSaidWhileSheIsAwayArrives(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		c.Reopen(func() { c.write("one"); c.write("two") })
		c.until("both are answered", func() bool { return strings.Contains(strings.Join(c.texts(owner), ""), "Echo two") })
		must(t, c.SetStatus(home.Hibernate))
		if c.condition().Running {
			t.Error("her channel runs in hibernation")
		}
		c.write("three")
		must(t, c.SetStatus(home.Active))
		c.until("that is answered", func() bool { return strings.Contains(strings.Join(c.texts(owner), ""), "Echo three") })
		if heard := c.heard(); len(heard) != 3 || heard[0].Text != "one" || heard[1].Text != "two" {
			t.Errorf("she has heard %+v", heard)
		}
	})
}

func TestTheOutboxGoesOnAfterFailuresAndARestart(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		var reply strings.Builder
		for n := range 3000 {
			fmt.Fprintf(&reply, "word%d. ", n)
		}
		c.Model.Follow(model.InOrder(model.Say(reply.String()), model.Say("And a second.")))
		c.Fail(fake.Failure{After: 1, Times: 1 << 30})
		c.write("tell me all")
		c.troubled()
		c.write("and then?")
		c.until("she has answered both", func() bool { return len(c.Said()) == 2 })
		c.Reopen(func() { c.Fail(fake.Failure{After: 1, Times: 1, RetryAfter: time.Second}) })
		c.until("the last has come", func() bool { return strings.HasSuffix(strings.Join(c.texts(owner), " "), "And a second.") })
		if got := strings.Join(strings.Fields(strings.Join(c.texts(owner)[c.read:], " ")), " "); got != reply.String()+"And a second." {
			t.Errorf("the parts make %d bytes of %d: %.60q", len(got), reply.Len(), c.texts(owner))
		}
		if c.connected(); len(c.Model.Heard()) != 2 || c.Brief().Status != home.Active {
			t.Errorf("her Mind was asked %d times, and she is %s", len(c.Model.Heard()), c.Brief().Status)
		}
	})
}

func TestNothingOldIsSentAfterARestore(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		c.Fail(fake.Failure{Times: 1 << 30})
		c.write("old")
		c.troubled()
		_, err := c.WriteDiary(t.Context())
		must(t, err)
		c.Fail(fake.Failure{})
		c.next("Echo old")
		restored, err := c.Roster.Restore(t.Context(), persona.Return{
			Path: c.Brief().Diary, Phrase: c.Phrase, Replace: true,
			Channels: []channels.Wish{{Kind: c.kind, Token: c.Token(), URL: c.URL()}},
		})
		must(t, err)
		c.Become(restored.Persona)
		c.connected()
		c.nothingMore()
	})
}

func TestASilentConnectionIsReplaced(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		c.GoSilent()
		silenced := time.Now()
		c.write("can you hear me?")
		c.next("Echo can you hear me?")
		c.until("a receive has completed since", func() bool { return c.condition().LastReceive.After(silenced) && c.condition().Trouble == "" })
		c.log.Lock()
		defer c.log.Unlock()
		if !strings.Contains(c.log.String(), "in trouble") {
			t.Error("the silence never showed as trouble")
		}
	}, func(o *persona.Options) { o.Channels.Silence = 3 * time.Second })
}

func TestALongReplyArrivesWhole(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		const line = "if a < b && *c { return }"
		c.Model.Follow(model.InOrder(model.Say(strings.Repeat("😀", 5000)+"\n\n```go\n"+strings.Repeat(line+"\n", 600)+"```\n\nThe end."), model.Say("Some **bold** words.")))
		c.write("go on")
		c.until("the end has come", func() bool { return strings.Contains(strings.Join(c.texts(owner), ""), "The end.") })
		emoji, lines := 0, 0
		for _, part := range c.Shown(owner)[c.read:] {
			emoji, lines, c.read = emoji+strings.Count(part.Text, "😀"), lines+strings.Count(part.Text, line), c.read+1
			if fenced := strings.Count(part.Raw, "```") == 2 || strings.Contains(part.Raw, "<pre>"); !utf8.ValidString(part.Text) || fenced != strings.Contains(part.Text, line) {
				t.Errorf("a part is broken: %.200q", part.Raw)
			}
		}
		if emoji != 5000 || lines != 600 {
			t.Errorf("%d emoji and %d lines of code arrived", emoji, lines)
		}
		c.Fail(fake.Failure{Times: 1 << 30, Markup: true})
		c.write("in bold")
		c.next("bold")
	})
}

func TestADraftBecomesTheReply(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		c.Model.Follow(model.InOrder(model.Answer{Text: "Let me", Hang: true}, model.Say("Let me see.")))
		c.write("think")
		c.next("Let me")
		if c.Typed() == 0 && c.kind != "slack" {
			t.Error("she was never seen typing")
		}
		c.Reopen(nil)
		c.read--
		if reply := c.next("Let me see."); reply.Edits == 0 {
			t.Errorf("the reply is %+v", reply)
		}

		c.Model.Follow(model.InOrder(model.Answer{Text: "For ever", Hang: true}, model.Say("Stopped.")))
		c.write("think again")
		c.next("For ever")
		c.write("Stop")
		c.until("she has stopped", func() bool { return strings.HasSuffix(strings.Join(c.texts(owner), ""), "Stopped.") })
	})
}

func TestCommandsRunOnceAndWhileSheIsSick(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		c.write("/usage")
		c.next("She has used")
		c.Redeliver()
		c.Reopen(nil)
		c.write("/stauts")
		c.next("the nearest is /status")
		c.write("/threads other")
		c.next("always her main conversation")
		c.write("/help")
		if help := c.next("/status: Show how she is").Text; strings.Contains(help, "/threads") {
			c.T.Errorf("the help offers what a chat cannot do: %s", help)
		}
		c.write("/etc/hosts is a file")
		c.next("Echo /etc/hosts")

		c.Model.Follow(model.InOrder(model.Answer{Status: 401, Error: "bad key"}))
		c.write("are you well?")
		c.next("I cannot think right now")
		c.write("/status")
		c.next("sick")
		c.Model.Follow(echo)
		c.write("/wake")
		c.until("she has answered", func() bool {
			shown := strings.Join(c.texts(owner), "")
			return strings.Contains(shown, "Echo are you well?") && strings.Contains(shown, "Ada is awake")
		})
	})
}

func TestQuestionsAreButtons(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		ask := func(say func(string), answer func(), outcome string) (written bool) {
			t.Helper()
			path := t.TempDir() + "/note"
			say(`call write_file ` + model.Args("path", path, "content", "x"))
			at := -1
			c.until("she asks", func() bool {
				for i, each := range c.Shown(owner) {
					if len(each.Buttons) == 4 && strings.Contains(each.Text, "note") {
						at = i
					}
				}
				return at >= 0 && c.Brief().Stage == ""
			})
			answer()
			c.until("the buttons are gone", func() bool {
				question := c.Shown(owner)[at]
				return len(question.Buttons) == 0 && strings.Contains(question.Text, outcome)
			})
			c.until("she has gone on here", func() bool {
				said, shown := c.Said(), c.texts(owner)
				return said[len(said)-1] == "Done." && shown[len(shown)-1] == "Done."
			})
			_, err := os.Stat(path)
			return err == nil
		}
		if !ask(func(text string) { c.World.Say(text) }, func() { c.Press(owner, "Once") }, "You allowed it") {
			t.Error("what was allowed did not run")
		}
		elsewhere := func() {
			open, _ := c.Questions()
			c.Events(c.Answer(open[0].ID, persona.No))
		}
		if ask(c.write, elsewhere, "You said no") {
			t.Error("what was refused ran")
		}
	})
}

func TestScheduledWorkAsksAndReportsInTheChat(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		c.Model.Follow(model.InOrder(model.Call("write_file", model.Args("path", t.TempDir()+"/note", "content", "x")), model.Say("I have asked."), model.Say("It is written.")))
		_, err := c.Book(0, persona.Appointment{Kind: life.Schedule, Text: "write the note", When: time.Now().Add(2 * time.Second).Format(time.RFC3339)})
		must(t, err)
		shown := func() string { return strings.Join(c.texts(owner), "\n") }
		c.until("she asks", func() bool {
			return strings.Contains(shown(), "work in my calendar") && strings.Contains(shown(), "I have asked.")
		})
		c.Press(owner, "Once")
		c.until("its news has come", func() bool { return strings.Contains(shown(), "It is written.") })
		if strings.Contains(shown(), "eternego answer") {
			t.Errorf("she asked twice:\n%s", shown())
		}
	})
}

func TestFilesAndVoiceGoBothWays(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		c.Reopen(func() {
			must(t, c.Home.ChangeConfig(func(config *home.Config) error {
				for _, slot := range []string{home.Ear, home.Mouth} {
					config.SetOrgan(slot, home.Organ{Provider: "openai-compatible", Model: slot, URL: config.Thinking.URL})
				}
				return nil
			}))
		})
		c.Service.Say(fake.Said{Account: owner, File: &fake.File{Name: "voice.ogg", Type: "audio/ogg", Voice: true, Data: recording("high tide?")}})
		c.next("Echo high tide?")
		if voice := c.next("").File; voice == nil || string(voice.Data) != string(recording("Echo high tide?")) {
			t.Errorf("her voice came as %+v", voice)
		}
		c.Service.Say(fake.Said{Account: owner, Text: "read this", File: &fake.File{Name: "tides.txt", Type: "text/plain", Data: []byte("low water at nine")}})
		if c.next(""); !strings.Contains(c.asked(), "low water at nine") {
			t.Error("she was not shown the file")
		}

		send := func(name string) {
			must(t, c.Home.Workspace.Write(name, []byte("the plan")))
			c.write(`call use_tool {"name":"send","args":{"path":"` + name + `"}}`)
		}
		send("plan.txt")
		if file := c.next("").File; file == nil || string(file.Data) != "the plan" {
			t.Errorf("her file came as %+v", file)
		}
		c.next("Done.")

		c.Fail(fake.Failure{Times: 1 << 30})
		c.write("hold the line")
		c.troubled()
		send("lost.txt")
		c.until("she has sent it", func() bool { return strings.HasSuffix(strings.Join(c.Said(), ""), "Done.") })
		files, _, err := c.AllMedia(0, 10)
		must(t, err)
		must(t, c.DeleteMedia(files[slices.IndexFunc(files, func(f persona.Media) bool { return strings.HasPrefix(f.Name, "lost") })].Name))
		c.Fail(fake.Failure{})
		c.next("hold the line")
		c.next("I could not send the file lost")
		c.next("Done.")
	})
}

func TestAnIdleChannelWritesNothing(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		c.nothingMore()
		c.Reopen(nil)
		c.connected()
		stamp := func() string {
			info, err := os.Stat(c.Home.Files.Path("life.db-wal"))
			if err != nil {
				return ""
			}
			return fmt.Sprint(info.ModTime(), info.Size())
		}
		receive := func() {
			last := c.condition().LastReceive
			c.until("another receive has completed", func() bool { return c.condition().LastReceive.After(last) })
		}
		receive()
		before := stamp()
		receive()
		if receive(); stamp() != before {
			t.Error("her record was written")
		}
	}, func(o *persona.Options) { o.Channels.Silence = 2 * time.Second })
}
