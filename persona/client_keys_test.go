package persona_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"eternego/persona"
	"eternego/persona/personatest"
)

func TestAKeyNotesItsUseAndExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.Empty(t, nil)
		minted, err := w.Roster.MintKey(persona.KeyWish{Name: "Editor", Days: 2})
		must(t, err)
		want(t, "its last use at first", minted.Used.IsZero(), true)
		time.Sleep(48*time.Hour - time.Second)
		_, err = w.Roster.ClientWith(" " + minted.Key + "\r\n")
		must(t, err)
		used := time.Now()
		time.Sleep(time.Second)
		_, err = w.Roster.ClientWith(minted.Key)
		wantIn(t, fmt.Sprint(err), "expired on 2000-01-03")
		key, err := w.Roster.ClientKey("editor")
		want(t, "the key", []any{key.Used.Equal(used), key.Expired, err}, []any{true, true, nil})
	})
}

func TestKeysThatCannotBeReadOpenNothingAndAreLeftAlone(t *testing.T) {
	w := personatest.Empty(t, nil)
	minted, err := w.Roster.MintKey(persona.KeyWish{Name: "Editor"})
	must(t, err)
	for text, says := range map[string]string{`{"keys": [`: "mcp-keys.json, line 1", `{"format": 2, "rings": []}`: "newer eternego"} {
		must(t, w.Roster.Root.Write("mcp-keys.json", []byte(text)))
		_, err = w.Roster.ClientWith(minted.Key)
		wantIn(t, fmt.Sprint(err), "cannot read its keys")
		_, err = w.Roster.MintKey(persona.KeyWish{Name: "Phone"})
		wantIn(t, fmt.Sprint(err), says)
		kept, _ := w.Roster.Root.ReadText("mcp-keys.json")
		want(t, "the file", kept, text)
	}
}
