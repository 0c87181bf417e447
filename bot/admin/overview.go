package admin

import (
	"context"
	"errors"
	"time"

	"roost/store"
)

// Overview is Status, with what waits for an owner and what has happened lately.
type Overview struct {
	Status
	Agents    int             `json:"agents"`
	Today     store.Usage     `json:"today"`
	Approvals []store.Ask     `json:"approvals"`
	Pairings  []store.Pairing `json:"pairings"`
	// Failures are the latest requests that ended badly, and Aside the latest of what was given up on.
	Failures []Request       `json:"failures"`
	Aside    []Aside         `json:"aside"`
	Messages []store.Receipt `json:"messages"`
}

// Overview gathers the console's first page.
func (g *Service) Overview(ctx context.Context, _ None) (Overview, error) {
	const few, several = 5, 10
	status, err := g.Status(ctx, None{})
	if err != nil {
		return Overview{}, err
	}
	c, now := g.Current.Config(), time.Now()
	o := Overview{Status: status, Agents: len(c.Agents.Entries)}
	err = g.Store.View(func(tx *store.Tx) error {
		var errs [6]error
		o.Approvals, errs[0] = tx.Approvals(now)
		o.Pairings, errs[1] = tx.PairingRequests(now)
		o.Aside, errs[2] = listAside(tx, few)
		o.Messages, errs[3] = tx.Receipts(store.ReceiptFilter{}, several)
		o.Failures, _, errs[4] = listRequests(tx, store.RequestFilter{Troubled: true}, few)
		var today store.Breakdown
		today, errs[5] = tx.SumLedger(store.LedgerQuery{Since: store.DayOf(now, c.Gateway.Timezone)})
		for _, sum := range today.Sums {
			o.Today.Add(sum.Usage)
		}
		return errors.Join(errs[:]...)
	})
	return o, err
}
