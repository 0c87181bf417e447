//go:build amd64 || arm64

package sandbox

import (
	"context"
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// broker decides the system calls that neither Landlock nor a filter can judge.
type broker struct {
	listener int
	writable []string
}

// request is the kernel's struct seccomp_notif.
type request struct {
	id     uint64
	thread uint32
	_      uint32
	call   uint32
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// serve answers until ctx ends. From then on, the calls that it would be asked about fail.
func (b broker) serve(ctx context.Context) {
	defer unix.Close(b.listener)
	runtime.LockOSThread() // it acts for the command, and so with no more rights
	if dropCapabilities() != nil {
		return
	}
	files := fileCalls()
	for {
		// Polling tells when no process is left, which receiving does not on every kernel.
		ready := []unix.PollFd{{Fd: int32(b.listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		}
		if ready[0].Revents&unix.POLLHUP != 0 || ctx.Err() != nil {
			return
		}
		var r request
		if b.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r)) == 0 { // or else the caller was interrupted
			answer := b.answer(r, files)
			for b.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) == unix.EINTR {
				continue
			}
		}
	}
}

func (b broker) answer(r request, files map[uint32]fileCall) response {
	var err error
	file, onFile := files[r.call]
	if onFile {
		err = file.perform(r, b.writable)
	} else if r.call != unix.SYS_SETSID && r.call != unix.SYS_SETPGID {
		err = checkTarget(int(int32(r.args[0])))
	}
	switch {
	case err != nil:
		errno := unix.EACCES
		errors.As(err, &errno)
		return response{id: r.id, errno: -int32(errno)}
	case onFile:
		return response{id: r.id}
	default:
		// The arguments are in registers, where the caller cannot change them after the check.
		return response{id: r.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	}
}

func (b broker) ioctl(operation uintptr, data unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(b.listener), operation, uintptr(data))
	return errno
}
