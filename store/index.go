package store

import (
	"maps"
	"slices"
	"strings"

	"roost/internal/search"
	"roost/store/fulltext"
)

// This file stores inverted indexes. Package fulltext makes their postings, and ranks by them.

var (
	corporaTable  = table[search.Stats]{rows{name: "shelves"}} // key: corpus
	postingsTable = table[block]{rows{name: "postings"}}       // key: corpus, term, bound
)

func indexTables() []declaration {
	const withText = "a row goes with the last memory, passage or line that it indexes"
	return []declaration{
		{table: corporaTable, retention: kept(withText), erasure: notErased(withText)},
		{table: postingsTable, retention: kept(withText), erasure: notErased(withText)},
	}
}

// corpus is a set of texts with an inverted index of its own, so that
// a search's scores do not depend on the corpora that it does not name.
type corpus string

func corpusOf(parts ...string) corpus { return corpus(keyOf(parts...)) }

func (c corpus) key(parts ...search.Term) key { return append(key(c), keyOf(parts...)...) }

// terms cuts a text into the terms that the corpus knows it by.
func (c corpus) terms(text string) []search.Term {
	if strings.HasPrefix(string(c), lineCorpora+"\x00") {
		return search.TextStems(text)
	}
	return search.TextTerms(text)
}

// block is a record of postings. Its key ends in a bound on their ids: Latest for the block that is still being filled.
type block fulltext.Block

func (b *block) marshalRecord() ([]byte, error) { return *b, nil }

// unmarshalRecord does not copy, so a block is valid only in its transaction.
func (b *block) unmarshalRecord(data []byte) error {
	read, err := fulltext.ReadBlock(data)
	*b = block(read)
	return err
}

func putBlock(tx *Tx, k key, b fulltext.Block) error {
	if len(b) == 0 {
		return postingsTable.delete(tx, k)
	}
	return postingsTable.put(tx, k, block(b))
}

func textOf(id Seq, words string) fulltext.Text {
	return fulltext.Text{ID: fulltext.ID(id), Words: words}
}

// add indexes texts. Their ids ascend, and are above all that the corpus has.
func (c corpus) add(tx *Tx, texts ...fulltext.Text) error {
	return c.update(tx, texts, +1, addPostings)
}

// remove undoes add, for texts whose ids ascend.
func (c corpus) remove(tx *Tx, texts ...fulltext.Text) error {
	return c.update(tx, texts, -1, removePostings)
}

// update applies change to each term of the texts, and counts them in or out by sign.
func (c corpus) update(tx *Tx, texts []fulltext.Text, sign int, change func(*Tx, key, []fulltext.Posting) error) error {
	size, _, err := corporaTable.get(tx, c.key())
	if err != nil {
		return err
	}
	postings, changed := fulltext.Invert(texts, c.terms)
	size.Texts += sign * changed.Texts
	size.Terms += sign * changed.Terms
	// Pages split only at the commit. Until then, keys that come out of order take quadratic time.
	for _, term := range slices.Sorted(maps.Keys(postings)) {
		if err := change(tx, c.key(term), postings[term]); err != nil {
			return err
		}
	}
	if size.Texts == 0 {
		return corporaTable.delete(tx, c.key())
	}
	return corporaTable.put(tx, c.key(), size)
}

func addPostings(tx *Tx, term key, postings []fulltext.Posting) error {
	stored, _, err := postingsTable.get(tx, term.at(Latest))
	if err != nil {
		return err
	}
	open := fulltext.Block(slices.Clone(stored))
	for _, p := range postings {
		open = open.Append(p)
		if open.Full() {
			if err := putBlock(tx, term.at(Seq(p.ID())), open); err != nil {
				return err
			}
			open = nil
		}
	}
	return putBlock(tx, term.at(Latest), open)
}

func removePostings(tx *Tx, term key, postings []fulltext.Posting) error {
	for len(postings) > 0 {
		// The first block whose bound is at least an id is the one that would hold it.
		keys := postingsTable.keys(tx, startingAt(term, term.at(Seq(postings[0].ID()))), 1)
		if len(keys) == 0 {
			return tx.err
		}
		stored, _, err := postingsTable.get(tx, keys[0])
		if err != nil {
			return err
		}
		within := 0
		for within < len(postings) && Seq(postings[within].ID()) <= keys[0].seq() {
			within++
		}
		if err := putBlock(tx, keys[0], fulltext.Block(stored).Without(postings[:within])); err != nil {
			return err
		}
		postings = postings[within:]
	}
	return nil
}

// openCorpora makes corpora searchable within a transaction. A failure, also of a later search, is left in tx.err.
func openCorpora(tx *Tx, corpora []corpus) []fulltext.Corpus {
	opened := make([]fulltext.Corpus, len(corpora))
	for i, c := range corpora {
		opened[i].Size, _, _ = corporaTable.get(tx, c.key())
		opened[i].Blocks = func(term search.Term) (blocks []fulltext.Block) {
			for _, data := range postingsTable.scan(tx, under(c.key(term))) {
				blocks = append(blocks, data)
			}
			return blocks
		}
	}
	return opened
}

// searchCorpora lists the ids of up to limit texts that match a query, best first.
func searchCorpora(tx *Tx, corpora []corpus, query string, limit int) ([]Seq, error) {
	ranking := fulltext.Rank(openCorpora(tx, corpora), search.QueryTerms(query), limit)
	return idsOf(ranking.Hits), tx.err
}

func idsOf(hits []fulltext.Hit) []Seq {
	var ids []Seq
	for _, h := range hits {
		ids = append(ids, Seq(h.ID))
	}
	return ids
}
