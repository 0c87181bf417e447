// Package kvtest is the conformance test for backends of package kv.
package kvtest

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"roost/store/kv"
)

// Opener opens one database, again each time that it is called.
type Opener func() (kv.DB, error)

// Run tests a backend. create makes an empty database that lasts as long as the test given to it.
func Run(t *testing.T, create func(*testing.T) Opener) {
	for name, test := range map[string]func(*subject){
		"agrees with a map":        agreesWithAMap,
		"keeps only commits":       keepsOnlyCommits,
		"skips numbers":            skipsNumbers,
		"reads see a snapshot":     readsSeeASnapshot,
		"writers take turns":       writersTakeTurns,
		"tables are apart":         tablesAreApart,
		"an unused table is empty": unusedTableIsEmpty,
		"refuses misuse":           refusesMisuse,
		"scans over deleted rows":  scansOverDeletedRows,
	} {
		t.Run(name, func(t *testing.T) {
			s := &subject{T: t, open: create(t), table: kv.Table{Name: "rows"}}
			s.connect()
			defer func() { s.check(s.db.Close()) }()
			test(s)
		})
	}
}

// subject is a database under test, with one table.
type subject struct {
	*testing.T
	open  Opener
	db    kv.DB
	table kv.Table
}

func (s *subject) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *subject) connect() {
	db, err := s.open()
	s.check(err)
	s.db = db
}

// within runs use in a transaction, and rolls back what use has not committed.
func (s *subject) within(begin func() (kv.Tx, error), use func(kv.Tx)) {
	tx, err := begin()
	s.check(err)
	defer tx.Rollback()
	use(tx)
}

func (s *subject) write(change func(kv.Tx)) {
	s.within(s.db.BeginWrite, func(tx kv.Tx) {
		change(tx)
		s.check(tx.Commit())
	})
}

func (s *subject) put(tx kv.Tx, key, value string) {
	s.Helper()
	s.check(tx.Put(s.table, []byte(key), []byte(value)))
}

// expect checks the value of a key. An empty want stands for an absent key.
func (s *subject) expect(tx kv.Tx, key, want string) {
	s.Helper()
	value, err := tx.Get(s.table, []byte(key))
	if err != nil || string(value) != want || want == "" && value != nil {
		s.Fatalf("Get(%q) = %q, %v; want %q", key, value, err, want)
	}
}

func (s *subject) nextSeq(tx kv.Tx) uint64 {
	n, err := tx.NextSeq()
	s.check(err)
	return n
}

// expectScan checks that a range yields those rows of a model that within accepts.
func (s *subject) expectScan(tx kv.Tx, r kv.Range, model map[string]string, within func(string) bool) {
	s.Helper()
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(key string) bool { return !within(key) })
	if r.Reverse {
		slices.Reverse(want)
	}
	var got []string
	for row, err := range tx.Scan(s.table, r) {
		s.check(err)
		if string(row.Value) != model[string(row.Key)] {
			s.Fatalf("the row %q has the value %q", row.Key, row.Value)
		}
		got = append(got, string(row.Key))
	}
	if !slices.Equal(got, want) {
		s.Fatalf("from %q to %q, reverse %v, gave\n%q, want\n%q", r.From, r.To, r.Reverse, got, want)
	}
	for range tx.Scan(s.table, r) {
		break // the runtime panics if the scan goes on
	}
}

func agreesWithAMap(s *subject) {
	random := rand.New(rand.NewPCG(1, 2))
	randomKey := func() []byte {
		key := make([]byte, 1+random.IntN(4))
		for i := range key {
			key[i] = "\x00\x01a\x80\xff"[random.IntN(5)]
		}
		return key
	}
	model := map[string]string{}
	compare := func(tx kv.Tx) {
		for i := range 20 {
			key := string(randomKey())
			s.expect(tx, key, model[key])

			prefix := kv.Prefix([]byte(key[:len(key)-1]))
			prefix.Reverse = i%2 == 0
			s.expectScan(tx, prefix, model, func(k string) bool { return strings.HasPrefix(k, key[:len(key)-1]) })

			r := kv.Range{From: randomKey(), To: randomKey(), Reverse: i%2 == 0}
			s.expectScan(tx, r, model, func(k string) bool { return string(r.From) <= k && k < string(r.To) })
		}
	}
	for round := range 20 {
		s.write(func(tx kv.Tx) {
			for i := range 100 {
				key := randomKey()
				if random.IntN(3) == 0 {
					s.check(tx.Delete(s.table, key))
					delete(model, string(key))
					continue
				}
				value := fmt.Sprint(round, i, strings.Repeat("\x00", random.IntN(300)))
				s.put(tx, string(key), value)
				model[string(key)] = value
			}
			compare(tx)
		})
		s.within(s.db.BeginRead, compare)
	}
}

