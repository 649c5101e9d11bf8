package sandbox

import "os/exec"

// StartBare starts a program with the person's own rights, and returns what kills it with all that it has started.
// They also end if the daemon dies.
func StartBare(cmd *exec.Cmd) (kill func(), err error) { return Start(cmd, Policy{Bare: true}) }

// Start is StartBare within what policy lets a program read, write and reach.
func Start(cmd *exec.Cmd, policy Policy) (kill func(), err error) {
	tether(cmd, policy)
	return start(cmd, policy)
}

// Inherited is the part of the daemon's environment that holds no secret and that programs need to use the network.
func Inherited() []string { return inherited(true) }
