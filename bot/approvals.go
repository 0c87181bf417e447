package bot

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"roost/config"
	"roost/store"
)

// Approvals lists the calls that wait for an owner.
func (g *Gateway) Approvals(context.Context, None) ([]store.Ask, error) {
	return store.Read(g.store, func(tx *store.Tx) ([]store.Ask, error) { return tx.Approvals(time.Now()) })
}

// Verdict is an owner's answer to a request.
type Verdict struct {
	// ID may be left out when only one request waits.
	ID      store.Seq `json:"id,omitempty"`
	Approve bool      `json:"approve"`
	Reason  string    `json:"reason,omitempty"`
}

// Decide answers a request, which resumes its turn.
func (g *Gateway) Decide(_ context.Context, v Verdict) (store.Ask, error) {
	return store.Write(g.store, v.apply)
}

func (v Verdict) apply(tx *store.Tx) (store.Ask, error) {
	now := time.Now()
	asks, err := tx.Approvals(now)
	asks = slices.DeleteFunc(asks, func(a store.Ask) bool { return v.ID != 0 && a.ID != v.ID })
	switch {
	case err != nil:
		return store.Ask{}, err
	case len(asks) == 0 && v.ID != 0:
		return store.Ask{}, refusef("request %d is not waiting: it was answered, stopped or ran out of time", v.ID)
	case len(asks) == 0:
		return store.Ask{}, refusef("nothing is waiting for approval")
	case len(asks) > 1:
		return store.Ask{}, refusef("%d requests are waiting, so give the number of the one you mean", len(asks))
	}
	denial := strings.TrimSpace("An owner denied this call, so it was not run. " + v.Reason)
	return asks[0], tx.AnswerAsk(asks[0], v.Approve, denial, now)
}

func (a arrival) approve(argument string) (string, error) {
	return a.decide(true, "Approved", argument)
}

func (a arrival) deny(argument string) (string, error) { return a.decide(false, "Denied", argument) }

func (a arrival) decide(approve bool, verb, argument string) (string, error) {
	if a.item.From.Role != config.Owner {
		return "Only an owner can answer that.", nil
	}
	number, reason, _ := strings.Cut(argument, " ")
	id, err := strconv.ParseUint(number, 10, 64)
	if err != nil && argument != "" {
		return "Give the number of the request, as in `/approve 12` or `/deny 12 too risky`.", nil
	}
	ask, err := Verdict{ID: store.Seq(id), Approve: approve, Reason: reason}.apply(a.tx)
	return orRefusal(fmt.Sprintf("%s: `%s` for %s.", verb, ask.Tool, ask.Agent), err)
}
