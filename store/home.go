package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"roost/config"
	"roost/internal/filelock"
	"roost/internal/invalid"
	"roost/store/kv/bolt"
	"roost/store/kv/postgres"
)

var errNoURL = invalid.Errorf("this home's store is in PostgreSQL, but store.url is not set here")

// ErrEmptyDatabase reports that a home's database has been lost, or is not the one that store.url names.
var ErrEmptyDatabase = invalid.Errorf("the database that store.url names is empty, but this home has had a store: correct store.url, or use `roost restore`")

// InPostgres reports that a home's records are in PostgreSQL, whatever its config says.
func InPostgres(home config.Home) bool { return exists(home.ClusterFile()) }

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// OwnFile is the file of a home that holds its store, or else says which database does.
func OwnFile(home config.Home) string {
	if InPostgres(home) {
		return home.ClusterFile()
	}
	return home.StoreFile()
}

// useLock is shared by all processes that have a home's store open in PostgreSQL. A move holds it alone.
func useLock(home config.Home) string { return filepath.Join(home.StateDir(), "store.lock") }

// InUse reports that some process, on any machine, has a home's store open.
func InUse(home config.Home) bool {
	if bolt.Locked(home.StoreFile()) {
		return true
	}
	if !exists(useLock(home)) {
		return false
	}
	unlock, err := filelock.Try(useLock(home))
	if err == nil {
		unlock()
	}
	return errors.Is(err, filelock.ErrHeld)
}

// OpenHome opens a home's store: the database that store.url names, or else the file.
func OpenHome(c *config.Config, log *slog.Logger) (*Store, error) {
	if c.Store.URL == "" {
		if InPostgres(c.Home) {
			return nil, errNoURL
		}
		return OpenMarked(c.Home.StoreFile())
	}
	unlock, err := filelock.TryShare(useLock(c.Home))
	if errors.Is(err, filelock.ErrHeld) {
		return nil, fmt.Errorf("%w (a move or a restore)", ErrLocked)
	}
	if err != nil {
		return nil, err
	}
	s, err := OpenShared(c.Store.URL, log)
	if err != nil {
		unlock()
		return nil, err
	}
	s.unlock = sync.OnceFunc(unlock)
	if err := s.pairWith(c.Home); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// OpenShared opens a store in PostgreSQL, whichever home it belongs to.
func OpenShared(url config.Secret, log *slog.Logger) (*Store, error) {
	db, err := postgres.Open(url.Reveal(), postgres.Options{Log: log})
	if err != nil {
		return nil, err
	}
	s, err := New(db, Options{RunTwice: alwaysTwice})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the store: %w", err), db.Close())
	}
	return s, nil
}

// pairWith checks that a home and a shared store belong together, since the records name the files. A random
// name that both keep says so. The first process to open a new store gives it that.
func (s *Store) pairWith(home config.Home) error {
	unlock, err := filelock.Lock(home.ClusterFile() + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	stores, err := s.homeName()
	if err != nil {
		return err
	}
	if !InPostgres(home) {
		return s.pairNew(home, stores)
	}
	return checkPaired(home, stores)
}

// homeName is the name that a shared store has in common with its home, or "" if it has no home yet.
func (s *Store) homeName() (string, error) {
	if err := s.CatchUp(); err != nil {
		return "", err
	}
	return Read(s, func(tx *Tx) (string, error) {
		name, _, err := factsTable.get(tx, keyOf(homeFact))
		return name, err
	})
}

// checkPaired refuses a store whose name is not the home's.
func checkPaired(home config.Home, stores string) error {
	homes, err := os.ReadFile(home.ClusterFile())
	switch {
	case err != nil:
		return err
	case stores == "":
		return ErrEmptyDatabase
	case stores != string(homes):
		return invalid.Errorf("the database that store.url names belongs to another home than %s", home.Dir)
	}
	return nil
}

// pairNew leaves the name in a file of its own until the store has it, so that a crash between the two can be told from a wrong home.
func (s *Store) pairNew(home config.Home, stores string) error {
	if MoveUnfinished(home) {
		return invalid.Errorf("a move of this home's store has not finished, and its records are in its file: run the same `roost store move` again")
	}
	if exists(home.StoreFile()) && !Blank(home.StoreFile()) {
		return invalid.Errorf("store.url is set, but this home's records are in its file: remove store.url, or take them to PostgreSQL with `roost store move`")
	}
	pending := home.ClusterFile() + ".new"
	if stores != "" {
		if name, _ := os.ReadFile(pending); string(name) != stores {
			return invalid.Errorf("%s is not the home of the database that store.url names: every node must mount the same volume there", home.Dir)
		}
		return renameDurably(pending, home.ClusterFile())
	}
	name := rand.Text()
	if err := writeDurably(pending, name); err != nil {
		return err
	}
	if err := s.Update(func(tx *Tx) error { return factsTable.put(tx, keyOf(homeFact), name) }); err != nil {
		return err
	}
	return renameDurably(pending, home.ClusterFile())
}

// Blank reports that a store's file holds only its format, as any command leaves it in a new home.
func Blank(file string) bool {
	const largest = 1 << 20
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return false
	}
	s, err := Open(file)
	if err != nil {
		return false
	}
	defer s.Close()
	records, err := Read(s, (*Tx).Examine)
	return records <= 1 && err == nil
}
