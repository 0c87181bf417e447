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
	unlock, err = take(file, syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrHeld
	}
	if err != nil {
		return nil, err
	}
	if !stillNamed(file) { // its last holder deleted it, so this lock would keep nobody out
		unlock()
		return Try(name)
	}
	return unlock, nil
}

func stillNamed(file *os.File) bool {
	opened, openedErr := file.Stat()
	named, namedErr := os.Stat(file.Name())
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}

// Wait is Try until it succeeds or ctx ends. It polls, since the system's own wait cannot be interrupted.
func Wait(ctx context.Context, name string) (unlock func(), err error) {
	const longestPause = 20 * time.Millisecond
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		if unlock, err := Try(name); !errors.Is(err, ErrHeld) {
			return unlock, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
