package system

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

var hush sync.Once

func connect() (*xgb.Conn, xproto.Window, error) {
	if os.Getenv("WAYLAND_DISPLAY") != "" || os.Getenv("XDG_SESSION_TYPE") == "wayland" {
		return nil, 0, errors.New("on Wayland the desktop keeps global shortcuts to itself")
	}
	hush.Do(func() { xgb.Logger.SetOutput(io.Discard) }) // it complains of a display that needs no authority
	x, err := xgb.NewConn()
	if err != nil {
		return nil, 0, fmt.Errorf("the X display cannot be reached (%w)", err)
	}
	return x, xproto.Setup(x).DefaultScreen(x).Root, nil
}

// Bind calls pressed at each press of a shortcut, in any window, until ctx ends.
func (Desktop) Bind(ctx context.Context, key Key, pressed func()) error {
	x, root, err := connect()
	if err != nil {
		return err
	}
	if err := grab(x, root, key); err != nil {
		x.Close()
		return err
	}
	context.AfterFunc(ctx, x.Close)
	go func() {
		for event, err := x.WaitForEvent(); event != nil || err != nil; event, err = x.WaitForEvent() {
			if _, ok := event.(xproto.KeyPressEvent); ok {
				pressed()
			}
		}
	}()
	return nil
}

func grab(x *xgb.Conn, root xproto.Window, key Key) error {
	setup := xproto.Setup(x)
	layout, err := xproto.GetKeyboardMapping(x, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return err
	}
	at := slices.Index(layout.Keysyms, xproto.Keysym(key)) // an ASCII character is its own keysym
	if at < 0 {
		return errNoKey
	}
	code := setup.MinKeycode + xproto.Keycode(at/int(layout.KeysymsPerKeycode))
	const capsLock, numLock = xproto.ModMaskLock, xproto.ModMask2
	for _, locks := range []uint16{0, capsLock, numLock, capsLock | numLock} {
		if xproto.GrabKeyChecked(x, false, root, xproto.ModMaskControl|xproto.ModMaskShift|locks, code, xproto.GrabModeAsync, xproto.GrabModeAsync).Check() != nil {
			return errTaken
		}
	}
	return nil
}

// Raise brings the topmost window whose title is wanted to the front, and reports whether there was one.
func (Desktop) Raise(wanted func(title string) bool) bool {
	x, root, err := connect()
	if err != nil {
		return false
	}
	defer x.Close()
	atom := func(name string) xproto.Atom {
		if reply, err := xproto.InternAtom(x, false, uint16(len(name)), name).Reply(); err == nil {
			return reply.Atom
		}
		return xproto.AtomNone
	}
	property := func(window xproto.Window, name string) []byte {
		if reply, err := xproto.GetProperty(x, false, window, atom(name), xproto.GetPropertyTypeAny, 0, 1<<12).Reply(); err == nil {
			return reply.Value
		}
		return nil
	}
	for stack := property(root, "_NET_CLIENT_LIST_STACKING"); len(stack) >= 4; stack = stack[:len(stack)-4] {
		if window := xproto.Window(xgb.Get32(stack[len(stack)-4:])); wanted(string(property(window, "_NET_WM_NAME"))) {
			const byThePerson = 2
			ask := xproto.ClientMessageEvent{Format: 32, Window: window, Type: atom("_NET_ACTIVE_WINDOW"), Data: xproto.ClientMessageDataUnionData32New([]uint32{byThePerson, 0, 0, 0, 0})}
			return xproto.SendEventChecked(x, false, root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, string(ask.Bytes())).Check() == nil
		}
	}
	return false
}
