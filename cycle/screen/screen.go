// Package screen sees the person's screen and works its mouse and keyboard, through each system's own
// programs. No shell starts them, and what she types reaches them only on their standard input.
package screen

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/image/draw"

	"eternego/home/prose"
)

const (
	// A picture within these is resized by no provider, so the places that a model names in it are true.
	maxWidth, maxHeight = 1280, 768
	stepTimeout         = 2 * time.Minute
)

// The kinds of Act.
const (
	Move        = "move"
	Click       = "click"
	DoubleClick = "double_click"
	RightClick  = "right_click"
	Drag        = "drag"
	Scroll      = "scroll"
	Type        = "type"
	Key         = "key"
)

// Act is one use of the mouse or the keyboard. Its places are in the picture that Look gives.
type Act struct {
	Kind   string
	At, To image.Point
	Down   int    // notches to scroll; below 0 is up
	Text   string // to type, or the keys to press, such as ctrl+s
}

// deed is an Act that has been checked, in the screenshot's own pixels.
type deed struct {
	Act
	size  image.Point // of the screenshot
	chord chord
}

// step is one run of a program.
type step struct {
	args  []string
	input string
}

// Desktop is one system's programs.
type Desktop struct {
	shot            func(file string) step // of the whole screen, as a PNG
	mouse, keyboard func(deed) []step      // nil where there is no program for it
	lacks           string                 // the cure for that
}

// Look returns the screen as a PNG, and its size. scratch is a private folder, in which nothing is left.
func (d *Desktop) Look(ctx context.Context, scratch string) ([]byte, image.Point, error) {
	data, err := d.screenshot(ctx, scratch)
	if err != nil {
		return nil, image.Point{}, err
	}
	full, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, image.Point{}, fmt.Errorf("the screenshot cannot be read: %w", err)
	}
	size := shown(full.Bounds().Size())
	small := image.NewRGBA(image.Rectangle{Max: size})
	draw.BiLinear.Scale(small, small.Bounds(), full, full.Bounds(), draw.Src, nil)
	var out bytes.Buffer
	err = png.Encode(&out, small)
	return out.Bytes(), size, err
}

// shown returns the size of the picture of a screen.
func shown(full image.Point) image.Point {
	scale := min(1, maxWidth/float64(full.X), maxHeight/float64(full.Y))
	return image.Pt(max(1, int(float64(full.X)*scale+0.5)), max(1, int(float64(full.Y)*scale+0.5)))
}

func (d *Desktop) screenshot(ctx context.Context, scratch string) ([]byte, error) {
	folder, err := os.MkdirTemp(scratch, "screen")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // her cache can be deleted
	file := filepath.Join(folder, "screen.png")
	if err := d.shot(file).run(ctx); err != nil {
		return nil, err
	}
	return os.ReadFile(file)
}

// Do does an Act that has passed Check.
func (d *Desktop) Do(ctx context.Context, scratch string, act Act) (err error) {
	deed, hand := deed{Act: act}, d.keyboard
	if act.Kind == Key {
		deed.chord, err = parseChord(act.Text)
	}
	if act.Points() {
		hand = d.mouse
	}
	if hand == nil {
		return fmt.Errorf("there is no program here for %s; %s", act.Kind, d.lacks)
	}
	if act.Points() {
		err = d.place(ctx, scratch, &deed)
	}
	if err != nil {
		return err
	}
	for _, each := range hand(deed) {
		if err := each.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// place measures the screen anew each time, since a monitor may have come or gone.
func (d *Desktop) place(ctx context.Context, scratch string, deed *deed) error {
	data, err := d.screenshot(ctx, scratch)
	if err != nil {
		return err
	}
	header, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("the screenshot cannot be read: %w", err)
	}
	deed.size = image.Pt(header.Width, header.Height)
	picture := shown(deed.size)
	for _, point := range []*image.Point{&deed.At, &deed.To} {
		if !point.In(image.Rectangle{Max: picture}) {
			return fmt.Errorf("%v is off the screen, which is %d wide and %d high", *point, picture.X, picture.Y)
		}
		*point = image.Pt((2*point.X+1)*deed.size.X/(2*picture.X), (2*point.Y+1)*deed.size.Y/(2*picture.Y)) // the middle of that pixel
	}
	return nil
}

// inherited is all of the daemon's environment that the programs see.
const inherited = "PATH HOME USER DISPLAY XAUTHORITY WAYLAND_DISPLAY SWAYSOCK XDG_RUNTIME_DIR XDG_CURRENT_DESKTOP DBUS_SESSION_BUS_ADDRESS " +
	"TMPDIR TEMP TMP SystemRoot USERPROFILE LOCALAPPDATA PATHEXT"

func (s step) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.args[0], s.args[1:]...)
	cmd.Stdin, cmd.WaitDelay, cmd.Env = strings.NewReader(s.input), time.Second, []string{"LC_ALL=C.UTF-8"}
	for name := range strings.FieldsSeq(inherited) {
		if value := os.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	hideWindow(cmd)
	said, err := cmd.CombinedOutput()
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s failed (%.300s); your person can see whether eternego may use their screen", s.args[0], cmp.Or(prose.Line(string(said)), err.Error()))
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
