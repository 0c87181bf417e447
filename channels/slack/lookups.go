package slack

import (
	"context"
	"sync"
	"time"

	"roost/channels"
)

const (
	// lookupTTL bounds how long someone who has been made a guest still counts as staff.
	lookupTTL  = 10 * time.Minute
	maxLookups = 2048
)

// lookups caches the answers of one Web API method. It keeps no failure.
type lookups[ID comparable, Answer any] struct {
	method string
	call   func(context.Context, ID) (Answer, error)

	mu    sync.Mutex
	known map[ID]*lookup[Answer]
	// throttled is Slack's last 429, which answers for Slack until throttledUntil.
	throttled      error
	throttledUntil time.Time
}

// lookup is one call of the method, shared by all who want its answer.
type lookup[Answer any] struct {
	expires time.Time
	done    chan struct{}
	answer  Answer
	err     error
}

func newLookups[ID comparable, Answer any](method string, call func(context.Context, ID) (Answer, error)) *lookups[ID, Answer] {
	return &lookups[ID, Answer]{method: method, call: call, known: map[ID]*lookup[Answer]{}}
}

// find waits no longer than ctx allows. The lookup goes on, to serve the next attempt.
func (c *lookups[ID, Answer]) find(ctx context.Context, id ID) (answer Answer, err error) {
	l, err := c.start(context.WithoutCancel(ctx), id)
	if err != nil {
		return answer, err
	}
	select {
	case <-l.done:
	case <-ctx.Done():
	}
	select {
	case <-l.done: // an answer wins over a deadline that has also passed
		return l.answer, l.err
	default:
		return answer, classify(c.method, ctx.Err())
	}
}

func (c *lookups[ID, Answer]) start(ctx context.Context, id ID) (*lookup[Answer], error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if l := c.known[id]; l != nil && now.Before(l.expires) {
		return l, nil
	}
	if now.Before(c.throttledUntil) {
		return nil, c.throttled
	}
	for other, l := range c.known {
		if len(c.known) >= maxLookups || !now.Before(l.expires) {
			delete(c.known, other)
		}
	}
	l := &lookup[Answer]{expires: now.Add(lookupTTL), done: make(chan struct{})}
	c.known[id] = l
	go c.ask(ctx, id, l)
	return l, nil
}

func (c *lookups[ID, Answer]) ask(ctx context.Context, id ID, l *lookup[Answer]) {
	defer close(l.done)
	l.answer, l.err = c.call(ctx, id)
	if l.err == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.known, id)
	if wait := channels.Classify(l.err).RetryAfter; wait > 0 {
		c.throttled = l.err
		c.throttledUntil = time.Now().Add(wait)
	}
}
