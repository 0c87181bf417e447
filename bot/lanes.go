package bot

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"roost/store"
)

// retryAfterError spaces the attempts of a session whose turn could not be carried out.
const retryAfterError = time.Second

// lanes gives each session that has work a goroutine, up to a limit. A session's turns
// run one at a time. When slots are scarce, senders take turns at them.
type lanes struct {
	advance func(context.Context, store.SessionKey) (again time.Time, err error)
	log     *slog.Logger
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	// freed is called when a session has given up its slot.
	freed func()

	mu      sync.Mutex
	limit   int
	running int
	closed  bool
	lanes   map[store.SessionKey]*lane // only those that wait or run
	senders map[store.Sender]*sender
	line    []*sender // those with a waiting lane, in the order of their turns
	alarms  map[store.SessionKey]*time.Timer
}

type lane struct {
	session store.SessionKey
	// again is whose work came while the lane ran, if any did.
	again   *store.Sender
	started bool
}

type sender struct {
	id      store.Sender
	running int
	waiting []*lane
}

func newLanes(advance func(context.Context, store.SessionKey) (time.Time, error), log *slog.Logger) *lanes {
	ctx, cancel := context.WithCancel(context.Background())
	return &lanes{
		advance: advance, log: log, ctx: ctx, cancel: cancel, freed: func() {},
		lanes:   map[store.SessionKey]*lane{},
		senders: map[store.Sender]*sender{},
		alarms:  map[store.SessionKey]*time.Timer{},
	}
}

func (l *lanes) setLimit(limit int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.limit = limit
	l.dispatch()
}

// wake has a session look for work, once more than it would have anyway.
func (l *lanes) wake(session store.SessionKey, from store.Sender) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if existing := l.lanes[session]; existing == nil {
		l.enqueue(session, from)
		l.dispatch()
	} else if existing.started {
		existing.again = &from
	}
}

func (l *lanes) enqueue(session store.SessionKey, from store.Sender) {
	s := l.senders[from]
	if s == nil {
		s = &sender{id: from}
		l.senders[from] = s
	}
	if len(s.waiting) == 0 {
		l.line = append(l.line, s)
	}
	l.lanes[session] = &lane{session: session}
	s.waiting = append(s.waiting, l.lanes[session])
}

func (l *lanes) dispatch() {
	for !l.closed && l.running < l.limit {
		// The last quarter of the slots is kept for senders who have none, so a flood delays nobody else.
		scarce := l.running >= l.limit-l.limit/4
		i := slices.IndexFunc(l.line, func(s *sender) bool { return !scarce || s.running == 0 })
		if i < 0 {
			return
		}
		s := l.line[i]
		next := s.waiting[0]
		l.line, s.waiting = slices.Delete(l.line, i, i+1), s.waiting[1:]
		if len(s.waiting) > 0 {
			l.line = append(l.line, s)
		}
		next.started = true
		s.running++
		l.running++
		l.workers.Go(func() { l.run(next, s) })
	}
}

func (l *lanes) run(lane *lane, s *sender) {
	alarm, err := l.advance(l.ctx, lane.session)
	if err != nil {
		l.log.Error("a turn failed and will be tried again", "session", lane.session, "error", err)
		alarm = time.Now().Add(retryAfterError)
	}

	defer l.freed()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running--
	if s.running--; s.running == 0 && len(s.waiting) == 0 {
		delete(l.senders, s.id)
	}
	delete(l.lanes, lane.session)
	if old := l.alarms[lane.session]; old != nil {
		old.Stop()
		delete(l.alarms, lane.session)
	}
	if lane.again != nil && err == nil {
		l.enqueue(lane.session, *lane.again)
	} else if !alarm.IsZero() && !l.closed {
		l.alarms[lane.session] = time.AfterFunc(time.Until(alarm), func() { l.wake(lane.session, s.id) })
	}
	l.dispatch()
}

// busy counts the sessions that run, and those that wait for a slot.
func (l *lanes) busy() (running, waiting int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.running, len(l.lanes) - l.running
}

// drain starts no more turns, and interrupts those that outlast grace.
func (l *lanes) drain(grace time.Duration) {
	l.mu.Lock()
	l.closed = true
	for _, alarm := range l.alarms {
		alarm.Stop()
	}
	l.mu.Unlock()
	drain(&l.workers, grace, l.cancel)
}
