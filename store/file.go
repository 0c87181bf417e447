package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"roost/store/kv"
	"roost/store/kv/bolt"
)

// Locked reports whether another process has the store's file open.
func Locked(file string) bool { return bolt.Locked(file) }

// LogFile names a store's write-ahead log. While the store is open, and after a crash, the latest commits are only there.
func LogFile(file string) string { return bolt.LogFile(file) }

// Size is the bytes that the store takes, with the room that it has yet to reuse.
func (s *Store) Size() (int64, error) {
	switch db := s.db.(type) {
	case kv.File:
		return Read(s, func(*Tx) (int64, error) { return db.Size(), nil }) // a transaction takes the measure
	case kv.Shared:
		return db.Size()
	default:
		return 0, nil
	}
}

// Snapshot is the store's file as it was at one moment.
type Snapshot struct {
	io.ReadCloser
	Size int64
}

// Snapshot copies the store's file, or makes one of a store in PostgreSQL. Whoever reads the copy may take as long as they like.
func (s *Store) Snapshot() (Snapshot, error) {
	spool := s.spool
	if file, ok := s.db.(kv.File); ok {
		spool = file.Snapshot
	}
	content, size, err := spool()
	if err != nil {
		return Snapshot{}, fmt.Errorf("copy the store: %w", err)
	}
	return Snapshot{ReadCloser: content, Size: size}, nil
}

// spool copies the records to a nameless file among the temporary files, so that nothing is left of it however the process ends.
func (s *Store) spool() (io.ReadCloser, int64, error) {
	dir, err := os.MkdirTemp("", "roost-snapshot-")
	if err != nil {
		return nil, 0, err
	}
	defer os.RemoveAll(dir)
	name := filepath.Join(dir, "roost.db")
	draft, err := openDraft(name)
	if err != nil {
		return nil, 0, err
	}
	defer draft.Close()
	content, err := os.Open(name)
	if err != nil {
		return nil, 0, err
	}
	_ = os.Remove(name) // or else it goes with its folder
	size, err := s.spoolInto(draft, content)
	if err != nil {
		return nil, 0, errors.Join(err, content.Close())
	}
	return content, size, nil
}

func (s *Store) spoolInto(draft *Store, content *os.File) (size int64, err error) {
	if _, err := s.copyTo(context.Background(), draft); err != nil {
		return 0, err
	}
	if err := draft.Update((*Tx).Suspend); err != nil {
		return 0, err
	}
	info, err := content.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// SnapshotOf copies a store that no process has open, or returns ErrLocked. It writes nothing beside the file.
func SnapshotOf(file string) (Snapshot, error) {
	if _, err := checkNotDeleted(file); err != nil {
		return Snapshot{}, err
	}
	db, err := bolt.Open(file, bolt.Options{ReadOnly: true})
	if err != nil {
		return Snapshot{}, withRemedy(err)
	}
	defer db.Close()
	return (&Store{db: db}).Snapshot()
}

// Connection is how a process reaches a store in PostgreSQL.
type Connection = kv.Connection

// Shared reports that the store is in PostgreSQL.
func (s *Store) Shared() bool { return s.sharing != nil }

// Inspect describes the way to a shared store.
func (s *Store) Inspect() (Connection, error) { return s.sharing.db.Inspect() }

// scrubOwed is in the meta table while erased bytes may linger in the file's free pages.
const scrubOwed = "scrubOwed"

// Scrub rewrites the file without its free pages, if anything has been erased since
// it last did. Writers wait meanwhile. It can do nothing for a shared store.
func (s *Store) Scrub() error {
	file, ok := s.db.(kv.File)
	if !ok { // a database server reuses the room when it sees fit
		return nil
	}
	owed, err := Read(s, func(tx *Tx) (bool, error) { return metaTable.has(tx, key(scrubOwed)), nil })
	if err != nil || !owed {
		return err
	}
	return file.Compact(func(fresh kv.Tx) error { return fresh.Delete(metaTable.kv(), key(scrubOwed)) })
}

// Examine reads every record, and returns how many there are.
func (tx *Tx) Examine() (records int, err error) {
	for _, d := range schema() {
		count, err := d.table.examine(tx)
		records += count
		if err != nil {
			return records, err
		}
	}
	return records, nil
}
