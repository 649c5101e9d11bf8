//go:build unix

package sandbox

import (
	"os"
	"os/exec"
	"sync"
	"syscall"

	"eternego/home/disk"
)

// launcher holds the command back until the daemon writes a line to descriptor
// 3, and leaves a watcher that kills it if the daemon dies and that pipe closes.
const launcher = `read go <&3 || exit 1; ({ read _ <&3; pkill -9 -s 0; kill -9 0; } >/dev/null 2>&1 &); exec "$@" 3<&-`

func variable(name string) string { return "${" + name + "}" }

func shell(policy Policy, command string) *exec.Cmd {
	program := "/bin/bash"
	if !disk.Exists(program) {
		program = "/bin/sh"
	}
	args := append([]string{"-c", launcher, "sh"}, wrapper(policy)...)
	return exec.Command("/bin/sh", append(args, program, "-c", command)...)
}

// start starts cmd in a session of its own, and returns what kills all that it starts.
func start(cmd *exec.Cmd, policy Policy) (kill func(), err error) {
	theirs, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirs}, &syscall.SysProcAttr{Setsid: true}
	release, err := startConfined(cmd, policy)
	if err != nil {
		_ = lifeline.Close()
		return nil, err
	}
	killAll := tag(cmd.Process.Pid)
	_, _ = lifeline.WriteString("\n") // if the launcher is gone, Wait says so
	return sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		killAll()
		_ = lifeline.Close()
		release()
	}), nil
}
