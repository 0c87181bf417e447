// Package compare runs one task in several ways of working, and grades the answers.
package compare

import (
	"log/slog"

	"roost/agents/delegation"
	"roost/bot/access"
	"roost/bot/local"
	"roost/store"
)

// Service runs trials.
type Service struct {
	Store   *store.Store
	Current *access.Current
	Local   *local.Service
	Tasks   *delegation.Service
	Log     *slog.Logger
}
