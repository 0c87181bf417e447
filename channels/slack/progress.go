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

// progress decides the cursors, which are of two kinds:
//
//	CHAT        all that was written in the chat up to this ts is stored, threads included
//	CHAT/PARENT the thread was last active at this ts
//
// Its methods return the changes, for storing along with the messages. If that
// fails, the progress is ahead of the store and must be dropped.
type progress struct {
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

// newProgress starts with a gap in every known chat, as nobody was listening.
func newProgress(cursors channels.Cursors) *progress {
	pr := &progress{chats: recency{}, threads: recency{}, gaps: map[channels.ChatID]*gap{}}
	for key, ts := range cursors {
		if strings.Contains(key, "/") {
			pr.threads[key] = timestamp(ts)
		} else {
			pr.chats[key] = timestamp(ts)
			pr.openGap(channels.ChatID(key), timestamp(ts))
		}
	}
	return pr
}

func (pr *progress) openGap(chat channels.ChatID, since timestamp) *gap {
	pr.gaps[chat] = &gap{chat: chat, since: since, tried: make(chan struct{})}
	return pr.gaps[chat]
}

// gapIn is nil for a chat that is up to date.
func (pr *progress) gapIn(chat channels.ChatID) *gap {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	return pr.gaps[chat]
}

// openGaps puts the most recently active chat first.
func (pr *progress) openGaps() []*gap {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	return slices.SortedFunc(maps.Values(pr.gaps), func(a, b *gap) int { return b.since.compare(a.since) })
}

// threadsIn returns the parents of the chat's recently active threads.
func (pr *progress) threadsIn(chat channels.ChatID) (parents []timestamp) {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	for key := range pr.threads {
		if parent, ok := strings.CutPrefix(key, string(chat)+"/"); ok {
			parents = append(parents, timestamp(parent))
		}
	}
	return parents
}

// heard records a post that arrived live.
func (pr *progress) heard(p post) channels.Cursors {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	changes := pr.noteThreads(p)
	if pr.gaps[p.Chat] == nil {
		pr.chats.advance(string(p.Chat), p.TS, changes)
	}
	return pr.prune(changes)
}

// missed records a post that arrived live and was not stored, and returns the gap that holds it.
func (pr *progress) missed(p post) (*gap, channels.Cursors) {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	changes := pr.noteThreads(p)
	key := string(p.Chat)
	if mark, known := pr.chats[key]; !known || !p.TS.after(mark) {
		pr.chats[key] = p.TS.justBefore()
		changes[key] = string(pr.chats[key])
	}
	return pr.openGap(p.Chat, pr.chats[key]), changes
}

// filled records that the gap has been read as far as upTo, and held these posts.
func (pr *progress) filled(g *gap, upTo timestamp, posts []post) channels.Cursors {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	changes := pr.noteThreads(posts...)
	if pr.gaps[g.chat] == g {
		pr.chats.advance(string(g.chat), upTo, changes)
	}
	return pr.prune(changes)
}

// closeGap lets live posts move the chat's mark again, once the gap's posts are stored.
func (pr *progress) closeGap(g *gap) {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	if pr.gaps[g.chat] == g {
		delete(pr.gaps, g.chat)
	}
}

// forget drops a chat that the bot can no longer see.
func (pr *progress) forget(chat channels.ChatID) channels.Cursors {
	pr.mu.Lock()
	defer pr.mu.Unlock()
	delete(pr.chats, string(chat))
	return channels.Cursors{string(chat): ""}
}

func (pr *progress) noteThreads(posts ...post) channels.Cursors {
	changes := channels.Cursors{}
	for _, p := range posts {
		if p.isReply() {
			pr.threads.advance(string(p.Chat)+"/"+string(p.Thread), p.TS, changes)
		}
	}
	return changes
}

func (pr *progress) prune(changes channels.Cursors) channels.Cursors {
	pr.chats.prune(maxChats, ago(chatMemory), changes)
	pr.threads.prune(maxThreads, ago(threadMemory), changes)
	return changes
}

// recency is the cursors of one kind.
type recency map[string]timestamp

func (r recency) advance(key string, to timestamp, changes channels.Cursors) {
	if to.after(r[key]) {
		r[key] = to
		changes[key] = string(to)
	}
}

// prune keeps at most limit marks, all newer than cutoff.
func (r recency) prune(limit int, cutoff timestamp, changes channels.Cursors) {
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
