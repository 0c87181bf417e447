package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"roost/bot/api"
	"roost/bot/backup"
)

// standardStream in place of a file's name means standard input or output.
const standardStream = "-"

func (a *app) backupCommand() *cobra.Command {
	var force bool
	cmd := command("backup FILE", "Write the whole home to one archive, also while it runs", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		return a.backUp(ctx, args[0], force)
	})
	cmd.Flags().BoolVar(&force, "force", false, "replace FILE if it exists")
	return cmd
}

func (a *app) backUp(ctx context.Context, file string, force bool) error {
	home, err := a.home()
	if err != nil {
		return err
	}
	if _, err := os.Stat(home.Dir); err != nil {
		return fmt.Errorf("there is no home to back up: %w", err)
	}
	if file == standardStream {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("an archive is not for a terminal: redirect the output, or name a file")
		}
	} else if file, err = filepath.Abs(file); err != nil {
		return err
	} else if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file: give the archive's name, or - for standard output", file)
	} else if err == nil && !force {
		return fmt.Errorf("%s exists: choose another name, or add --force", file)
	}

	snapshot, home, err := api.Snapshot(ctx, home, a.logger(slog.LevelError))
	if err != nil {
		return err
	}
	defer snapshot.Close()
	var summary backup.Summary
	if file == standardStream {
		summary, err = backup.Pack(ctx, a.out, home, snapshot, os.Stdout.Name())
		summary.Archive = "standard output"
		a.out = a.errOut // the archive has taken standard output
	} else {
		summary, err = backup.Save(ctx, file, home, snapshot)
	}
	if err != nil {
		return err
	}
	return show(a, summary, func(p *page, s backup.Summary) {
		for _, warning := range s.Warnings {
			p.line("%s.", warning)
		}
		if s.EarlierBackups > 0 {
			p.line("Earlier backups in the home were left out: %d.", s.EarlierBackups)
		}
		p.line("Backed up %d files (%.1f MB) from %s to %s. It holds your secrets.", s.Files, float64(s.Bytes)/1e6, s.Home, s.Archive)
	})
}

func (a *app) restoreCommand() *cobra.Command {
	var force bool
	cmd := command("restore FILE", "Fill an empty home from a backup", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		home, err := a.home()
		if err != nil {
			return err
		}
		archive := a.in
		if args[0] != standardStream {
			if archive, err = os.Open(args[0]); err != nil {
				return err
			}
			defer archive.Close()
		}
		plain, err := backup.Decrypt(archive, func() (backup.Passphrase, error) { return a.passphrase(ctx) })
		if err != nil {
			return err
		}
		summary, err := backup.Restore(ctx, plain, home, force)
		if err != nil {
			return err
		}
		return show(a, summary, func(p *page, s backup.Summary) {
			p.line("Restored %d files to %s, as they were at %s.", s.Files, s.Home, clock(s.Created))
			for _, warning := range s.Warnings {
				p.line("%s.", warning)
			}
			if s.Database != "" {
				p.line("The records are in PostgreSQL at %s.", s.Database)
			}
			if s.Replaced != "" {
				p.line("What was there is now in %s. Delete it when you are sure.", s.Replaced)
			}
		})
	})
	cmd.Flags().BoolVar(&force, "force", false, "move aside what is in the home")
	return cmd
}

// passphraseVariable gives `roost restore` the passphrase where there is no terminal to ask at.
const passphraseVariable = "ROOST_PASSPHRASE"

func (a *app) passphrase(ctx context.Context) (backup.Passphrase, error) {
	typed := os.Getenv(passphraseVariable)
	if typed == "" && a.interactive() {
		typed = newInterview(a).askSecret(ctx, "The backup's passphrase")
	}
	if typed == "" {
		return "", fmt.Errorf("the archive is encrypted: run this in a terminal, or set %s", passphraseVariable)
	}
	return backup.Passphrase(typed), nil
}
