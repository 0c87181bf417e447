package bolt

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"

	"go.etcd.io/bbolt"

	"roost/store/kv"
)

func (db *DB) Size() int64 { return db.size.Load() }

// Snapshot copies the database to a nameless file beside it, or among the temporary files if it is read-only.
// A writer that outgrows
// bbolt's mapping waits for every read transaction, so the copy is made at the disk's speed.
func (db *DB) Snapshot() (io.ReadCloser, int64, error) {
	db.wholeFile.Lock()
	defer db.wholeFile.Unlock()
	dir := filepath.Dir(db.path)
	if db.options.ReadOnly {
		dir = os.TempDir()
	}
	spool, err := os.CreateTemp(dir, ".snapshot-*")
	if err != nil {
		return nil, 0, err
	}
	size, err := db.copyTo(spool)
	if err != nil {
		return nil, 0, errors.Join(err, spool.Close())
	}
	return spool, size, nil
}

func (db *DB) copyTo(spool *os.File) (size int64, err error) {
	if err := os.Remove(spool.Name()); err != nil {
		return 0, err
	}
	err = db.bolt.Load().View(func(bolt *bbolt.Tx) (err error) {
		size, err = bolt.WriteTo(spool)
		return err
	})
	if err != nil {
		return 0, err
	}
	_, err = spool.Seek(0, io.SeekStart)
	return size, err
}

func (db *DB) Compact(finish func(kv.Tx) error) error {
	db.wholeFile.Lock()
	defer db.wholeFile.Unlock()
	stale := db.bolt.Load()
	if err := db.switchFile(finish); err != nil {
		return err
	}
	return stale.Close()
}

// switchFile holds a write transaction on the old file, so that no commit is left behind in it.
func (db *DB) switchFile(finish func(kv.Tx) error) error {
	writer, err := db.BeginWrite()
	if err != nil {
		return err
	}
	defer writer.Rollback()
	draft := db.path + ".scrub"
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	fresh, err := openFile(draft, db.options)
	if err != nil {
		return err
	}
	if err := db.replaceFile(fresh, finish); err != nil {
		return errors.Join(err, fresh.Close(), os.Remove(draft))
	}
	db.bolt.Store(fresh)
	return syncDir(filepath.Dir(db.path))
}

// replaceFile fills a fresh file and gives it the database's name.
// Both files are locked meanwhile, so no other process gets in between.
func (db *DB) replaceFile(fresh *bbolt.DB, finish func(kv.Tx) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer catchDamage(&err)
	const batchBytes = 16 << 20
	if err := bbolt.Compact(fresh, db.bolt.Load(), batchBytes); err != nil {
		return err
	}
	if err := fresh.Update(func(bolt *bbolt.Tx) error { return finish(tx{bolt}) }); err != nil {
		return err
	}
	return os.Rename(fresh.Path(), db.path)
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
