package bot

import (
	"context"
	"slices"
	"time"

	"roost/config"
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
	// Incidents are the troubles that the owners were told of, and that have not passed.
	Incidents  []store.Incident `json:"incidents"`
	StoreBytes int64            `json:"storeBytes"`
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
			health = account.currentHealth()
		} else if !configured.Enabled {
			continue
		}
		status.Accounts = append(status.Accounts, health)
	}
	status.Turns, status.TurnsWaiting = g.lanes.busy()
	err := g.store.View(func(tx *store.Tx) (err error) {
		status.Backlog, status.StoreBytes = tx.Backlog(), tx.Size()
		status.Incidents, err = tx.Incidents()
		return err
	})
	return status, err
}

// Deaf reports that an enabled account is known not to receive. One that is still connecting for the first time is not.
func (g *Gateway) Deaf() bool {
	return slices.ContainsFunc(g.Config().Accounts(), func(a config.Account) bool {
		return g.accounts.find(a.Account) != nil && !g.accounts.working(a.Account)
	})
}
