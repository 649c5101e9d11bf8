package install

import (
	"fmt"
	"strings"
	"testing"

	"eternego/persona/personatest"
)

func TestHerLogHoldsOnlyHerLinesAndNoSecret(t *testing.T) {
	w := personatest.New(t, nil)
	root := w.Roster.Root
	personatest.Must(t, root.Sub("logs").Write("eternego-2027-01-01T00-00-00.000.log", []byte("time=2027-01-01T00:00:00.000Z level=INFO msg=rotated persona="+w.ID()+"\n")))
	log, file := Logger(root, false)
	defer file.Close()
	hers := log.With("persona", w.ID())
	hers.Warn("she stumbled", "cause", "it said \"no\"\nto "+personatest.Token, "empty", "")
	log.With("persona", "bea").Error("not hers", "cause", "about persona="+w.ID()+" only")
	log.Info("nobody's", "cause", "x persona="+w.ID())
	hers.Error("panic", "stack", strings.Repeat("é", 5000))

	lines, err := HerLog(w.Persona, 10)
	personatest.Must(t, err)
	if len(lines) != 3 || len([]rune(lines[0].Details)) != longestLogLine || lines[2].Message != "rotated" {
		t.Fatalf("her lines are %.600s", fmt.Sprint(lines))
	}
	if got := lines[1]; got.Level != "WARN" || got.Message != "she stumbled" || got.Time.IsZero() ||
		!strings.HasPrefix(got.Details, "cause=it said \"no\"\nto ") || strings.Contains(got.Details, personatest.Token) {
		t.Errorf("a line reads %+v", got)
	}
	if lines, _ = HerLog(w.Persona, 1); len(lines) != 1 || lines[0].Message != "panic" {
		t.Errorf("her newest line is %.200s", fmt.Sprint(lines))
	}
}

func FuzzParseLogLine(f *testing.F) {
	f.Add(`time=2027-01-01T00:00:00.000Z level=INFO msg="a b" persona=x cause="torn`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, who := parseLogLine(text); who != "" && !strings.Contains(text, "persona=") {
			t.Errorf("%q is taken for a line of %q", text, who)
		}
	})
}
