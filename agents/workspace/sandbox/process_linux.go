//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// executable is the running binary, even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans keeps processes that detach among the supervisor's descendants.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

type process struct{ id, parent, group int }

// inspect describes a process or thread. One that is gone has no parent.
func inspect(id int) process {
	p := process{id: id}
	if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id)); err == nil {
		var state string
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		_, _ = fmt.Sscan(string(afterName), &state, &p.parent, &p.group)
	}
	return p
}

func allProcesses() (all []process) {
	entries, _ := os.ReadDir("/proc") // the supervisor was started through it
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			all = append(all, inspect(id))
		}
	}
	return all
}

func childGroups() (groups []int) {
	for _, p := range allProcesses() {
		if p.parent == os.Getpid() && p.group > 1 {
			groups = append(groups, p.group)
		}
	}
	return groups
}

func (p process) inTree() bool {
	for p.parent > 1 && p.parent != os.Getpid() {
		p = inspect(p.parent)
	}
	return p.parent == os.Getpid()
}

// checkTarget refuses a target, written as for kill(2), that is outside the tree.
func checkTarget(target int) error {
	switch {
	case target == 0, target > 0 && inspect(target).inTree():
		return nil
	case target < -1 && slices.ContainsFunc(allProcesses(), func(p process) bool { return p.group == -target && p.inTree() }):
		return nil
	default:
		return unix.ESRCH
	}
}
