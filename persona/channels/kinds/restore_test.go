package kinds_test

import (
	"slices"
	"strings"
	"testing"

	"eternego/home/life"
	"eternego/persona"
	"eternego/persona/channels"
	fake "eternego/persona/channels/channelstest"
	"eternego/persona/personatest"
)

func TestARestoreMakesNoSecondReaderOfHerBotUnsaid(t *testing.T) {
	onEach(t, func(t *testing.T, c *chat) {
		_, err := c.WriteDiary(t.Context())
		must(t, err)
		back := persona.Return{Path: c.Brief().Diary, Phrase: c.Phrase, Replace: true}
		restore := func(into *persona.Roster, told string, kept int) {
			t.Helper()
			restored, err := into.Restore(t.Context(), back)
			must(t, err)
			if !strings.Contains(strings.Join(restored.Notes, "\n"), told) || len(restored.Channels()) != kept {
				t.Errorf("she is back with %+v and the notes %q", restored.Channels(), restored.Notes)
			}
		}
		restore(personatest.Empty(t, echo).Roster, "("+c.kind+") connect from here; if she still runs", 1)

		must(t, c.RemoveChannel(c.kind))
		_, err = c.Create("Bea").AddChannel(t.Context(), channels.Wish{Kind: c.kind, Token: c.Token(), URL: c.URL()})
		must(t, err)
		restore(c.Roster, "is Bea's now", 0)
	})
}

func TestARestoreDoesNotPairAgainWhomHerPersonHasUnpaired(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		_, err := c.WriteDiary(t.Context())
		must(t, err)
		must(t, c.Unpair(c.kind))
		restored, err := c.Roster.Restore(t.Context(), persona.Return{Path: c.Brief().Diary, Phrase: c.Phrase, Replace: true})
		must(t, err)
		if hers := restored.Brief().Config.Channels; len(hers) != 1 || hers[0].Chat != "" {
			t.Errorf("she is back with %+v", hers)
		}
	})
}

func TestWhatSheSaysBeforeHerBotFirstConnectsArrives(t *testing.T) {
	remind := func(c *chat) {
		c.troubled()
		_, err := c.Book(0, persona.Appointment{Text: "take the pills", When: "now"})
		must(c.T, err)
		c.until("it is due", func() bool { return slices.Contains(c.Said(), "Reminder: take the pills") })
		c.Reopen(c.Restore)
		c.next("Reminder: take the pills")
	}
	t.Run("restored", func(t *testing.T) {
		paired(t, func(t *testing.T, c *chat) {
			_, err := c.Book(0, persona.Appointment{Text: "sent already", When: "now"})
			must(t, err)
			c.next("sent already")
			_, err = c.WriteDiary(t.Context())
			must(t, err)
			c.Revoke()
			restored, err := c.Roster.Restore(t.Context(), persona.Return{Path: c.Brief().Diary, Phrase: c.Phrase, Replace: true})
			must(t, err)
			c.Become(restored.Persona)
			remind(c)
		})
	})
	t.Run("converted", func(t *testing.T) {
		c := openChat(t, "telegram")
		c.pair()
		c.Reopen(func() {
			c.Revoke()
			must(t, c.Home.Life.Write(func(tx *life.Tx) error { return tx.SetPlace("telegram:"+c.Brief().Config.Channels[0].Bot, struct{}{}) }))
		})
		remind(c)
	})
}

func TestWhatIsWrittenAfterARestoreWhileSheIsAwayArrives(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		_, err := c.WriteDiary(t.Context())
		must(t, err)
		c.write("done already")
		c.next("Echo done already")
		restored, err := c.Roster.Restore(t.Context(), persona.Return{Path: c.Brief().Diary, Phrase: c.Phrase, Replace: true})
		must(t, err)
		c.Become(restored.Persona)
		c.connected()
		c.Reopen(func() {
			c.write("meanwhile")
			if slack, ok := c.Service.(*fake.SlackService); ok {
				slack.Expire()
			}
		})
		c.connected()
		c.write("after")
		c.until("that is answered", func() bool { return slices.Contains(c.texts(owner), "Echo after") })
		if heard := c.heard(); len(heard) != 2 || heard[0].Text != "meanwhile" {
			t.Errorf("she has heard %+v", heard)
		}
	})
}
