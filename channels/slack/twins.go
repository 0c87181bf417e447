package slack

import (
	"context"
	"sync"
	"time"

	"roost/channels"
)

const (
	// twinPatience is how long an app_mention waits for its message event.
	twinPatience = patience / 2
	// twinMemory is how long one of the two events is kept for the other.
	twinMemory = 10 * time.Second
)

// twins pairs the two events of a mention. They come in either order and only the first
// is stored, but the app_mention may lack the message's files. The zero value is ready.
type twins struct {
	mu      sync.Mutex
	pending map[postID]chan post
}

type postID struct {
	chat channels.ChatID
	ts   timestamp
}

// offer hands over the post of a message event.
func (t *twins) offer(p post) {
	select {
	case t.slot(p) <- p:
	default: // a retry
	}
}

// await gives the channel on which an app_mention's message event arrives.
func (t *twins) await(mention post) <-chan post { return t.slot(mention) }

func (t *twins) slot(p post) chan post {
	t.mu.Lock()
	defer t.mu.Unlock()
	id := postID{p.Chat, p.TS}
	if slot, found := t.pending[id]; found {
		return slot
	}
	if t.pending == nil {
		t.pending = map[postID]chan post{}
	}
	slot := make(chan post, 1)
	t.pending[id] = slot
	time.AfterFunc(twinMemory, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.pending, id)
	})
	return slot
}

// fullCopy gives an app_mention's post as its twin has it, or else as history does.
// An app that has neither is left with the mention itself.
func (b *Bot) fullCopy(ctx context.Context, mention post, twin <-chan post) post {
	select {
	case p := <-twin:
		return p
	case <-time.After(twinPatience):
	}
	page, _, err := b.page(ctx, archive{chat: mention.Chat, thread: mention.parent(), oldest: mention.TS.justBefore()}, "")
	if err != nil {
		return mention
	}
	for _, p := range page {
		if p.TS == mention.TS {
			return p
		}
	}
	return mention
}
