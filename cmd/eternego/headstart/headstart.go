// Package headstart spares the program's start its garbage collections, which took a sixth of
// a short command's time. The libraries fill the heap at which Go first collects before main
// runs, so this is a package that imports nearly nothing, and is initialised ahead of them.
package headstart

import (
	"runtime/debug"
	"time"
)

func init() {
	const start = 20 * time.Millisecond // most commands are over by then
	usual := debug.SetGCPercent(-1)
	time.AfterFunc(start, func() { debug.SetGCPercent(usual) })
}
