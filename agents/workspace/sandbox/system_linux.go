//go:build amd64 || arm64

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
)

// openSystem adds to a job's real paths all of the system but what is hidden. Landlock itself keeps
// a process from the environment, memory and open files of those outside its sandbox.
func (j *job) openSystem(closed []string) {
	// Root owns the disks in /dev, and settings in /proc and /sys that have the kernel run a program.
	kernel := []string{"/dev", "/proc", "/sys"}
	j.Read = append(j.Read, "/proc", "/sys")
	j.Write = slices.Concat(j.Write,
		avoiding(slices.Concat(closed, kernel), []string{"/"}),
		avoiding(closed, matchingPaths("/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm",
			"/dev/dri", "/dev/nvidia*", "/dev/kfd", "/dev/snd", "/dev/video*", "/dev/ttyUSB*", "/dev/ttyACM*")))
}

// closedPaths adds to hidden paths the links that lead to them, which must not be replaced, and
// the targets of the links directly in them, such as one agent's workspace on another disk.
func closedPaths(hidden []string) []string {
	closed := realPaths(hidden)
	for _, path := range hidden {
		closed = append(closed, entryOf(path)...) // a file that is missing now may be back later
		for above := filepath.Dir(path); above != filepath.Dir(above); above = filepath.Dir(above) {
			if _, err := os.Readlink(above); err == nil {
				closed = append(closed, entryOf(above)...)
			}
		}
	}
	for _, folder := range hidden {
		entries, _ := os.ReadDir(folder) // some are files, and some do not exist yet
		for _, entry := range entries {
			if entry.Type() == os.ModeSymlink {
				closed = append(closed, realPaths([]string{filepath.Join(folder, entry.Name())})...)
			}
		}
	}
	return closed
}

// entryOf follows the links in all of a path but its last name. It is empty if the folder is missing.
func entryOf(path string) []string {
	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return nil
	}
	return []string{filepath.Join(folder, filepath.Base(path))}
}

// mirrorHome fills a program's home with links to what is in the user's. The user's own home will not do:
// where it holds a closed folder, Landlock can let a program neither list it nor add to it.
func mirrorHome(home, userHome string, closed []string) error {
	own, err := os.ReadDir(home)
	if err != nil {
		return err
	}
	for _, entry := range own {
		link := filepath.Join(home, entry.Name())
		if target, _ := os.Readlink(link); target == filepath.Join(userHome, entry.Name()) && len(realPaths([]string{link})) == 0 {
			_ = os.Remove(link) // the user has deleted its target; another start may have been quicker
		}
	}
	entries, _ := os.ReadDir(userHome) // a service's account may have no home
	for _, entry := range entries {
		target := filepath.Join(userHome, entry.Name())
		if resolved := realPaths([]string{target}); len(resolved) == 0 || withinAny(resolved[0], closed) {
			continue
		}
		if err := os.Symlink(target, filepath.Join(home, entry.Name())); err != nil && !os.IsExist(err) {
			return err
		}
	}
	return nil
}
