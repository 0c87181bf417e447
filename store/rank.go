package store

import (
	"cmp"
	"slices"

	"roost/internal/search"
)

// queryTerm is a term with its postings in each of the corpora being searched.
type queryTerm struct {
	texts    int
	byCorpus [][]block
}

type hit struct {
	id    Seq
	score float64
}

// compare puts the better hit first, and of two equals the newer.
func (h hit) compare(other hit) int {
	if h.score != other.score {
		return cmp.Compare(other.score, h.score)
	}
	return cmp.Compare(other.id, h.id)
}

// rank lists the ids of up to limit texts that match a query, best first by BM25.
func (tx *Tx) rank(corpora []corpus, query string, limit int) ([]Seq, error) {
	var stats search.Stats
	for _, c := range corpora {
		size, _, err := corporaTable.get(tx, c.key())
		if err != nil {
			return nil, err
		}
		stats.Texts += size.Texts
		stats.Terms += size.Terms
	}
	terms, err := tx.lookUp(corpora, query)
	if err != nil {
		return nil, err
	}
	var hits []hit
	for i := range corpora {
		readers := make([]postingReader, len(terms))
		for j, term := range terms {
			readers[j] = postingReader{rest: term.byCorpus[i], rarity: stats.Rarity(term.texts)}
			readers[j].advance()
		}
		hits = appendHits(hits, readers, stats)
	}
	slices.SortFunc(hits, hit.compare)
	var ids []Seq
	for _, h := range atMost(hits, limit) {
		ids = append(ids, h.id)
	}
	return ids, nil
}

// lookUp finds the terms of a query that the corpora have. Of a long query it keeps the rarest, which count most.
func (tx *Tx) lookUp(corpora []corpus, query string) ([]queryTerm, error) {
	var found []queryTerm
	for _, term := range slices.Compact(slices.Sorted(slices.Values(search.QueryTerms(query)))) {
		next := queryTerm{byCorpus: make([][]block, len(corpora))}
		for i, c := range corpora {
			for _, b := range postingsTable.records(tx, under(c.key(term))) {
				next.byCorpus[i] = append(next.byCorpus[i], b)
				next.texts += b.len()
			}
		}
		if next.texts > 0 {
			found = append(found, next)
		}
	}
	slices.SortStableFunc(found, func(a, b queryTerm) int { return cmp.Compare(a.texts, b.texts) })
	return atMost(found, search.MaxQueryTerms), tx.err
}

// appendHits walks the readers in step, so that each text is scored once.
func appendHits(hits []hit, readers []postingReader, stats search.Stats) []hit {
	for {
		first := exhausted
		for i := range readers {
			first = min(first, readers[i].head)
		}
		if first == exhausted {
			return hits
		}
		h := hit{id: first.id()}
		for i := range readers {
			if r := &readers[i]; r.head.id() == h.id {
				h.score += r.rarity * stats.Frequency(r.head.count(), r.head.length())
				r.advance()
			}
		}
		hits = append(hits, h)
	}
}

// exhausted is the head of a reader that has no posting left.
const exhausted = ^posting(0)

// postingReader steps through one term's postings in one corpus.
type postingReader struct {
	head   posting
	next   int
	rest   []block
	rarity float64
}

func (r *postingReader) advance() {
	if len(r.rest) == 0 {
		r.head = exhausted
		return
	}
	r.head = r.rest[0].at(r.next)
	r.next++
	if r.next == r.rest[0].len() {
		r.rest = r.rest[1:]
		r.next = 0
	}
}
