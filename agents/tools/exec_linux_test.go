package tools_test

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"roost/agents/tools"
)

// withoutLandlock has the kernel deny to the test's thread, which ends with the test, that it has Landlock.
func withoutLandlock(t *testing.T) {
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EOPNOTSUPP)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		t.Skipf("needs seccomp: %v", errno)
	}
}

func TestExecNeedsApprovalWithoutASandbox(t *testing.T) {
	withoutLandlock(t)
	c := execCaller(t, "")
	const script = "echo once >>runs; cat runs"
	if got := execResult(t, c, script); got.Text != "" || !strings.Contains(got.NeedsApproval, "Landlock") {
		t.Errorf("got %+v, want a request for approval", got)
	}
	c.Approved = true
	if got := execResult(t, c, script).Text; got != "[exit status 0]\nonce\n" {
		t.Errorf("once approved, got %q", got)
	}
	if output, err := tools.RunCommand(t.Context(), c, "exit 4"); err != nil || output.Status != 4 {
		t.Errorf("got %+v, %v", output, err)
	}
}
