package admin

import (
	"context"
	"time"

	"roost/bot/accounts"
	"roost/store"
)

// Status is the gateway at a glance.
type Status struct {
	Running bool      `json:"running"`
	Since   time.Time `json:"since,omitzero"`
	// ConfigProblem is why the config file is not the config in force.
	ConfigProblem string            `json:"configProblem,omitempty"`
	Accounts      []accounts.Health `json:"accounts"`
	Turns         int               `json:"turnsRunning"`
	TurnsWaiting  int               `json:"turnsWaiting"`
	store.Backlog
	// Incidents are the troubles that the owners were told of, and that have not passed.
	Incidents  []store.Incident `json:"incidents"`
	StoreBytes int64            `json:"storeBytes"`
}

// Status reports on the accounts and the queues.
func (g *Service) Status(context.Context, None) (Status, error) {
	settings := g.Current.Policy()
	status := Status{Running: g.Activity.Serving(), ConfigProblem: settings.Rejected, Accounts: []accounts.Health{}}
	if status.Running {
		status.Since = g.Activity.Since()
	}
	for _, configured := range settings.Accounts() {
		health := accounts.Health{Account: configured.Account, Problem: "no gateway is running"}
		if current, connected := g.Accounts.Health(configured.Account); connected {
			health = current
		} else if !configured.Enabled {
			continue
		}
		status.Accounts = append(status.Accounts, health)
	}
	status.Turns, status.TurnsWaiting = g.Lanes.Busy()
	err := g.Store.View(func(tx *store.Tx) (err error) {
		status.Backlog, status.StoreBytes = tx.Backlog(), tx.Size()
		status.Incidents, err = tx.Incidents()
		return err
	})
	return status, err
}
