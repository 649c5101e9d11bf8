package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"eternego/home"
)

// Detach starts a daemon that outlives this process and its terminal. If that
// one exits, its last words arrive on failed.
func Detach(root home.Root, listen string) (failed <-chan error, err error) {
	self, err := os.Executable()
	if err == nil {
		_, failed, err = DetachAs(self, root, listen)
	}
	return failed, err
}

// DetachAs is Detach for another program than this one.
func DetachAs(program string, root home.Root, listen string) (_ *os.Process, failed <-chan error, err error) {
	if err := root.Sub("logs").Make(); err != nil {
		return nil, nil, err
	}
	path := root.Path("logs", "launch.log")
	errorsOut, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, nil, err
	}
	defer errorsOut.Close()
	cmd := exec.Command(program, "daemon", "--root", string(root.Folder), "--listen", listen)
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = string(root.Folder), errorsOut, detached()
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	exited := make(chan error, 1)
	go func() {
		status := cmd.Wait()
		said, _ := os.ReadFile(path)
		exited <- errors.New(cmp.Or(strings.TrimPrefix(strings.TrimSpace(string(said)), "eternego: "), fmt.Sprint("the daemon ended with ", status)))
	}()
	return cmd.Process, exited, nil
}
