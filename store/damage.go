package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"roost/store/kv"
)

// ErrDamaged reports that the store's file, or a record in it, is not as it was written.
var ErrDamaged = kv.ErrDamaged

// withRemedy adds the ways out to an error that is about damage.
func withRemedy(err error) error {
	if !errors.Is(err, ErrDamaged) {
		return err
	}
	return fmt.Errorf("%w. With the gateway stopped, `roost salvage` keeps what is readable, and `roost restore --force BACKUP` goes back to a backup", err)
}

// damageReport keeps the first damage that any transaction met.
type damageReport struct {
	once  sync.Once
	found chan struct{}
	err   error
}

// noteDamage returns an error with its remedy, and remembers it if it is about damage.
func (s *Store) noteDamage(err error) error {
	if !errors.Is(err, ErrDamaged) {
		return err
	}
	err = withRemedy(err)
	s.damage.once.Do(func() {
		s.damage.err = err
		close(s.damage.found)
	})
	return err
}

// Damaged is closed once a transaction has met damage.
func (s *Store) Damaged() <-chan struct{} { return s.damage.found }

// Damage is the first damage met since the store was opened, or nil.
func (s *Store) Damage() error {
	select {
	case <-s.damage.found:
		return s.damage.err
	default:
		return nil
	}
}

// Marker is an empty file that says that a home has had a store, so that a deleted store is not taken for a first start.
func Marker(file string) string { return file + ".created" }

// checkNotDeleted reports whether a store has its marker, and fails if only the marker is left.
func checkNotDeleted(file string) (marked bool, err error) {
	if _, err := os.Lstat(Marker(file)); err != nil {
		return false, nil //nolint:nilerr // opening the store reports a folder that cannot be read
	}
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return true, withRemedy(fmt.Errorf("%w: %s is missing", ErrDamaged, file))
	}
	return true, nil
}

// OpenMarked is Open for a home's own store, which it creates only once.
func OpenMarked(file string) (*Store, error) {
	marked, err := checkNotDeleted(file)
	if err != nil {
		return nil, err
	}
	s, err := Open(file)
	if err != nil || marked {
		return s, err
	}
	if err := os.WriteFile(Marker(file), nil, 0o600); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}
