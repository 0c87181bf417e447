//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"roost/config"
)

const (
	megabyte = 1 << 20
	// reservedDiskMB is left for the store, whatever the cap.
	reservedDiskMB = 512
	// leastDiskMB lets a command tidy up a disk that is nearly full.
	leastDiskMB = 16
)

func newMeter(caps config.Caps, writable []string) meter {
	var system unix.Sysinfo_t
	if err := unix.Sysinfo(&system); err == nil && caps.MaxMemoryMB == 0 {
		caps.MaxMemoryMB = int(system.Totalram * uint64(system.Unit) / megabyte * 3 / 4)
	}
	m := meter{caps: caps}
	for _, path := range writable {
		if free, err := freeSpace(path); err == nil && caps.MaxDiskMB > 0 {
			m.disks = append(m.disks, disk{path, free})
		}
	}
	return m
}

// breach is the first cap that the processes exceed.
func (m meter) breach() Breach {
	processes := descendants()
	threads := 0
	for _, p := range processes {
		threads += p.threads
	}
	if m.caps.MaxProcesses > 0 && threads > m.caps.MaxProcesses {
		return Breach{ProcessCap, m.caps.MaxProcesses}
	}
	if holdMoreThan(processes, m.caps.MaxMemoryMB) {
		return Breach{MemoryCap, m.caps.MaxMemoryMB}
	}
	for _, d := range m.disks {
		limit := min(m.caps.MaxDiskMB, max(int(d.freeAtStart/megabyte)-reservedDiskMB, leastDiskMB))
		free, err := freeSpace(d.path)
		// Free space alone would blame the command for what other programs write.
		if err == nil && (d.freeAtStart-free)/megabyte > int64(limit) && wroteMoreThan(processes, limit) {
			return Breach{DiskCap, limit}
		}
	}
	return Breach{}
}

// holdMoreThan starts with the resident sizes, which are cheap to get but count mapped files, and shared pages many times over.
func holdMoreThan(processes []process, limitMB int) bool {
	var resident, held int64
	for _, p := range processes {
		resident += p.resident
	}
	if resident/megabyte <= int64(limitMB) {
		return false
	}
	for _, p := range processes {
		kilobytes, err := sumOfCounters(p.id, "smaps_rollup", "Pss_Anon:", "Pss_Shmem:", "SwapPss:")
		if err != nil {
			held += inspect(p.id).resident // a process that hides its maps, or has just ended
			continue
		}
		held += kilobytes << 10
	}
	return held/megabyte > int64(limitMB)
}

// wroteMoreThan includes the processes that have ended, whose counts pass to their parents and at last to the supervisor.
func wroteMoreThan(processes []process, limitMB int) bool {
	var byCalls, byPages int64
	for _, p := range append(processes, process{id: os.Getpid()}) {
		calls, err := sumOfCounters(p.id, "io", "wchar:")
		if err != nil && inspect(p.id).resident > 0 {
			return true // nothing clears a live process that gives no counts
		}
		pages, _ := sumOfCounters(p.id, "io", "write_bytes:")
		byCalls += calls
		byPages += pages
	}
	return max(byCalls, byPages)/megabyte >= int64(limitMB)
}

// sumOfCounters adds up some of the "name: number" lines in a process's file under /proc.
func sumOfCounters(id int, file string, names ...string) (int64, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", id, file))
	if err != nil {
		return 0, err
	}
	var sum int64
	for line := range strings.Lines(string(text)) {
		var name string
		var count int64
		if _, err := fmt.Sscan(line, &name, &count); err == nil && slices.Contains(names, name) {
			sum += count
		}
	}
	return sum, nil
}

func freeSpace(path string) (int64, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return 0, err
	}
	return int64(stat.Bavail) * stat.Bsize, nil
}

// volunteerForOOM has the kernel kill this process and its children before the gateway,
// should memory run out below the cap, as it can in a container.
func volunteerForOOM() {
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) // the cap holds without it
}
