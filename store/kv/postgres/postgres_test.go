package postgres

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"roost/store/kv"
	"roost/store/kv/kvtest"
	"roost/store/kv/postgres/pgtest"
)

func rowsTable() kv.Table { return kv.Table{Name: "rows"} }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url string, options Options) *DB {
	t.Helper()
	db, err := Open(url, options)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

// write runs change once.
func write(db *DB, change func(kv.Tx) error) error {
	tx, err := db.BeginWrite()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func put(key, value string) func(kv.Tx) error {
	return func(tx kv.Tx) error { return tx.Put(rowsTable(), []byte(key), []byte(value)) }
}

func get(t *testing.T, db *DB, key string) string {
	t.Helper()
	check(t, db.CatchUp())
	tx, err := db.BeginRead()
	check(t, err)
	defer tx.Rollback()
	value, err := tx.Get(rowsTable(), []byte(key))
	check(t, err)
	return string(value)
}

// cacheOld gives "key" the value "old", which db then has in its cache.
func cacheOld(t *testing.T, db *DB) {
	t.Helper()
	check(t, write(db, put("key", "old")))
	get(t, db, "key")
}

// ear is a kv.Follower.
type ear chan string

func (e ear) Heard(message []byte) { e <- string(message) }
func (e ear) Missed()              { e <- "missed" }

func TestOnAServer(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "fsync=off")
	for name, test := range map[string]func(*testing.T, *pgtest.Server){
		"the contract": keepsTheContract,
		"followers see a commit when they hear it":  followersSeeWhatTheyHear,
		"a read never mixes two versions":           readsNeverMixVersions,
		"every read is of its own version":          everyReadIsOfItsVersion,
		"a read of a changed row starts again":      changedRowRestartsTheRead,
		"a commit's lost outcome is found out":      lostOutcomeIsResolved,
		"a stalled writer loses the lock":           stalledWriterLosesTheLock,
		"a cache that the log has left is dropped":  cacheBehindTheLogIsDropped,
		"tables of a later version are refused":     laterTablesAreRefused,
		"a key too long for the index is refused":   longKeyIsRefused,
		"a rehearsal fills the cache, and no more":  rehearsalOnlyFillsTheCache,
		"the log is trimmed, but not after outages": logIsTrimmed,
		"a read sees all that a pinned one has":     readsNeverGoBack,
		"a locked table is waited for":              lockedTableIsWaitedFor,
		"one dead connection condemns the idle":     oneDeadConnectionCondemnsTheIdle,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, server)
		})
	}
}

func keepsTheContract(t *testing.T, server *pgtest.Server) {
	for name, cacheBytes := range map[string]int{"with room": 0, "with a cache that overflows": 20 << 10} {
		t.Run(name, func(t *testing.T) {
			kvtest.Run(t, func(t *testing.T) kvtest.Opener {
				url := server.NewStore(t).URL()
				return func() (kv.DB, error) { return Open(url, Options{CacheBytes: cacheBytes}) }
			})
		})
	}
}

func followersSeeWhatTheyHear(t *testing.T, server *pgtest.Server) {
	url := server.NewStore(t).URL()
	writer, follower := open(t, url, Options{}), open(t, url, Options{})
	heard := make(ear, 10)
	follower.Follow(heard)
	writer.Follow(heard) // which must not hear itself
	// The values travel in the notification, in the log, and only in their row.
	for _, size := range []int{10, 10 << 10, 100 << 10} {
		value := strings.Repeat("x", size)
		check(t, write(writer, func(tx kv.Tx) error {
			tx.(kv.Announcer).Announce([]byte(strconv.Itoa(size)))
			return put("key", value)(tx)
		}))
		if message := <-heard; message != strconv.Itoa(size) {
			t.Fatalf("heard %q after the commit of %d bytes", message, size)
		}
		tx, err := follower.BeginRead()
		check(t, err)
		if got, err := tx.Get(rowsTable(), []byte("key")); err != nil || string(got) != value {
			t.Fatalf("the follower read %d of %d bytes: %v", len(got), size, err)
		}
		tx.Rollback()
	}
}

