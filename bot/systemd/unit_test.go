package systemd_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"roost/bot/systemd"
	"roost/config"
)

func TestSystemdReadsAwkwardPathsAsTheyWereMeant(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("systemd is not installed")
	}
	for name, user := range map[string]string{"user": "", "system": "ana"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := systemd.Service{Executable: filepath.Join(dir, "my $HOME 100%h; roost"), Path: "/usr/bin:/opt/a b", User: user}
			s.Home = config.Home{Dir: `/srv/Ana's "home" \n %u $x`, ConfigFile: "/etc/é ${y}/%n.yaml"}
			unit, err := s.Unit()
			if err != nil {
				t.Fatal(err)
			}
			if err := errors.Join(os.WriteFile(s.Executable, []byte("#!/bin/sh\n"), 0o755), os.WriteFile(filepath.Join(dir, systemd.Name), []byte(unit), 0o644)); err != nil {
				t.Fatal(err)
			}
			verify := func(level string) string {
				cmd := exec.Command("systemd-analyze", "verify", "--man=no", filepath.Join(dir, systemd.Name))
				cmd.Env = append(os.Environ(), "SYSTEMD_LOG_LEVEL="+level)
				out, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				return string(out)
			}
			if complaints := verify("info"); strings.Contains(complaints, systemd.Name) {
				t.Errorf("systemd complains:\n%s", complaints)
			}
			parsed := verify("debug") // which prints the unit as it was understood
			for _, want := range []string{"ROOST_HOME=" + s.Home.Dir + "\n", "PATH=" + s.Path + "\n", "/%n.yaml"} {
				if !strings.Contains(parsed, want) {
					t.Errorf("systemd did not read %q from:\n%s", want, unit)
				}
			}
		})
	}
}

func TestPathsThatAUnitCannotHoldAreRefused(t *testing.T) {
	for _, s := range []systemd.Service{
		{Executable: `/opt/it's/roost`, Home: config.HomeAt("/srv/roost")},
		{Executable: "/usr/bin/roost", Home: config.HomeAt("/srv/two\nlines")},
	} {
		if unit, err := s.Unit(); err == nil {
			t.Errorf("wrote:\n%s", unit)
		}
	}
}
