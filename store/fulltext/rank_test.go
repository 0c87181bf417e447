package fulltext

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"roost/internal/search"
)

func corpusOf(texts ...Text) Corpus {
	postings, size := Invert(texts, search.TextTerms)
	return Corpus{Size: size, Blocks: func(term search.Term) []Block {
		blocks := []Block{nil}
		for _, p := range postings[term] {
			if blocks[len(blocks)-1].Full() {
				blocks = append(blocks, nil)
			}
			blocks[len(blocks)-1] = blocks[len(blocks)-1].Append(p)
		}
		return blocks
	}}
}

// plainScores is BM25 without an index.
func plainScores(texts []Text, query []search.Term) map[ID]float64 {
	stats := search.Stats{Texts: len(texts)}
	for _, text := range texts {
		stats.Terms += len(strings.Fields(text.Words))
	}
	scores := map[ID]float64{}
	for _, term := range query {
		having := slices.DeleteFunc(slices.Clone(texts), func(text Text) bool { return !strings.Contains(text.Words, string(term)) })
		for _, text := range having {
			scores[text.ID] += stats.Rarity(len(having)) * stats.Frequency(strings.Count(text.Words, string(term)), len(strings.Fields(text.Words)))
		}
	}
	return scores
}

func TestRankAgreesWithPlainBM25(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var texts []Text
	var halves [2][]Text
	for i := range 1500 {
		text := Text{ID: ID(1 + 3*i)}
		for range 1 + random.IntN(8) {
			text.Words += fmt.Sprintf("w%02d ", random.IntN(30))
		}
		texts = append(texts, text)
		half := random.IntN(2)
		halves[half] = append(halves[half], text)
	}
	corpora := []Corpus{corpusOf(halves[0]...), corpusOf(halves[1]...)}
	query := search.QueryTerms("w01 w07 w19 absent")
	want := plainScores(texts, query)
	hits := Rank(corpora, query, -1).Hits
	if len(hits) != len(want) {
		t.Fatalf("%d hits, want %d", len(hits), len(want))
	}
	for _, h := range hits {
		if math.Abs(h.Score-want[h.ID]) > 1e-9 {
			t.Errorf("text %d scores %g, want %g", h.ID, h.Score, want[h.ID])
		}
	}
	if !slices.IsSortedFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.ID, a.ID)) }) {
		t.Error("the hits are out of order")
	}
	for _, limit := range []int{0, 1, 10, 200} {
		if got := Rank(corpora, query, limit).Hits; !slices.Equal(got, hits[:limit]) {
			t.Errorf("the best %d are not the first of all", limit)
		}
	}
}

func TestRepeatsHaveTwoThirdsOfTheTerms(t *testing.T) {
	corpus := corpusOf(Text{1, "locker"}, Text{2, "locker code"}, Text{3, "gym"})
	if hits := Repeats([]Corpus{corpus}, search.QueryTerms("locker code code 4711")); len(hits) != 1 || hits[0].ID != 2 {
		t.Errorf("the repeats are %v", hits)
	}
}

// Stores hold these bytes.
func TestABlocksBytes(t *testing.T) {
	postings, _ := Invert([]Text{{0x102, "tea tea cup"}, {0x103, "tea"}}, search.TextTerms)
	block := Block(nil).Append(postings["tea"][0]).Append(postings["tea"][1])
	if got := fmt.Sprintf("%x", block); got != "0320020100000000"+"0110030100000000" {
		t.Errorf("the block is %s", got)
	}
	if got := fmt.Sprintf("%x", block.Without(postings["cup"])); got != "0110030100000000" {
		t.Errorf("without its first text, the block is %s", got)
	}
	if _, err := ReadBlock(block[1:]); err == nil {
		t.Error("a torn block was read")
	}
}
