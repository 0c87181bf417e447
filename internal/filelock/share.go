package filelock

import (
	"errors"
	"syscall"
)

// TryShare takes a lock that many can hold at once, and that keeps out only the other kinds. It returns ErrHeld rather than wait.
func TryShare(name string) (unlock func(), err error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	unlock, err = take(file, syscall.LOCK_SH|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrHeld
	}
	return unlock, err
}
