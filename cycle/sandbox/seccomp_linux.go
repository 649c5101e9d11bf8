package sandbox

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Offsets in seccomp_data, on a little-endian machine.
const (
	atNumber = 0
	atArch   = 4
	atArg0   = 16
	atArg1   = 24
)

const (
	allow   = unix.SECCOMP_RET_ALLOW
	refuse  = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	pretend = unix.SECCOMP_RET_ERRNO // success, with nothing done
)

// filter closes what Landlock leaves open. chmod is what becomes of calls that change a file's mode.
func filter(network bool, chmod uint32) []bpf.Instruction {
	program := []bpf.Instruction{
		// Another architecture's calls, x32's too, have other numbers and would pass every rule below.
		bpf.LoadAbsolute{Off: atArch, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: auditArch, SkipTrue: 1},
		bpf.RetConstant{Val: unix.SECCOMP_RET_KILL_PROCESS},
		bpf.LoadAbsolute{Off: atNumber, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpLessThan, Val: 0x40000000, SkipTrue: 1},
		bpf.RetConstant{Val: refuse},
	}
	on := func(verdict uint32, calls ...uint32) {
		for _, call := range calls {
			program = append(program, bpf.JumpIf{Cond: bpf.JumpEqual, Val: call, SkipFalse: 1}, bpf.RetConstant{Val: verdict})
		}
	}
	// only allows a call whose argument, masked, is one of values.
	only := func(call, argument, mask uint32, values ...uint32) {
		program = append(program,
			bpf.JumpIf{Cond: bpf.JumpEqual, Val: call, SkipFalse: uint8(3 + 2*len(values))},
			bpf.LoadAbsolute{Off: argument, Size: 4}, bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: mask})
		on(allow, values...)
		program = append(program, bpf.RetConstant{Val: refuse})
	}
	if network {
		only(unix.SYS_SOCKET, atArg0, ^uint32(0), unix.AF_INET, unix.AF_INET6)
	} else {
		on(refuse, unix.SYS_SOCKET)
	}
	// One of a pair of datagram sockets can send to any address.
	only(unix.SYS_SOCKETPAIR, atArg1, 0xf, unix.SOCK_STREAM, unix.SOCK_SEQPACKET)
	only(unix.SYS_PRLIMIT64, atArg0, ^uint32(0), 0) // its own limits, not the daemon's
	on(refuse, unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN,
		unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV)
	// An access list is a mode by another name.
	on(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOTSUP), unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT)
	on(pretend, append(oldChowns(), unix.SYS_FCHOWN, unix.SYS_FCHOWNAT)...)
	on(chmod, append(oldChmods(), unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2)...)
	return append(program, bpf.RetConstant{Val: allow})
}

// filterThread confines this thread and its children, and returns the descriptor on which their chmod calls arrive, or -1.
func filterThread(network bool) (listener int, err error) {
	listener, err = install(filter(network, unix.SECCOMP_RET_USER_NOTIF), unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	if errors.Is(err, unix.EBUSY) { // a container's runtime is listening already, and there can be only one
		_, err = install(filter(network, refuse), 0)
	}
	if err != nil {
		return -1, fmt.Errorf("the sandbox could not be set up: seccomp: %w", err)
	}
	return listener, nil
}

func install(program []bpf.Instruction, flags uintptr) (int, error) {
	raw, err := bpf.Assemble(program)
	if err != nil {
		return -1, err
	}
	whole := unix.SockFprog{Len: uint16(len(raw)), Filter: (*unix.SockFilter)(unsafe.Pointer(&raw[0]))}
	result, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&whole)))
	if errno != 0 {
		return -1, errno
	}
	return int(result), nil
}
