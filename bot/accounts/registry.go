// Package accounts keeps the bots connected, knows their health, and paces what is sent through them.
package accounts

import (
	"cmp"
	"context"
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
	// Declines returns why an account should not follow an invitation, or "" if it should.
	Declines(account channels.Account, invitation channels.Message) (reason string, err error)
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
	newChannel func(config.Connection, *store.Store) channels.Channel
	// local is the endpoint of every account at the terminal, of which the config knows nothing.
	local     *Endpoint
	log       *slog.Logger
	recovered store.Signal

	mu       sync.RWMutex
	accounts map[channels.Account]*account
	// elsewhere is the health of the accounts that other nodes have connected.
	elsewhere []Health
}

// NewRegistry makes a Registry that has only the terminal.
func NewRegistry(s *store.Store, terminal channels.Channel, newChannel func(config.Connection, *store.Store) channels.Channel, log *slog.Logger) *Registry {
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

// Listen connects those accounts that picks accepts, and that are not yet listening. They disconnect when ctx ends.
// Calls of Configure, Listen and StopListening must not overlap.
func (r *Registry) Listen(ctx context.Context, listener Listener, picks func(channels.Account) bool) {
	for _, a := range r.all() {
		if picks(a.connection.Account) {
			a.listen(ctx, listener)
		}
	}
}

func (r *Registry) all() []*account {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Collect(maps.Values(r.accounts))
}

// StopListening disconnects all accounts. They can still send.
func (r *Registry) StopListening() { disconnect(r.all()) }

// disconnect cancels all before it waits for any, since each may take a second.
func disconnect(accounts []*account) {
	for _, a := range accounts {
		a.cancel()
	}
	for _, a := range accounts {
		a.goroutines.Wait()
		a.update(func() { a.listening = false })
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

// Health reports how an account is doing, on whichever node. It knows only the accounts of a gateway that serves.
func (r *Registry) Health(id channels.Account) (Health, bool) {
	a := r.find(id)
	if a == nil {
		return Health{}, false
	}
	if health, listening := a.currentHealth(); listening {
		return health, true
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	if i := slices.IndexFunc(r.elsewhere, func(h Health) bool { return h.Account == id }); i >= 0 {
		return r.elsewhere[i], true
	}
	return Health{Account: id}, true
}

// Listening lists the health of the accounts that this process has connected, by name.
func (r *Registry) Listening() []Health {
	var healths []Health
	for _, a := range r.all() {
		if health, listening := a.currentHealth(); listening {
			healths = append(healths, health)
		}
	}
	slices.SortFunc(healths, func(a, b Health) int { return cmp.Compare(a.String(), b.String()) })
	return healths
}

// HearOf takes in the health of the accounts that other nodes have connected.
func (r *Registry) HearOf(elsewhere []Health) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.elsewhere, elsewhere) {
		r.elsewhere = elsewhere
		r.store.Changed.Raise()
	}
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
