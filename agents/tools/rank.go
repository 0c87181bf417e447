package tools

import (
	"cmp"
	"math"
	"slices"
	"strings"

	fulltext "roost/internal/search"
)

// rank lists the tools or skills that match a query, best first. A word counts for more in a name than in a description.
func rank[Entry any](entries []Entry, query string, describe func(Entry) (name, description string)) []Entry {
	const nameWeight = 3
	names := make([][]fulltext.Term, len(entries))
	descriptions := make([][]fulltext.Term, len(entries))
	scores := make([]float64, len(entries))
	for i, entry := range entries {
		name, description := describe(entry)
		names[i] = fulltext.TextTerms(fulltext.SplitCamelCase(name))
		descriptions[i] = fulltext.TextTerms(fulltext.SplitCamelCase(description))
		if strings.EqualFold(name, strings.TrimSpace(query)) {
			scores[i] = math.Inf(1)
		}
	}
	for _, term := range rankingTerms(query) {
		inName := fulltext.Scores(names, term)
		inDescription := fulltext.Scores(descriptions, term)
		for i := range scores {
			scores[i] += max(nameWeight*inName[i], inDescription[i])
		}
	}
	var matches []int
	for i, score := range scores {
		if score > 0 {
			matches = append(matches, i)
		}
	}
	slices.SortStableFunc(matches, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	ranked := make([]Entry, len(matches))
	for place, i := range matches {
		ranked[place] = entries[i]
	}
	return ranked
}

// rankingTerms lists a query's first distinct terms.
func rankingTerms(query string) []fulltext.Term {
	var terms []fulltext.Term
	for _, term := range fulltext.QueryTerms(fulltext.SplitCamelCase(query)) {
		if len(terms) < fulltext.MaxQueryTerms && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}
