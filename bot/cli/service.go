package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"roost/bot/systemd"
	"roost/config"
)

// serviceOptions say which systemd is meant, and for whom.
type serviceOptions struct {
	system bool
	runAs  string
}

type unitFile struct {
	File string `json:"file"`
	Unit string `json:"unit,omitempty"`
}

func (a *app) serviceCommand() *cobra.Command {
	var o serviceOptions
	printUnit := command("print", "Print the unit file", cobra.NoArgs, func(context.Context, []string) error {
		plan, err := a.planService(o)
		if err != nil {
			return err
		}
		return show(a, plan.unitFile, func(p *page, u unitFile) { p.line("%s", strings.TrimSpace(u.Unit)) })
	})
	install := command("install", "Run the gateway now and at every boot", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		plan, err := a.planService(o)
		if err != nil {
			return err
		}
		if err := plan.check(ctx); err != nil {
			return err
		}
		if err := plan.saveProxy(); err != nil {
			return err
		}
		if err := plan.manager.Install(ctx, plan.Unit); err != nil {
			return err
		}
		return show(a, plan.unitFile, func(p *page, u unitFile) {
			for _, name := range slices.Sorted(maps.Keys(plan.secretProxy)) {
				p.line("Saved %s in %s, since it holds a password.", name, plan.service.Home.EnvFile())
			}
			p.line("Installed %s and started it.", u.File)
			if o.system {
				p.line("Its log: journalctl -u roost -f")
			} else {
				p.line("Its log: journalctl --user -u roost -f\nTo keep it running while you are logged out: loginctl enable-linger")
			}
		})
	})
	uninstall := command("uninstall", "Stop the service and remove its unit", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		manager, err := o.manager()
		if err != nil {
			return err
		}
		if err := manager.Uninstall(ctx); err != nil {
			return err
		}
		return show(a, unitFile{File: manager.File}, func(p *page, u unitFile) { p.line("Removed %s. The home is untouched.", u.File) })
	})
	for _, cmd := range []*cobra.Command{install, printUnit} {
		cmd.Flags().StringVar(&o.runAs, "run-as", "", "the user of a system service (default: whoever ran sudo)")
	}
	service := group("service", "Run the gateway under systemd", install, uninstall, printUnit)
	service.PersistentFlags().BoolVar(&o.system, "system", false, "a service of the machine's, not of your user's")
	return service
}

func (o serviceOptions) manager() (systemd.Manager, error) {
	if o.system {
		return systemd.SystemManager(), nil
	}
	return systemd.UserManager()
}

type servicePlan struct {
	unitFile
	manager systemd.Manager
	service systemd.Service
	runAs   *user.User // nil for a user's own service
	// secretProxy holds the shell's proxy variables that have credentials, and so stay out of the unit.
	secretProxy map[string]string
}

func (a *app) planService(o serviceOptions) (plan servicePlan, err error) {
	s := &plan.service
	s.Path = os.Getenv("PATH")
	if s.Home, err = a.home(); err != nil {
		return plan, err
	}
	if s.Executable, err = os.Executable(); err != nil {
		return plan, err
	}
	if plan.manager, err = o.manager(); err != nil {
		return plan, err
	}
	switch {
	case o.system:
		name := cmp.Or(o.runAs, os.Getenv("SUDO_USER"))
		if name == "" {
			return plan, errors.New("say whom the service runs as, with --run-as USER")
		}
		if plan.runAs, err = user.Lookup(name); err != nil {
			return plan, err
		}
		s.User = name
		if os.Getenv("ROOST_HOME") == "" { // under sudo, the usual home would be root's
			theirs := config.HomeAt(filepath.Join(plan.runAs.HomeDir, filepath.Base(s.Home.Dir)))
			if s.Home.NamedConfig() {
				theirs.ConfigFile = s.Home.ConfigFile
			}
			s.Home = theirs
		}
	case o.runAs != "":
		return plan, errors.New("--run-as goes with --system")
	}
	if s.Proxy, plan.secretProxy, err = systemd.ShellProxy(s.Home); err != nil {
		return plan, err
	}
	plan.File = plan.manager.File
	plan.Unit, err = s.Unit()
	return plan, err
}

// saveProxy puts the proxy variables that have credentials in the home's .env file.
func (plan servicePlan) saveProxy() error {
	if len(plan.secretProxy) == 0 {
		return nil
	}
	home := plan.service.Home
	if plan.runAs != nil { // a file written by root would be closed to the service
		names := strings.Join(slices.Sorted(maps.Keys(plan.secretProxy)), " and ")
		return fmt.Errorf("every user can read a unit, so it cannot hold a proxy's password: put %s in %s", names, home.EnvFile())
	}
	return config.SetVariables(home, plan.secretProxy)
}

// check runs `roost check` as the service will run: without this shell's variables, and as its user.
func (plan servicePlan) check(ctx context.Context) error {
	args := plan.service.Arguments("check")
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = plan.service.Environment()
	if plan.runAs != nil {
		if os.Geteuid() != 0 {
			return errors.New("a system service is installed by root: run this with sudo")
		}
		uid, _ := strconv.ParseUint(plan.runAs.Uid, 10, 32) // both are numbers on every Unix
		gid, _ := strconv.ParseUint(plan.runAs.Gid, 10, 32)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		cause := cmp.Or(string(bytes.TrimSpace(out)), err.Error())
		return fmt.Errorf("the service would not start. It has none of this shell's variables, only those in %s:\n%s", plan.service.Home.EnvFile(), cause)
	}
	return nil
}
