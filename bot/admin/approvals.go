package admin

import (
	"context"
	"slices"
	"strings"
	"time"

	"roost/internal/invalid"
	"roost/store"
)

// Approvals lists the calls that wait for an owner.
func (g *Service) Approvals(context.Context, None) ([]store.Ask, error) {
	return store.Read(g.Store, func(tx *store.Tx) ([]store.Ask, error) { return tx.Approvals(time.Now()) })
}

// Verdict is an owner's answer to a request.
type Verdict struct {
	// ID may be left out when only one request waits.
	ID      store.Seq `json:"id,omitempty"`
	Approve bool      `json:"approve"`
	Reason  string    `json:"reason,omitempty"`
}

// Decide answers a request, which resumes its turn.
func (g *Service) Decide(_ context.Context, v Verdict) (store.Ask, error) {
	return store.Write(g.Store, v.Apply)
}

func (v Verdict) Apply(tx *store.Tx) (store.Ask, error) {
	now := time.Now()
	asks, err := tx.Approvals(now)
	asks = slices.DeleteFunc(asks, func(a store.Ask) bool { return v.ID != 0 && a.ID != v.ID })
	switch {
	case err != nil:
		return store.Ask{}, err
	case len(asks) == 0 && v.ID != 0:
		return store.Ask{}, invalid.Errorf("request %d is not waiting: it was answered, stopped or ran out of time", v.ID)
	case len(asks) == 0:
		return store.Ask{}, invalid.Errorf("nothing is waiting for approval")
	case len(asks) > 1:
		return store.Ask{}, invalid.Errorf("%d requests are waiting, so give the number of the one you mean", len(asks))
	}
	denial := strings.TrimSpace("An owner denied this call, so it was not run. " + v.Reason)
	return asks[0], tx.AnswerAsk(asks[0], v.Approve, denial, now)
}
