package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"roost/store"
)

func (a *app) salvageCommand() *cobra.Command {
	return command("salvage", "Copy what is readable of a damaged store into a new one", cobra.NoArgs, func(context.Context, []string) error {
		home, err := a.home()
		if err != nil {
			return err
		}
		if _, err := os.Stat(home.StateDir()); err != nil {
			return fmt.Errorf("there is no store to salvage: %w", err)
		}
		if store.InPostgres(home) {
			return errors.New("this home's store is in PostgreSQL, and salvage works on a file: run `roost store move --to file`, then `roost salvage`, then `roost store move`")
		}
		report, err := store.Salvage(home.StoreFile())
		if err != nil {
			return err
		}
		return show(a, report, renderSalvage)
	})
}

func renderSalvage(p *page, r store.Salvaged) {
	switch {
	case r.Records == 0:
		p.line("Nothing could be read, so the store is now empty. If you have a backup, `roost restore --force BACKUP` brings it back.")
	case len(r.Losses)+len(r.MissingTables) == 0:
		p.line("Kept %d records in a new store, and found none missing.", r.Records)
	default:
		p.line("Kept %d records in a new store. Lost:", r.Records)
		for _, loss := range r.Losses {
			p.line("  %s: %d damaged records, and whatever %d damaged pages held", loss.Table, loss.Records, loss.Pages)
		}
		if len(r.MissingTables) > 0 {
			p.line("  these tables, if they were ever used: %s", strings.Join(r.MissingTables, ", "))
		}
	}
	for _, session := range r.Shortened {
		p.line("The conversation %s goes on from after its lost messages.", session)
	}
	if r.Original != "" {
		p.line("The original is now %s. Delete it when you are sure.", r.Original)
	}
}
