package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"roost/config"
	"roost/store"
)

// The places that the store can be moved to.
const (
	toPostgres = "postgres"
	toFile     = "file"
)

func (a *app) storeCommand() *cobra.Command {
	var to string
	move := command("move", "Move the records from the file to the database that store.url names, or back", cobra.NoArgs,
		func(ctx context.Context, _ []string) error { return a.moveStore(ctx, to) })
	move.Flags().StringVar(&to, "to", toPostgres, "where the records go: "+toPostgres+" or "+toFile)
	return group("store", "Keep the records in a file or in PostgreSQL", move)
}

func (a *app) moveStore(ctx context.Context, to string) error {
	move, render := store.MoveToPostgres, renderMovedToPostgres
	if to == toFile {
		move, render = store.MoveToFile, renderMovedToFile
	} else if to != toPostgres {
		return fmt.Errorf("--to takes %s or %s; the database's address goes in store.url, or ROOST_STORE_URL", toPostgres, toFile)
	}
	c, err := a.loadConfig()
	if err != nil {
		return err
	}
	if _, err := os.Stat(c.Home.StateDir()); err != nil {
		return fmt.Errorf("there is no store to move, and a new home needs only store.url: %w", err)
	}
	if err := c.Home.Create(); err != nil {
		return err
	}
	if a.watched() {
		fmt.Fprintln(a.errOut, "Copying the records, and comparing the copy. It is safe to interrupt this, and to run it again.")
	}
	moved, err := move(ctx, c.Home, c.Store.URL)
	if err != nil {
		return err
	}
	return show(a, moved, func(p *page, m store.Moved) { render(p, m, c.Home) })
}

func renderMoved(p *page, m store.Moved, place string) {
	if m.Already {
		p.line("The records are already in %s.", place)
	} else {
		p.line("Moved %d records (%.1f MB) to %s, and compared each with its original.", m.Records, float64(m.Bytes)/1e6, place)
	}
	if m.OldCopy != "" {
		p.line("The old file is now %s. Delete it when you are sure.", m.OldCopy)
	}
}

func renderMovedToPostgres(p *page, m store.Moved, home config.Home) {
	renderMoved(p, m, "PostgreSQL at "+m.Database)
	p.line("Every node and command now needs that address: as store.url in %s, or as ROOST_STORE_URL in its environment or in %s.", home.ConfigFile, home.EnvFile())
	p.line("Start the nodes with `roost run`.")
}

func renderMovedToFile(p *page, m store.Moved, home config.Home) {
	renderMoved(p, m, home.StoreFile())
	p.line("The database at %s has none of them now, but their bytes linger in its files until you drop it.", m.Database)
	p.line("Remove store.url from %s, and ROOST_STORE_URL from the environment and %s. Then start one gateway with `roost run`.", home.ConfigFile, home.EnvFile())
}
