package system

import (
	"context"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

func user32(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("user32.dll").NewProc(name)
}

// Bind calls pressed at each press of a shortcut, in any window, until ctx ends.
func (Desktop) Bind(ctx context.Context, key Key, pressed func()) error {
	const control, shift, noRepeat = 0x2, 0x4, 0x4000
	const quitMessage, hotkeyMessage = 0x12, 0x312
	scanned, _, _ := user32("VkKeyScanW").Call(uintptr(key))
	if int16(scanned) == -1 {
		return errNoKey
	}
	bound := make(chan error)
	go func() {
		runtime.LockOSThread() // a shortcut belongs to a thread, which ends with this goroutine
		if ok, _, _ := user32("RegisterHotKey").Call(0, uintptr(key), control|shift|noRepeat, scanned&0xff); ok == 0 {
			bound <- errTaken
			return
		}
		thread := windows.GetCurrentThreadId()
		context.AfterFunc(ctx, func() { _, _, _ = user32("PostThreadMessageW").Call(uintptr(thread), quitMessage, 0, 0) })
		bound <- nil
		var message struct {
			window uintptr
			kind   uint32
			_      [5]uintptr
		}
		for next := user32("GetMessageW"); ; {
			if got, _, _ := next.Call(uintptr(unsafe.Pointer(&message)), 0, 0, 0); int32(got) <= 0 {
				_, _, _ = user32("UnregisterHotKey").Call(0, uintptr(key))
				return
			}
			if message.kind == hotkeyMessage {
				pressed()
			}
		}
	}()
	return <-bound
}

// Raise brings the topmost window whose title is wanted to the front, and reports whether it could.
func (Desktop) Raise(wanted func(title string) bool) bool {
	next, titled := user32("FindWindowExW"), user32("GetWindowTextW")
	for window, _, _ := next.Call(0, 0, 0, 0); window != 0; window, _, _ = next.Call(0, window, 0, 0) {
		var title [512]uint16
		_, _, _ = titled.Call(window, uintptr(unsafe.Pointer(&title[0])), uintptr(len(title)))
		if !windows.IsWindowVisible(windows.HWND(window)) || !wanted(windows.UTF16ToString(title[:])) {
			continue
		}
		if small, _, _ := user32("IsIconic").Call(window); small != 0 {
			_, _, _ = user32("ShowWindow").Call(window, windows.SW_RESTORE)
		}
		raised, _, _ := user32("SetForegroundWindow").Call(window)
		return raised != 0
	}
	return false
}
