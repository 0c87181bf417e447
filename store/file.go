package store

import (
	"errors"
	"fmt"
	"io"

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

// Snapshot copies the store's file. Whoever reads the copy may take as long as they like.
func (s *Store) Snapshot() (Snapshot, error) {
	file, ok := s.db.(kv.File)
	if !ok {
		return Snapshot{}, errors.New("the store is not a file, so it cannot be copied")
	}
	content, size, err := file.Snapshot()
	if err != nil {
		return Snapshot{}, fmt.Errorf("copy the store: %w", err)
	}
	return Snapshot{ReadCloser: content, Size: size}, nil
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

// scrubOwed is in the meta table while erased bytes may linger in the file's free pages.
const scrubOwed = "scrubOwed"

// Scrub rewrites the file without its free pages, if anything has been erased since
// it last did. Writers wait meanwhile.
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
