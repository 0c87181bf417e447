package sandbox

import (
	"fmt"
	"time"

	"roost/config"
)

// Cap names one of the limits in config.Caps, by its key.
type Cap string

// The caps.
const (
	MemoryCap  Cap = "maxMemoryMB"
	ProcessCap Cap = "maxProcesses"
	DiskCap    Cap = "maxDiskMB"
)

// Breach is the cap that ended a command. Its zero value means that none did.
type Breach struct {
	Cap Cap
	// Limit is the value that was in force, in the cap's unit.
	Limit int
}

// String finishes a sentence such as "it was killed at".
func (b Breach) String() string {
	unit := map[Cap]string{MemoryCap: "MB of memory", ProcessCap: "processes and threads", DiskCap: "MB of disk space"}[b.Cap]
	return fmt.Sprintf("the cap of %d %s (tools.exec.%s)", b.Limit, unit, b.Cap)
}

// meter measures a supervisor's descendants. The kernel's own limits do not serve: RLIMIT_AS breaks
// runtimes that reserve address space, RLIMIT_NPROC counts the whole user, and cgroups need privileges.
type meter struct {
	caps  config.Caps
	disks []disk
}

// disk is a file system that a command may write to.
type disk struct {
	path        string
	freeAtStart int64
}

// meterInterval is longer for a program without a time limit, which mostly idles.
func (c Command) meterInterval() time.Duration {
	if c.Timeout == 0 {
		return time.Second
	}
	return 100 * time.Millisecond
}
