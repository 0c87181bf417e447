package admin

import (
	"context"

	"roost/bot/admin/approvals"
	"roost/store"
)

// Approvals is the tool calls that wait for an owner.
type Approvals struct{ Store *store.Store }

// List returns the calls that wait.
func (a Approvals) List(context.Context, None) ([]store.Ask, error) {
	return store.Read(a.Store, func(tx *store.Tx) ([]store.Ask, error) { return tx.Approvals(tx.Now()) })
}

// Decide answers a request, which resumes its turn.
func (a Approvals) Decide(_ context.Context, verdict approvals.Verdict) (store.Ask, error) {
	return store.Write(a.Store, verdict.Apply)
}
