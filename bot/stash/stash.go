// Package stash keeps what the API must remember from one request to the next, such as who has signed in.
//
// A lone gateway keeps it in memory, where it costs no commit and works while the disk is full.
// Nodes keep it in the store, since the next request may go to any of them.
package stash

import (
	"time"

	"roost/store"
)

// Stash holds values by name, each until it expires. A name may be a secret: it is never stored, and the value cannot be read without it.
type Stash struct{ backend backend }

// entry is a value. The zero entry has expired, and stands for none.
type entry struct {
	value   string
	expires time.Time
}

func (e entry) live() bool { return now().Before(e.expires) }

// now is by the wall clock, which runs on while the machine sleeps.
func now() time.Time { return time.Now().Round(0) }

type backend interface {
	get(name string) (entry, error)
	// update replaces an entry atomically. change may run more than once.
	update(name string, change func(entry) entry) error
}

// New makes a Stash. In memory it takes at most room bytes, and the least recently used value gives way.
// The stashes of a shared store have one set of names.
func New(s *store.Store, room int) Stash {
	if s.Self() == "" {
		return Stash{newMemory(room)}
	}
	return Stash{shared{s}}
}

// Put replaces the value under a name, and returns when it expires.
func (s Stash) Put(name, value string, life time.Duration) (time.Time, error) {
	expires := now().Add(life)
	return expires, s.backend.update(name, func(entry) entry { return entry{value, expires} })
}

// Get returns the value under a name.
func (s Stash) Get(name string) (value string, found bool, err error) {
	e, err := s.backend.get(name)
	if err != nil || !e.live() {
		return "", false, err
	}
	return e.value, true, nil
}

// Take deletes the value under a name, and reports whether there was one. Of all who try at once, one succeeds.
func (s Stash) Take(name string) (taken bool, err error) {
	if _, found, err := s.Get(name); !found { // so that a wrong guess holds up no writer
		return false, err
	}
	err = s.backend.update(name, func(e entry) entry {
		taken = e.live()
		return entry{}
	})
	return taken && err == nil, err
}

// Throttle counts a request against a limit for the minute, all of which may come at once.
// It returns zero, or else the request is refused and the result is how long to wait.
func (s Stash) Throttle(name string, perMinute int) (wait time.Duration, err error) {
	// The entry expires when the allowance is whole again, and each request puts that off.
	count := func(e entry) entry {
		at := now()
		owed := max(e.expires.Sub(at), 0) + time.Minute/time.Duration(perMinute)
		if wait = max(owed-time.Minute, 0); wait > 0 {
			return e
		}
		return entry{expires: at.Add(owed)}
	}
	seen, err := s.backend.get(name)
	if err != nil {
		return 0, err
	}
	if count(seen); wait > 0 { // so that a flood holds up no writer
		return wait, nil
	}
	err = s.backend.update(name, count)
	return wait, err
}
