package store

import (
	"encoding/binary"
	"strings"
)

// key sorts by its parts, and is a prefix of exactly the keys that extend it.
type key []byte

func keyOf[S ~string](parts ...S) key {
	size := 0
	for _, part := range parts {
		size += len(part) + 1
	}
	k := make(key, 0, size)
	for _, part := range parts {
		k = append(append(k, part...), 0)
	}
	return k
}

func (k key) at(n Seq) key { return binary.BigEndian.AppendUint64(k[:len(k):len(k)], uint64(n)) }

func idKey(n Seq) key { return key(nil).at(n) }

// parts are the strings that a key starts with.
func (k key) parts() []string { return strings.Split(string(k), "\x00") }
