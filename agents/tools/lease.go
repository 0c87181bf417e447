package tools

import (
	"fmt"
	"maps"

	"roost/store"
)

// lease is a teammate's hold on a file that it has written. It lasts until that turn ends.
type lease struct {
	item   store.Item
	member store.MemberName
}

// hold gives the caller the lease on a file, so that teammates cannot write over each other. w.mu must be held.
func (w *writers) hold(c *Caller, path string) error {
	// The lead takes none: its turn lasts as long as the team.
	if err := w.free(c, path); err != nil || c.Team == nil || c.Leads() {
		return err
	}
	if w.leases == nil {
		w.leases = map[string]lease{}
	}
	w.leases[path] = lease{store.Item{ID: c.Item.ID, Session: c.Item.Session}, c.Member.Name}
	return nil
}

// free drops the leases that have run out, and fails if someone else's on a file has not.
func (w *writers) free(c *Caller, path string) error {
	if len(w.leases) == 0 {
		return nil
	}
	err := c.Store.View(func(tx *store.Tx) error {
		maps.DeleteFunc(w.leases, func(_ string, l lease) bool { return !tx.Pending(l.item) })
		return nil
	})
	if held, leased := w.leases[path]; leased && c.Team != nil && held.item.Session != c.Item.Session {
		return fmt.Errorf("%s is being written by %s until its turn ends: use another file, or tell it what to change", path, held.member)
	}
	return err
}
