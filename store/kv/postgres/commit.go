package postgres

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"roost/store/kv"
)

const (
	// logLife is how long a record stays in the log at least. A process that is further behind drops its cache.
	logLife = 30 * time.Second
	// maxPayload is the longest notification that PostgreSQL takes.
	maxPayload = 7999
)

// Commit implements kv.Tx.
func (w *writer) Commit() error {
	if w.end == nil {
		return errors.New("the transaction has ended")
	}
	defer w.Rollback()
	rec := w.record()
	_, err := w.conn.run(w.db.statementsFor(rec)...)
	if errors.Is(err, kv.ErrAway) {
		w.conn.close()
		w.releaseLock()
		return w.db.resolve(rec.header, err)
	}
	if err != nil {
		return err
	}
	w.db.replica.apply(rec)
	return nil
}

func (w *writer) record() record {
	base := w.state.head
	h := header{version: base.version + 1, stamp: rand.Uint64(), parent: base.stamp, writer: w.db.id, sequence: w.sequence}
	rec := record{header: h, message: w.message}
	for table, row := range w.changes.All() {
		rec.changes = append(rec.changes, change{Row: kv.Row{Key: rowKey(table, row.Key), Value: row.Value}})
	}
	return rec
}

func (db *DB) statementsFor(rec record) []invocation {
	var keys, values, deleted [][]byte
	for _, c := range rec.changes {
		if c.Value == nil {
			deleted = append(deleted, c.Key)
		} else {
			keys = append(keys, c.Key)
			values = append(values, c.Value)
		}
	}
	var calls []invocation
	if len(keys) > 0 {
		calls = append(calls, call(putRows, array(keys), array(values)))
	}
	if len(deleted) > 0 {
		calls = append(calls, call(deleteRows, array(deleted)))
	}
	if version, due := db.trimmed.advance(rec.version, db.server.outages.Load()); due {
		calls = append(calls, call(trimLog, bigint(version)))
	}
	data := rec.encode()
	return append(calls, call(appendLog, bigint(rec.version), data, []byte(db.names.channel), payloadOf(data)), call(commit))
}

// payloadOf is a record's notification: all of it if that fits, which spares the other processes a round trip, or else its header.
func payloadOf(record []byte) []byte {
	if base64.StdEncoding.EncodedLen(len(record)) > maxPayload {
		record = record[:headerBytes]
	}
	return base64.StdEncoding.AppendEncode(nil, record)
}

// resolve finds out what became of a commit whose answer was lost. It first takes the lock,
// because until the old connection has let go of that, the commit may still be on its way.
//
// One that was cut off while it waited for a synchronous standby is on the primary alone.
// So resolve makes a later commit, which the standby can confirm only once it has both.
func (db *DB) resolve(sent header, cause error) error {
	var found *header
	c, err := db.writers.await(func(c *conn) error {
		if err := db.takeLock(c); err != nil {
			return err
		}
		results, err := c.run(call(readHeaderFrom, bigint(sent.version)))
		if err != nil || len(results[0].Rows) == 0 {
			return err
		}
		h, err := decodeHeader(results[0].Rows[0][0])
		found = &h
		if err == nil && h == sent {
			_, err = c.run(call(touchRecord, bigint(sent.version)), call(commit))
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%w: %w", kv.ErrOutcomeUnknown, err)
	}
	db.writers.give(c)
	switch {
	case found == nil || found.version == sent.version && *found != sent:
		return asRetry(cause)
	case *found == sent:
		return nil
	default:
		return fmt.Errorf("%w: the log no longer reaches back to it", kv.ErrOutcomeUnknown)
	}
}

// trimMark is a version that the log had at a time.
type trimMark struct {
	version uint64
	at      time.Time
	outages int64
}

// advance returns the version below which the log is to be trimmed, if that is due.
// An outage starts the wait over, since the others may need the log to resolve their commits.
func (m *trimMark) advance(version uint64, outages int64) (below uint64, due bool) {
	last := *m
	unbroken := !last.at.IsZero() && last.outages == outages
	if unbroken && time.Since(last.at) < logLife {
		return 0, false
	}
	*m = trimMark{version: version, at: time.Now(), outages: outages}
	return last.version, unbroken
}
