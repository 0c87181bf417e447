// Package fulltext is the logic of an inverted index: what is recorded of a text, and how the texts that match
// a query are ranked. It reads and writes nothing. Package store keeps the blocks.
package fulltext

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"roost/internal/search"
)

// ID identifies a text. Ids start at 1, and a newer text has a higher one.
type ID uint64

// Text is something to be found.
type Text struct {
	ID    ID
	Words string
}

// Posting packs a text's id, how often the text has some term, and how many terms it has in all.
type Posting uint64

const (
	countBits, lengthBits = 4, 12
	maxCount, maxLength   = 1<<countBits - 1, 1<<lengthBits - 1
)

func postingOf(id ID, count, length int) Posting {
	return (Posting(id)<<countBits|Posting(min(count, maxCount)))<<lengthBits | Posting(min(length, maxLength))
}

// ID is that of the posting's text.
func (p Posting) ID() ID { return ID(p >> (countBits + lengthBits)) }

func (p Posting) count() int  { return int(p >> lengthBits & maxCount) }
func (p Posting) length() int { return int(p & maxLength) }

// Invert cuts texts into terms. It returns each term's postings, in the order of the texts, and the size of all the texts.
func Invert(texts []Text, cut func(string) []search.Term) (map[search.Term][]Posting, search.Stats) {
	postings := map[search.Term][]Posting{}
	size := search.Stats{Texts: len(texts)}
	for _, text := range texts {
		terms := cut(text.Words)
		counts := map[search.Term]int{}
		for _, term := range terms {
			counts[term]++
		}
		for term, count := range counts {
			postings[term] = append(postings[term], postingOf(text.ID, count, len(terms)))
		}
		size.Terms += len(terms)
	}
	return postings, size
}

// Block is some of a term's postings in order of id. It is stored as it is, and read in place.
type Block []byte

const postingBytes, blockBytes = 8, 64 * postingBytes

// ReadBlock checks stored bytes. It does not copy them.
func ReadBlock(data []byte) (Block, error) {
	if len(data)%postingBytes != 0 {
		return nil, fmt.Errorf("a block of postings has %d bytes", len(data))
	}
	return data, nil
}

func (b Block) len() int         { return len(b) / postingBytes }
func (b Block) at(i int) Posting { return Posting(binary.LittleEndian.Uint64(b[i*postingBytes:])) }

// Full reports that the term's next posting belongs in a new block.
func (b Block) Full() bool { return len(b) == blockBytes }

// Append adds a posting whose id is above all that the block has. Like the built-in append, it may write to the block's memory.
func (b Block) Append(p Posting) Block { return binary.LittleEndian.AppendUint64(b, uint64(p)) }

// Without is a copy of the block that lacks the ids of some postings, which ascend.
func (b Block) Without(dropped []Posting) Block {
	kept := make(Block, 0, len(b))
	for i := range b.len() {
		_, found := slices.BinarySearchFunc(dropped, b.at(i).ID(), func(p Posting, id ID) int { return cmp.Compare(p.ID(), id) })
		if !found {
			kept = kept.Append(b.at(i))
		}
	}
	return kept
}
