package store

import "sync/atomic"

// Signal tells any number of waiters that something has changed. With none, raising it costs one load.
type Signal struct{ next atomic.Pointer[chan struct{}] }

// Next returns a channel that is closed by the next Raise. Take it before reading what may change.
func (s *Signal) Next() <-chan struct{} {
	for {
		if next := s.next.Load(); next != nil {
			return *next
		}
		s.next.CompareAndSwap(nil, new(make(chan struct{})))
	}
}

// Raise wakes those who wait.
func (s *Signal) Raise() {
	if next := s.next.Load(); next != nil && s.next.CompareAndSwap(next, nil) {
		close(*next)
	}
}
