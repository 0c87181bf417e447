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
	// sharedMemory stands in for /dev/shm.
	sharedMemory string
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
	value int64
	errno int32
	flags uint32
}

// serve answers until ctx ends. From then on, the calls that it would be asked about wait until their process is killed.
func (b broker) serve(ctx context.Context) {
	runtime.LockOSThread() // it acts for the command, and so with no more rights
	if dropCapabilities() != nil {
		unix.Close(b.listener) // so that those calls fail
		return
	}
	// Running on the caller's processor makes a round trip several times quicker. Linux has that from 6.6.
	_ = unix.IoctlSetInt(b.listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	files, opens := fileCalls(), openCalls()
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
			answer := b.answer(r, files, opens)
			for b.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) == unix.EINTR {
				continue
			}
		}
	}
}

func (b broker) answer(r request, files map[uint32]fileCall, opens map[uint32]field) response {
	if file, onFile := files[r.call]; onFile {
		return r.outcome(file.perform(r, b.writable))
	}
	if flags, isOpen := opens[r.call]; isOpen {
		return b.open(r, flags.position())
	}
	switch r.call {
	case linkCall:
		return b.link(r)
	case unlinkCall:
		return b.unlink(r)
	case unix.SYS_SETSID, unix.SYS_SETPGID:
		return r.proceed()
	}
	if err := checkTarget(int(int32(r.args[0]))); err != nil {
		return r.outcome(err)
	}
	return r.proceed() // the arguments are in registers, where the caller cannot change them after the check
}

// proceed has the kernel make the call, under Landlock's rules.
func (r request) proceed() response {
	return response{id: r.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
}

// outcome ends a call that the broker has made or refused.
func (r request) outcome(err error) response {
	if err == nil {
		return response{id: r.id}
	}
	errno := unix.EACCES
	errors.As(err, &errno)
	return response{id: r.id, errno: -int32(errno)}
}

func (b broker) ioctl(operation uintptr, data unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(b.listener), operation, uintptr(data))
	return errno
}
