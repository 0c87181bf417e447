// Package filelock has locks that hold between processes, also on other machines that mount the same volume.
// A lock ends with its process, however that ends.
package filelock

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Lock waits until no one else holds a file, which it creates if need be.
func Lock(name string) (unlock func(), err error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	return take(file, syscall.LOCK_EX)
}

// open is for writing, since NFS gives no exclusive lock otherwise.
func open(name string) (*os.File, error) { return os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600) }

// take closes the file if it fails.
func take(file *os.File, how int) (unlock func(), err error) {
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", file.Name(), err), file.Close())
	}
	return func() { release(file) }, nil
}

func release(file *os.File) {
	// Closing is not enough while a child that is being started still has a copy of the descriptor.
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	file.Close()
}

// Held reports whether anyone holds a file.
func Held(name string) (bool, error) {
	file, err := os.Open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, nil
	}
	return false, err
}
