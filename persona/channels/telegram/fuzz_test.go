package telegram

import (
	"encoding/json"
	"testing"
	"unicode/utf8"
)

func FuzzAMessage(f *testing.F) {
	f.Add(`{"message_id":1,"from":{"id":7},"chat":{"id":7,"type":"private"},"text":"/start@bot 😀 x","entities":[{"type":"text_link","offset":11,"length":9,"url":"u"}],"photo":[{}]}`)
	f.Fuzz(func(t *testing.T, raw string) {
		var m message
		_ = json.Unmarshal([]byte(raw), &m) // as in Receive, what does not fit is left empty
		if in := command(m.words()); !utf8.ValidString(in) {
			t.Errorf("%q is read as %q", raw, in)
		}
	})
}
