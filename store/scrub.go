package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"
)

// scrubOwed is in the meta table while erased bytes may linger in the file's free pages.
const scrubOwed = "scrubOwed"

// Scrub rewrites the file without its free pages, if anything has been erased since
// it last did. Nothing else may use the store meanwhile.
func (s *Store) Scrub() error {
	owed, err := Read(s, func(tx *Tx) (bool, error) { return metaTable.has(tx, key(scrubOwed)), nil })
	if !owed || err != nil {
		return err
	}
	draft := s.file + ".scrub"
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	fresh, err := openFile(draft)
	if err != nil {
		return err
	}
	const batchBytes = 16 << 20
	if err = bbolt.Compact(fresh, s.db, batchBytes); err == nil {
		err = fresh.Update(func(bolt *bbolt.Tx) error { return metaTable.delete(&Tx{bolt: bolt}, key(scrubOwed)) })
	}
	// Both files are locked until the new one has the name, so no other process gets in between.
	if err == nil {
		err = os.Rename(draft, s.file)
	}
	if err != nil {
		return errors.Join(err, fresh.Close(), os.Remove(draft))
	}
	stale := s.db
	s.db = fresh
	return errors.Join(syncDir(filepath.Dir(s.file)), stale.Close())
}

func syncDir(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
