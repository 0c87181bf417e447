package store

import (
	"cmp"
	"math"
	"slices"
)

const (
	// BM25's k1 and b, at their usual values.
	saturation, lengthWeight = 1.2, 0.75
	// mostTerms bounds the work of a long query. Its rarest terms are the ones that count.
	mostTerms = 32
)

// queryTerm is a term with its postings on each of the corpora being searched.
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
	return cmp.Or(cmp.Compare(other.score, h.score), cmp.Compare(other.id, h.id))
}

// rank lists the ids of up to limit texts that match a query, best first by BM25.
func (tx *Tx) rank(corpora []corpus, query string, limit int) ([]Seq, error) {
	var total corpusSize
	for _, c := range corpora {
		size, _, err := corporaTable.get(tx, c.key())
		if err != nil {
			return nil, err
		}
		total.Texts += size.Texts
		total.Terms += size.Terms
	}
	wanted, best := tx.lookUp(corpora, query), podium{places: limit}
	for i := range corpora {
		readers := make([]postingReader, len(wanted))
		for j, t := range wanted {
			rarity := math.Log1p((float64(total.Texts-t.texts) + 0.5) / (float64(t.texts) + 0.5))
			readers[j] = postingReader{rest: t.byCorpus[i], rarity: rarity}
			readers[j].advance()
		}
		scoreAll(readers, float64(total.Terms)/float64(total.Texts), &best)
	}
	best.settle()
	ids := make([]Seq, len(best.hits))
	for i, h := range best.hits {
		ids[i] = h.id
	}
	return ids, nil
}

// lookUp finds the terms of a query that the corpora have, rarest first.
func (tx *Tx) lookUp(corpora []corpus, query string) (found []queryTerm) {
	for _, t := range slices.Compact(slices.Sorted(slices.Values(queryTerms(query)))) {
		next := queryTerm{byCorpus: make([][]block, len(corpora))}
		for i, c := range corpora {
			for _, b := range postingsTable.scan(tx, under(c.key(t))) {
				next.byCorpus[i] = append(next.byCorpus[i], b)
				next.texts += block(b).len()
			}
		}
		if next.texts > 0 {
			found = append(found, next)
		}
	}
	slices.SortStableFunc(found, func(a, b queryTerm) int { return cmp.Compare(a.texts, b.texts) })
	return found[:min(len(found), mostTerms)]
}

// scoreAll walks the readers in step, so that each text is scored once and nothing is kept for it.
func scoreAll(readers []postingReader, meanLength float64, best *podium) {
	for {
		first := exhausted
		for i := range readers {
			first = min(first, readers[i].head)
		}
		if first == exhausted {
			return
		}
		h := hit{id: first.id()}
		damping := saturation * (1 - lengthWeight + lengthWeight*float64(first.length())/meanLength)
		for i := range readers {
			if r := &readers[i]; r.head.id() == h.id {
				count := float64(r.head.count())
				h.score += r.rarity * count / (count + damping)
				r.advance()
			}
		}
		best.offer(h)
	}
}

const exhausted = ^posting(0)

// postingReader steps through one term's postings on one corpus.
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
	if r.next++; r.next == r.rest[0].len() {
		r.rest, r.next = r.rest[1:], 0
	}
}

// podium keeps the best hits. It sorts only now and then, and turns most hits away at the bar.
type podium struct {
	places int
	hits   []hit
	bar    float64
}

func (p *podium) offer(h hit) {
	const slack = 256
	if h.score < p.bar {
		return
	}
	if p.hits = append(p.hits, h); p.places > 0 && len(p.hits)/2 > max(p.places, slack) {
		p.settle()
		p.bar = p.hits[p.places-1].score
	}
}

func (p *podium) settle() {
	slices.SortFunc(p.hits, hit.compare)
	p.hits = atMost(p.hits, p.places)
}
