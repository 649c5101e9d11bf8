package sandbox

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const systemFolders = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix/store /gnu/store /snap /etc/resolv.conf"

// Available reports whether commands can be confined here. Before its third
// version (Linux 6.2), Landlock let any of the user's files be truncated.
func Available() bool {
	version, err := ll.LandlockGetABIVersion()
	return err == nil && version >= 3 && auditArch != 0
}

func wrapper(Policy) []string { return nil }

// startConfined starts cmd from a thread that has confined itself, which costs
// far less than starting a helper. The thread is gone before the command may
// run: while it lives, Landlock would let the command signal or read the daemon through it.
func startConfined(cmd *exec.Cmd, policy Policy) (release func(), err error) {
	if policy.Bare {
		return func() {}, cmd.Start()
	}
	ruleset, _, err := handled().NewRulesetFD(rules(policy)...)
	if err != nil {
		return nil, fmt.Errorf("the sandbox could not be set up: %w", err)
	}
	defer unix.Close(ruleset)
	listener := -1
	onDoomedThread(func() {
		if listener, err = confineThread(ruleset, policy.Network); err == nil {
			err = cmd.Start()
		}
	})
	if listener < 0 {
		return func() {}, err
	}
	release = superviseModes(listener, policy.Write)
	if err != nil {
		release()
	}
	return release, err
}

// handled is what Landlock governs: files and signals. The network is left to seccomp.
func handled() landlock.Config {
	config := landlock.V6.BestEffort()
	config.HandledAccessNet = 0
	return config
}

func rules(policy Policy) []landlock.Rule {
	const (
		readFile  = ll.AccessFSReadFile | ll.AccessFSExecute
		writeFile = readFile | ll.AccessFSWriteFile | ll.AccessFSTruncate
		writeDir  = writeFile | ll.AccessFSReadDir | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir |
			ll.AccessFSMakeReg | ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer
	)
	var all []landlock.Rule
	allow := func(file, dir landlock.AccessFSSet, paths ...string) {
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				all = append(all, landlock.PathAccess(dir, path).IgnoreIfMissing())
			} else if err == nil {
				all = append(all, landlock.PathAccess(file, path).IgnoreIfMissing())
			}
		}
	}
	allow(readFile, readFile|ll.AccessFSReadDir, policy.Read...)
	allow(readFile, readFile|ll.AccessFSReadDir, "/proc", "/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm")
	allow(writeFile, writeDir, policy.Write...)
	allow(writeFile, 0, strings.Fields("/dev/null /dev/zero /dev/full /dev/random /dev/urandom")...)
	return all
}

// onDoomedThread calls run on a thread that has ended by the time that it returns.
func onDoomedThread(run func()) {
	thread := make(chan int)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // the main thread never ends; hold it so that another is picked
			defer runtime.UnlockOSThread()
			onDoomedThread(run)
			close(thread)
			return
		}
		run()
		thread <- unix.Gettid()
	}()
	for id := <-thread; id != 0 && unix.Tgkill(os.Getpid(), id, 0) == nil; {
		_ = unix.Nanosleep(&unix.Timespec{Nsec: int64(20 * time.Microsecond)}, nil)
	}
}

func confineThread(ruleset int, network bool) (listener int, err error) {
	var noCapabilities [2]unix.CapUserData
	err = errors.Join(
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &noCapabilities[0]),
	)
	if err == nil {
		err = ll.LandlockRestrictSelf(ruleset, 0)
	}
	if err != nil {
		return -1, fmt.Errorf("the sandbox could not be set up: %w", err)
	}
	return filterThread(network)
}

// tag marks a process and all that it will start, and returns what kills them.
// The mark is a limit that the kernel passes on and no longer uses, so it also
// finds a process that has left its session and its parent behind.
func tag(leader int) (killAll func()) {
	mark := 1<<40 + rand.Uint64N(1<<60)
	_ = unix.Prlimit(leader, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: mark, Max: mark}, nil) // or else its session alone is found
	tagged := func(pid int) bool {
		var limit unix.Rlimit
		if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Max == mark {
			return true
		}
		session, err := unix.Getsid(pid)
		return err == nil && session == leader
	}
	return func() {
		killed := map[int]bool{}
		for before := -1; before != len(killed); { // until a pass finds none that was forked meanwhile
			before = len(killed)
			entries, _ := os.ReadDir("/proc")
			for _, entry := range entries {
				if pid, _ := strconv.Atoi(entry.Name()); pid > 0 && !killed[pid] && tagged(pid) {
					killed[pid] = true
					_ = unix.Kill(pid, unix.SIGKILL)
				}
			}
		}
	}
}
