package console

import (
	"bufio"
	"context"
	"fmt"
	"os"

	"golang.org/x/term"

	"eternego/home"
)

// Open takes the terminal over, and returns its screen and its keys, which end when it does. The caller calls restore.
func Open(ctx context.Context) (screen *Screen, keys <-chan Key, restore func(), err error) {
	in, out := int(os.Stdin.Fd()), int(os.Stdout.Fd())
	state, err := term.MakeRaw(in)
	if err != nil {
		return nil, nil, nil, err
	}
	undo := enableEscapes()
	fmt.Print("\x1b[?2004h") // has pastes marked
	screen = &Screen{Out: os.Stdout, Colours: coloursOf(os.Getenv), Size: func() (int, int) {
		if width, height, _ := term.GetSize(out); width > 0 && height > 0 { // a serial line has no size
			return width, height
		}
		return 80, 24
	}}
	screen.Wear(home.Skins()[0], 0)
	pressed := make(chan Key, 64)
	go func() { // a read of a terminal cannot be cancelled, so this may last until the process ends
		defer close(pressed)
		for reader := bufio.NewReader(os.Stdin); ; {
			key, err := readKey(reader)
			if err != nil {
				return
			}
			select {
			case pressed <- key:
			case <-ctx.Done():
				return
			}
		}
	}()
	return screen, pressed, func() {
		screen.Close()
		fmt.Print("\x1b[?2004l")
		undo()
		_ = term.Restore(in, state) // nothing is left to do about it
	}, nil
}
