package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"
)

// Snapshot is the store's file as it was at one moment.
type Snapshot struct {
	io.ReadCloser
	Size int64
}

// Snapshot copies the store to a nameless file beside it. A writer that outgrows the
// database's mapping waits for every reader, so the copy is made at the disk's speed,
// and whoever reads it afterwards may take as long as they like.
func (s *Store) Snapshot() (Snapshot, error) {
	spool, err := os.CreateTemp(filepath.Dir(s.file), ".snapshot-*")
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{ReadCloser: spool}
	if err = os.Remove(spool.Name()); err == nil {
		err = s.db.View(func(tx *bbolt.Tx) (err error) {
			snapshot.Size, err = tx.WriteTo(spool)
			return err
		})
	}
	if err == nil {
		_, err = spool.Seek(0, io.SeekStart)
	}
	if err != nil {
		return Snapshot{}, errors.Join(fmt.Errorf("copy the store: %w", err), spool.Close())
	}
	return snapshot, nil
}
