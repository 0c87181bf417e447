package stash

import (
	"container/list"
	"crypto/sha256"
	"sync"
)

// entryBytes is about what keeping a value takes besides its text.
const entryBytes = 200

type digest [sha256.Size]byte

func digestOf(name string) digest { return sha256.Sum256([]byte("name\x00" + name)) }

// memory is the backend of a lone gateway.
type memory struct {
	mu     sync.Mutex
	room   int // in bytes
	byName map[digest]*list.Element
	// byUse holds each namedEntry, the last used in front.
	byUse list.List
}

type namedEntry struct {
	entry
	name digest
}

func (e entry) size() int { return entryBytes + len(e.value) }

func newMemory(room int) *memory { return &memory{room: room, byName: map[digest]*list.Element{}} }

func (m *memory) get(name string) (entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	element, found := m.byName[digestOf(name)]
	if !found {
		return entry{}, nil
	}
	m.byUse.MoveToFront(element)
	return element.Value.(namedEntry).entry, nil
}

func (m *memory) update(name string, change func(entry) entry) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	d := digestOf(name)
	var last entry
	if element, found := m.byName[d]; found {
		last = m.remove(element)
	}
	next := change(last)
	if !next.live() {
		return nil
	}
	m.byName[d] = m.byUse.PushFront(namedEntry{next, d})
	m.room -= next.size()
	for m.room < 0 {
		m.remove(m.byUse.Back())
	}
	return nil
}

func (m *memory) remove(element *list.Element) entry {
	e := m.byUse.Remove(element).(namedEntry)
	delete(m.byName, e.name)
	m.room += e.size()
	return e.entry
}
