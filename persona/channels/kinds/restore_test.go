package kinds_test

import (
	"strings"
	"testing"

	"eternego/persona"
	"eternego/persona/channels"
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
