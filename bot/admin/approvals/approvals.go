// Package approvals applies an answer to a tool call that waits for approval or confirmation.
package approvals

import (
	"slices"
	"strings"

	"roost/internal/invalid"
	"roost/store"
)

// Verdict is an answer to a request.
type Verdict struct {
	// ID may be left out when only one request waits.
	ID      store.Seq `json:"id,omitempty"`
	Approve bool      `json:"approve"`
	// Always also grants the call's site or tool, to the same requester in the same place.
	Always bool   `json:"always,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Apply answers the request as an owner, which resumes its turn, and returns the request.
func (v Verdict) Apply(tx *store.Tx) (store.Ask, error) {
	waiting, err := tx.Approvals(tx.Now())
	if err != nil {
		return store.Ask{}, err
	}
	return v.ApplyAmong(tx, waiting)
}

// ApplyAmong is Apply for someone who may answer only some of the requests.
func (v Verdict) ApplyAmong(tx *store.Tx, waiting []store.Ask) (store.Ask, error) {
	ask, err := pick(waiting, v.ID)
	if err != nil {
		return store.Ask{}, err
	}
	if v.Always && (!v.Approve || ask.Permit == nil) {
		return store.Ask{}, invalid.Errorf("request %d can be answered only for this once", ask.ID)
	}
	if v.Always {
		if err := tx.AddGrant(*ask.Permit); err != nil {
			return store.Ask{}, err
		}
	}
	denial := v.Reason
	if ask.Permit == nil {
		denial = strings.TrimSpace("An owner denied this call, so it was not run. " + v.Reason)
	}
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