// scansOverDeletedRows deletes long runs of rows, as pruning does, and scans before the commit.
func scansOverDeletedRows(s *subject) {
	model := map[string]string{}
	key := func(i int) string { return fmt.Sprintf("%04d", i) }
	s.write(func(tx kv.Tx) {
		for i := range 500 {
			model[key(i)] = strings.Repeat("x", 200)
			s.put(tx, key(i), model[key(i)])
		}
	})
	s.write(func(tx kv.Tx) {
		for _, start := range []int{200, 400, 0, 100, 300} {
			for i := start; i < start+100; i++ {
				s.check(tx.Delete(s.table, []byte(key(i))))
				delete(model, key(i))
			}
			for _, reverse := range []bool{false, true} {
				s.expectScan(tx, kv.Range{Reverse: reverse}, model, func(string) bool { return true })
				for _, to := range []string{key(250), key(300), key(450)} {
					s.expectScan(tx, kv.Range{To: []byte(to), Reverse: reverse}, model, func(k string) bool { return k < to })
				}
			}
		}
	})
}

func keepsOnlyCommits(s *subject) {
	s.write(func(tx kv.Tx) {
		s.put(tx, "kept", "1")
		if first := s.nextSeq(tx); first != 1 {
			s.Errorf("the first number is %d", first)
		}
	})
	s.within(s.db.BeginWrite, func(tx kv.Tx) {
		s.put(tx, "dropped", "1")
		s.check(tx.Delete(s.table, []byte("kept")))
	})
	s.check(s.db.Close())
	s.connect()
	s.write(func(tx kv.Tx) {
		s.expect(tx, "kept", "1")
		s.expect(tx, "dropped", "")
		if next := s.nextSeq(tx); next <= 1 {
			s.Errorf("the number %d was given again", next)
		}
	})
}

func skipsNumbers(s *subject) {
	expectLast := func(want uint64) func(kv.Tx) {
		return func(tx kv.Tx) {
			if last, err := tx.LastSeq(); last != want || err != nil {
				s.Fatalf("LastSeq() = %d, %v; want %d", last, err, want)
			}
		}
	}
	s.within(s.db.BeginRead, expectLast(0))
	s.write(func(tx kv.Tx) { s.check(tx.SkipSeq(40)) })
	s.write(func(tx kv.Tx) {
		s.check(tx.SkipSeq(7))
		if next := s.nextSeq(tx); next != 41 {
			s.Errorf("the number after 40 is %d", next)
		}
		expectLast(41)(tx)
	})
	s.within(s.db.BeginWrite, func(tx kv.Tx) { s.check(tx.SkipSeq(90)) })
	s.within(s.db.BeginRead, expectLast(41))
	s.check(s.db.Close())
	s.connect()
	s.within(s.db.BeginRead, expectLast(41))
}

func readsSeeASnapshot(s *subject) {
	// A writer may wait for readers if the database must grow, so room is made first.
	s.write(func(tx kv.Tx) { s.put(tx, "key", strings.Repeat("x", 1<<18)) })
	s.write(func(tx kv.Tx) { s.put(tx, "key", "old") })
	s.within(s.db.BeginRead, func(reader kv.Tx) {
		s.write(func(tx kv.Tx) {
			s.put(tx, "key", "new")
			s.expect(reader, "key", "old")
		})
		s.expect(reader, "key", "old")
	})
	s.within(s.db.BeginRead, func(tx kv.Tx) { s.expect(tx, "key", "new") })
}

// writersTakeTurns also checks that numbers are given in the order of the commits.
func writersTakeTurns(s *subject) {
	const writers = 20
	appendSeq := func() error {
		tx, err := s.db.BeginWrite()
		if err != nil {
			return err
		}
		defer tx.Rollback()
		log, err := tx.Get(s.table, []byte("log"))
		if err != nil {
			return err
		}
		n, err := tx.NextSeq()
		if err != nil {
			return err
		}
		if err := tx.Put(s.table, []byte("log"), fmt.Appendf(bytes.Clone(log), "%020d ", n)); err != nil {
			return err
		}
		return tx.Commit()
	}
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			if err := appendSeq(); err != nil {
				s.Error(err)
			}
		})
	}
	group.Wait()
	s.within(s.db.BeginRead, func(tx kv.Tx) {
		log, err := tx.Get(s.table, []byte("log"))
		s.check(err)
		numbers := strings.Fields(string(log))
		if !slices.IsSorted(numbers) || len(slices.Compact(numbers)) != writers {
			s.Errorf("the writers left %s", log)
		}
	})
}

func tablesAreApart(s *subject) {
	other := kv.Table{Name: "Rows", Ascending: true}
	s.write(func(tx kv.Tx) {
		s.put(tx, "key", "1")
		s.check(tx.Put(other, []byte("key"), []byte("2")))
		s.expect(tx, "key", "1")
	})
	s.write(func(tx kv.Tx) {
		s.check(tx.DropTable(s.table))
		s.check(tx.DropTable(s.table))
		s.expect(tx, "key", "")
		s.table = other
		s.expect(tx, "key", "2")
	})
}

func refusesMisuse(s *subject) {
	s.within(s.db.BeginRead, func(tx kv.Tx) {
		if tx.Put(s.table, []byte("key"), []byte("value")) == nil {
			s.Error("a write in a read transaction gave no error")
		}
	})
}

func unusedTableIsEmpty(s *subject) {
	s.within(s.db.BeginRead, func(tx kv.Tx) {
		s.expect(tx, "key", "")
		for row, err := range tx.Scan(s.table, kv.Range{Reverse: true}) {
			s.Errorf("a scan gave %q, %v", row.Key, err)
		}
	})
	s.write(func(tx kv.Tx) { s.check(tx.Delete(s.table, []byte("key"))) })
}
