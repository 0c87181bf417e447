//go:build amd64 || arm64

package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// startConfined starts the process that becomes the shell, and serves as its broker until ctx ends.
// That process sends one byte, with its filter's listener if it got so far, and then a report if it fails.
func startConfined(ctx context.Context, j job) (*tree, error) {
	j.Read, j.Write, j.Hidden = realPaths(j.Read), realPaths(j.Write), realPaths(j.Hidden)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "shell"), os.NewFile(uintptr(pair[1]), "supervisor")
	defer ours.Close()
	self, _ := executable()
	command := exec.Command(self, asShell)
	command.ExtraFiles = []*os.File{theirs}
	processes, err := plant(command)
	theirs.Close()
	if err != nil {
		return nil, err
	}
	if err := json.NewEncoder(ours).Encode(j); err != nil {
		return nil, err
	}
	listener, lost := receiveFD(pair[0])
	if lost == nil {
		go broker{listener, j.Write}.serve(ctx)
	}
	var failed report
	if err = json.NewDecoder(ours).Decode(&failed); errors.Is(err, io.EOF) && lost == nil {
		return processes, nil
	}
	processes.kill()
	switch {
	case err != nil:
		return nil, fmt.Errorf("the shell did not start: %w", errors.Join(lost, err))
	case failed.Unavailable:
		return nil, refusal{errors.New(failed.Failure)}
	default:
		return nil, errors.New(failed.Failure)
	}
}

func receiveFD(socket int) (int, error) {
	control := make([]byte, unix.CmsgSpace(4))
	if _, _, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC); err != nil {
		return 0, err
	}
	messages, err := unix.ParseSocketControlMessage(control)
	if err != nil {
		return 0, err
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, err
	}
	return fds[0], nil
}

// shellMain confines one thread, and has it become the shell. It returns only if that fails.
func shellMain() {
	runtime.LockOSThread()
	debug.SetGCPercent(-1) // the collector's signals would wait for a broker that has no listener yet
	supervisor := os.NewFile(parentFD, "supervisor")
	var (
		j        job
		listener []byte
	)
	err := json.NewDecoder(supervisor).Decode(&j)
	if err == nil {
		listener, err = j.confine()
	}
	if err = errors.Join(err, unix.Sendmsg(parentFD, []byte{0}, listener, nil, 0)); err == nil {
		err = fmt.Errorf("starting %s: %w", shell, unix.Exec(shell, []string{"sh", "-c", j.Script}, j.Env))
	}
	_ = json.NewEncoder(supervisor).Encode(reportOf(0, err)) // the supervisor takes silence for failure too
}

// confine restricts the calling thread for good, and returns its filter's listener as a control message.
func (j job) confine() ([]byte, error) {
	// Whatever started the gateway may have left it open files, which Landlock would not check.
	if err := unix.CloseRange(parentFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return nil, refusal{os.NewSyscallError("close_range", err)}
	}
	if err := os.Chdir(j.Dir); err != nil {
		return nil, err
	}
	rules, err := j.ruleset()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), dropCapabilities(), rules.enforce()); err != nil {
		return nil, refusal{err}
	}
	listener, err := j.filter().install()
	if err != nil {
		return nil, refusal{err}
	}
	return unix.UnixRights(listener), nil
}

// dropCapabilities leaves the calling thread, if it is root's, no more than the owner of root's files.
func dropCapabilities() error {
	var none [2]unix.CapUserData
	return os.NewSyscallError("capset", unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
}
