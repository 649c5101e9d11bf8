package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notice and verdict are the kernel's seccomp_notif and seccomp_notif_resp.
type (
	notice struct {
		id      uint64
		pid, _  uint32
		call, _ uint32
		_       uint64
		args    [6]uint64
	}
	verdict struct {
		id    uint64
		_     int64
		errno int32
		_     uint32
	}
)

// superviseModes makes a command's chmod calls for it, on files that it may
// write and on no others; Landlock has no rule for them. release ends that.
func superviseModes(listener int, writable []string) (release func()) {
	_ = unix.SetNonblock(listener, true) // so that Close wakes the wait
	file := os.NewFile(uintptr(listener), "seccomp")
	done := make(chan struct{})
	go func() {
		defer close(done)
		conn, err := file.SyscallConn()
		if err != nil {
			return
		}
		_ = conn.Read(func(fd uintptr) bool {
			for {
				ready := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
				if _, err := unix.Poll(ready, 0); err == nil && ready[0].Revents&unix.POLLIN == 0 {
					return false
				} else if err == nil {
					answer(fd, writable)
				}
			}
		})
	}()
	return func() {
		_ = file.Close()
		<-done
	}
}

func answer(listener uintptr, writable []string) {
	var asked notice
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&asked))); errno != 0 {
		return // the caller was killed
	}
	reply := verdict{id: asked.id}
	if err := asked.chmod(writable); err != nil {
		errno, _ := errors.AsType[unix.Errno](err)
		reply.errno = -int32(cmp.Or(errno, unix.EPERM))
	}
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply)))
}

// chmod checks and changes one and the same open file, so no link or rename can come between.
func (n *notice) chmod(writable []string) error {
	path, mode, flags, err := n.target()
	if err != nil {
		return err
	}
	fd, err := unix.Open(path, flags|unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	opened := fmt.Sprintf("/proc/self/fd/%d", fd)
	real, err := os.Readlink(opened)
	if err != nil || !slices.ContainsFunc(writable, func(folder string) bool { return strings.HasPrefix(real+"/", folder+"/") }) {
		return unix.EPERM
	}
	return unix.Chmod(opened, uint32(mode)&0o1777)
}

// target returns the file that the call names, as the daemon can name it.
func (n *notice) target() (path string, mode uint64, openFlags int, err error) {
	process := fmt.Sprintf("/proc/%d/", n.pid)
	dir, address, mode := int32(n.args[0]), n.args[1], n.args[2]
	switch n.call {
	case unix.SYS_FCHMOD:
		return fmt.Sprintf("%sfd/%d", process, dir), n.args[1], 0, nil
	case unix.SYS_FCHMODAT2:
		if n.args[3]&unix.AT_SYMLINK_NOFOLLOW != 0 {
			openFlags = unix.O_NOFOLLOW
		}
	case unix.SYS_FCHMODAT:
	default:
		dir, address, mode = unix.AT_FDCWD, n.args[0], n.args[1]
	}
	memory, err := os.Open(process + "mem")
	if err != nil {
		return "", 0, 0, err
	}
	defer memory.Close()
	buffer := make([]byte, unix.PathMax)
	read, _ := memory.ReadAt(buffer, int64(address)) // it may end with its page
	name, _, ended := bytes.Cut(buffer[:read], []byte{0})
	switch path = string(name); {
	case !ended:
		err = unix.EFAULT
	case strings.HasPrefix(path, "/proc/self/"):
		path = process + path[len("/proc/self/"):]
	case strings.HasPrefix(path, "/"):
	case dir == unix.AT_FDCWD:
		path = process + "cwd/" + path
	case path == "":
		path, openFlags = fmt.Sprintf("%sfd/%d", process, dir), 0
	default:
		path = fmt.Sprintf("%sfd/%d/%s", process, dir, path)
	}
	return path, mode, openFlags, err
}
