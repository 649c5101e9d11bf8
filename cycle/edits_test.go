package cycle

import (
	"strings"
	"testing"
	"unicode/utf8"

	"eternego/home"
	"eternego/home/life"
)

func FuzzAnEditIsOneLineWithASource(f *testing.F) {
	f.Add("Here:\n```json\n" + `{"edits":[{"file":"person","op":"replace","old":"keeps bee","text":"- Keeps\nwasps","sources":[1,2]}],"digest":"x"}`)
	read := []life.Message{{ID: 1, Role: life.Person, Origin: life.FromPerson}, {ID: 2, Role: life.Assistant, Origin: life.FromPersona}}
	f.Fuzz(func(t *testing.T, text string) {
		var answer folded
		_ = parseAnswer(text, &answer)
		for _, each := range answer.Edits {
			change, ok := each.change(read, home.Identity{"person": "- Keeps bees\n"})
			sound := change.File != "" && change.File != "soul" && len(change.Sources) > 0 && (change.File != "person" || len(change.Sources) == 1 && change.Sources[0] == 1)
			if ok && (!sound || strings.Contains(change.New, "\n") || utf8.RuneCountInString(change.New) > home.MaxLine+1) {
				t.Errorf("%q gives %+v", text, change)
			}
		}
	})
}
