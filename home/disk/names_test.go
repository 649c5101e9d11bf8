package disk_test

import (
	"testing"

	"eternego/home/disk"
)

func TestANameIsOneThatWindowsTakes(t *testing.T) {
	for name, want := range map[string]string{
		"con": "con_", "NUL.txt": "NUL_.txt", "aux .tar.gz": "aux_ .tar.gz", "com1.md": "com1_.md", "LPT²": "LPT²_", "conin$": "conin$_",
		"at 12:30?.txt": "at 12_30_.txt", "a\tb|c": "a_b_c", "the end. ": "the end__",
		"console.log": "console.log", "com10": "com10", "my.con": "my.con", ".hidden": ".hidden", "Míra (2).png": "Míra (2).png",
	} {
		if got := disk.Portable(name); got != want {
			t.Errorf("%q becomes %q, want %q", name, got, want)
		}
	}
}
