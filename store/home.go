package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"roost/config"
	"roost/internal/filelock"
	"roost/internal/invalid"
	"roost/store/kv/postgres"
)

// OpenHome opens a home's store: the database that store.url names, or else the file.
func OpenHome(c *config.Config, log *slog.Logger) (*Store, error) {
	if c.Store.URL == "" {
		if _, err := os.Stat(c.Home.ClusterFile()); err == nil {
			return nil, invalid.Errorf("this home's store is in PostgreSQL, but store.url is not set here")
		}
		return OpenMarked(c.Home.StoreFile())
	}
	s, err := OpenShared(c.Store.URL, log)
	if err != nil {
		return nil, err
	}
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
	if err := s.CatchUp(); err != nil {
		return err
	}
	stores, err := Read(s, func(tx *Tx) (string, error) {
		name, _, err := factsTable.get(tx, keyOf(homeFact))
		return name, err
	})
	if err != nil {
		return err
	}
	homes, err := os.ReadFile(home.ClusterFile())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s.pairNew(home, stores)
	case err != nil:
		return err
	case stores == "":
		return invalid.Errorf("the database that store.url names is empty, but this home has had a store: correct store.url, or use `roost restore`")
	case stores != string(homes):
		return invalid.Errorf("the database that store.url names belongs to another home than %s", home.Dir)
	}
	return nil
}

// pairNew leaves the name in a file of its own until the store has it, so that a crash between the two can be told from a wrong home.
func (s *Store) pairNew(home config.Home, stores string) error {
	pending := home.ClusterFile() + ".new"
	if stores != "" {
		if name, _ := os.ReadFile(pending); string(name) != stores {
			return invalid.Errorf("%s is not the home of the database that store.url names: every node must mount the same volume there", home.Dir)
		}
		return os.Rename(pending, home.ClusterFile())
	}
	if _, err := os.Stat(home.StoreFile()); err == nil && !Blank(home.StoreFile()) {
		return invalid.Errorf("store.url is set, but this home's records are still in its file: `roost store move` takes them to PostgreSQL")
	}
	name := rand.Text()
	if err := os.WriteFile(pending, []byte(name), 0o600); err != nil {
		return err
	}
	if err := s.Update(func(tx *Tx) error { return factsTable.put(tx, keyOf(homeFact), name) }); err != nil {
		return err
	}
	return os.Rename(pending, home.ClusterFile())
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
