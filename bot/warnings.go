package bot

import (
	"context"
	"time"

	"roost/store"
)

// warner gives a warning to both the log and the owners.
type warner struct{ *Gateway }

func (w warner) Warn(tx *store.Tx, text string) error {
	tx.AfterCommit(func() { w.log.Error(text) })
	return w.alerts.TellOwners(tx, "⚠️ "+text)
}

// Damage is the first damage that the gateway has met in its store, or nil.
func (g *Gateway) Damage() error { return g.store.Damage() }

// reportDamage waits until damage is met in the store, and tells the log and the owners.
func (g *Gateway) reportDamage(ctx context.Context) {
	select {
	case <-g.store.Damaged():
	case <-ctx.Done():
		return
	}
	g.log.Error("some messages may go unanswered", "error", g.store.Damage())
	err := g.store.Update(func(tx *store.Tx) error {
		first, err := tx.FirstNotice("damaged store", tx.Now(), time.Hour)
		if err != nil || !first {
			return err
		}
		return g.alerts.TellOwners(tx, "⚠️ The store is damaged, so some messages may go unanswered. "+
			"Stop the gateway, and run `roost salvage` or `roost restore --force BACKUP`.")
	})
	if err != nil {
		g.log.Error("could not alert the owners", "error", err)
	}
}
