package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestFilesOutsideAreClosed(t *testing.T) {
	onEachKernel(t, func(s *site) {
		for _, script := range []string{
			`cat $CLOSED/file`, `ls $CLOSED`, `ls $TMPDIR/..`, `echo >$CLOSED/new`,
			`ln -s $CLOSED/file soft && cat soft`, `ln $CLOSED/file hard`, `ln $SHELF/file hard`,
		} {
			s.refuses(script)
		}
	})
}

func TestFilesOutsideCannotBeChanged(t *testing.T) {
	onEachKernel(t, func(s *site) {
		s.needs("python3")
		file := filepath.Join(s.shelf, "file")
		before, err := os.Stat(file)
		must(s, err)
		must(s, os.Symlink(file, filepath.Join(s.Dir, "link")))
		for _, script := range []string{
			`echo >>link`, `rm -f $SHELF/file`, `chmod 777 link`, `chmod 777 $SHELF`, `chmod 777 $CLOSED/file`,
			`touch -c link`, `chgrp $(id -g) link`,
			python(`os.truncate("link", 0)`),
			python(`os.open("link", os.O_RDONLY | os.O_TRUNC)`),
			python(`os.fchmod(os.open("link", os.O_RDONLY), 0o777)`),
			python(`os.chmod("/proc/self/fd/%d" % os.open("link", os.O_PATH), 0o777)`),
			python(`os.setxattr("link", "user.note", b"x")`),
		} {
			s.refuses(script)
		}
		after, err := os.Stat(file)
		must(s, err)
		if after.Mode() != before.Mode() || after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime()) {
			s.Errorf("the file was %+v, and is %+v", before, after)
		}
	})
}

func TestSecretsAmongTheSystemsFiles(t *testing.T) {
	s := newSite(t)
	settings, programs := folderIn(t, "/etc"), folderIn(t, "/usr/local")
	for _, file := range []string{
		settings + "/secret", programs + "/program", programs + "/roost.yaml",
		programs + "/home/.env", programs + "/home/workspace/notes", programs + "/user/key",
	} {
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		must(t, os.WriteFile(file, []byte(marker), 0o600))
	}
	must(t, os.Symlink("home", programs+"/alias"))
	t.Setenv("HOME", programs+"/user")
	s.Dir, s.Write = programs, []string{programs + "/home/workspace"}
	s.Hidden = []string{programs + "/alias", programs + "/roost.yaml"}

	s.prints("cat program home/workspace/notes", marker+marker)
	for _, script := range []string{"cat " + settings + "/secret", "cat roost.yaml", "cat home/.env", "cat alias/.env", "ls home", "cat user/key"} {
		s.refuses(script)
	}
}

func TestTheEnvironmentIsClean(t *testing.T) {
	s := newSite(t)
	s.Read = append(s.Read, "/proc") // even then
	inherited, err := os.Open(s.closed + "/file")
	must(t, err)
	defer inherited.Close()
	gateway := s.gateway(`env; read _ _ _ gateway _ </proc/$PPID/stat; cat /proc/$gateway/environ; ls /proc/$$/fd`)
	gateway.ExtraFiles = []*os.File{inherited, inherited, inherited}
	output, err := gateway.CombinedOutput()
	if text := string(output); err != nil || strings.Contains(text, marker) || !strings.HasSuffix(text, "Permission denied\n0\n1\n2\n") {
		t.Errorf("got %v: %s", err, text)
	}
}

func TestOtherProcessesAreOutOfReach(t *testing.T) {
	onEachKernel(t, func(s *site) {
		s.needs("python3")
		other := exec.CommandContext(s.Context(), "sleep", "60")
		other.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		must(s, other.Start())
		s.Cleanup(func() { _ = other.Wait() })
		s.Env = append(s.Env, fmt.Sprint("OTHER=", other.Process.Pid))
		for _, script := range []string{
			`kill $OTHER`, `kill -TERM -$OTHER`, `kill $PPID`, `cat /proc/$OTHER/environ`, `cat /proc/$OTHER/cmdline`,
			python(`import resource as r; r.prlimit(int(os.environ["OTHER"]), r.RLIMIT_NOFILE, (0, 0))`),
			python(`os.setpriority(os.PRIO_PROCESS, int(os.environ["OTHER"]), 19)`),
		} {
			s.refuses(script)
		}
	})
}

func TestTheNetworkIsOpenOnlyIfGranted(t *testing.T) {
	onEachKernel(t, func(s *site) {
		s.needs("python3")
		listen := func(network, address string) string {
			listener, err := net.Listen(network, address)
			must(s, err)
			s.Cleanup(func() { listener.Close() })
			return listener.Addr().String()
		}
		receive := func(network, address string) string {
			conn, err := net.ListenPacket(network, address)
			must(s, err)
			s.Cleanup(func() { conn.Close() })
			return conn.LocalAddr().String()
		}
		tuple := func(address string) string { return `("` + strings.Replace(address, ":", `", `, 1) + ")" }
		internet := []string{
			python(`s.socket().connect(` + tuple(listen("tcp", "127.0.0.1:0")) + `)`),
			python(`s.socket(type=s.SOCK_DGRAM).sendto(b"x", ` + tuple(receive("udp", "127.0.0.1:0")) + `)`),
		}
		local := []string{
			python(`s.socket(s.AF_UNIX).connect("` + listen("unix", s.closed+"/stream") + `")`),
			python(`s.socket(s.AF_UNIX).connect("` + listen("unix", s.shelf+"/stream") + `")`),
			python(`s.socket(s.AF_UNIX).connect("\0` + listen("unix", "@"+s.closed)[1:] + `")`),
			python(`s.socketpair(type=s.SOCK_DGRAM)[0].sendto(b"x", "` + receive("unixgram", s.closed+"/packets") + `")`),
		}
		for _, script := range internet {
			s.refuses(script)
		}
		for _, script := range local {
			s.refuses(script)
		}
		s.Network = true
		for _, script := range internet {
			s.prints(script, "")
		}
		s.refuses(local[0])
	})
}

func TestUnconfinedCommandsReachEverything(t *testing.T) {
	s := newSite(t)
	s.Unconfined = true
	s.prints("cat $CLOSED/file", marker)
}
