package store

import "crypto/sha256"

var leasesTable = table[Lease]{rows{name: "leases"}} // key: hash of the file's path

func leaseTables() []declaration {
	return []declaration{{
		table:     leasesTable,
		retention: eachRow(leasesTable, pruneLease),
		erasure:   deleteIf(leasesTable, func(e *erasure, _ key, l Lease) bool { return e.Has(l.Session) }),
	}}
}

// Lease is a team member's hold on a file that it has written. It lasts until the turn for Item ends.
type Lease struct {
	Session SessionKey `json:"session"`
	Item    Seq        `json:"item"`
	Member  MemberName `json:"member"`
}

// leaseKey has a fixed size, since a path can be longer than a key may be.
func leaseKey(path string) key {
	sum := sha256.Sum256([]byte(path))
	return sum[:]
}

// Lease returns the lease on a file, and reports whether one is in force.
func (tx *Tx) Lease(path string) (Lease, bool, error) {
	lease, found, err := leasesTable.get(tx, leaseKey(path))
	if err != nil || !found {
		return Lease{}, false, err
	}
	return lease, tx.inForce(lease), nil
}

// PutLease replaces the lease on a file.
func (tx *Tx) PutLease(path string, lease Lease) error {
	return leasesTable.put(tx, leaseKey(path), lease)
}

func (tx *Tx) inForce(l Lease) bool { return tx.Pending(Item{Session: l.Session, ID: l.Item}) }

func pruneLease(_ *pruning, tx *Tx, k key, lease Lease) error {
	if tx.inForce(lease) {
		return nil
	}
	return leasesTable.delete(tx, k)
}
