package diary

import (
	"fmt"
	"os"
	"runtime"
	"testing"
)

func TestManyFilesComeBackPrivateAndAScriptStillRuns(t *testing.T) {
	h, folder := newHome(t)
	const files = 70 // more than are synced at once
	name := func(i int) string { return fmt.Sprintf("notes/%d/deep/%d", i%3, i) }
	for i := range files {
		ok(t, h.Files.Write(name(i), []byte(name(i))))
	}
	ok(t, os.Chmod(h.Files.Path(name(0)), 0o755))
	ok(t, os.Chmod(h.Files.Path(name(1)), 0o644))
	write(t, h, "Bees")
	into, err := unpack(t, string(folder), "")
	ok(t, err)
	for i := range files {
		if text, err := into.ReadText("home/" + name(i)); text != name(i) {
			t.Errorf("%s came back as %q (%v)", name(i), text, err)
		}
	}
	for path, want := range map[string]os.FileMode{name(0): 0o700, name(1): 0o600, "notes/0": 0o700} {
		info, err := os.Stat(into.Path("home", path))
		if ok(t, err); info.Mode().Perm() != want && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v, want %v", path, info.Mode().Perm(), want)
		}
	}
}
