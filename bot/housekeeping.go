package bot

import (
	"context"
	"errors"
	"time"

	"roost/store"
)

const (
	// receiptLife outlasts every platform's redelivery and catch-up, so that repeats are recognised.
	receiptLife = 14 * 24 * time.Hour
	pruneBatch  = 500
)

func (g *Gateway) keepHouse(ctx context.Context) {
	for wait := time.Minute; pause(ctx, wait); wait = time.Hour {
		if err := g.prune(ctx, time.Now()); err != nil {
			g.log.Error("could not prune the store", "error", err)
		}
	}
}

// prune works in small transactions, so that no message waits for it.
func (g *Gateway) prune(ctx context.Context, now time.Time) (err error) {
	for pruned := pruneBatch; pruned == pruneBatch && err == nil && ctx.Err() == nil; {
		pruned, err = store.Write(g.store, func(tx *store.Tx) (int, error) { return tx.PruneReceipts(now.Add(-receiptLife), pruneBatch) })
	}
	return errors.Join(err, g.store.Update(func(tx *store.Tx) error {
		return errors.Join(tx.PruneNotices(now), tx.PruneChatter(now.Add(-receiptLife)))
	}))
}
