// Package doctor tries what a config relies on, and says how to fix what fails.
package doctor

import (
	"roost/agents/tools/mcp"
	"roost/bot/access"
	"roost/bot/accounts"
	"roost/bot/cluster"
	"roost/store"
)

// Service runs the checks.
type Service struct {
	Store    *store.Store
	Current  *access.Current
	Accounts *accounts.Registry
	MCP      *mcp.Hub
	// Node is nil unless the store is shared.
	Node *cluster.Node
}
