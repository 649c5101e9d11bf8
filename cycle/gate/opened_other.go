//go:build !linux

package gate

// watch cannot tell here which files are opened, so it says that these were.
func watch([]string) (touched func() bool) { return func() bool { return true } }
