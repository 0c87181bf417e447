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
	h := s.history()
	unlock, err := h.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	revoked, err := store.Write(s.Store, revoke)
	if err != nil || len(revoked.names()) == 0 {
		return nil, err
	}
	defer s.OnChange()
	e, err := h.begin("")
	if err == nil {
		e.Changed = revoked.names()
		e.Revoked = &revoked
		err = h.commit(e)
	}
	if err != nil {
		return nil, fmt.Errorf("it was revoked, but that cannot be undone: %w", err)
	}
	return &e.Record, nil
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
func (r Revocation) stands(tx *store.Tx) bool {
	return !slices.ContainsFunc(r.Grants, func(g store.Grant) bool { return tx.Granted(g.Permit) }) &&
		!slices.ContainsFunc(r.Admissions, func(p store.Pairing) bool { return tx.Paired(p.Account, p.User) })
}

func (r Revocation) restore(tx *store.Tx) error {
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

func (s *Service) undoRevocation(e entry) error {
	if err := s.Store.Update(e.Revoked.restore); err != nil {
		return err
	}
	return s.history().drop(e, "")
}
