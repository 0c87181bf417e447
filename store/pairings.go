package store

import (
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"roost/channels"
)

var (
	pairingRequestsTable = table[Pairing]{rows{name: "requests"}} // key: account, user
	pairedTable          = table[Pairing]{rows{name: "paired"}}   // key: account, user
)

func pairingTables() []declaration {
	return []declaration{{
		table:     pairingRequestsTable,
		retention: deleteIf(pairingRequestsTable, func(p *pruning, _ key, r Pairing) bool { return !p.now.Before(r.Expires) }),
		erasure:   erasePairings(pairingRequestsTable),
	}, {
		table:     pairedTable,
		retention: kept("an admission holds until an owner revokes it"),
		erasure:   erasePairings(pairedTable),
	}}
}

const (
	// PairingCodeLife is how long a code can be approved.
	PairingCodeLife = time.Hour
	// MaxPairingRequests caps the pending codes of one account. One more takes the place of the oldest.
	MaxPairingRequests = 500
)

// Pairing is a stranger's request to use an account, or, once approved, their admission.
type Pairing struct {
	channels.Address
	Name     string    `json:"name,omitempty"`
	Code     string    `json:"code,omitempty"`
	Expires  time.Time `json:"expires,omitzero"`
	Approved time.Time `json:"approved,omitzero"`
}

func pairingKey(account channels.Account, user channels.UserID) key {
	return keyOf(account.String(), string(user))
}

func (p Pairing) key() key { return pairingKey(p.Account, p.User) }

// Paired reports whether an owner has admitted a user to an account.
func (tx *Tx) Paired(account channels.Account, user channels.UserID) bool {
	return pairedTable.has(tx, pairingKey(account, user))
}

// ErrPairingPending is why RequestPairing gives no second code.
var ErrPairingPending = errors.New("their pairing code is still pending")

// RequestPairing gives the person in a direct chat a code.
func (tx *Tx) RequestPairing(at channels.Address, name string, now time.Time) (Pairing, error) {
	earlier, _, err := pairingRequestsTable.get(tx, pairingKey(at.Account, at.User))
	if err != nil {
		return Pairing{}, err
	}
	if now.Before(earlier.Expires) {
		return Pairing{}, ErrPairingPending
	}
	if err := tx.makeRoomForPairing(at.Account, now); err != nil {
		return Pairing{}, err
	}
	// Base32 has no 0 or 1 to mistake for O or I.
	request := Pairing{Address: at, Name: name, Code: rand.Text()[:8], Expires: now.Add(PairingCodeLife)}
	return request, pairingRequestsTable.put(tx, request.key(), request)
}

// makeRoomForPairing deletes an account's expired requests, and the oldest one if the account is still full.
func (tx *Tx) makeRoomForPairing(account channels.Account, now time.Time) error {
	requests, err := pairingRequestsTable.list(tx, under(keyOf(account.String())), all, nil)
	if err != nil {
		return err
	}
	slices.SortFunc(requests, func(a, b Pairing) int { return a.Expires.Compare(b.Expires) })
	for i, request := range requests {
		if now.Before(request.Expires) && len(requests)-i < MaxPairingRequests {
			break
		}
		if err := pairingRequestsTable.delete(tx, request.key()); err != nil {
			return err
		}
	}
	return nil
}

// CountPairingRequests counts an account's requests, refused ones included.
func (tx *Tx) CountPairingRequests(account channels.Account) int {
	return pairingRequestsTable.count(tx, keyOf(account.String()))
}

// Pairings lists the pending requests, then the approved ones.
func (tx *Tx) Pairings(now time.Time) ([]Pairing, error) {
	pending, err := tx.PairingRequests(now)
	if err != nil {
		return nil, err
	}
	approved, err := pairedTable.list(tx, under(nil), all, nil)
	if err != nil {
		return nil, err
	}
	return append(pending, approved...), nil
}

// ApprovePairing turns a request into an admission.
func (tx *Tx) ApprovePairing(p Pairing, now time.Time) (Pairing, error) {
	p.Code = ""
	p.Expires = time.Time{}
	p.Approved = now
	if err := pairingRequestsTable.delete(tx, p.key()); err != nil {
		return Pairing{}, err
	}
	return p, pairedTable.put(tx, p.key(), p)
}

// RefusePairing voids a request's code, and keeps its sender from getting another until it would have expired.
func (tx *Tx) RefusePairing(p Pairing) error {
	p.Code = ""
	return pairingRequestsTable.put(tx, p.key(), p)
}

// DeletePairing removes a request or an admission.
func (tx *Tx) DeletePairing(p Pairing) error {
	if err := pairingRequestsTable.delete(tx, p.key()); err != nil {
		return err
	}
	return pairedTable.delete(tx, p.key())
}

// PairingRequests lists the codes that can still be approved.
func (tx *Tx) PairingRequests(now time.Time) ([]Pairing, error) {
	return pairingRequestsTable.list(tx, under(nil), all, func(p Pairing) bool { return p.Code != "" && now.Before(p.Expires) })
}

func erasePairings(t table[Pairing]) rule[*erasure] {
	return eachRow(t, func(e *erasure, tx *Tx, k key, p Pairing) error {
		if !e.IsAt(p.Address) {
			return nil
		}
		e.count(tx, &e.Pairings, 1)
		return t.delete(tx, k)
	})
}
