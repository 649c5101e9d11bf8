package disk

import (
	"os"
	"path/filepath"
	"runtime"
)

// Exists reports whether path leads to something.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Within reports whether path, as it is written, is folder or lies in it. It follows no link.
func Within(path, folder string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}

// Self returns the running program, for starting a child of it.
func Self() (string, error) {
	const running = "/proc/self/exe" // it is still there after an upgrade
	if runtime.GOOS == "linux" && Exists(running) {
		return running, nil
	}
	return os.Executable()
}
