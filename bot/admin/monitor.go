package admin

import (
	"context"
	"slices"
	"time"

	"roost/bot/access"
	"roost/bot/accounts"
	"roost/bot/cluster"
	"roost/bot/delivery"
	"roost/bot/lanes"
	"roost/config"
	"roost/store"
)

// Monitor is the gateway's health and backlog.
type Monitor struct {
	Store    *store.Store
	Current  *access.Current
	Activity Activity
	Accounts *accounts.Registry
	Lanes    *lanes.Pool
	Delivery *delivery.Dispatcher
	// Node is nil unless the store is shared.
	Node *cluster.Node
}

// Status is the gateway at a glance.
type Status struct {
	Running bool      `json:"running"`
	Since   time.Time `json:"since,omitzero"`
	// ConfigProblem is why the config file is not the config in force.
	ConfigProblem string            `json:"configProblem,omitempty"`
	Accounts      []accounts.Health `json:"accounts"`
	Turns         int               `json:"turnsRunning"`
	TurnsWaiting  int               `json:"turnsWaiting"`
	// TurnsDelayed wait for a model that does not answer.
	TurnsDelayed int `json:"turnsDelayed"`
	// ModelOutages and Retries are what has failed and is being tried again.
	ModelOutages []ModelOutage    `json:"modelOutages,omitempty"`
	Retries      []delivery.Retry `json:"retries,omitempty"`
	store.Backlog
	// Incidents are the troubles that the owners were told of, and that have not passed.
	Incidents  []store.Incident `json:"incidents"`
	StoreBytes int64            `json:"storeBytes"`
	// Nodes are the processes that share a store in PostgreSQL. The figures above are their sums.
	Nodes []cluster.Member `json:"nodes,omitempty"`
}

// ModelOutage is a model for which turns wait.
type ModelOutage struct {
	Model config.ModelRef `json:"model"`
	// Trouble is what is wrong with it, such as "is out of credit".
	Trouble string    `json:"trouble"`
	Since   time.Time `json:"since"`
	Turns   int       `json:"turns"`
}

func outagesOf(delays []store.Delay) []ModelOutage {
	slices.SortFunc(delays, func(a, b store.Delay) int { return a.Since.Compare(b.Since) })
	var outages []ModelOutage
	for _, delay := range delays {
		i := slices.IndexFunc(outages, func(o ModelOutage) bool { return o.Model == delay.Model })
		if i < 0 {
			i = len(outages)
			outages = append(outages, ModelOutage{Model: delay.Model, Trouble: delay.Trouble, Since: delay.Since})
		}
		outages[i].Turns++
	}
	return outages
}

// Status reports on the accounts and the queues.
func (m Monitor) Status(context.Context, None) (Status, error) {
	policy := m.Current.Policy()
	status := Status{ConfigProblem: policy.Rejected, Accounts: []accounts.Health{}}
	bots, err := m.survey(&status)
	if err != nil {
		return Status{}, err
	}
	for _, configured := range policy.Accounts() {
		health := accounts.Health{Account: configured.Account}
		if i := slices.IndexFunc(bots, func(h accounts.Health) bool { return h.Account == configured.Account }); i >= 0 {
			health = bots[i]
		} else if !configured.Enabled {
			continue
		} else if !status.Running {
			health.Problem = "no gateway is running"
		}
		status.Accounts = append(status.Accounts, health)
	}
	if status.StoreBytes, err = m.Store.Size(); err != nil {
		return Status{}, err
	}
	err = m.Store.View(func(tx *store.Tx) (err error) {
		status.Backlog = tx.Backlog()
		status.Retries = delivery.StillQueued(tx, status.Retries)
		delays, err := tx.Delays()
		if err != nil {
			return err
		}
		status.TurnsDelayed = len(delays)
		status.ModelOutages = outagesOf(delays)
		status.Incidents, err = tx.Incidents()
		return err
	})
	if damage := m.Store.Damage(); damage != nil {
		status.Incidents = append(status.Incidents, store.Incident{Subject: "store", Text: damage.Error(), Since: m.Activity.Since()})
	}
	return status, err
}

// survey fills in what only the running processes know, and returns the health of their bots.
func (m Monitor) survey(status *Status) (bots []accounts.Health, err error) {
	if m.Node == nil {
		if status.Running = m.Activity.Serving(); status.Running {
			status.Since = m.Activity.Since()
		}
		status.Turns, status.TurnsWaiting = m.Lanes.Busy()
		status.Retries = m.Delivery.Retries()
		return m.Accounts.Listening(), nil
	}
	status.Nodes, err = m.Node.Members()
	for _, node := range status.Nodes {
		status.Turns += node.Turns
		status.TurnsWaiting += node.TurnsWaiting
		status.Retries = append(status.Retries, node.Retries...)
		if node.State == cluster.Serving && (!status.Running || node.Started.Before(status.Since)) {
			status.Running = true
			status.Since = node.Started
		}
	}
	return cluster.BotsOf(status.Nodes), err
}

// Overview is Status, with what waits for an owner and what has happened lately.
type Overview struct {
	Status
	Agents    int             `json:"agents"`
	Today     store.Usage     `json:"today"`
	Approvals []store.Ask     `json:"approvals"`
	Pairings  []store.Pairing `json:"pairings"`
	// Failures are the latest requests that ended badly.
	Failures    []Request       `json:"failures"`
	DeadLetters []DeadLetter    `json:"aside"`
	Messages    []store.Receipt `json:"messages"`
}

// Overview gathers the console's first page.
func (m Monitor) Overview(ctx context.Context, _ None) (Overview, error) {
	status, err := m.Status(ctx, None{})
	if err != nil {
		return Overview{}, err
	}
	policy := m.Current.Policy()
	return store.Read(m.Store, func(tx *store.Tx) (Overview, error) {
		overview := Overview{Status: status, Agents: len(policy.Agents.Entries)}
		err := overview.fill(tx, policy.Config)
		overview.Pairings = withoutMootRequests(policy.Router, overview.Pairings)
		return overview, err
	})
}

func (o *Overview) fill(tx *store.Tx, c *config.Config) error {
	const problemsShown, messagesShown = 5, 10
	today, err := tx.SumLedger(store.LedgerQuery{Since: store.DayOf(tx.Now(), c.Gateway.Timezone)})
	if err != nil {
		return err
	}
	for _, sum := range today.Sums {
		o.Today.Add(sum.Usage)
	}
	if o.Approvals, err = tx.Approvals(tx.Now()); err != nil {
		return err
	}
	if o.Pairings, err = tx.PairingRequests(tx.Now()); err != nil {
		return err
	}
	if o.DeadLetters, err = listDeadLetters(tx, problemsShown); err != nil {
		return err
	}
	if o.Messages, err = tx.Receipts(store.ReceiptFilter{}, messagesShown); err != nil {
		return err
	}
	failures, err := listRequests(tx, store.RequestFilter{Troubled: true}, problemsShown)
	o.Failures = failures.Requests
	return err
}
