package backup

import (
	"context"
	"errors"
	"fmt"

	"roost/config"
	"roost/store"
)

// A restore swaps files. So a store that is in PostgreSQL first moves to its file, to be set aside with
// the rest of the home, and the restored one moves to PostgreSQL afterwards.

// leaveDatabase frees the home's database for the restored records. One that is lost, damaged or out of reach must not
// stand in the way of a restore, so that is only a warning.
func leaveDatabase(ctx context.Context, home config.Home) (warnings []string, err error) {
	if !store.InPostgres(home) && !store.MoveUnfinished(home) {
		return nil, nil
	}
	url, err := config.StoreURL(home)
	if err == nil {
		_, err = store.MoveToFile(ctx, home, url)
	}
	if err == nil || ctx.Err() != nil || errors.Is(err, store.ErrRunning) {
		return nil, err
	}
	if errors.Is(err, store.ErrEmptyDatabase) {
		return []string{"The database was empty, so no earlier records were set aside"}, nil
	}
	return []string{fmt.Sprintf("The earlier records could not be taken out of PostgreSQL, and were left there (%v)", err)}, nil
}

// enterDatabase moves the restored records to the database that the restored config names, if it names one.
func enterDatabase(ctx context.Context, home config.Home) (database string, err error) {
	url, _ := config.StoreURL(home) // an invalid config is reported at the next start
	if url == "" {
		return "", nil
	}
	moved, err := store.MoveToPostgres(ctx, home, url)
	if err != nil {
		return "", fmt.Errorf("the home is restored, with its records in its file, but they did not reach PostgreSQL: %w. "+
			"`roost store move` tries again; or remove store.url, and run one gateway on the file", err)
	}
	if moved.OldCopy == "" {
		return moved.Database, nil
	}
	return moved.Database, store.Remove(moved.OldCopy) // the archive has the same
}
