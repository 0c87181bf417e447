package admin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"roost/agents/workspace"
	"roost/bot/backup"
	"roost/config"
	"roost/scheduler"
	"roost/store"
)

// remainsInPostgres is where the bytes of deleted rows linger.
func remainsInPostgres() []string {
	return []string{
		"the last minute of changes in the table roost_log, which goes once a node has run for another minute",
		"the bytes of the deleted rows in PostgreSQL's files and statistics: after that minute, `VACUUM (FULL, ANALYZE) roost_rows, roost_log` " +
			"rewrites those, while the nodes wait",
		"PostgreSQL's write-ahead log until it is reused, and its archives and backups",
	}
}

// eraseCopies erases a person from the stores and the earlier homes that moves and restores have left,
// and names in the report the copies that it cannot change.
func eraseCopies(ctx context.Context, home config.Home, report *ErasureReport) error {
	// Earlier versions of the config and of knowledge files may tell of anyone.
	if err := os.RemoveAll(home.EditsDir()); err != nil {
		return err
	}
	damaged, err := store.DamagedCopies(home.StoreFile())
	if err != nil {
		return err
	}
	for _, file := range damaged {
		report.Remains = append(report.Remains, "what the damaged store "+file+" holds: delete that file")
	}
	if err := eraseFromOldCopies(ctx, home, report); err != nil {
		return err
	}
	replaced, err := backup.ReplacedHomes(home)
	if err != nil {
		return err
	}
	for _, earlier := range replaced {
		if err := eraseFromReplaced(ctx, earlier, report.Person); err != nil {
			report.Remains = append(report.Remains, fmt.Sprintf("what %s holds: delete that folder (%v)", earlier.Dir, err))
		} else {
			report.Replaced++
		}
		if store.InPostgres(earlier) {
			report.Remains = append(report.Remains, "the records of "+earlier.Dir+", if they are still in an earlier database: the restore could not take them out")
		}
		if err := eraseCopies(ctx, earlier, report); err != nil {
			return err
		}
	}
	return nil
}

// eraseFromOldCopies changes only records: the files that those name are the home's own.
func eraseFromOldCopies(ctx context.Context, home config.Home, report *ErasureReport) error {
	if store.MoveUnfinished(home) {
		report.Remains = append(report.Remains, "the rows that an unfinished move of "+home.Dir+" has left in PostgreSQL: `roost store move --to file` deletes them")
	}
	copies, err := store.OldCopies(home)
	for _, file := range copies {
		if err := eraseFromOldCopy(ctx, file, report.Person); err != nil {
			report.Remains = append(report.Remains, fmt.Sprintf("what %s holds: delete that file (%v)", file, err))
		} else {
			report.OldCopies++
		}
	}
	return err
}

func eraseFromOldCopy(ctx context.Context, file string, today store.Person) error {
	s, person, err := openEarlier(file, today)
	if err != nil {
		return err
	}
	defer s.Close()
	err = s.Update(func(tx *store.Tx) error {
		if _, err := dropWorkOf(tx, person); err != nil {
			return err
		}
		_, err := tx.WithdrawShares(person)
		return err
	})
	if err != nil {
		return err
	}
	if _, err := s.Erase(ctx, person); err != nil {
		return err
	}
	return s.Scrub()
}

// openEarlier opens an earlier store, and finds a person there by their ids, since a name may have been someone else's.
func openEarlier(file string, today store.Person) (*store.Store, store.Person, error) {
	s, err := store.Open(file)
	if err != nil {
		return nil, store.Person{}, err
	}
	roster, err := store.Read(s, (*store.Tx).Roster)
	if err != nil {
		return nil, store.Person{}, errors.Join(err, s.Close())
	}
	person := store.Person{IDs: today.IDs}
	for _, profile := range roster {
		if hasAnyID(person, profile) {
			person.Listed = append(person.Listed, profile.Name)
		}
	}
	return s, person, nil
}

func eraseFromReplaced(ctx context.Context, home config.Home, today store.Person) error {
	if _, err := os.Stat(home.StoreFile()); os.IsNotExist(err) {
		_, err := removeFolders(home, today)
		return err
	}
	s, person, err := openEarlier(home.StoreFile(), today)
	if err != nil {
		return err
	}
	defer s.Close()
	formed, err := store.Write(s, func(tx *store.Tx) ([]store.Team, error) { return dropWorkOf(tx, person) })
	if err != nil {
		return err
	}
	for _, team := range formed {
		if err := os.RemoveAll(workspace.TeamDir(home, team.Name)); err != nil {
			return err
		}
	}
	if _, err := removeFolders(home, person); err != nil {
		return err
	}
	if _, err := removeShared(s, home, person); err != nil {
		return err
	}
	erased, err := s.Erase(ctx, person)
	if err != nil {
		return err
	}
	if err := removeOutgoingFiles(home, erased.Copies); err != nil {
		return err
	}
	return s.Scrub()
}

// dropWorkOf deletes a person's jobs, items and teams from a store in which nothing runs, and returns the teams.
func dropWorkOf(tx *store.Tx, p store.Person) ([]store.Team, error) {
	if err := scheduler.EraseOffline(tx, p); err != nil {
		return nil, err
	}
	if err := tx.DropItemsOf(p); err != nil {
		return nil, err
	}
	formed, err := teamsOf(tx, p)
	if err != nil {
		return nil, err
	}
	for _, team := range formed {
		if err := tx.DeleteTeam(team.Name); err != nil {
			return nil, err
		}
	}
	return formed, nil
}

// removeShared deletes the shared folders that were only the person's, and the files copied for the person into others.
func removeShared(s *store.Store, home config.Home, p store.Person) (int, error) {
	contributions, err := store.Write(s, func(tx *store.Tx) ([]store.Contribution, error) { return tx.WithdrawShares(p) })
	if err != nil {
		return 0, err
	}
	for _, c := range contributions {
		dir := workspace.SharedFolder(home, store.Share{Owner: c.Owner, Name: c.Name}).Path
		if c.Founded {
			c.Files = []string{"."}
		}
		for _, name := range c.Files {
			if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
				return 0, err
			}
		}
	}
	return len(contributions), nil
}
