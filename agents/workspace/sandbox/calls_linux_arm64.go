package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

func olderFileCalls() map[uint32]fileCall { return nil }

func obsoleteCalls() []uint32 { return nil }

func openCalls() map[uint32]field { return map[uint32]field{unix.SYS_OPENAT: argument(2)} }
