package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"roost/store/kv"
)

// openOrCreate refuses an empty file, which bbolt would take for a new one. A file that is
// being created is empty too, so a lock on the folder keeps other processes from seeing that.
func openOrCreate(path string, options Options) (*bbolt.DB, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return openFile(path, options)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir.Name(), err)
	}
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		return nil, fmt.Errorf("%w: %s is empty", kv.ErrDamaged, path)
	}
	return openFile(path, options)
}

func openFile(path string, options Options) (*bbolt.DB, error) {
	before, _ := os.Stat(path)
	bolt, err := openGuarded(path, options)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, kv.ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	// The lock may be on a file that another process's Compact has just replaced.
	after, err := os.Stat(path)
	if err != nil {
		return nil, errors.Join(err, bolt.Close())
	}
	if before != nil && !os.SameFile(before, after) {
		return nil, errors.Join(kv.ErrLocked, bolt.Close())
	}
	if err := checkLength(bolt, after.Size()); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), bolt.Close())
	}
	return bolt, nil
}

// openGuarded is bbolt.Open, with an error where a damaged file would crash the process.
func openGuarded(path string, options Options) (bolt *bbolt.DB, err error) {
	var file *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: its list of free pages cannot be read", kv.ErrDamaged)
			// The abandoned mapping would keep the lock after the file is closed.
			_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
			file.Close()
		}
	}()
	// The default list of free pages reuses the lowest first. The hash map scatters them, and the file never stops growing.
	bolt, err = bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout: noWait, NoSync: options.NoSync, NoGrowSync: options.NoSync, MaxSize: options.MaxSize, ReadOnly: options.ReadOnly,
		OpenFile: func(name string, flag int, mode fs.FileMode) (opened *os.File, err error) {
			file, err = os.OpenFile(name, flag, mode)
			return file, err
		},
	})
	// What the system did not refuse, bbolt refused for what the file holds.
	if _, system := errors.AsType[syscall.Errno](err); err != nil && !system && !errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%w: %w", kv.ErrDamaged, err)
	}
	return bolt, err
}

func checkLength(bolt *bbolt.DB, length int64) error {
	return bolt.View(func(tx *bbolt.Tx) error {
		if length < tx.Size() {
			return fmt.Errorf("%w: it has been cut from %d bytes to %d", kv.ErrDamaged, tx.Size(), length)
		}
		return nil
	})
}
