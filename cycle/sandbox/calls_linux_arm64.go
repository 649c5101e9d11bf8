package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

func oldChmods() []uint32 { return nil }
func oldChowns() []uint32 { return nil }
