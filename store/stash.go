package store

import "time"

var stashedTable = table[Stashed]{rows{name: "stashed"}} // key: a digest

func stashedDeclaration() declaration {
	return declaration{
		table:     stashedTable,
		retention: deleteIf(stashedTable, func(p *pruning, _ key, s Stashed) bool { return s.Expires.Before(p.now) }),
		erasure:   notErased("a row names nobody, and only the client that it is for can unseal it"),
	}
}

// Stashed is a value that the nodes keep for a client of the API, and that a lone gateway keeps in memory.
type Stashed struct {
	Sealed  []byte    `json:"sealed"`
	Expires time.Time `json:"expires"`
}

// Stash is the Stashed values, by a digest of their names.
type Stash struct{ tx *Tx }

// Stash gives the operations on stashed values.
func (tx *Tx) Stash() Stash { return Stash{tx} }

// Get returns the value under a digest, which may have expired.
func (s Stash) Get(digest []byte) (Stashed, bool, error) { return stashedTable.get(s.tx, digest) }

// Put replaces the value under a digest.
func (s Stash) Put(digest []byte, value Stashed) error { return stashedTable.put(s.tx, digest, value) }

// Delete deletes the value under a digest.
func (s Stash) Delete(digest []byte) error { return stashedTable.delete(s.tx, digest) }
