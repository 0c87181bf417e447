package postgres

import (
	"errors"
	"strings"
	"testing"

	"roost/store/kv"
	"roost/store/kv/postgres/pgtest"
)

func readsNeverGoBack(t *testing.T, server *pgtest.Server) {
	for name, sql := range map[string]string{"in the log": "SELECT 1", "past the log": "DELETE FROM roost_log WHERE version < 2"} {
		store := server.NewStore(t)
		db := open(t, store.URL(), Options{}) // it follows no notifications, as if those were late
		cacheOld(t, db)
		check(t, write(open(t, store.URL(), Options{}), put("key", "new")))
		store.Exec(t, sql)
		for i, begin := range []func() (kv.Tx, error){db.BeginPinnedRead, db.BeginRead} {
			tx, err := begin()
			check(t, err)
			if value, err := tx.Get(rowsTable(), []byte("key")); err != nil || string(value) != "new" {
				t.Errorf("%s: read %d gave %q, %v", name, i+1, value, err)
			}
			tx.Rollback()
		}
	}
}

// lockedTableIsWaitedFor locks the rows as VACUUM FULL does, for longer than one attempt at the writers' lock lasts.
func lockedTableIsWaitedFor(t *testing.T, server *pgtest.Server) {
	db := open(t, server.NewStore(t).URL(), Options{})
	operator, err := db.server.dial(t.Context(), nil)
	check(t, err)
	defer operator.close()
	_, err = operator.script("BEGIN; LOCK roost_rows")
	check(t, err)

	results := make(chan error, 2)
	go func() { results <- write(db, put("written", "value")) }()
	go func() {
		tx, err := db.BeginPinnedRead()
		if err == nil {
			_, err = tx.Get(rowsTable(), []byte("read"))
			tx.Rollback()
		}
		results <- err
	}()
	const waitedLong = `SELECT count(*) FROM pg_sleep(0.05), pg_locks
		WHERE relation = 'roost_rows'::regclass AND waitstart < clock_timestamp() - interval '600ms'`
	for waiting := int64(0); int(waiting)+len(results) < cap(results); {
		waiting, err = operator.integer(waitedLong)
		check(t, err)
	}
	_, err = operator.script("COMMIT")
	check(t, err)
	check(t, errors.Join(<-results, <-results))
}

// oneDeadConnectionCondemnsTheIdle counts attempts, since each takes a roundTripTimeout if the server has gone silent.
func oneDeadConnectionCondemnsTheIdle(t *testing.T, server *pgtest.Server) {
	readers := open(t, server.NewStore(t).URL(), Options{}).readers
	dead := map[*conn]bool{}
	for range 3 {
		c, err := readers.take(func(*conn) error { return nil })
		check(t, err)
		dead[c] = true
	}
	for c := range dead {
		readers.give(c)
	}
	timeouts := 0
	check(t, readers.try(func(c *conn) error {
		if dead[c] {
			timeouts++
			return kv.ErrAway
		}
		return nil
	}))
	if timeouts != 1 {
		t.Errorf("one read waited for %d dead connections", timeouts)
	}
}

// A password that is taken for a host or a database would be shown wherever those are named.
func TestAnUnescapedPasswordIsRefusedOrKeptWhole(t *testing.T) {
	t.Parallel()
	for _, password := range []string{"p@hunter2", "/hunter2", "12/hunter2", "a/hunter2", "a@b/hunter2", "1/a?hunter2", "a?hunter2", "a#hunter2", "a%hunter2"} {
		s, err := newServer("postgres://roost:"+password+"@127.0.0.1/roost", nil)
		if err == nil && s.config.Password != password {
			t.Errorf("with the password %s, the database is called %s", password, s)
		}
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the password %s gave %v", password, err)
		}
	}
	if s, err := newServer("postgres://roost:p%40ss%2F@127.0.0.1/roost", nil); err != nil || s.config.Password != "p@ss/" {
		t.Errorf("an escaped password gave %v", err)
	}
}

func TestABadAddressIsExplained(t *testing.T) {
	t.Parallel()
	if _, err := newServer("postgres://127.0.0.1:port/roost", nil); err == nil || !strings.Contains(err.Error(), "invalid port") {
		t.Errorf("got %v", err)
	}
}

// A commit that is cut off while it waits for a synchronous standby stays on the primary, and a failover would lose it.
func TestALostCommitCountsOnlyOnceItIsReplicated(t *testing.T) {
	t.Parallel()
	store := pgtest.Start(t, "fsync=off", "synchronous_standby_names=absent", "synchronous_commit=local").NewStore(t)
	open(t, store.URL(), Options{}) // which makes the tables without waiting
	db := open(t, store.URL()+"&synchronous_commit=on", Options{})
	written := make(chan error, 1)
	go func() { written <- write(db, put("key", "value")) }()
	// The first wait is cut off. The second is ended as the standby's answer would end it.
	for _, end := range []string{"pg_terminate_backend(pid, 10000)", "pg_cancel_backend(pid)"} {
		for store.Exec(t, "SELECT "+end+" FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == "" {
			if len(written) > 0 {
				t.Fatalf("the commit ended with %v, though no standby has it", <-written)
			}
		}
	}
	check(t, <-written)
}
