package hooks

import (
	"strings"
	"testing"
)

func FuzzOnlyAnObjectIsAnAnswer(f *testing.F) {
	for _, seed := range []string{`{"block":true}`, "null", "", `{} {}`, ` {}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := read(text, new(struct{ Block bool })); err == nil && text != "null" && !strings.HasSuffix(strings.TrimSpace(text), "}") {
			t.Errorf("%q was taken", text)
		}
	})
}
