package bot

import "roost/store"

// Snapshot is the store as it is now. The caller closes it.
func (g *Gateway) Snapshot() (store.Snapshot, error) { return g.store.Snapshot() }
