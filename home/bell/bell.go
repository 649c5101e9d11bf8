// Package bell wakes a goroutine without waiting for it.
package bell

// Bell gives its listener one value, however often it was rung meanwhile.
type Bell chan struct{}

// New returns a bell that has not been rung.
func New() Bell { return make(Bell, 1) }

// Ring never waits.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}
