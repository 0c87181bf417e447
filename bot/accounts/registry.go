// Package accounts keeps the bots connected, knows their health, and paces what is sent through them.
package accounts

import (
	"log/slog"
	"maps"
	"slices"
	"sync"

	"roost/channels"
	"roost/config"
	"roost/store"
)

// Intake is where the accounts report.
type Intake interface {
	// Accept stores messages and cursors. The platform is acknowledged only after it returns nil.
	Accept(channels.Account, []channels.Message, channels.Cursors) error
}

// Alerts tell the owners when trouble with a subject starts and ends.
type Alerts interface {
	Raise(tx *store.Tx, subject, text string) error
	Clear(tx *store.Tx, subject, text string) error
}

// Listener is what an account needs while it is connected.
type Listener struct {
	Intake Intake
	Alerts Alerts
	// Menu is registered with the platforms that list commands.
	Menu []channels.Command
}

// Registry holds the accounts of the config in force. Each has a goroutine while it listens.
type Registry struct {
	store      *store.Store
	newChannel func(config.Connection) channels.Channel
	// local is the endpoint of every account at the terminal, of which the config knows nothing.
	local     *Endpoint
	log       *slog.Logger
	recovered store.Signal

	mu       sync.RWMutex
	accounts map[channels.Account]*account
	closed   bool
}

// NewRegistry makes a Registry that has only the terminal.
func NewRegistry(s *store.Store, terminal channels.Channel, newChannel func(config.Connection) channels.Channel, log *slog.Logger) *Registry {
	return &Registry{store: s, newChannel: newChannel, local: NewEndpoint(terminal, terminal.Pace(), false), log: log}
}

// Configure makes the accounts match a config. Those whose connection is unchanged stay connected.
func (r *Registry) Configure(c *config.Config) {
	next := map[channels.Account]*account{}
	for _, wanted := range c.Accounts() {
		if !wanted.Enabled {
			continue
		}
		a := r.find(wanted.Account)
		if a == nil || a.connection != wanted.Connection {
			a = newAccount(r, wanted.Connection)
		}
		next[wanted.Account] = a
	}
	r.mu.Lock()
	last := r.accounts
	r.accounts = next
	r.mu.Unlock()

	var dropped []*account
	for id, a := range last {
		if next[id] != a {
			dropped = append(dropped, a)
		}
	}
	disconnect(dropped)
}

// Listen connects the accounts that are not yet listening.
func (r *Registry) Listen(listener Listener) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.closed {
		return
	}
	for _, a := range r.accounts {
		a.listen(listener)
	}
}

// StopListening disconnects all accounts for good. They can still send.
func (r *Registry) StopListening() {
	r.mu.Lock()
	r.closed = true
	all := slices.Collect(maps.Values(r.accounts))
	r.mu.Unlock()
	disconnect(all)
}

// disconnect cancels all before it waits for any, since each may take a second.
func disconnect(accounts []*account) {
	for _, a := range accounts {
		a.cancel()
	}
	for _, a := range accounts {
		a.goroutines.Wait()
	}
}

func (r *Registry) find(id channels.Account) *account {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.accounts[id]
}

// Endpoint returns the way to send through an account, if it is configured and enabled.
func (r *Registry) Endpoint(id channels.Account) (*Endpoint, bool) {
	if id.Traits().Local {
		return r.local, true
	}
	a := r.find(id)
	if a == nil {
		return nil, false
	}
	return a.endpoint, true
}

// Health reports how an account is doing, if this gateway has connected it.
func (r *Registry) Health(id channels.Account) (Health, bool) {
	a := r.find(id)
	if a == nil {
		return Health{}, false
	}
	return a.currentHealth(), true
}

// Working reports that an account has no known trouble.
func (r *Registry) Working(id channels.Account) bool {
	health, known := r.Health(id)
	return known && health.Problem == ""
}

// Deaf reports that an account is known not to receive. One that is connecting for the first time is not.
func (r *Registry) Deaf() bool {
	r.mu.RLock()
	ids := slices.Collect(maps.Keys(r.accounts))
	r.mu.RUnlock()
	return slices.ContainsFunc(ids, func(id channels.Account) bool { return !r.Working(id) })
}

// Recovered returns a channel that is closed when any account next begins to receive.
func (r *Registry) Recovered() <-chan struct{} { return r.recovered.Next() }
