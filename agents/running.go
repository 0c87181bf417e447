package agents

import (
	"slices"

	"roost/store"
)

// Running reports whether a goroutine is working on an item. Transactions use Begun instead.
func (r *Runner) Running(item store.Item) bool {
	r.inFlight.mu.Lock()
	defer r.inFlight.mu.Unlock()
	current := r.inFlight.sessions[item.Session]
	return current != nil && slices.Contains(current.items, item.ID)
}
