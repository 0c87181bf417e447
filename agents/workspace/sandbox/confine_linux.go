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
	j.Read = realPaths(j.Read)
	j.Write = realPaths(j.Write)
	if j.OpenSystem {
		closed := closedPaths(j.Hidden)
		if err := mirrorHome(j.Home, j.UserHome, closed); err != nil {
			return nil, fmt.Errorf("preparing the program's home: %w", err)
		}
		j.openSystem(closed)
	}
	j.Hidden = realPaths(j.Hidden)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours := os.NewFile(uintptr(pair[0]), "shell")
	theirs := os.NewFile(uintptr(pair[1]), "supervisor")
	defer ours.Close()
	self, _ := executable()
	command := exec.Command(self, asShell)
	command.ExtraFiles = []*os.File{theirs}
	processes, err := j.startTree(command)
	theirs.Close()
	if err != nil {
		return nil, err
	}
	if err := j.sendTo(ours); err != nil {
		return nil, err
	}
	listener, receiveErr := receiveFD(pair[0])
	if receiveErr == nil {
		go broker{listener: listener, writable: j.Write, sharedMemory: j.SharedMemory}.serve(ctx)
	}
	var failed report
	err = json.NewDecoder(ours).Decode(&failed)
	if errors.Is(err, io.EOF) && receiveErr == nil {
		return processes, nil
	}
	processes.kill()
	switch {
	case err != nil:
		return nil, fmt.Errorf("the shell did not start: %w", errors.Join(receiveErr, err))
	case failed.Unavailable:
		return nil, unavailableError{errors.New(failed.Failure)}
	default:
		return nil, errors.New(failed.Failure)
	}
}

// sendTo writes nothing after the JSON, as an Encoder would. The shell's process stops reading at the last brace,
// and a socket that is closed with a byte unread resets the connection, which would look like a failure to start.
func (j job) sendTo(shell io.Writer) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	_, err = shell.Write(data)
	return err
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
	err := becomeShell(supervisor)
	_ = json.NewEncoder(supervisor).Encode(reportOf(Exit{}, err)) // the supervisor takes silence for failure too
}

// becomeShell returns only if it fails. The supervisor waits for one byte before any report, so every path sends that byte.
func becomeShell(supervisor io.Reader) error {
	sendByte := func(control []byte) error { return unix.Sendmsg(parentFD, []byte{0}, control, nil, 0) }
	var j job
	if err := json.NewDecoder(supervisor).Decode(&j); err != nil {
		return errors.Join(err, sendByte(nil))
	}
	listener, err := j.confine()
	if err != nil {
		return errors.Join(err, sendByte(nil))
	}
	if err := sendByte(listener); err != nil {
		return err
	}
	path, args := j.program()
	err = unix.Exec(path, args, j.Env)
	return fmt.Errorf("starting %s: %w", path, err)
}

// confine restricts the calling thread for good, and returns its filter's listener as a control message.
func (j job) confine() ([]byte, error) {
	// Whatever started the gateway may have left it open files, which Landlock would not check.
	if err := unix.CloseRange(parentFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return nil, unavailableError{os.NewSyscallError("close_range", err)}
	}
	if err := os.Chdir(j.Dir); err != nil {
		return nil, err
	}
	volunteerForOOM()
	rules, err := j.ruleset()
	if err != nil {
		return nil, err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return nil, unavailableError{err}
	}
	if err := dropCapabilities(); err != nil {
		return nil, unavailableError{err}
	}
	if err := rules.enforce(); err != nil {
		return nil, unavailableError{err}
	}
	listener, err := j.filter().install()
	if err != nil {
		return nil, unavailableError{err}
	}
	return unix.UnixRights(listener), nil
}

// dropCapabilities takes root's special powers from the calling thread, which keeps only the rights of a file's owner.
func dropCapabilities() error {
	var none [2]unix.CapUserData
	return os.NewSyscallError("capset", unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
}
