package editing

import (
	"fmt"
	"slices"

	"roost/store"
)

// Revocation is the grants and the admissions that an operator has taken back.
type Revocation struct {
	Grants     []store.Grant   `json:"grants,omitempty"`
	Admissions []store.Pairing `json:"admissions,omitempty"`
}

// Revoke records what a transaction takes back. The record is nil if that is nothing.
func (s *Service) Revoke(revoke func(*store.Tx) (Revocation, error)) (*Record, error) {
	return s.editStore(func(tx *store.Tx) (entry, error) {
		revoked, err := revoke(tx)
		return entry{Revoked: &revoked}, err
	})
}

func (r Revocation) names() []string {
	var names []string
	for _, grant := range r.Grants {
		names = append(names, fmt.Sprintf("the grant of %s to %s", grant.Target, grant.Agent))
	}
	for _, admission := range r.Admissions {
		names = append(names, fmt.Sprintf("the admission of %s to %s", admission.User, admission.Account))
	}
	return names
}

// stands reports that nothing of it has been given again.
func (r Revocation) stands(tx *store.Tx) (bool, error) {
	granted := slices.ContainsFunc(r.Grants, func(g store.Grant) bool { return tx.Granted(g.Permit) })
	admitted := slices.ContainsFunc(r.Admissions, func(p store.Pairing) bool { return tx.Paired(p.Account, p.User) })
	return !granted && !admitted, nil
}

func (r Revocation) undo(_ *Service, tx *store.Tx) error {
	for _, grant := range r.Grants {
		if err := tx.AddGrant(grant.Permit); err != nil {
			return err
		}
	}
	for _, admission := range r.Admissions {
		if _, err := tx.ApprovePairing(admission, admission.Approved); err != nil {
			return err
		}
	}
	return nil
}
