package cycle

import (
	"strings"
	"testing"
)

func TestABriefKeepsTheEndOfAPathAndTheStartOfACommand(t *testing.T) {
	long := strings.Repeat("/folder", 20)
	if got := Brief("write_file", []byte(`{"path":"`+long+`/shopping.txt"}`)); !strings.HasPrefix(got, "write_file …") || !strings.HasSuffix(got, "/shopping.txt") {
		t.Errorf("a long path is given as %q", got)
	}
	if got := Brief("shell", []byte(`{"command":"rm `+long+`"}`)); !strings.HasPrefix(got, "shell rm /folder") || !strings.HasSuffix(got, "…") {
		t.Errorf("a long command is given as %q", got)
	}
}
