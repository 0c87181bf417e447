package slack

import (
	"sync"

	"roost/channels"
)

// turns keeps each chat's posts in order while chats run side by side. The zero value is ready.
type turns struct {
	mu   sync.Mutex
	last map[channels.ChatID]chan struct{}
}

// take joins the chat's queue. The turn comes when all who joined before are done.
func (t *turns) take(chat channels.ChatID) (turn <-chan struct{}, done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last == nil {
		t.last = map[channels.ChatID]chan struct{}{}
	}
	turn, queued := t.last[chat]
	if !queued {
		turn = noWait()
	}
	mine := make(chan struct{})
	t.last[chat] = mine
	return turn, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		close(mine)
		if t.last[chat] == mine {
			delete(t.last, chat)
		}
	}
}

// noWait is a wait that is already over.
func noWait() <-chan struct{} {
	over := make(chan struct{})
	close(over)
	return over
}
