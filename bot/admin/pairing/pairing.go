// Package pairing finds and approves a stranger's request to talk to a bot.
package pairing

import (
	"strings"

	"roost/internal/invalid"
	"roost/store"
)

// HasCode reports whether a pairing is a pending request with that code, in any case.
func HasCode(p store.Pairing, code string) bool {
	return p.Code != "" && strings.EqualFold(p.Code, strings.TrimSpace(code))
}

// Pending finds the request that has a code.
func Pending(tx *store.Tx, code string) (store.Pairing, error) {
	all, err := tx.Pairings(tx.Now())
	if err != nil {
		return store.Pairing{}, err
	}
	for _, p := range all {
		if HasCode(p, code) {
			return p, nil
		}
	}
	return store.Pairing{}, invalid.InField("code", invalid.Errorf("no pending request has the code %q: codes last an hour, and writing to the bot again gives a new one", code))
}

// Approve admits the person who made a request, and tells them.
func Approve(tx *store.Tx, request store.Pairing) (store.Pairing, error) {
	paired, err := tx.ApprovePairing(request, tx.Now())
	if err != nil {
		return store.Pairing{}, err
	}
	return paired, tx.Post(store.Reply{To: request.Address, Markdown: "You're in. What can I do for you?"})
}
