package storetest

import (
	"os"
	"testing"

	"roost/store"
	"roost/store/kv/postgres"
	"roost/store/kv/postgres/pgtest"
)

// OpenNodes opens one store twice, as two nodes that have joined. It is in PostgreSQL if the tests have that, and otherwise as for OpenShared.
func OpenNodes(tb testing.TB) (first, second *store.Store) {
	tb.Helper()
	var stores []*store.Store
	if os.Getenv(pgtest.Variable) == "" {
		stores = OpenShared(tb, 2)
	} else {
		url := pgtest.Shared(tb).NewStore(tb).URL()
		stores = []*store.Store{openPostgres(tb, url), openPostgres(tb, url)}
	}
	for _, s := range stores {
		if err := s.Join(func(tx *store.Tx) error { return tx.Cluster().Add(store.Node{ID: s.Self(), Serving: true}, 1) }); err != nil {
			tb.Fatal(err)
		}
	}
	return stores[0], stores[1]
}

func openPostgres(tb testing.TB, url string) *store.Store {
	tb.Helper()
	db, err := postgres.Open(url, postgres.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = db.Close() })
	return newStore(tb, db, store.Options{RunTwice: true})
}

// Evict has one node take another for dead.
func Evict(tb testing.TB, by, dead *store.Store) {
	tb.Helper()
	if err := by.Update(func(tx *store.Tx) error { return tx.Cluster().Evict(dead.Self()) }); err != nil {
		tb.Fatal(err)
	}
}