// readsNeverMixVersions moves coins between purses in three processes, whose caches are too small for all of them.
func readsNeverMixVersions(t *testing.T, server *pgtest.Server) {
	const purses, coins, moves = 60, 40, 60
	url := server.NewStore(t).URL()
	padding := strings.Repeat(" ", 300)
	add := func(tx kv.Tx, purse, n int) error {
		key := fmt.Appendf(nil, "%02d", purse)
		value, err := tx.Get(rowsTable(), key)
		if err != nil {
			return err
		}
		if n += strings.Count(string(value), "o"); n == 0 {
			return tx.Delete(rowsTable(), key)
		}
		return tx.Put(rowsTable(), key, []byte(strings.Repeat("o", n)+padding))
	}
	contents := func(tx kv.Tx, reverse bool) (held []int, err error) {
		for row, err := range tx.Scan(rowsTable(), kv.Range{Reverse: reverse}) {
			if err != nil {
				return nil, err
			}
			purse, _ := strconv.Atoi(string(row.Key))
			for range strings.Count(string(row.Value), "o") {
				held = append(held, purse)
			}
		}
		return held, nil
	}
	check(t, write(open(t, url, Options{}), func(tx kv.Tx) (err error) {
		for purse := range coins {
			err = errors.Join(err, add(tx, purse, 1))
		}
		return err
	}))

	var group sync.WaitGroup
	for seed := range uint64(3) {
		db := open(t, url, Options{CacheBytes: 8 << 10 << seed})
		db.Follow(make(ear))
		random := rand.New(rand.NewPCG(seed, 0))
		group.Go(func() {
			for range moves {
				err := write(db, func(tx kv.Tx) error {
					held, err := contents(tx, false)
					if err != nil || len(held) != coins {
						return errors.Join(err, fmt.Errorf("a writer counted %d coins", len(held)))
					}
					return errors.Join(add(tx, held[random.IntN(coins)], -1), add(tx, random.IntN(purses), +1))
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
		group.Go(func() {
			for i := range 2 * moves {
				begin := db.BeginRead
				if i%10 == 0 {
					begin = db.BeginPinnedRead
				}
				tx, err := begin()
				if err != nil {
					t.Error(err)
					return
				}
				held, err := contents(tx, i%2 == 0)
				tx.Rollback()
				if mayRetry := i%10 != 0; len(held) != coins && (!mayRetry || !errors.Is(err, kv.ErrRetry)) {
					t.Errorf("a reader counted %d coins: %v", len(held), err)
				}
			}
		})
	}
	group.Wait()
}

func changedRowRestartsTheRead(t *testing.T, server *pgtest.Server) {
	url := server.NewStore(t).URL()
	writer := open(t, url, Options{})
	check(t, write(writer, put("changed", "old")))
	check(t, write(writer, put("a kept one", "old")))
	db := open(t, url, Options{})
	cached, err := db.BeginRead()
	check(t, err)
	defer cached.Rollback()
	pinned, err := db.BeginPinnedRead()
	check(t, err)
	defer pinned.Rollback()

	check(t, write(writer, put("changed", "new")))
	if value, err := cached.Get(rowsTable(), []byte("a kept one")); err != nil || string(value) != "old" {
		t.Errorf("a row that has not changed gave %q, %v", value, err)
	}
	if value, err := cached.Get(rowsTable(), []byte("changed")); !errors.Is(err, kv.ErrRetry) {
		t.Errorf("a row that has changed gave %q, %v", value, err)
	}
	if value, err := pinned.Get(rowsTable(), []byte("changed")); err != nil || string(value) != "old" {
		t.Errorf("the pinned read gave %q, %v", value, err)
	}
}

func lostOutcomeIsResolved(t *testing.T, server *pgtest.Server) {
	proxy := server.NewProxy(t, 0)
	store := server.NewStore(t)
	db, witness := open(t, store.URLVia(proxy.Address), Options{}), open(t, store.URL(), Options{})
	for fault, wantCommit := range map[pgtest.Fault]bool{pgtest.LoseRequest: false, pgtest.LoseAnswer: true, pgtest.Strand: false} {
		key := fmt.Sprint("fault ", fault)
		proxy.FailNextCommit(fault)
		err := write(db, put(key, "written"))
		if wantCommit && err != nil || !wantCommit && !errors.Is(err, kv.ErrRetry) {
			t.Errorf("%s gave %v", key, err)
		}
		for _, reader := range []*DB{db, witness} {
			if committed := get(t, reader, key) != ""; committed != wantCommit {
				t.Errorf("after %s, committed is %v", key, committed)
			}
		}
	}
	if proxy.Faults() != 3 {
		t.Errorf("%d commits met a fault", proxy.Faults())
	}

	db.SetPatience(0)
	err := write(db, func(tx kv.Tx) error {
		proxy.Block(true)
		return put("key", "value")(tx)
	})
	if !errors.Is(err, kv.ErrOutcomeUnknown) {
		t.Errorf("with no way to find out, the commit gave %v", err)
	}
}

func stalledWriterLosesTheLock(t *testing.T, server *pgtest.Server) {
	url := server.NewStore(t).URL()
	stalled, other := open(t, url, Options{}), open(t, url, Options{})
	err := write(stalled, func(tx kv.Tx) error {
		check(t, put("key", "late")(tx))
		return write(other, put("key", "in time"))
	})
	if !errors.Is(err, kv.ErrRetry) {
		t.Errorf("the stalled commit gave %v", err)
	}
	if got := get(t, stalled, "key"); got != "in time" {
		t.Errorf("the key is %q", got)
	}
}

func cacheBehindTheLogIsDropped(t *testing.T, server *pgtest.Server) {
	for name, sql := range map[string]string{
		"trimmed": "DELETE FROM roost_log WHERE version < 2",
		// The same version then belongs to another commit.
		"restored": "DELETE FROM roost_log WHERE version > 0; DELETE FROM roost_rows",
	} {
		store := server.NewStore(t)
		behind := open(t, store.URL(), Options{})
		heard := make(ear, 1)
		behind.replica.follow(heard)
		cacheOld(t, behind)
		check(t, write(open(t, store.URL(), Options{}), put("key", "new")))
		store.Exec(t, sql)
		check(t, write(open(t, store.URL(), Options{}), put("key", "new")))
		if got := get(t, behind, "key"); got != "new" || len(heard) != 1 {
			t.Errorf("%s: the key is %q, and the follower was told %d times", name, got, len(heard))
		}
	}
}

func laterTablesAreRefused(t *testing.T, server *pgtest.Server) {
	store := server.NewStore(t)
	open(t, store.URL(), Options{})
	store.Exec(t, "UPDATE roost_schema SET version = 99")
	if _, err := Open(store.URL(), Options{}); err == nil || !strings.Contains(err.Error(), "upgrade roost") {
		t.Errorf("got %v", err)
	}
}

func longKeyIsRefused(t *testing.T, server *pgtest.Server) {
	db := open(t, server.NewStore(t).URL(), Options{})
	key := make([]byte, maxKeyBytes-len(rowsTable().Name))
	_, _ = rand.NewChaCha8([32]byte{}).Read(key)
	check(t, write(db, put(string(key), "value")))
	if err := write(db, put(string(key)+"x", "value")); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("got %v", err)
	}
}

func rehearsalOnlyFillsTheCache(t *testing.T, server *pgtest.Server) {
	url := server.NewStore(t).URL()
	writer := open(t, url, Options{})
	check(t, write(writer, put("key", "old")))
	db := open(t, url, Options{})
	check(t, write(writer, func(kv.Tx) error { // the lock is taken meanwhile
		tx, err := db.BeginRehearsal()
		check(t, err)
		defer tx.Rollback()
		for _, want := range []string{"old", "new"} {
			if value, err := tx.Get(rowsTable(), []byte("key")); err != nil || string(value) != want {
				t.Errorf("got %q, %v; want %q", value, err, want)
			}
			check(t, put("key", "new")(tx))
		}
		if tx.Commit() == nil {
			t.Error("a rehearsal was committed")
		}
		return nil
	}))
	if cached := db.replica.state.Load().cache.at(rowKey(rowsTable(), []byte("key"))); cached == nil || string(cached.value) != "old" {
		t.Errorf("the cache has %+v", cached)
	}
}

func logIsTrimmed(t *testing.T, server *pgtest.Server) {
	store := server.NewStore(t)
	db := open(t, store.URL(), Options{})
	oldest := func() string {
		db.trimmed.at = db.trimmed.at.Add(-logLife)
		check(t, write(db, put("key", "value")))
		return store.Exec(t, "SELECT min(version) FROM roost_log")
	}
	check(t, write(db, put("key", "value")))
	if got := oldest(); got != "1" {
		t.Errorf("the log starts at %s", got)
	}
	db.server.outages.Add(1)
	if got := oldest(); got != "1" {
		t.Errorf("after an outage the log starts at %s", got)
	}
}

func TestWritesWaitForTheDatabase(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	db := open(t, server.NewStore(t).URL(), Options{})
	db.SetPatience(time.Hour)
	check(t, write(db, put("before", "kept")))
	check(t, server.Crash())
	if err := db.CatchUp(); !errors.Is(err, kv.ErrAway) {
		t.Errorf("catching up gave %v", err)
	}
	written := make(chan error)
	go func() { written <- write(db, put("during", "kept")) }()
	check(t, server.Resume())
	check(t, <-written)
	if got := get(t, db, "before") + " " + get(t, db, "during"); got != "kept kept" {
		t.Errorf("the values are %q", got)
	}
}

func TestABadAddressIsNotQuoted(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"postgres://roost:hunter2@127.0.0.1:port/roost", "postgres://roost:hunter2/x%@127.0.0.1/roost", "hunter2"} {
		if _, err := Open(address, Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", address, err)
		}
	}
}
