package admin

import (
	"context"
	"slices"

	"roost/bot/editing"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Grants is the sites and tools to which people have let agents send without asking.
type Grants struct {
	Store   *store.Store
	Editing *editing.Service
}

// GrantQuery picks grants.
type GrantQuery struct {
	// Agent may be left out, for all agents' grants.
	Agent config.AgentID `json:"agent,omitempty"`
}

// List returns the grants that were given in answer to a question. Those of the config are not among them.
func (g Grants) List(_ context.Context, q GrantQuery) ([]store.Grant, error) {
	return store.Read(g.Store, func(tx *store.Tx) ([]store.Grant, error) { return tx.Grants(q.Agent) })
}

// RevokedGrant is a grant that was taken back, with the edit by which that can be undone.
type RevokedGrant struct {
	store.Grant
	Edit *editing.Record `json:"edit,omitempty"`
}

// Revoke takes a grant back, from the next call on.
func (g Grants) Revoke(_ context.Context, ref Ref) (RevokedGrant, error) {
	var grant store.Grant
	edit, err := g.Editing.Revoke(func(tx *store.Tx) (editing.Revocation, error) {
		all, err := tx.Grants("")
		if err != nil {
			return editing.Revocation{}, err
		}
		i := slices.IndexFunc(all, func(grant store.Grant) bool { return grant.ID == ref.ID })
		if i < 0 {
			return editing.Revocation{}, invalid.Errorf("there is no grant %d", ref.ID)
		}
		grant = all[i]
		return editing.Revocation{Grants: []store.Grant{grant}}, tx.RevokeGrant(grant)
	})
	return RevokedGrant{grant, edit}, err
}
