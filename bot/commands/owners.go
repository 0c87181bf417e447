package commands

import (
	"fmt"
	"strconv"

	"roost/bot/admin/approvals"
	"roost/bot/admin/pairing"
	"roost/bot/intake"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

const ownersOnly = "Only an owner can answer that."

func approve(a *intake.Arrival, argument string) (string, error) {
	return decide(a, approvals.Verdict{Approve: true}, "Approved", argument)
}

func deny(a *intake.Arrival, argument string) (string, error) {
	return decide(a, approvals.Verdict{Approve: false}, "Denied", argument)
}

func decide(a *intake.Arrival, verdict approvals.Verdict, done, argument string) (string, error) {
	if a.Item.From.Role != config.Owner {
		return ownersOnly, nil
	}
	if argument != "" {
		number, reason := firstWord(argument)
		id, err := strconv.ParseUint(number, 10, 64)
		if err != nil {
			return "", invalid.Errorf("give the number of the request, as in `/approve 12` or `/deny 12 too risky`")
		}
		verdict.ID = store.Seq(id)
		verdict.Reason = reason
	}
	ask, err := verdict.Apply(a.Tx)
	if err != nil {
		return "", err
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
