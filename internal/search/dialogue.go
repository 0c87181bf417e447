package search

import (
	"cmp"
	"math/bits"
	"slices"
)

// TermSet is some of a query's terms, with a bit for each.
type TermSet uint32

// Place is where a line of dialogue stands: Line counts up within a Conversation.
type Place struct{ Conversation, Line int }

// Match is a line that has some of a query's terms.
type Match struct {
	Place
	Score float64
	Terms TermSet
	// Asks reports a question, whose answer is more likely to be wanted than the question itself.
	Asks bool
	// Echo reports a line that mostly repeats earlier ones.
	Echo bool
}

// The weights of RankDialogue were chosen on half of the LoCoMo data set.
const (
	// bestWeight is the share of its conversation's best score that each line gets.
	bestWeight = 0.4
	// These weigh the rarities of the distinct terms that occur near a line, and anywhere in its conversation.
	nearWeight, conversationWeight = 0.18, 0.135
)

// echoWeight puts an echo behind the line that it repeats.
const echoWeight = 0.5

// shares is how much of a match's score goes to each line, from two before it to two after it.
func (m Match) shares() [5]float64 {
	if m.Asks {
		return [...]float64{0.12, 0.25, 0.8, 0.65, 0.2}
	}
	return [...]float64{0.12, 0.25, 1, 0.25, 0.2}
}

// evidence is a score, with the terms that gave it.
type evidence struct {
	score float64
	terms TermSet
}

// RankDialogue orders the matches and the places around them, best first. A line of dialogue leaves unsaid what
// the lines around it have said, so it gets credit for those, and for its conversation as a whole.
// rarities has the Rarity of each of the query's terms. Some of the places may hold no line.
func RankDialogue(matches []Match, rarities []float64) []Place {
	conversations := map[int]evidence{}
	lines := map[Place]evidence{}
	for _, m := range matches {
		if m.Echo {
			m.Score *= echoWeight
		}
		whole := conversations[m.Conversation]
		conversations[m.Conversation] = evidence{max(whole.score, m.Score), whole.terms | m.Terms}
		for i, share := range m.shares() {
			place := Place{m.Conversation, m.Line + i - 2}
			line := lines[place]
			line.score += share * m.Score
			if i > 0 {
				line.terms |= m.Terms
			}
			lines[place] = line
		}
	}
	type scored struct {
		Place
		score float64
	}
	ranked := make([]scored, 0, len(lines))
	for place, line := range lines {
		whole := conversations[place.Conversation]
		score := line.score + nearWeight*line.terms.weigh(rarities) + bestWeight*whole.score + conversationWeight*whole.terms.weigh(rarities)
		ranked = append(ranked, scored{place, score})
	}
	slices.SortFunc(ranked, func(a, b scored) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Conversation, b.Conversation), cmp.Compare(a.Line, b.Line))
	})
	places := make([]Place, len(ranked))
	for i, line := range ranked {
		places[i] = line.Place
	}
	return places
}

// weigh sums the rarities of the set's terms.
func (s TermSet) weigh(rarities []float64) float64 {
	sum := 0.0
	for ; s != 0; s &= s - 1 {
		sum += rarities[bits.TrailingZeros32(uint32(s))]
	}
	return sum
}

// Len is the number of terms in the set.
func (s TermSet) Len() int { return bits.OnesCount32(uint32(s)) }
