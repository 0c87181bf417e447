package commands

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"roost/bot/admin/approvals"
	"roost/bot/admin/pairing"
	"roost/bot/intake"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

const (
	ownersOnly = "Only an owner can answer that."
	notYours   = "Nothing is waiting for you. Only an owner can answer that."
	always     = "always"
)

func approve(a *intake.Arrival, argument string) (string, error) {
	return decide(a, approvals.Verdict{Approve: true}, "Approved", argument)
}

func deny(a *intake.Arrival, argument string) (string, error) {
	return decide(a, approvals.Verdict{Approve: false}, "Denied", argument)
}

func decide(a *intake.Arrival, verdict approvals.Verdict, done, argument string) (string, error) {
	waiting, err := a.Tx.Approvals(a.Tx.Now())
	if err != nil {
		return "", err
	}
	isOwner := a.Item.From.Role == config.Owner
	if !isOwner {
		waiting = slices.DeleteFunc(waiting, func(ask store.Ask) bool { return ask.Permit == nil || ask.Permit.For != a.Item.From.Sender })
	}
	if !isOwner && len(waiting) == 0 {
		return notYours, nil
	}
	number, rest := firstWord(argument)
	if number == always {
		number, rest = "", always
	}
	if number != "" {
		id, err := strconv.ParseUint(number, 10, 64)
		if err != nil {
			return "", invalid.Errorf("give the number of the request, as in `/approve 12` or `/deny 12 too risky`")
		}
		verdict.ID = store.Seq(id)
	}
	verdict.Always = verdict.Approve && strings.EqualFold(rest, always)
	verdict.Reason = rest
	ask, err := verdict.ApplyAmong(a.Tx, waiting)
	if err != nil {
		return "", err
	}
	if verdict.Always {
		return fmt.Sprintf("%s, now and from now on: `%s` for %s. /grants takes that back.", done, ask.Permit.Target, ask.Agent), nil
	}
	return fmt.Sprintf("%s: `%s` for %s.", done, ask.Tool, ask.Agent), nil
}

// pair is an owner's answer to a pairing request.
func pair(a *intake.Arrival, argument string) (string, error) {
	if a.Item.From.Role != config.Owner {
		return ownersOnly, nil
	}
	verb, code := splitVerb(argument)
	if verb != "approve" && verb != "deny" {
		return "Write `/pair approve CODE` or `/pair deny CODE`.", nil
	}
	request, err := pairing.Pending(a.Tx, code)
	if err != nil {
		return "", err
	}
	if verb == "deny" {
		return "Turned down.", a.Tx.RefusePairing(request)
	}
	if _, err := pairing.Approve(a.Tx, request); err != nil {
		return "", err
	}
	return fmt.Sprintf("`%s:%s` can now use `%s`.", request.Platform, request.User, request.Account), nil
}
