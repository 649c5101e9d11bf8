package console

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hinshun/vt10x"
)

// press applies what each burst of bytes means, and returns the actions that are not the line's own.
func press(line *Line, bursts ...string) (actions []Action) {
	for _, burst := range bursts {
		for in := bufio.NewReader(strings.NewReader(burst)); ; {
			key, err := readKey(in)
			if err != nil {
				break
			}
			if line.Edit(key); key.Action >= Enter && key.Action <= Clear {
				actions = append(actions, key.Action)
			}
		}
	}
	return actions
}

func TestKeysEditTheLine(t *testing.T) {
	for _, each := range []struct {
		bursts []string
		want   string // | is the cursor
	}{
		{[]string{"helo", "\x1b[D", "l"}, "hell|o"},
		{[]string{"one two", "\x17"}, "one |"},
		{[]string{"one two", "\x1bb", "\x0b"}, "one |"},
		{[]string{"one two", "\x01", "\x1b[1;5C", "\x15"}, "| two"},
		{[]string{"ab", "\x1bOH", "\x1b[3~"}, "|b"},
		{[]string{"a👩‍👩‍👧", "\x7f"}, "a|"},
		{[]string{"ae\u0301", "\x1b[D"}, "a|e\u0301"},
		{[]string{"\x1b[200~a\r\n\tb\rc\x03\x1b[201~"}, "a\n\tb\nc\x03|"},
		{[]string{"a\r\rb\r\tc"}, "a\n\nb\n\tc|"},
		{[]string{"蜜蜂", "\x1b\r", "ab", "\x1b[A"}, "蜜|蜂\nab"},
		{[]string{"a", "\x1b[15~", "\x1bx"}, "ax|"},
		{[]string{"now", "\x1b[A"}, "two\nlines|"},
		{[]string{"now", "\x1b[A", "\x1b[A", "\x1b[A"}, "first|"},
		{[]string{"now", "\x1b[A", "\x1b[B", "\x1b[B"}, "now|"},
	} {
		var line Line
		line.Recall([]string{"first", "two\nlines"})
		if actions := press(&line, each.bursts...); line.before+"|"+line.after != each.want || len(actions) > 0 {
			t.Errorf("%q gave %q and %v, want %q", each.bursts, line.before+"|"+line.after, actions, each.want)
		}
	}
	if got := fmt.Sprint(press(new(Line), "a\r", "b\r\n", "c\n\x04", "\t", "\x03")); got != fmt.Sprint([]Action{Enter, Enter, Enter, End, Tab, Interrupt}) {
		t.Errorf("actions = %s", got)
	}
}

func TestAHugePasteIsCutAndEnds(t *testing.T) {
	var line Line
	press(&line, "\x1b[200~"+strings.Repeat("x", maxPaste+1000)+"\x1b[201~!")
	if text := line.Text(); len(text) != maxPaste+1 || !strings.HasSuffix(text, "x!") {
		t.Errorf("the line holds %d bytes", len(text))
	}
}

func emulated(width, height int) (*Screen, func() string) {
	terminal := vt10x.New(vt10x.WithSize(width, height))
	return &Screen{Out: terminal, Size: terminal.Size}, func() string {
		rows, at := strings.Split(terminal.String(), "\n"), terminal.Cursor()
		rows[at.Y] = string([]rune(rows[at.Y])[:at.X]) + "|" + string([]rune(rows[at.Y])[at.X:])
		for i := range rows {
			rows[i] = strings.TrimRight(rows[i], " ")
		}
		return strings.TrimRight(strings.Join(rows, "\n"), "\n")
	}
}

func TestTextStreamsAboveTheLine(t *testing.T) {
	screen, shown := emulated(20, 12)
	var line Line
	press(&line, "a line that is longer than a row", "\x1bb")
	for _, r := range "Bees make\x1b[2J honey on the roof.\n```\nno break in code at all\n```\nSo" {
		screen.Stream(string(r))
		screen.Draw([]Note{{Faint, "working"}}, &line)
	}
	want := "Bees make[2J honey\non the roof.\n```\nno break in code at\nall\n```\nSo\nworking\n> a line that is lo\n  nger than a |row"
	if got := shown(); got != want {
		t.Errorf("the screen shows\n%s\nwant\n%s", got, want)
	}
	screen.Close()
	if got := shown(); !strings.HasSuffix(got, "```\nSo\n|") {
		t.Errorf("the screen is left with\n%s", got)
	}
}

func TestAFootTallerThanTheScreenLeavesNothingBehind(t *testing.T) {
	screen, shown := emulated(20, 6)
	var line Line
	press(&line, strings.Repeat("line\r", 50)+"last")
	screen.Draw([]Note{{Faint, strings.Repeat("note ", 50)}}, &line)
	if got := shown(); !strings.HasSuffix(got, "  line\n  last|") {
		t.Errorf("the screen shows\n%s", got)
	}
	line.Take()
	if screen.Draw(nil, &line); shown() != "> |" {
		t.Errorf("the screen shows\n%s", shown())
	}
}

func FuzzKeys(f *testing.F) {
	f.Add("a\x1b[200~\x1b]0;x\x07\u009b\x1b[201~\x1b[A\x1b[B\x7f蜜\x1b\r\x1b[A\x17\xff", 3)
	f.Fuzz(func(t *testing.T, typed string, width int) {
		var out strings.Builder
		screen := &Screen{Out: &out, Size: func() (int, int) { return 1 + width&63, 1 + width>>6&15 }}
		var line Line
		line.Recall([]string{"a\nb"})
		press(&line, typed)
		screen.Stream(typed)
		screen.Draw([]Note{{Plain, typed}}, &line)
		if !utf8.ValidString(line.before) || !utf8.ValidString(line.after) {
			t.Errorf("the cursor cuts a character: %q %q", line.before, line.after)
		}
		for _, sequence := range strings.Split(out.String(), "\x1b")[1:] {
			if rest := strings.TrimLeft(strings.TrimPrefix(sequence, "["), "0123456789"); rest == "" || !strings.Contains("ACJ", rest[:1]) {
				t.Errorf("the terminal was sent ESC %q", sequence)
			}
		}
	})
}
