//go:build real

package persona_test

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"strings"
	"testing"

	"eternego/home"
	"eternego/home/disk"
	"eternego/home/hometest"
	model "eternego/organs/organstest"
	"eternego/persona/personatest"
)

func runBeside(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
}

// redMiddle is an Eye that can only find what is red.
func redMiddle(h model.Heard) string {
	picture, err := png.Decode(bytes.NewReader(h.Last().Media[0].Data))
	if err != nil {
		return err.Error()
	}
	var red image.Rectangle
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, g, _, _ := picture.At(x, y).RGBA(); r > 0xe000 && g < 0x2000 {
				red = red.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	middle := red.Min.Add(red.Max).Div(2)
	return fmt.Sprint("red at ", middle.X, middle.Y)
}

// The terminal is small, red and far from the corner, so only true coordinates reach it. It writes down each key and button that it gets.
func TestRealScreen(t *testing.T) {
	display, announced, err := os.Pipe()
	must(t, err)
	server := exec.Command("Xvfb", "-displayfd", "3", "-nolisten", "tcp", "-screen", "0", "1920x1200x24")
	server.ExtraFiles = []*os.File{announced}
	runBeside(t, server)
	must(t, announced.Close())
	number, err := bufio.NewReader(display).ReadString('\n')
	must(t, err)
	t.Setenv("DISPLAY", ":"+strings.TrimSpace(number))
	t.Setenv("WAYLAND_DISPLAY", "")
	t.Setenv("LC_ALL", "C.UTF-8")
	folder := disk.Folder(t.TempDir())
	terminal := exec.Command("xterm", "-u8", "-bg", "red", "-fg", "red", "-cr", "red", "-geometry", "21x5+1500+900", "-e", "sh", "-c",
		`stty raw -echo; printf '\033[?1000h\033[?1006h'; cat > got`)
	terminal.Dir = string(folder)
	runBeside(t, terminal)
	hometest.Eventually(t, "the terminal opens", func() bool { return exists(folder.Path("got")) })

	w := personatest.New(t, nil)
	must(t, w.Grant(home.Grant{Kind: "tool", Target: "screen"}))
	use := func(args ...any) string {
		w.Model.Follow(withEye(redMiddle, model.InOrder(model.Call("screen", model.Args(args...)))))
		w.Say("go")
		all := results(w.LastRequest())
		return all[len(all)-1]
	}
	var x, y int
	hometest.Eventually(t, "she sees it", func() bool {
		seen := use("question", "Where is the terminal?")
		if _, err := fmt.Sscanf(seen, "The screen, 1229 by 768: red at %d %d", &x, &y); err != nil {
			t.Fatal(seen)
		}
		return x > 0
	})
	const typed = "-h 'a' \"b\" $(touch x) `y` \\n é"
	before := 0
	for _, c := range []struct {
		args []any
		want string // a button is ESC [ < its number; column; row, and M for down or m for up
	}{
		{[]any{"action", "click", "x", x, "y", y}, "\x1b[<0;11;3M\x1b[<0;11;3m"},
		{[]any{"action", "type", "text", typed + "\tz\n"}, typed + "\tz\r"},
		{[]any{"action", "key", "text", "Ctrl+A"}, "\x01"},
		{[]any{"action", "key", "text", "up"}, "\x1b[A"},
		{[]any{"action", "right_click", "x", x, "y", y}, "\x1b[<2;11;3M\x1b[<2;11;3m"},
		{[]any{"action", "double_click", "x", x, "y", y}, strings.Repeat("\x1b[<0;11;3M\x1b[<0;11;3m", 2)},
		{[]any{"action", "scroll", "x", x, "y", y, "down", -2}, strings.Repeat("\x1b[<64;11;3M", 2)},
		{[]any{"action", "drag", "x", x, "y", y, "to_x", x + 19, "to_y", y + 8}, "\x1b[<0;11;3M\x1b[<0;16;4m"},
	} {
		want(t, fmt.Sprint(c.args), use(c.args...), "done")
		var got []byte
		hometest.Eventually(t, fmt.Sprint(c.args), func() bool {
			got, _ = folder.Read("got")
			return len(got) > before && (len(got) >= before+len(c.want) || !strings.HasPrefix(c.want, string(got[before:])))
		})
		want(t, fmt.Sprint(c.args), fmt.Sprintf("%q", got[before:]), fmt.Sprintf("%q", c.want))
		before = len(got)
	}
	wantIn(t, use("action", "move", "x", 0, "y", 0, "question", "And now?"), "done. The screen", "red at")
}
