package systemd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"roost/internal/invalid"
)

// Manager is the system's systemd, or a user's.
type Manager struct {
	// File is where the unit goes.
	File string
	flag string
}

// SystemManager runs the machine's services.
func SystemManager() Manager { return Manager{"/etc/systemd/system/" + Name, "--system"} }

// UserManager runs the calling user's services.
func UserManager() (Manager, error) {
	dir, err := os.UserConfigDir()
	return Manager{filepath.Join(dir, "systemd", "user", Name), "--user"}, err
}

// Install writes the unit, and starts it now and at every boot.
func (m Manager) Install(ctx context.Context, unit string) error {
	if _, err := m.installed(); err != nil {
		return err
	}
	// Where there is no systemd to ask, nothing is written.
	if err := m.control(ctx, "daemon-reload"); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(m.File), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(m.File, []byte(unit), 0o644); err != nil {
		return err
	}
	if err := m.control(ctx, "enable", Name); err != nil { // which reloads the units too
		return err
	}
	return m.control(ctx, "restart", Name)
}

// Uninstall stops the service and removes its unit.
func (m Manager) Uninstall(ctx context.Context) error {
	installed, err := m.installed()
	if err != nil {
		return err
	}
	if !installed {
		return invalid.Errorf("no service is installed at %s", m.File)
	}
	if err := m.control(ctx, "disable", "--now", Name); err != nil {
		return err
	}
	if err := os.Remove(m.File); err != nil {
		return err
	}
	return m.control(ctx, "daemon-reload")
}

// installed reports whether the unit is there, and refuses one that someone else wrote.
func (m Manager) installed() (bool, error) {
	text, err := os.ReadFile(m.File)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if !strings.HasPrefix(string(text), signature) {
		return false, invalid.Errorf("%s was not written by roost, so it is left alone", m.File)
	}
	return true, nil
}

func (m Manager) control(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, "systemctl", append([]string{m.flag}, args...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, bytes.TrimSpace(out))
	}
	return nil
}
