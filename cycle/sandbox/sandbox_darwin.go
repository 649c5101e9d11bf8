package sandbox

import (
	"fmt"
	"os/exec"
	"strings"

	"golang.org/x/sys/unix"

	"eternego/home/disk"
)

const (
	systemFolders = "/usr /bin /sbin /opt /System/Library /System/Cryptexes /Library/Developer /Library/Frameworks /Library/Apple " +
		"/Applications/Xcode.app /private/etc /private/var/db/timezone /private/var/db/dyld /private/var/select /nix/store"
	seatbelt = "/usr/bin/sandbox-exec"

	// Another process's environment, with the keys in it, can be read both as process-info, which
	// "deny default" leaves open, and as a sysctl that only a list of the allowed ones shuts out.
	closed = `(version 1)
(deny default)
(deny process-info*)
(allow process-exec process-fork file-read-metadata ipc-posix-sem)
(allow signal process-info* (target self))
(allow signal process-info* (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "vm.") (sysctl-name-prefix "net.")
  (sysctl-name-prefix "sysctl.") (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.ipc.")
  (sysctl-name-prefix "kern.proc.pid.") (sysctl-name-prefix "kern.proc.pgrp.")
  (sysctl-name "kern.argmax") (sysctl-name "kern.boottime") (sysctl-name "kern.hostname") (sysctl-name "kern.ngroups")
  (sysctl-name "kern.secure_kernel") (sysctl-name "kern.usrstack64") (sysctl-name "kern.version"))
(allow file-read-data (literal "/"))
(allow file-read* file-write-data (literal "/dev/null" "/dev/zero" "/dev/random" "/dev/urandom") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
`
	online = `(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-inbound network-bind (local ip))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))
`
)

// Available reports whether commands can be confined here.
func Available() bool { return disk.Exists(seatbelt) }

// wrapper passes paths as parameters, so that none can be read as part of the profile.
func wrapper(policy Policy) []string {
	if policy.Bare {
		return nil
	}
	args := []string{seatbelt}
	var profile strings.Builder
	profile.WriteString(closed)
	add := func(rule string, paths []string) {
		for _, path := range paths {
			name := fmt.Sprintf("P%d", len(args))
			args = append(args, "-D", name+"="+path)
			fmt.Fprintf(&profile, "(%s (param %q)))\n", rule, name)
		}
	}
	add("allow file-read* file-map-executable (subpath", policy.Read)
	add("allow file-read* file-write* file-map-executable (subpath", policy.Write)
	add("deny file-write-unlink (literal", policy.Write) // or a link could take a folder's place, and lead the next command out
	if policy.Network {
		profile.WriteString(online)
	}
	return append(args, "-p", profile.String())
}

func startConfined(cmd *exec.Cmd, _ Policy) (release func(), err error) {
	return func() {}, cmd.Start()
}

// tag returns what kills every process in the session of leader.
func tag(leader int) (killAll func()) {
	return func() {
		processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
		for i := range processes {
			pid := int(processes[i].Proc.P_pid)
			if session, err := unix.Getsid(pid); err == nil && pid > 0 && session == leader {
				_ = unix.Kill(pid, unix.SIGKILL)
			}
		}
	}
}
