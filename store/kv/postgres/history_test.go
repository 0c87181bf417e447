package postgres

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"roost/store/kv"
	"roost/store/kv/postgres/pgtest"
)

// rowsAt is what one version has, by rowKey.
type rowsAt map[string]string

// history has processes take turns at random. Each commit takes one number, so a transaction's LastSeq tells which version it must see.
type history struct {
	*testing.T
	random   *rand.Rand
	versions []rowsAt
}

// everyReadIsOfItsVersion keeps reads open while others commit, with caches that overflow and a log that is cut short.
func everyReadIsOfItsVersion(t *testing.T, server *pgtest.Server) {
	store := server.NewStore(t)
	h := &history{T: t, random: rand.New(rand.NewPCG(5, 6)), versions: []rowsAt{{}}}
	var dbs []*DB
	var reads []kv.Tx
	for _, cacheBytes := range []int{1 << 10, 6 << 10, 0} {
		db := open(t, store.URL(), Options{CacheBytes: cacheBytes})
		dbs = append(dbs, db)
		for range 2 {
			tx, err := db.BeginRead()
			check(t, err)
			reads = append(reads, tx)
		}
	}
	defer func() {
		for _, tx := range reads {
			tx.Rollback()
		}
	}()
	for range 2500 {
		i := h.random.IntN(len(reads))
		db := dbs[i/2]
		switch choice := h.random.IntN(200); {
		case choice == 0:
			store.Exec(t, "DELETE FROM roost_log WHERE version < (SELECT max(version) FROM roost_log)")
		case choice < 25:
			check(t, write(db, h.change))
		case choice < 35:
			reads[i] = h.replace(reads[i], db.BeginRead)
		case choice < 40:
			reads[i] = h.replace(reads[i], db.BeginPinnedRead)
		default:
			version, err := reads[i].LastSeq()
			check(t, err)
			if err := h.read(reads[i], h.versions[version]); errors.Is(err, kv.ErrRetry) {
				reads[i] = h.replace(reads[i], db.BeginRead)
			} else {
				check(t, err)
			}
		}
	}
}

func (h *history) replace(old kv.Tx, begin func() (kv.Tx, error)) kv.Tx {
	old.Rollback()
	tx, err := begin()
	check(h.T, err)
	return tx
}

// table is one of two that are neighbours in the database.
func (h *history) table() kv.Table { return kv.Table{Name: "rows"[:3+h.random.IntN(2)]} }

// key is often the successor of another.
func (h *history) key() []byte {
	key := make([]byte, 1+h.random.IntN(3))
	for i := range key {
		key[i] = "\x00\x01a\xff"[h.random.IntN(4)]
	}
	return key
}

// value may fill a page, or be left out of the log.
func (h *history) value() string {
	size := 0
	if h.random.IntN(15) == 0 {
		size = h.random.IntN(2 * maxLoggedValue)
	}
	return fmt.Sprint(h.random.Uint32(), strings.Repeat(" ", size))
}

func (h *history) change(tx kv.Tx) error {
	rows := maps.Clone(h.versions[len(h.versions)-1])
	for range 1 + h.random.IntN(8) {
		var err error
		table, key := h.table(), h.key()
		switch choice := h.random.IntN(300); {
		case choice == 0:
			maps.DeleteFunc(rows, func(k, _ string) bool { return string(tableOf([]byte(k))) == table.Name })
			err = tx.DropTable(table)
		case choice < 60:
			delete(rows, string(rowKey(table, key)))
			err = tx.Delete(table, key)
		case choice < 120:
			err = h.read(tx, rows)
		default:
			value := h.value()
			rows[string(rowKey(table, key))] = value
			err = tx.Put(table, key, []byte(value))
		}
		if err != nil {
			return err
		}
	}
	h.versions = append(h.versions, rows)
	_, err := tx.NextSeq()
	return err
}

// read compares a key, or the start of a range, with what it should be.
func (h *history) read(tx kv.Tx, rows rowsAt) error {
	table, key := h.table(), h.key()
	if h.random.IntN(2) == 0 {
		value, err := tx.Get(table, key)
		if want := rows[string(rowKey(table, key))]; err == nil && string(value) != want {
			h.Fatalf("%q in %s is %.10q, want %.10q", key, table.Name, value, want)
		}
		return err
	}
	spans := []kv.Range{{}, {From: key}, {To: key}, {From: key, To: h.key()}, kv.Prefix(key)}
	span := spans[h.random.IntN(len(spans))]
	span.Reverse = h.random.IntN(2) == 0
	want := rows.keysIn(table, span)
	limit := 1 + h.random.IntN(40)
	for row, err := range tx.Scan(table, span) {
		if err != nil {
			return err
		}
		if len(want) == 0 || string(row.Key) != want[0] || string(row.Value) != rows[string(rowKey(table, row.Key))] {
			h.Fatalf("%#v in %s gave %q as %.10q, where %q were to come", span, table.Name, row.Key, row.Value, want)
		}
		want = want[1:]
		if limit--; limit == 0 {
			return nil
		}
	}
	if len(want) > 0 {
		h.Fatalf("%#v in %s left out %q", span, table.Name, want)
	}
	return nil
}

func (rows rowsAt) keysIn(table kv.Table, span kv.Range) (keys []string) {
	for full := range rows {
		if key, inTable := strings.CutPrefix(full, string(rowKey(table, nil))); inTable && span.Contains([]byte(key)) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	if span.Reverse {
		slices.Reverse(keys)
	}
	return keys
}
