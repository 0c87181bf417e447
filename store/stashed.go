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

// Stashed returns the value under a digest, which may have expired.
func (c Cluster) Stashed(digest []byte) (Stashed, bool, error) { return stashedTable.get(c.tx, digest) }

// Stash replaces the value under a digest.
func (c Cluster) Stash(digest []byte, value Stashed) error {
	return stashedTable.put(c.tx, digest, value)
}

// Unstash deletes the value under a digest.
func (c Cluster) Unstash(digest []byte) error { return stashedTable.delete(c.tx, digest) }
