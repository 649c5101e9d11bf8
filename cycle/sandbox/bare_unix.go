//go:build unix

package sandbox

import (
	"os/exec"
	"syscall"
)

func tether(cmd *exec.Cmd) {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"/bin/sh", "-c", launcher, "sh", cmd.Path}, cmd.Args[1:]...)
}

// Terminate asks a program that StartBare started to end.
func Terminate(cmd *exec.Cmd) { _ = cmd.Process.Signal(syscall.SIGTERM) }
