package admin

import (
	"context"
	"slices"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Grants is the sites and tools to which people have let agents send without asking.
type Grants struct{ Store *store.Store }

// GrantQuery picks grants.
type GrantQuery struct {
	// Agent may be left out, for all agents' grants.
	Agent config.AgentID `json:"agent,omitempty"`
}

// List returns the grants that were given in answer to a question. Those of the config are not among them.
func (g Grants) List(_ context.Context, q GrantQuery) ([]store.Grant, error) {
	return store.Read(g.Store, func(tx *store.Tx) ([]store.Grant, error) { return tx.Grants(q.Agent) })
}

// Revoke takes a grant back, from the next call on.
func (g Grants) Revoke(_ context.Context, ref Ref) (store.Grant, error) {
	return store.Write(g.Store, func(tx *store.Tx) (store.Grant, error) {
		all, err := tx.Grants("")
		if err != nil {
			return store.Grant{}, err
		}
		i := slices.IndexFunc(all, func(grant store.Grant) bool { return grant.ID == ref.ID })
		if i < 0 {
			return store.Grant{}, invalid.Errorf("there is no grant %d", ref.ID)
		}
		return all[i], tx.RevokeGrant(all[i])
	})
}
