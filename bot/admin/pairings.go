package admin

import (
	"context"
	"slices"

	"roost/bot/access"
	"roost/bot/admin/pairing"
	"roost/bot/editing"
	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/routing"
	"roost/store"
)

// Pairings is the people who were admitted by a code, or wait to be.
type Pairings struct {
	Store      *store.Store
	Current    *access.Current
	EditConfig ConfigEditor
	Editing    *editing.Service
}

// List returns the pending requests, and then those who are paired.
func (p Pairings) List(context.Context, None) ([]store.Pairing, error) {
	all, err := store.Read(p.Store, func(tx *store.Tx) ([]store.Pairing, error) { return tx.Pairings(tx.Now()) })
	return withoutMootRequests(p.Current.Policy().Router, all), err
}

// withoutMootRequests leaves out the requests of those whom the config has admitted since.
func withoutMootRequests(router *routing.Router, pairings []store.Pairing) []store.Pairing {
	return slices.DeleteFunc(pairings, func(p store.Pairing) bool {
		asked := channels.Message{Address: p.Address, Sender: channels.Sender{ID: p.User}}
		return p.Approved.IsZero() && router.Admit(asked, false).Outcome == routing.Admitted
	})
}

// PairingApproval admits the holder of a code.
type PairingApproval struct {
	Code string `json:"code"`
	// Owner, if set, lists them under "people" by that name, as an owner.
	Owner config.PersonID `json:"owner,omitempty"`
}

// Approve admits someone to the account that they wrote to, and tells them.
func (p Pairings) Approve(_ context.Context, approval PairingApproval) (store.Pairing, error) {
	request, err := store.Read(p.Store, func(tx *store.Tx) (store.Pairing, error) { return pairing.Pending(tx, approval.Code) })
	if err != nil {
		return store.Pairing{}, err
	}
	if approval.Owner != "" {
		if err := p.listAsOwner(approval.Owner, config.Identity{Platform: request.Platform, User: request.User}); err != nil {
			return store.Pairing{}, err
		}
	}
	return store.Write(p.Store, func(tx *store.Tx) (store.Pairing, error) {
		paired, err := pairing.Approve(tx, request)
		if err != nil || approval.Owner == "" {
			return paired, err
		}
		// The file alone admits an owner, so that taking the owner out of the file is enough.
		return paired, tx.DeletePairing(paired)
	})
}

func (p Pairings) listAsOwner(name config.PersonID, id config.Identity) error {
	return p.EditConfig(func(d *config.Document, file *config.Config) error {
		if err := d.Set(config.Owner.String(), "people", string(name), "role"); err != nil {
			return err
		}
		if slices.Contains(file.People[name].IDs, id) {
			return nil
		}
		return d.Append(id.String(), "people", string(name), "ids")
	})
}

// PairingCode names a pending request.
type PairingCode struct {
	Code string `json:"code"`
}

// Deny turns a request down. Its sender gets no other code until this one would have expired.
func (p Pairings) Deny(_ context.Context, ref PairingCode) (store.Pairing, error) {
	return store.Write(p.Store, func(tx *store.Tx) (store.Pairing, error) {
		request, err := pairing.Pending(tx, ref.Code)
		if err != nil {
			return store.Pairing{}, err
		}
		return request, tx.RefusePairing(request)
	})
}

// PairingRevocation names someone by pending code, by user id or by PLATFORM:ID.
type PairingRevocation struct {
	Who string `json:"who"`
	// Account, if set, spares their pairings with other accounts.
	Account channels.AccountID `json:"accountId,omitempty"`
}

func (r PairingRevocation) covers(p store.Pairing) bool {
	if r.Account != "" && r.Account != p.ID {
		return false
	}
	return r.Who == string(p.User) || r.Who == string(p.Platform)+":"+string(p.User) || pairing.HasCode(p, r.Who)
}

// RevokedPairing is an admission or a request that was withdrawn. An admission has the edit by which that can be undone.
type RevokedPairing struct {
	store.Pairing
	Edit *editing.Record `json:"edit,omitempty"`
}

// Revoke withdraws admissions and requests, and returns them.
func (p Pairings) Revoke(_ context.Context, revocation PairingRevocation) ([]RevokedPairing, error) {
	var withdrawn []store.Pairing
	edit, err := p.Editing.Revoke(func(tx *store.Tx) (revoked editing.Revocation, err error) {
		withdrawn, err = revocation.apply(tx)
		revoked.Admissions = slices.DeleteFunc(slices.Clone(withdrawn), func(p store.Pairing) bool { return p.Approved.IsZero() })
		return revoked, err
	})
	if err != nil {
		return nil, err
	}
	results := make([]RevokedPairing, len(withdrawn))
	for i, each := range withdrawn {
		results[i].Pairing = each
		if !each.Approved.IsZero() {
			results[i].Edit = edit
		}
	}
	return results, nil
}

func (r PairingRevocation) apply(tx *store.Tx) ([]store.Pairing, error) {
	all, err := tx.Pairings(tx.Now())
	if err != nil {
		return nil, err
	}
	covered := slices.DeleteFunc(all, func(p store.Pairing) bool { return !r.covers(p) })
	if len(covered) == 0 {
		return nil, invalid.Errorf("%q is neither paired nor pending; `roost pair list` shows who is", r.Who)
	}
	for _, each := range covered {
		if err := tx.DeletePairing(each); err != nil {
			return nil, err
		}
	}
	return covered, nil
}
