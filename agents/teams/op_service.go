package teams

import (
	"sync/atomic"

	"roost/store"
)

const defaultLimit = 50

// Operations is what an operator, or a team's outside command, can do with teams.
type Operations struct {
	desk *Service
	// operator is whose work a team does if the operator created it.
	operator store.Requester
	started  atomic.Bool
}

// NewOperations makes a Operations, whose waits fail with ErrWouldWait until Start.
func NewOperations(desk *Service, operator store.Requester) *Operations {
	return &Operations{desk: desk, operator: operator}
}

// Start says that members take their turns from now on.
func (g *Operations) Start() { g.started.Store(true) }
