package gate

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"eternego/cycle/sandbox"
	"eternego/home"
)

func TestAConverterReadsItsFileAlone(t *testing.T) {
	if !sandbox.Available() {
		t.Skip("there is no sandbox here")
	}
	folder := t.TempDir()
	given, other := filepath.Join(folder, "given"), filepath.Join(folder, "other")
	root, err := home.OpenRoot(t.TempDir())
	if err := errors.Join(err, os.WriteFile(given, []byte("given"), 0o600), os.WriteFile(other, []byte("other"), 0o600)); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	program := exec.Command("sh", "-c", `cat "$0"; cat "$1"; echo x > "$0" && echo wrote`, given, other)
	program.Stdout = &out
	end, err := (&Gate{Home: root.Home("ada")}).Confine(program, given)
	if err != nil {
		t.Fatal(err)
	}
	defer end()
	if err := program.Wait(); err == nil || out.String() != "given" {
		t.Errorf("it printed %q, and ended with %v", out.String(), err)
	}
}
