//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// fileCall is a system call that changes a file's mode, owner, times or size, which Landlock
// would allow on any file. The broker makes the change itself: were it to check the path and let
// the call go on, the command could swap the path in between.
type fileCall struct {
	// dir, path and flags are positions among the arguments, or none.
	dir, path, flags int
	// link is for calls that never follow a symlink.
	link bool
	// change gets the arguments that follow the file's name.
	change func(file string, r request, values []uint64) error
}

const none = -1

func fileCalls() map[uint32]fileCall {
	calls := map[uint32]fileCall{
		unix.SYS_FCHMOD:    {dir: 0, path: none, flags: none, change: setMode},
		unix.SYS_FCHMODAT:  {dir: 0, path: 1, flags: none, change: setMode},
		unix.SYS_FCHMODAT2: {dir: 0, path: 1, flags: 3, change: setMode},
		unix.SYS_FCHOWN:    {dir: 0, path: none, flags: none, change: setOwner},
		unix.SYS_FCHOWNAT:  {dir: 0, path: 1, flags: 4, change: setOwner},
		unix.SYS_UTIMENSAT: {dir: 0, path: 1, flags: 3, change: setTimes},
		unix.SYS_TRUNCATE:  {dir: none, path: 0, flags: none, change: setSize},
	}
	maps.Copy(calls, olderFileCalls())
	return calls
}

func setMode(file string, _ request, values []uint64) error {
	return unix.Chmod(file, uint32(values[0]))
}

func setOwner(file string, _ request, values []uint64) error {
	return unix.Chown(file, int(int32(values[0])), int(int32(values[1])))
}

func setSize(file string, _ request, values []uint64) error {
	return unix.Truncate(file, int64(values[0]))
}

func setTimes(file string, r request, values []uint64) error {
	if values[0] == 0 {
		return unix.UtimesNano(file, nil)
	}
	times := make([]unix.Timespec, 2)
	if _, err := binary.Decode(r.memory(values[0], binary.Size(times)), binary.NativeEndian, times); err != nil {
		return unix.EFAULT
	}
	return unix.UtimesNano(file, times)
}

// perform makes the call if its file is in a writable folder.
func (c fileCall) perform(r request, writable []string) error {
	fd, err := c.open(r)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	pinned := fmt.Sprintf("/proc/self/fd/%d", fd)
	if path, err := os.Readlink(pinned); err != nil || !withinAny(path, writable) {
		return unix.EACCES
	}
	return c.change(pinned, r, r.args[max(c.dir, c.path)+1:])
}

// open finds the file as the calling thread would.
func (c fileCall) open(r request) (int, error) {
	thread := fmt.Sprintf("/proc/%d/", r.thread)
	start := thread + "cwd"
	flags := uint64(0)
	if c.dir != none && int32(r.args[c.dir]) != unix.AT_FDCWD {
		start = fmt.Sprintf("%sfd/%d", thread, int32(r.args[c.dir]))
	}
	if c.flags != none {
		flags = r.args[c.flags]
	}
	mode := unix.O_PATH | unix.O_CLOEXEC
	if c.path == none || r.call == unix.SYS_UTIMENSAT && r.args[c.path] == 0 {
		return unix.Open(start, mode, 0)
	}
	name, _, ended := bytes.Cut(r.memory(r.args[c.path], unix.PathMax), []byte{0})
	path := string(name)
	own, isOwn := strings.CutPrefix(path, "/proc/self/")
	switch {
	case !ended:
		return 0, unix.EFAULT
	case path == "" && flags&unix.AT_EMPTY_PATH != 0:
		return unix.Open(start, mode, 0)
	case isOwn:
		path = thread + own
	case path != "" && path[0] != '/':
		path = start + "/" + path
	}
	if c.link || flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		mode |= unix.O_NOFOLLOW
	}
	return unix.Open(path, mode, 0)
}

// memory is as much as can be read of the calling thread's, up to size bytes. That must be no more than a page.
func (r request) memory(address uint64, size int) []byte {
	data := make([]byte, size)
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(size)
	// A string may end just short of an unmapped page, and a read is sure to be partial only between two ranges.
	page := uint64(os.Getpagesize())
	inPage := min(size, int(page-address%page))
	remote := []unix.RemoteIovec{{Base: uintptr(address), Len: inPage}, {Base: uintptr(address) + uintptr(inPage), Len: size - inPage}}
	n, _ := unix.ProcessVMReadv(int(r.thread), []unix.Iovec{local}, remote, 0)
	return data[:max(n, 0)]
}
