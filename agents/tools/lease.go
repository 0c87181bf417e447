package tools

import (
	"roost/internal/invalid"
	"roost/store"
)

// takeLease keeps teammates from writing over each other: a member that writes a file holds it until
// its turn ends. The lease is in the store, because the turn goes on after a restart.
func takeLease(c *Caller, path string) error {
	if c.Team == nil {
		return nil
	}
	wanted := store.Lease{Session: c.Item.Session, Item: c.Item.ID, Member: c.Member.Name}
	return c.Store.Update(func(tx *store.Tx) error {
		lease, held, err := tx.Lease(path)
		if err != nil {
			return err
		}
		if held && lease.Session != wanted.Session {
			return invalid.Errorf("%s is being written by %s until its turn ends: use another file, or tell it what to change", path, lease.Member)
		}
		// The lead takes no lease, since its turn lasts as long as the team.
		if c.Leads() || lease == wanted {
			return nil
		}
		return tx.PutLease(path, wanted)
	})
}
