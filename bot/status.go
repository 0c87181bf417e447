package bot

import (
	"context"
	"time"

	"roost/store"
)

// Status is the gateway at a glance.
type Status struct {
	Running bool      `json:"running"`
	Since   time.Time `json:"since,omitzero"`
	// ConfigProblem is why the config file is not the config in force.
	ConfigProblem string   `json:"configProblem,omitempty"`
	Accounts      []Health `json:"accounts"`
	Turns         int      `json:"turnsRunning"`
	TurnsWaiting  int      `json:"turnsWaiting"`
	store.Backlog
}

// Status reports on the accounts and the queues.
func (g *Gateway) Status(context.Context, None) (Status, error) {
	settings := g.settings.Load()
	status := Status{Running: g.mode == Serving, ConfigProblem: settings.rejected, Accounts: []Health{}}
	if status.Running {
		status.Since = g.opened
	}
	for _, configured := range settings.Accounts() {
		health := Health{Account: configured.Account, Problem: "no gateway is running"}
		if account := g.accounts.find(configured.Account); account != nil {
			health = account.update(func(*Health) {})
		} else if !configured.Enabled {
			continue
		}
		status.Accounts = append(status.Accounts, health)
	}
	status.Turns, status.TurnsWaiting = g.lanes.busy()
	err := g.store.View(func(tx *store.Tx) error { status.Backlog = tx.Backlog(); return nil })
	return status, err
}
