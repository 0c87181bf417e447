// Package delivery empties the outbox, and shows slow answers as they are written.
package delivery

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"roost/bot/accounts"
	"roost/channels"
	"roost/config"
	"roost/internal/wait"
	"roost/store"
)

// Endpoints are the accounts that can be sent through.
type Endpoints interface {
	Endpoint(channels.Account) (*accounts.Endpoint, bool)
	// Recovered returns a channel that is closed when any account next begins to receive.
	Recovered() <-chan struct{}
}

// Alerts tell the owners when trouble with a subject starts and ends.
type Alerts interface {
	Raise(tx *store.Tx, subject, text string) error
	Clear(tx *store.Tx, subject, text string) error
}

// Options are what a Dispatcher works with.
type Options struct {
	Store     *store.Store
	Home      config.Home
	Endpoints Endpoints
	Alerts    Alerts
	// OnFinish is called in the transaction that takes a reply out of the outbox, delivered or not.
	// It returns true if it has taken over telling people of that reply's failure.
	OnFinish func(*store.Tx, store.Reply) (reported bool, err error)
	Log      *slog.Logger
}

// Folder holds the copies of files that wait for delivery.
func Folder(home config.Home) string { return home.OutboxDir() }

// Dispatcher gives each chat that has replies a worker goroutine,
// so that they keep their order and a stuck chat delays no other.
type Dispatcher struct {
	options Options

	mu sync.Mutex
	// bots send to the platforms, and lines to terminals. A node that leaves hands over only the first.
	bots, lines *crew
	// woken has an entry for each chat with a worker. It is true if more has come since the worker last looked.
	woken    map[store.ChatKey]bool
	previews map[store.ChatKey][]*chatProgress // that are due for an update
	retries  map[store.ChatKey]Retry
}

// crew is the workers that stop together.
type crew struct {
	opened time.Time
	// closing ends the waits between attempts; ctx ends the attempts themselves.
	closing, ctx  context.Context
	close, cancel context.CancelFunc
	// pacing ends the waits for a turn to send, and with them all but the requests under way.
	pacing  context.Context
	yield   context.CancelFunc
	workers sync.WaitGroup
}

func newCrew(ctx context.Context) *crew {
	c := &crew{opened: time.Now()}
	c.ctx, c.cancel = context.WithCancel(ctx)
	c.pacing, c.yield = context.WithCancel(c.ctx)
	c.closing, c.close = context.WithCancel(c.pacing)
	return c
}

// New makes a Dispatcher, which does nothing until it is opened and woken.
func New(options Options) *Dispatcher { return &Dispatcher{options: options} }

// Open has the dispatcher take work, until ctx ends or it is drained. One that has been drained starts afresh.
func (d *Dispatcher) Open(ctx context.Context) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.bots, d.lines = newCrew(ctx), newCrew(ctx)
	d.woken = map[store.ChatKey]bool{}
	d.previews = map[store.ChatKey][]*chatProgress{}
	d.retries = map[store.ChatKey]Retry{}
}

// crewOf is called under the lock.
func (d *Dispatcher) crewOf(chat store.ChatKey) *crew {
	if chat.Platform().Traits().Fleeting {
		return d.lines
	}
	return d.bots
}

// Wake has a chat's replies delivered.
func (d *Dispatcher) Wake(chat store.ChatKey) {
	d.mu.Lock()
	defer d.mu.Unlock()
	c := d.crewOf(chat)
	_, hasWorker := d.woken[chat]
	if !hasWorker && c.closing.Err() == nil {
		c.workers.Go((&worker{Options: d.options, dispatcher: d, crew: c, chat: chat}).run)
	}
	d.woken[chat] = true
}

// Yield stops sending through the bots as soon as the requests under way have ended, and interrupts those that outlast grace.
func (d *Dispatcher) Yield(grace time.Duration) {
	d.bots.yield()
	d.drain(d.bots, grace)
}

// Drain starts no more workers, and interrupts the sends that outlast grace. The rest waits in the store.
func (d *Dispatcher) Drain(grace time.Duration) {
	began := time.Now()
	d.drain(d.bots, grace)
	d.drain(d.lines, max(grace-time.Since(began), 0))
}

func (d *Dispatcher) drain(c *crew, grace time.Duration) {
	d.mu.Lock()
	c.close()
	d.mu.Unlock()
	wait.Drain(&c.workers, grace, c.cancel)
}

// takeWakeUp reports whether a chat's worker must look again. If not, the chat has no worker from then on.
func (d *Dispatcher) takeWakeUp(chat store.ChatKey) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.woken[chat] {
		delete(d.woken, chat)
		return false
	}
	d.woken[chat] = false
	return true
}

// queuePreview has a chat's worker update a preview, once it has no reply to send.
func (d *Dispatcher) queuePreview(p *chatProgress) {
	chat := store.ChatOf(p.item.ReplyTo)
	d.mu.Lock()
	outdated := func(earlier *chatProgress) bool { return earlier.passedOn && earlier.run == p.run }
	d.previews[chat] = append(slices.DeleteFunc(d.previews[chat], outdated), p)
	d.mu.Unlock()
	d.Wake(chat)
}

func (d *Dispatcher) nextPreview(chat store.ChatKey) *chatProgress {
	d.mu.Lock()
	defer d.mu.Unlock()
	due := d.previews[chat]
	if len(due) == 0 || d.crewOf(chat).closing.Err() != nil {
		delete(d.previews, chat)
		return nil
	}
	d.previews[chat] = due[1:]
	return due[0]
}
