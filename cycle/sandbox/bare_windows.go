package sandbox

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

func tether(cmd *exec.Cmd, _ Policy) {
	cmd.SysProcAttr = &syscall.SysProcAttr{HideWindow: true, CreationFlags: windows.CREATE_NO_WINDOW}
}

// Terminate does nothing, since Windows has no way to ask a program without a console to end.
func Terminate(*exec.Cmd) {}
