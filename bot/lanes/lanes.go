// Package lanes decides which sessions run now.
package lanes

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"roost/internal/wait"
	"roost/store"
)

// retryAfterError spaces the attempts of a session whose turn could not be carried out.
const retryAfterError = time.Second

// Pool gives each session that has work a goroutine, up to a limit. A session's turns
// run one at a time. When slots are scarce, they go round the senders.
type Pool struct {
	advance Advance
	log     *slog.Logger
	workers sync.WaitGroup
	// freed is called when a session has given up its slot.
	freed func()

	mu      sync.Mutex
	ctx     context.Context
	cancel  context.CancelFunc
	limit   int
	running int
	closed  bool
	lanes   map[store.SessionKey]*lane // only those that wait or run
	senders map[store.Sender]*sender
	queue   []*sender // those with a waiting lane, in the order in which they get a slot
	alarms  map[store.SessionKey]*time.Timer
}

type lane struct {
	session store.SessionKey
	// wokenBy is the sender whose work came while the lane ran, if any did.
	wokenBy *store.Sender
	started bool
}

type sender struct {
	id      store.Sender
	running int
	waiting []*lane
}

// Advance does a session's next piece of work. If again is not zero, it is called once more at that time.
type Advance func(context.Context, store.SessionKey) (again time.Time, err error)

// NewPool makes a Pool, which runs nothing until it has a limit and is opened.
func NewPool(advance Advance, freed func(), log *slog.Logger) *Pool {
	return &Pool{advance: advance, log: log, freed: freed, closed: true}
}

// Open has the pool take work, until ctx ends or it is closed. A pool that has been drained starts afresh.
func (p *Pool) Open(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ctx, p.cancel = context.WithCancel(ctx)
	p.closed = false
	p.lanes = map[store.SessionKey]*lane{}
	p.senders = map[store.Sender]*sender{}
	p.queue = nil
	p.alarms = map[store.SessionKey]*time.Timer{}
}

// SetLimit sets how many sessions may run at once.
func (p *Pool) SetLimit(limit int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.limit = limit
	p.dispatch()
}

// Wake has a session look for work. A session that is running looks again when it has finished.
func (p *Pool) Wake(session store.SessionKey, from store.Sender) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed { // the work stays in the store
		return
	}
	if existing := p.lanes[session]; existing == nil {
		p.enqueue(session, from)
		p.dispatch()
	} else if existing.started {
		existing.wokenBy = &from
	}
}

func (p *Pool) enqueue(session store.SessionKey, from store.Sender) {
	s := p.senders[from]
	if s == nil {
		s = &sender{id: from}
		p.senders[from] = s
	}
	if len(s.waiting) == 0 {
		p.queue = append(p.queue, s)
	}
	p.lanes[session] = &lane{session: session}
	s.waiting = append(s.waiting, p.lanes[session])
}

func (p *Pool) dispatch() {
	for !p.closed && p.ctx.Err() == nil && p.running < p.limit {
		// The last quarter of the slots is kept for senders who have none, so a flood delays nobody else.
		scarce := p.running >= p.limit-p.limit/4
		i := slices.IndexFunc(p.queue, func(s *sender) bool { return !scarce || s.running == 0 })
		if i < 0 {
			return
		}
		s := p.queue[i]
		next := s.waiting[0]
		s.waiting = s.waiting[1:]
		p.queue = slices.Delete(p.queue, i, i+1)
		if len(s.waiting) > 0 {
			p.queue = append(p.queue, s)
		}
		next.started = true
		s.running++
		p.running++
		p.workers.Go(func() { p.run(next, s) })
	}
}

func (p *Pool) run(lane *lane, s *sender) {
	alarm, err := p.advance(p.ctx, lane.session)
	if err != nil {
		p.log.Error("a turn failed and will be tried again", "session", lane.session, "error", err)
		alarm = time.Now().Add(retryAfterError)
	}

	defer p.freed()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running--
	s.running--
	if s.running == 0 && len(s.waiting) == 0 {
		delete(p.senders, s.id)
	}
	delete(p.lanes, lane.session)
	if old := p.alarms[lane.session]; old != nil {
		old.Stop()
		delete(p.alarms, lane.session)
	}
	if lane.wokenBy != nil && err == nil {
		p.enqueue(lane.session, *lane.wokenBy)
	} else if !alarm.IsZero() && !p.closed {
		p.alarms[lane.session] = time.AfterFunc(time.Until(alarm), func() { p.Wake(lane.session, s.id) })
	}
	p.dispatch()
}

// Busy counts the sessions that run, and those that wait for a slot.
func (p *Pool) Busy() (running, waiting int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.running, len(p.lanes) - p.running
}

// Close starts no more turns, and lists the sessions that still have one. It may be called again.
func (p *Pool) Close() (running map[store.SessionKey]bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	for _, alarm := range p.alarms {
		alarm.Stop()
	}
	running = map[store.SessionKey]bool{}
	for session, lane := range p.lanes {
		if lane.started {
			running[session] = true
		}
	}
	return running
}

// Drain closes an open pool, and interrupts the turns that outlast grace.
func (p *Pool) Drain(grace time.Duration) {
	p.Close()
	wait.Drain(&p.workers, grace, p.cancel)
}
