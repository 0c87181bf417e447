// Package approvals applies an owner's answer to a tool call that waits for approval.
package approvals

import (
	"slices"
	"strings"

	"roost/internal/invalid"
	"roost/store"
)

// Verdict is an owner's answer to a request.
type Verdict struct {
	// ID may be left out when only one request waits.
	ID      store.Seq `json:"id,omitempty"`
	Approve bool      `json:"approve"`
	Reason  string    `json:"reason,omitempty"`
}

// Apply answers the request, which resumes its turn, and returns the request.
func (v Verdict) Apply(tx *store.Tx) (store.Ask, error) {
	waiting, err := tx.Approvals(tx.Now())
	if err != nil {
		return store.Ask{}, err
	}
	ask, err := pick(waiting, v.ID)
	if err != nil {
		return store.Ask{}, err
	}
	denial := strings.TrimSpace("An owner denied this call, so it was not run. " + v.Reason)
	return ask, tx.AnswerAsk(ask, v.Approve, denial, tx.Now())
}

func pick(waiting []store.Ask, id store.Seq) (store.Ask, error) {
	if id != 0 {
		i := slices.IndexFunc(waiting, func(ask store.Ask) bool { return ask.ID == id })
		if i < 0 {
			return store.Ask{}, invalid.Errorf("request %d is not waiting: it was answered, stopped or ran out of time", id)
		}
		return waiting[i], nil
	}
	if len(waiting) == 0 {
		return store.Ask{}, invalid.Errorf("nothing is waiting for approval")
	}
	if len(waiting) > 1 {
		return store.Ask{}, invalid.Errorf("%d requests are waiting, so give the number of the one you mean", len(waiting))
	}
	return waiting[0], nil
}
