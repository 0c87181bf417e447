package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"roost/agents/workspace/sandbox"
)

func TestAnOpenSystemClosesOnlyWhatIsHidden(t *testing.T) {
	for name, version := range map[string]int{"oldest": oldestLandlock, "newest": newestLandlock} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.landlock = version
			user := folder(t)
			t.Setenv("HOME", user)
			for _, file := range []string{"data/roost/.env", "data/roost/own/file", "etc/roost.yaml", "disk/bob/file", ".cli/login", ".clirc"} {
				must(t, os.MkdirAll(filepath.Dir(filepath.Join(user, file)), 0o700))
				must(t, os.WriteFile(filepath.Join(user, file), []byte(marker), 0o600))
			}
			must(t, os.Symlink(user+"/data/roost", user+"/.roost"))
			must(t, os.Symlink(user+"/disk/bob", user+"/.roost/bob"))
			s.OpenSystem = true
			s.Hidden = []string{user + "/.roost", user + "/etc/roost.yaml"}
			s.Write = append(s.Write, user+"/.roost/own")
			s.Home = user + "/.roost/home"
			s.Env = append(s.Env, "U="+user)

			gateway := fmt.Sprint("/proc/", os.Getpid())
			for _, script := range []string{
				"cat $U/.roost/.env", "ls $U/.roost", "cat $U/etc/roost.yaml", "cat ~/etc/roost.yaml", "cat $U/disk/bob/file",
				"chmod 644 $U/.roost/.env", "touch $U/.roost/new", "rm $U/.roost", "mv $U/data $U/.cli", "ln $U/.roost/.env $U/.cli/hard",
				"cat " + gateway + "/environ", "cat " + gateway + "/mem", "cat " + gateway + "/root$U/.roost/.env", "cat /proc/$PPID/environ",
			} {
				s.refuses(script)
			}
			s.prints("cat $U/.roost/own/file; chmod 400 $CLOSED/file; touch $CLOSED/new; head -c0 /proc/self/environ /dev/urandom -q", marker)
			s.prints("ls -A ~ | xargs; echo fresh >~/.cli/new; mv ~/.cli/new ~/.cli/login; mkdir ~/.made", ".cli .clirc data disk etc")
			must(t, os.Remove(user+"/.clirc"))
			s.prints("cat $U/.cli/login; ls -A ~ | xargs", "fresh\n.cli .made data disk etc")

			open := user + "/.cli/login"
			readable, err := sandbox.Readable(t.Context(), s.Command, []string{user + "/.roost/.env", open})
			must(t, err)
			if !slices.Equal(readable, []string{open}) {
				t.Errorf("readable: %q", readable)
			}

			socket, err := net.Listen("unix", s.closed+"/socket")
			must(t, err)
			defer socket.Close()
			s.needs("python3")
			s.prints(python(`s.socket(s.AF_UNIX).connect(os.environ["CLOSED"] + "/socket"); s.socket(); print("connected")`), "connected")
		})
	}
}
