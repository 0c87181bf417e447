package postgres

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"roost/store/kv"
)

// maxLag is how many commits a read transaction may fall behind, and still read what the cache lacks.
const maxLag = 500

// replica is this process's view of the database: the latest commit that it knows, and some of the rows as they were then.
type replica struct {
	self       uint64 // this process, as a header's writer
	cacheBytes int
	state      atomic.Pointer[state]
	lastMiss   atomic.Pointer[time.Time]

	mu       sync.Mutex // held to change the state, or to fork any cache
	follower kv.Follower
}

// state never changes once it is published.
type state struct {
	head  *link
	cache *cache
}

// link is a commit. It leads to the later ones, so a transaction can see what has changed since it began.
type link struct {
	header
	changes []change
	next    *link // guarded by replica.mu
}

func newReplica(self uint64, cacheBytes int) *replica {
	r := &replica{self: self, cacheBytes: cacheBytes}
	r.state.Store(&state{head: &link{}, cache: newCache()}) // no log has this header, so the first catchUp starts afresh
	return r
}

// catchUp makes some calls, and then takes in all that had been committed when they ended. It returns their results.
func (r *replica) catchUp(c *conn, first ...invocation) ([]*pgconn.Result, error) {
	var answers []*pgconn.Result
	for {
		known := r.state.Load().head
		results, err := c.run(append(first, call(readLog, bigint(known.version)))...)
		if err != nil {
			return nil, err
		}
		answers = append(answers, results[:len(first)]...)
		rows := results[len(first)].Rows
		first = nil

		records, continuous, err := recordsAfter(known.header, rows)
		if err != nil {
			return nil, err
		}
		if !continuous {
			if err := r.startAfresh(c, known); err != nil {
				return nil, err
			}
			continue
		}
		if r.apply(records...) && len(rows) < logPage {
			return answers, nil
		}
	}
}

// pin begins a transaction that keeps to the latest commit, and returns that commit. It brings
// the replica as far, or the next read from the cache could see less than the transaction has.
func (r *replica) pin(c *conn) (header, error) {
	for {
		known := r.state.Load().head
		results, err := c.run(call(beginPinned), call(readLog, bigint(known.version)))
		if err != nil {
			return header{}, err
		}
		rows := results[1].Rows
		records, continuous, err := recordsAfter(known.header, rows)
		if err != nil {
			return header{}, err
		}
		if continuous && r.apply(records...) && len(rows) < logPage {
			return decodeHeader(rows[len(rows)-1][0])
		}
		// Within the transaction, catchUp would take a replica that has moved past it for one that the log has left.
		if err := c.rollBack(); err != nil {
			return header{}, err
		}
		if _, err := r.catchUp(c); err != nil {
			return header{}, err
		}
	}
}

// recordsAfter reads the result of readLog, unless the log no longer has the known commit.
func recordsAfter(known header, rows [][][]byte) (records []record, continuous bool, err error) {
	if len(rows) == 0 {
		return nil, false, nil
	}
	if first, err := decodeHeader(rows[0][0]); err != nil || first != known {
		return nil, false, err
	}
	for _, fields := range rows[1:] {
		next, err := decodeRecord(fields[0])
		if err != nil {
			return nil, false, err
		}
		records = append(records, next)
	}
	return records, true, nil
}

// startAfresh drops the cache, which is at a commit that the log does not lead on from.
func (r *replica) startAfresh(c *conn, lost *link) error {
	results, err := c.run(call(readLatestHeader))
	if err != nil {
		return err
	}
	if len(results[0].Rows) == 0 {
		return errBadRecord
	}
	latest, err := decodeHeader(results[0].Rows[0][0])
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.state.Load().head != lost { // another goroutine was quicker
		return nil
	}
	r.state.Store(&state{head: &link{header: latest}, cache: newCache()})
	if r.follower != nil {
		r.follower.Missed()
	}
	return nil
}

// apply takes in those of some consecutive records that come next. It reports whether the replica has reached the last.
func (r *replica) apply(records ...record) bool {
	if len(records) == 0 {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.state.Load()
	next := *last
	var messages [][]byte
	for _, rec := range records {
		if rec.version != next.head.version+1 || rec.parent != next.head.stamp {
			continue
		}
		if next.cache == last.cache {
			next.cache = last.cache.fork()
		}
		for _, ch := range rec.changes {
			next.cache.apply(ch)
		}
		next.head.next = &link{header: rec.header, changes: rec.changes}
		next.head = next.head.next
		if rec.writer != r.self && len(rec.message) > 0 && r.follower != nil {
			messages = append(messages, rec.message)
		}
	}
	if next.head != last.head {
		next.cache.shrink(r.cacheBytes)
		r.state.Store(&next)
	}
	for _, message := range messages {
		r.follower.Heard(message)
	}
	return next.head.version >= records[len(records)-1].version
}

// fetch reads the start of a range for a transaction that began at a state. It returns that state with the page in its cache.
//
// The database gives the rows of some later version. They are those of the transaction's too, up to the first key
// that has changed since. If that is the very first key, the transaction must start again.
func (r *replica) fetch(c *conn, at *state, span kv.Range, size pageSize) (page, *state, error) {
	results, err := r.catchUp(c, size.query(span))
	if err != nil {
		return page{}, nil, err
	}
	r.lastMiss.Store(new(time.Now()))
	p := size.pageOf(span, results[0])

	r.mu.Lock()
	defer r.mu.Unlock()
	latest := r.state.Load()
	reached := at.head
	for lag := 0; reached.next != nil && lag < maxLag; lag++ {
		reached = reached.next
		for _, ch := range reached.changes {
			p.stopBefore(ch.Key)
		}
	}
	if reached != latest.head || p.empty() {
		return page{}, nil, kv.ErrRetry
	}
	if size.rows > maxCachedRows {
		return p, at, nil
	}
	filled := r.withPage(latest, p)
	r.state.Store(filled)
	if at.head == latest.head {
		return p, filled, nil
	}
	return p, r.withPage(at, p), nil
}

func (r *replica) withPage(s *state, p page) *state {
	filled := s.cache.fork()
	filled.fill(p)
	filled.shrink(r.cacheBytes)
	return &state{head: s.head, cache: filled}
}

func (r *replica) follow(f kv.Follower) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.follower = f
}
