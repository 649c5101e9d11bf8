package sandbox

import "os/exec"

// StartBare starts a program with the person's own rights, and returns what kills it with all that it has started.
// They also end if the daemon dies.
func StartBare(cmd *exec.Cmd) (kill func(), err error) {
	tether(cmd)
	return start(cmd, Policy{Bare: true})
}

// Inherited is the part of the daemon's environment that holds no secret and that programs need to use the network.
func Inherited() []string { return inherited(true) }
