package store

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"sort"
)

// shelf is a set of texts with an inverted index of its own, so that a search
// is not touched by the shelves that it does not name.
type shelf string

func shelfOf(parts ...string) shelf { return shelf(keyOf(parts...)) }

func (s shelf) key(parts ...term) key { return append(key(s), keyOf(parts...)...) }

// shelfSize is what ranking needs to know of a shelf as a whole.
type shelfSize struct {
	Texts int `json:"texts"`
	Terms int `json:"terms"`
}

// posting packs a text's id, how often it has some term, and how many terms it has in all.
type posting uint64

const (
	countBits, lengthBits = 4, 12
	maxCount, maxLength   = 1<<countBits - 1, 1<<lengthBits - 1
)

func postingOf(id Seq, count, length int) posting {
	return (posting(id)<<countBits|posting(min(count, maxCount)))<<lengthBits | posting(min(length, maxLength))
}

func (p posting) id() Seq     { return Seq(p >> (countBits + lengthBits)) }
func (p posting) count() int  { return int(p >> lengthBits & maxCount) }
func (p posting) length() int { return int(p & maxLength) }

// block is some of a term's postings in order of id, stored as they are and read in place.
// Its key ends in a bound on those ids: Latest for the block that is still being filled.
type block []byte

const postingBytes, blockBytes = 8, 64 * postingBytes

func (b block) len() int         { return len(b) / postingBytes }
func (b block) at(i int) posting { return posting(binary.LittleEndian.Uint64(b[i*postingBytes:])) }

func (tx *Tx) putBlock(k key, b block) error {
	if len(b) == 0 {
		return postingsTable.delete(tx, k)
	}
	return postingsTable.put(tx, k, b)
}

func (b *block) marshalRecord() ([]byte, error) { return *b, nil }

// unmarshalRecord does not copy, so a block is valid only in its transaction.
func (b *block) unmarshalRecord(data []byte) error {
	if len(data)%postingBytes != 0 {
		return fmt.Errorf("a block of postings has %d bytes", len(data))
	}
	*b = data
	return nil
}

// entry is a text as the index sees it.
type entry struct {
	id   Seq
	text string
}

// shelve indexes entries. Their ids ascend, and are above all that the shelf has.
func (tx *Tx) shelve(s shelf, entries ...entry) error {
	return tx.reindex(s, entries, +1, func(prefix key, postings []posting) error {
		stored, _, err := postingsTable.get(tx, prefix.at(Latest))
		if err != nil {
			return err
		}
		open := slices.Clone(stored)
		for _, p := range postings {
			if open = binary.LittleEndian.AppendUint64(open, uint64(p)); len(open) == blockBytes {
				if err := tx.putBlock(prefix.at(p.id()), open); err != nil {
					return err
				}
				open = nil
			}
		}
		return tx.putBlock(prefix.at(Latest), open)
	})
}

// unshelve undoes shelve.
func (tx *Tx) unshelve(s shelf, entries ...entry) error {
	return tx.reindex(s, entries, -1, func(prefix key, postings []posting) error {
		for _, p := range postings {
			if err := tx.dropPosting(prefix, p.id()); err != nil {
				return err
			}
		}
		return nil
	})
}

func (tx *Tx) dropPosting(prefix key, id Seq) error {
	for k, data := range postingsTable.scan(tx, startingAt(prefix, prefix.at(id))) {
		b := block(data)
		if i := sort.Search(b.len(), func(i int) bool { return b.at(i).id() >= id }); i < b.len() && b.at(i).id() == id {
			return tx.putBlock(k, slices.Concat(b[:i*postingBytes], b[(i+1)*postingBytes:]))
		}
		break
	}
	return nil
}

// reindex applies change to each term of the entries, and counts them in or out by sign.
func (tx *Tx) reindex(s shelf, entries []entry, sign int, change func(prefix key, postings []posting) error) error {
	size, _, err := shelvesTable.get(tx, s.key())
	if err != nil {
		return err
	}
	postings := map[term][]posting{}
	for _, e := range entries {
		found, counts := textTerms(e.text), map[term]int{}
		for _, t := range found {
			counts[t]++
		}
		for t, count := range counts {
			postings[t] = append(postings[t], postingOf(e.id, count, len(found)))
		}
		size.Texts += sign
		size.Terms += sign * len(found)
	}
	// Pages split only at the commit. Until then, keys that come out of order take quadratic time.
	for _, t := range slices.Sorted(maps.Keys(postings)) {
		if err := change(s.key(t), postings[t]); err != nil {
			return err
		}
	}
	if size.Texts == 0 {
		return shelvesTable.delete(tx, s.key())
	}
	return shelvesTable.put(tx, s.key(), size)
}
