// Package kv is what the store needs of a database: transactions over tables of ordered keys.
// Package kvtest checks that a backend keeps this contract.
package kv

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
)

// DB is an open database. It is safe for concurrent use.
type DB interface {
	// BeginRead starts a transaction that sees every earlier commit and no later one. It refuses writes.
	BeginRead() (Tx, error)
	// BeginWrite waits until no other write transaction is open, and starts one.
	BeginWrite() (Tx, error)
	// Close waits for open transactions.
	Close() error
}

// Tx is a transaction, for use by one goroutine. It sees its own writes.
//
// The bytes that a Tx returns are valid until it ends. Neither those nor the bytes
// given to it may be changed. After an error, only Rollback is sure to work.
type Tx interface {
	// Get returns nil if the key is absent.
	Get(table Table, key []byte) ([]byte, error)
	// Put stores a value. Neither the key nor the value may be empty.
	Put(table Table, key, value []byte) error
	// Delete does nothing if the key is absent.
	Delete(table Table, key []byte) error
	// Scan yields the rows in a range, and ends after yielding an error.
	// The table must not be written until the loop has ended.
	Scan(table Table, r Range) iter.Seq2[Row, error]
	// NextSeq returns a number above all that committed transactions were given. The first is 1.
	NextSeq() (uint64, error)
	// LastSeq returns the highest number that has been given or skipped, or zero.
	LastSeq() (uint64, error)
	// SkipSeq has NextSeq give only numbers above last.
	SkipSeq(last uint64) error
	// DropTable deletes a table with its rows, if it exists.
	DropTable(table Table) error

	// Commit returns once the writes would survive a crash.
	Commit() error
	// Rollback ends the transaction and drops its writes. After Commit it does nothing.
	Rollback()
}

// Table names a set of rows. One that was never written to is empty.
type Table struct {
	Name string
	// Ascending is a hint that new keys nearly always sort last, so rows may be packed tightly.
	Ascending bool
}

// Row is a key with its value.
type Row struct{ Key, Value []byte }

// Range is the keys from From up to, but not including, To. A nil bound is no bound.
type Range struct {
	From, To []byte
	// Reverse starts with the highest key.
	Reverse bool
}

// Contains reports whether a key is in the range.
func (r Range) Contains(key []byte) bool {
	return bytes.Compare(key, r.From) >= 0 && (r.To == nil || bytes.Compare(key, r.To) < 0)
}

// Prefix is the range of the keys that start with prefix.
func Prefix(prefix []byte) Range {
	for i, last := range slices.Backward(prefix) {
		if last != 0xff {
			to := bytes.Clone(prefix[:i+1])
			to[i]++
			return Range{From: prefix, To: to}
		}
	}
	return Range{From: prefix}
}

// ErrLocked reports that another process has a database's file open.
var ErrLocked = errors.New("the store is in use by another roost process")

// ErrDamaged reports that stored bytes are not as they were written.
var ErrDamaged = errors.New("the store is damaged")

// File is implemented by a DB that lives in one local file.
type File interface {
	// Size is the bytes in use when the latest transaction began, free pages included.
	Size() int64
	// Snapshot copies the file as it is now. A slow reader of the copy holds up no writer.
	Snapshot() (content io.ReadCloser, size int64, err error)
	// Compact rewrites the file without its free pages, and applies finish to the
	// new file before that replaces the old one. Writers wait meanwhile.
	Compact(finish func(Tx) error) error
}
