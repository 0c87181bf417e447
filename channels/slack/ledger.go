package slack

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"roost/channels"
)

// Catch-up covers the chats and the threads that were most recently active.
const (
	maxChats     = 200
	chatMemory   = 30 * 24 * time.Hour
	maxThreads   = 50
	threadMemory = 7 * 24 * time.Hour
)

// ledger decides the marks, which are of two kinds:
//
//	CHAT        all that was written in the chat up to this ts is stored, threads included
//	CHAT/PARENT the thread was last active at this ts
//
// Its methods return the changes, for storing along with the messages. If that
// fails, the ledger is ahead of the store and must be dropped.
type ledger struct {
	mu      sync.Mutex
	chats   recency
	threads recency
	// gaps holds the chats whose mark must stay until their history has been read.
	gaps map[channels.ChatID]*gap
}

// gap is the stretch of one chat from since to the present.
type gap struct {
	chat  channels.ChatID
	since timestamp
	begin sync.Once
	tried chan struct{} // closed after the first attempt to read it
}

// newLedger starts with a gap in every known chat, as nobody was listening.
func newLedger(marks channels.Marks) *ledger {
	l := &ledger{chats: recency{}, threads: recency{}, gaps: map[channels.ChatID]*gap{}}
	for key, ts := range marks {
		if strings.Contains(key, "/") {
			l.threads[key] = timestamp(ts)
		} else {
			l.chats[key] = timestamp(ts)
			l.openGap(channels.ChatID(key), timestamp(ts))
		}
	}
	return l
}

func (l *ledger) openGap(chat channels.ChatID, since timestamp) *gap {
	l.gaps[chat] = &gap{chat: chat, since: since, tried: make(chan struct{})}
	return l.gaps[chat]
}

// gapIn is nil for a chat that is up to date.
func (l *ledger) gapIn(chat channels.ChatID) *gap {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.gaps[chat]
}

// openGaps puts the most recently active chat first.
func (l *ledger) openGaps() []*gap {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(maps.Values(l.gaps), func(a, b *gap) int { return b.since.compare(a.since) })
}

// threadsIn returns the parents of the chat's recently active threads.
func (l *ledger) threadsIn(chat channels.ChatID) (parents []timestamp) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for key := range l.threads {
		if parent, ok := strings.CutPrefix(key, string(chat)+"/"); ok {
			parents = append(parents, timestamp(parent))
		}
	}
	return parents
}

// heard records a post that arrived live.
func (l *ledger) heard(p post) channels.Marks {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes := l.noteThreads(p)
	if l.gaps[p.Chat] == nil {
		l.chats.advance(string(p.Chat), p.TS, changes)
	}
	return l.prune(changes)
}

// missed records a post that arrived live and was not stored, and returns the gap that holds it.
func (l *ledger) missed(p post) (*gap, channels.Marks) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes, key := l.noteThreads(p), string(p.Chat)
	if mark, known := l.chats[key]; !known || !p.TS.after(mark) {
		l.chats[key] = p.TS.justBefore()
		changes[key] = string(l.chats[key])
	}
	return l.openGap(p.Chat, l.chats[key]), changes
}

// filled records that the gap has been read as far as upTo, and held these posts.
func (l *ledger) filled(g *gap, upTo timestamp, posts []post) channels.Marks {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes := l.noteThreads(posts...)
	if l.gaps[g.chat] == g {
		l.chats.advance(string(g.chat), upTo, changes)
	}
	return l.prune(changes)
}

// closeGap lets live posts move the chat's mark again, once the gap's posts are stored.
func (l *ledger) closeGap(g *gap) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.gaps[g.chat] == g {
		delete(l.gaps, g.chat)
	}
}

// forget drops a chat that the bot can no longer see.
func (l *ledger) forget(chat channels.ChatID) channels.Marks {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.chats, string(chat))
	return channels.Marks{string(chat): ""}
}

func (l *ledger) noteThreads(posts ...post) channels.Marks {
	changes := channels.Marks{}
	for _, p := range posts {
		if p.isReply() {
			l.threads.advance(string(p.Chat)+"/"+string(p.Thread), p.TS, changes)
		}
	}
	return changes
}

func (l *ledger) prune(changes channels.Marks) channels.Marks {
	l.chats.prune(maxChats, ago(chatMemory), changes)
	l.threads.prune(maxThreads, ago(threadMemory), changes)
	return changes
}

// recency is the marks of one kind.
type recency map[string]timestamp

func (r recency) advance(key string, to timestamp, changes channels.Marks) {
	if to.after(r[key]) {
		r[key], changes[key] = to, string(to)
	}
}

// prune keeps at most limit marks, all newer than cutoff.
func (r recency) prune(limit int, cutoff timestamp, changes channels.Marks) {
	for len(r) > 0 {
		var oldest string
		for key, ts := range r {
			if oldest == "" || r[oldest].after(ts) {
				oldest = key
			}
		}
		if len(r) <= limit && r[oldest].after(cutoff) {
			return
		}
		delete(r, oldest)
		changes[oldest] = ""
	}
}
