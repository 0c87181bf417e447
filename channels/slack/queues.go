package slack

import (
	"sync"

	"roost/channels"
)

// chatQueues keeps each chat's events in order while chats run side by side. The zero value is ready.
type chatQueues struct {
	mu   sync.Mutex
	last map[channels.ChatID]chan struct{}
}

// take joins the chat's queue. The turn comes when all who joined before are done.
func (q *chatQueues) take(chat channels.ChatID) (turn <-chan struct{}, done func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.last == nil {
		q.last = map[channels.ChatID]chan struct{}{}
	}
	turn, queued := q.last[chat]
	if !queued {
		turn = noWait()
	}
	mine := make(chan struct{})
	q.last[chat] = mine
	return turn, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		close(mine)
		if q.last[chat] == mine {
			delete(q.last, chat)
		}
	}
}

// noWait is a wait that is already over.
func noWait() <-chan struct{} {
	over := make(chan struct{})
	close(over)
	return over
}
