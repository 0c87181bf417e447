// Package storetest opens stores for tests. They do not wait for the disk,
// are closed when the test ends, and work inside a testing/synctest bubble.
package storetest

import (
	"path/filepath"
	"testing"

	"roost/store"
	"roost/store/kv"
	"roost/store/kv/bolt"
)

// Open opens an empty store that runs the function of every Update and View twice.
// The first run is rolled back, so a function that is not safe to repeat shows itself.
func Open(tb testing.TB) *store.Store {
	tb.Helper()
	return OpenFile(tb, tempFile(tb))
}

// OpenFile is Open for a given file, such as that of a store which the test has closed.
func OpenFile(tb testing.TB, path string) *store.Store {
	tb.Helper()
	return newStore(tb, openDB(tb, path), store.Options{RunTwice: true})
}

func tempFile(tb testing.TB) string { return filepath.Join(tb.TempDir(), "roost.db") }

func openDB(tb testing.TB, path string) *bolt.DB {
	tb.Helper()
	db, err := bolt.Open(path, bolt.Options{NoSync: true})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := db.Close(); err != nil {
			tb.Error(err)
		}
	})
	return db
}

func newStore(tb testing.TB, db kv.DB, options store.Options) *store.Store {
	tb.Helper()
	s, err := store.New(db, options)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}
