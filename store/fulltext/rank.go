package fulltext

import (
	"cmp"
	"slices"

	"roost/internal/search"
)

// Corpus is the index of one set of texts.
type Corpus struct {
	Size search.Stats
	// Blocks lists a term's blocks in order of id. Rank may shorten the slices, but leaves their bytes alone.
	Blocks func(search.Term) []Block
}

// Hit is a text that has some of a query's terms.
type Hit struct {
	ID    ID
	Score float64
	Terms search.TermSet
}

// compare puts the better hit first, and of two equals the newer.
func (h Hit) compare(other Hit) int {
	if h.Score != other.Score {
		return cmp.Compare(other.Score, h.Score)
	}
	return cmp.Compare(other.ID, h.ID)
}

// Ranking is the answer to a query.
type Ranking struct {
	// Hits come best first.
	Hits []Hit
	// Rarities are those of the terms that the hits' sets stand for.
	Rarities []float64
}

// Rank finds up to limit texts by BM25, as if the corpora were one. A negative limit stands for all.
func Rank(corpora []Corpus, query []search.Term, limit int) Ranking {
	var stats search.Stats
	for _, c := range corpora {
		stats.Texts += c.Size.Texts
		stats.Terms += c.Size.Terms
	}
	terms := lookUp(corpora, query)
	if len(terms) == 0 || limit == 0 {
		return Ranking{}
	}
	rarities := make([]float64, len(terms))
	for i, term := range terms {
		rarities[i] = stats.Rarity(term.texts)
	}
	best := shortlist{limit: limit}
	for i := range corpora {
		readers := make([]postingReader, len(terms))
		for j, term := range terms {
			readers[j] = postingReader{rest: term.byCorpus[i], rarity: rarities[j]}
		}
		scoreTexts(readers, stats, &best)
	}
	best.trim()
	return Ranking{Hits: best.hits, Rarities: rarities}
}

// Repeats lists the texts that have at least two thirds of a query's terms, best first.
func Repeats(corpora []Corpus, query []search.Term) []Hit {
	sought := min(len(distinct(query)), search.MaxQueryTerms)
	return slices.DeleteFunc(Rank(corpora, query, -1).Hits, func(h Hit) bool { return 3*h.Terms.Len() < 2*sought })
}

func distinct(terms []search.Term) []search.Term {
	return slices.Compact(slices.Sorted(slices.Values(terms)))
}

// queryTerm is a term with its postings in each of the corpora being searched.
type queryTerm struct {
	texts    int
	byCorpus [][]Block
}

// lookUp finds the terms of a query that the corpora have. Of a long query it keeps the rarest, which count most.
func lookUp(corpora []Corpus, query []search.Term) []queryTerm {
	var found []queryTerm
	for _, term := range distinct(query) {
		next := queryTerm{byCorpus: make([][]Block, len(corpora))}
		for i, c := range corpora {
			next.byCorpus[i] = c.Blocks(term)
			for _, b := range next.byCorpus[i] {
				next.texts += b.len()
			}
		}
		if next.texts > 0 {
			found = append(found, next)
		}
	}
	slices.SortStableFunc(found, func(a, b queryTerm) int { return cmp.Compare(a.texts, b.texts) })
	return found[:min(len(found), search.MaxQueryTerms)]
}

// scoreTexts offers each text that the readers have to the shortlist. It sums the scores of a window of ids
// at a time, so its work grows with the number of postings, and not with texts times terms.
// It starts with the newest, which win ties, so that the many texts with equal scores are turned away at once.
func scoreTexts(readers []postingReader, stats search.Stats, best *shortlist) {
	var window [1024]Hit
	filled := make([]ID, 0, len(window))
	for {
		var newest ID
		for i := range readers {
			newest = max(newest, readers[i].newest())
		}
		if newest == 0 {
			return
		}
		oldest := newest - min(newest, ID(len(window))) + 1
		for i := range readers {
			r := &readers[i]
			for part := r.take(oldest); len(part) > 0; part = r.take(oldest) {
				for j := part.len() - 1; j >= 0; j-- {
					p := part.at(j)
					slot := p.ID() % ID(len(window))
					h := &window[slot]
					if h.Terms == 0 {
						filled = append(filled, slot)
					}
					h.ID = p.ID()
					h.Score += r.rarity * stats.Frequency(p.count(), p.length())
					h.Terms |= 1 << i
				}
			}
		}
		for _, slot := range filled {
			best.offer(window[slot])
			window[slot] = Hit{}
		}
		filled = filled[:0]
	}
}

// postingReader gives out one term's postings in one corpus, from the newest back.
type postingReader struct {
	rest   []Block
	rarity float64
}

// newest is the highest id that is left, or zero if there is none.
func (r *postingReader) newest() ID {
	for len(r.rest) > 0 {
		if last := r.rest[len(r.rest)-1]; last.len() > 0 {
			return last.at(last.len() - 1).ID()
		}
		r.rest = r.rest[:len(r.rest)-1]
	}
	return 0
}

// take removes the postings from an id on, or as many of them as one block has.
func (r *postingReader) take(from ID) Block {
	if r.newest() < from {
		return nil
	}
	last := &r.rest[len(r.rest)-1]
	first := last.len() - 1
	for first > 0 && last.at(first-1).ID() >= from {
		first--
	}
	taken := (*last)[first*postingBytes:]
	*last = (*last)[:first*postingBytes]
	return taken
}

// shortlist keeps the best of the hits that it is offered. A negative limit keeps all.
type shortlist struct {
	limit int
	hits  []Hit
	// worst is the last hit that made the list when it was last full.
	worst Hit
}

func (s *shortlist) offer(h Hit) {
	if h.Score < s.worst.Score || h.Score == s.worst.Score && h.ID < s.worst.ID {
		return
	}
	s.hits = append(s.hits, h)
	if len(s.hits) == 2*s.limit {
		s.trim()
		s.worst = s.hits[len(s.hits)-1]
	}
}

// trim sorts the hits, and drops those beyond the limit.
func (s *shortlist) trim() {
	slices.SortFunc(s.hits, Hit.compare)
	if s.limit >= 0 && len(s.hits) > s.limit {
		s.hits = s.hits[:s.limit]
	}
}
