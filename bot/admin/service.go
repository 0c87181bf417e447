// Package admin is the operator's reports and config edits. It holds no state.
package admin

import (
	"time"

	"roost/agents"
	"roost/agents/delegation"
	"roost/agents/teams"
	"roost/agents/tools/mcp"
	"roost/bot/access"
	"roost/bot/accounts"
	"roost/bot/jobs"
	"roost/bot/lanes"
	"roost/config"
	"roost/store"
)

// None is the argument of an operation that takes none.
type None = struct{}

// Ref names a stored thing by its id.
type Ref struct {
	ID store.Seq `json:"id"`
}

// Activity is how much of the gateway runs.
type Activity interface {
	// Idle reports that no turn runs, so nothing in the store will change by itself.
	Idle() bool
	// Serving reports that the bots are connected and jobs run.
	Serving() bool
	// Since is when the gateway was opened.
	Since() time.Time
}

// Service carries out the operations.
type Service struct {
	Store    *store.Store
	Current  *access.Current
	Activity Activity
	// EditConfig changes the config file and puts it in force.
	EditConfig  func(func(*config.Document) error) error
	Runner      *agents.Runner
	MCP         *mcp.Hub
	Lanes       *lanes.Pool
	Accounts    *accounts.Registry
	Tasks       *delegation.Service
	TeamService *teams.Service
	Teams       *teams.Operations
	Jobs        *jobs.Service
}
