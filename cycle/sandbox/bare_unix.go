//go:build unix

package sandbox

import (
	"os/exec"
	"slices"
	"syscall"
)

func tether(cmd *exec.Cmd, policy Policy) {
	cmd.Path, cmd.Args = "/bin/sh", slices.Concat([]string{"/bin/sh", "-c", launcher, "sh"}, wrapper(policy), []string{cmd.Path}, cmd.Args[1:])
}

// Terminate asks a program that StartBare started to end.
func Terminate(cmd *exec.Cmd) { _ = cmd.Process.Signal(syscall.SIGTERM) }
