package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

func PendingPairing(tx *store.Tx, code string) (store.Pairing, error) {
	pairings, err := tx.Pairings(time.Now())
	i := slices.IndexFunc(pairings, func(p store.Pairing) bool { return p.Code != "" && strings.EqualFold(p.Code, strings.TrimSpace(code)) })
	if i < 0 {
		return store.Pairing{}, cmp.Or(err, invalid.Errorf("no pending request has the code %q: codes last an hour, and writing to the bot again gives a new one", code))
	}
	return pairings[i], err
}

func Welcome(tx *store.Tx, request store.Pairing) (store.Pairing, error) {
	paired, err := tx.ApprovePairing(request, time.Now())
	return paired, errors.Join(err, tx.Post(store.Reply{To: request.Address, Markdown: "You're in. What can I do for you?"}))
}

// Pairings lists the pending requests, and then those who are paired.
func (g *Service) Pairings(context.Context, None) ([]store.Pairing, error) {
	return store.Read(g.Store, func(tx *store.Tx) ([]store.Pairing, error) { return tx.Pairings(time.Now()) })
}

// PairingApproval admits the holder of a code.
type PairingApproval struct {
	Code string `json:"code"`
	// Owner, if set, lists them under "people" by that name, as an owner.
	Owner config.PersonID `json:"owner,omitempty"`
}

// ApprovePairing admits someone to the account that they wrote to, and tells them.
func (g *Service) ApprovePairing(_ context.Context, approval PairingApproval) (store.Pairing, error) {
	request, err := store.Read(g.Store, func(tx *store.Tx) (store.Pairing, error) { return PendingPairing(tx, approval.Code) })
	if err != nil {
		return request, err
	}
	if name := string(approval.Owner); name != "" {
		err := g.EditConfig(func(d *config.Document) error {
			id := config.Identity{Platform: request.Platform, User: request.User}
			return errors.Join(d.Set(config.Owner.String(), "people", name, "role"), d.Append(id.String(), "people", name, "ids"))
		})
		if err != nil {
			return store.Pairing{}, err
		}
	}
	return store.Write(g.Store, func(tx *store.Tx) (store.Pairing, error) {
		paired, err := Welcome(tx, request)
		if approval.Owner != "" {
			// The file alone admits them, so that taking them out of it is enough.
			err = errors.Join(err, tx.DeletePairing(paired))
		}
		return paired, err
	})
}

// PairingRevocation names someone by pending code, by user id or by PLATFORM:ID.
type PairingRevocation struct {
	Who string `json:"who"`
	// Account, if set, spares their pairings with other accounts.
	Account channels.AccountID `json:"accountId,omitempty"`
}

// RevokePairing withdraws admissions and requests, and returns them.
func (g *Service) RevokePairing(_ context.Context, r PairingRevocation) ([]store.Pairing, error) {
	return store.Write(g.Store, func(tx *store.Tx) ([]store.Pairing, error) {
		pairings, err := tx.Pairings(time.Now())
		pairings = slices.DeleteFunc(pairings, func(p store.Pairing) bool {
			named := r.Who == string(p.User) || r.Who == string(p.Platform)+":"+string(p.User) || p.Code != "" && strings.EqualFold(r.Who, p.Code)
			return !named || r.Account != "" && r.Account != p.ID
		})
		if len(pairings) == 0 && err == nil {
			return nil, fmt.Errorf("%q is neither paired nor pending; `roost pair list` shows who is", r.Who)
		}
		for _, p := range pairings {
			err = errors.Join(err, tx.DeletePairing(p))
		}
		return pairings, err
	})
}
