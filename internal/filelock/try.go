package filelock

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// ErrHeld reports that someone else holds a lock.
var ErrHeld = errors.New("it is locked")

// Try is Lock without the wait, and it makes the file's folder too. The holder may delete the file before it unlocks.
func Try(name string) (unlock func(), err error) {
	file, err := try(name)
	if err != nil {
		return nil, err
	}
	return func() { release(file) }, nil
}

func try(name string) (*os.File, error) {
	file, err := open(name)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return nil, err
		}
		file, err = open(name)
	}
	if err != nil {
		return nil, err
	}
	unlock, err := take(file, syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrHeld
	}
	if err != nil {
		return nil, err
	}
	if !stillNamed(file) { // its last holder deleted it, so this lock would keep nobody out
		unlock()
		return try(name)
	}
	return file, nil
}

func stillNamed(file *os.File) bool {
	opened, openedErr := file.Stat()
	named, namedErr := os.Stat(file.Name())
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}

// Wait is Try until it succeeds or ctx ends.
func Wait(ctx context.Context, name string) (unlock func(), err error) {
	file, err := WaitForFile(ctx, name)
	if err != nil {
		return nil, err
	}
	return func() { release(file) }, nil
}

// WaitForFile is Wait for a lock that children are to inherit. The lock ends once the file has been closed, and
// every process that was given it has ended. It polls, since the system's own wait cannot be interrupted.
func WaitForFile(ctx context.Context, name string) (*os.File, error) {
	const longestPause = 20 * time.Millisecond
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		if file, err := try(name); !errors.Is(err, ErrHeld) {
			return file, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
