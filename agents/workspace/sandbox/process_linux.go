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

type process struct {
	id, parent, group int
	threads           int
	// resident is in bytes.
	resident int64
}

// inspect describes a process or thread. One that is gone has no parent.
func inspect(id int) process {
	// Positions among the fields that follow the name, as in proc_pid_stat(5).
	const parent, group, threads, residentPages = 1, 2, 17, 21
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= residentPages {
		return process{id: id}
	}
	number := func(position int) int {
		n, _ := strconv.Atoi(string(fields[position]))
		return n
	}
	return process{
		id: id, parent: number(parent), group: number(group), threads: number(threads),
		resident: int64(number(residentPages) * os.Getpagesize()),
	}
}

// descendants are the processes of the supervisor's tree.
func descendants() []process {
	children := map[int][]process{}
	for _, p := range allProcesses() {
		children[p.parent] = append(children[p.parent], p)
	}
	found := children[os.Getpid()]
	delete(children, os.Getpid())
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].id]...)
	}
	return found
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
