package storetest

import (
	"sync"
	"testing"
	"time"

	"roost/store"
	"roost/store/kv"
)

// OpenShared opens so many stores on one database, as if each were in a process of its own. It needs
// no server: each hears of the others' commits before those return. They run every function twice.
func OpenShared(tb testing.TB, count int) []*store.Store {
	tb.Helper()
	shared := &database{DB: openDB(tb, tempFile(tb))}
	stores := make([]*store.Store, count)
	for i := range stores {
		stores[i] = newStore(tb, &process{database: shared}, store.Options{RunTwice: true})
	}
	return stores
}

type database struct {
	kv.DB
	mu        sync.Mutex
	followers map[*process]kv.Follower
}

// process is one store's kv.Shared.
type process struct{ *database }

func (p *process) CatchUp() error                  { return nil }
func (p *process) BeginPinnedRead() (kv.Tx, error) { return p.BeginRead() }
func (p *process) SetPatience(time.Duration)       {}
func (p *process) Size() (int64, error)            { return p.DB.(kv.File).Size(), nil }

func (p *process) Inspect() (kv.Connection, error) { return kv.Connection{Local: true}, nil }

var _ kv.Shared = (*process)(nil)

func (p *process) Follow(f kv.Follower) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.followers == nil {
		p.followers = map[*process]kv.Follower{}
	}
	p.followers[p] = f
}

func (p *process) BeginWrite() (kv.Tx, error) {
	tx, err := p.DB.BeginWrite()
	if err != nil {
		return nil, err
	}
	return &announcingTx{Tx: tx, writer: p}, nil
}

type announcingTx struct {
	kv.Tx
	writer  *process
	message []byte
}

func (tx *announcingTx) Announce(message []byte) { tx.message = message }

func (tx *announcingTx) Commit() error {
	tx.writer.mu.Lock()
	defer tx.writer.mu.Unlock()
	if err := tx.Tx.Commit(); err != nil || tx.message == nil {
		return err
	}
	for p, follower := range tx.writer.followers {
		if p != tx.writer {
			follower.Heard(tx.message)
		}
	}
	return nil
}
