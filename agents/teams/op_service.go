package teams

import (
	"sync/atomic"

	"roost/store"
)

const defaultLimit = 50

// Service is what an operator, or a team's outside command, can do with teams.
type Service struct {
	desk *Desk
	// operator is whose work a team does if the operator created it.
	operator store.Requester
	started  atomic.Bool
}

// NewService makes a Service, whose waits fail with ErrWouldWait until Start.
func NewService(desk *Desk, operator store.Requester) *Service {
	return &Service{desk: desk, operator: operator}
}

// Start says that members take their turns from now on.
func (g *Service) Start() { g.started.Store(true) }
