package system

import (
	"context"
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// carbon is the hot keys of macOS, which need no permission from the person.
type carbon struct {
	target     func() uintptr
	install    func(target, handler, count uintptr, kinds *[2]uint32, data, out uintptr) int32
	register   func(code, modifiers uint32, id uint64, target uintptr, options uint32, out *uintptr) int32
	unregister func(hotKey uintptr) int32
	parameter  func(event uintptr, name, kind uint32, actualKind, size, actualSize uintptr, out unsafe.Pointer) int32
	dispatch   func(queue, data, work uintptr)
	mainQueue  uintptr
	pressed    sync.Map // what to call, by Key
}

// fourLetters is one of Carbon's codes.
func fourLetters(code string) uint32 {
	return uint32(code[0])<<24 | uint32(code[1])<<16 | uint32(code[2])<<8 | uint32(code[3])
}

// onMain does work on the thread of the event loop, which must be running.
func (c *carbon) onMain(work func()) {
	c.dispatch(c.mainQueue, 0, purego.NewCallback(func(uintptr) { work() }))
}

var loadCarbon = sync.OnceValues(func() (*carbon, error) {
	c := new(carbon)
	library, err := purego.Dlopen("/System/Library/Frameworks/Carbon.framework/Carbon", purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err == nil {
		c.mainQueue, err = purego.Dlsym(purego.RTLD_DEFAULT, "_dispatch_main_q")
	}
	if err != nil {
		return nil, fmt.Errorf("macOS's hot keys cannot be loaded (%w)", err)
	}
	for name, function := range map[string]any{
		"GetApplicationEventTarget": &c.target, "InstallEventHandler": &c.install, "GetEventParameter": &c.parameter,
		"RegisterEventHotKey": &c.register, "UnregisterEventHotKey": &c.unregister,
	} {
		purego.RegisterLibFunc(function, library, name)
	}
	purego.RegisterLibFunc(&c.dispatch, purego.RTLD_DEFAULT, "dispatch_sync_f")
	handler := purego.NewCallback(func(_, event, _ uintptr) uintptr {
		var id uint64 // a signature, and above it the Key
		c.parameter(event, fourLetters("----"), fourLetters("hkid"), 0, unsafe.Sizeof(id), 0, unsafe.Pointer(&id))
		if pressed, ok := c.pressed.Load(Key(id >> 32)); ok {
			pressed.(func())()
		}
		return 0
	})
	const hotKeyPressed = 5
	c.onMain(func() {
		if status := c.install(c.target(), handler, 1, &[2]uint32{fourLetters("keyb"), hotKeyPressed}, 0, 0); status != 0 {
			err = fmt.Errorf("macOS refuses hot keys with status %d", status)
		}
	})
	return c, err
})

// Bind calls pressed at each press of a shortcut, in any window, until ctx ends. Keys are where a US keyboard has them.
func (Desktop) Bind(ctx context.Context, key Key, pressed func()) error {
	c, err := loadCarbon()
	if err != nil {
		return err
	}
	const command, shift, exclusive = 0x100, 0x200, 1
	var hotKey uintptr
	var status int32
	c.pressed.Store(key, pressed)
	c.onMain(func() {
		status = c.register(map[Key]uint32{Slash: 0x2c, Space: 0x31}[key], command|shift, uint64(key)<<32|uint64(fourLetters("etgo")), c.target(), exclusive, &hotKey)
	})
	if status != 0 {
		return errTaken
	}
	context.AfterFunc(ctx, func() { c.onMain(func() { c.unregister(hotKey) }) })
	return nil
}
