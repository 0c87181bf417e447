package store

import (
	"bytes"
	"encoding/binary"
	"strings"

	"roost/store/kv"
)

// key sorts by its parts, and is a prefix of exactly the keys that extend it.
type key []byte

// seqBytes is the length of a number in a key.
const seqBytes = 8

func keyOf[S ~string](parts ...S) key {
	size := 0
	for _, part := range parts {
		size += len(part) + 1
	}
	k := make(key, 0, size)
	for _, part := range parts {
		k = append(k, part...)
		k = append(k, 0)
	}
	return k
}

// at extends a key with a number.
func (k key) at(n Seq) key { return binary.BigEndian.AppendUint64(k[:len(k):len(k)], uint64(n)) }

func idKey(n Seq) key { return key(nil).at(n) }

func (k key) equal(other key) bool { return bytes.Equal(k, other) }

// seq is the number that a key ends with.
func (k key) seq() Seq { return Seq(binary.BigEndian.Uint64(k[len(k)-seqBytes:])) }

// parts are the strings that a key starts with.
func (k key) parts() []string { return strings.Split(string(k), "\x00") }

// under is the keys that start with prefix, in order.
func under(prefix key) kv.Range { return kv.Prefix(prefix) }

// startingAt is the keys that start with prefix, from first on.
func startingAt(prefix, first key) kv.Range {
	r := kv.Prefix(prefix)
	r.From = first
	return r
}

// before is the keys prefix.at(n) with n below limit, newest first.
func before(prefix key, limit Seq) kv.Range {
	return kv.Range{From: prefix, To: prefix.at(limit), Reverse: true}
}
