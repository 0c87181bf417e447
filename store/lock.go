package store

import (
	"errors"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Locked reports whether another process has the store open.
func Locked(file string) bool {
	db, err := bbolt.Open(file, 0o600, &bbolt.Options{Timeout: time.Nanosecond, ReadOnly: true})
	if err == nil {
		db.Close()
	}
	return errors.Is(err, bolterrors.ErrTimeout)
}
