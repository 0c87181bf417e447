package transcript

import (
	"strings"
	"unicode"

	"roost/internal/search"
)

// Fingerprint is what sets one person's part in a conversation apart: their name, and the phrases that nobody else used.
// A phrase is two neighbouring terms, or a term that says much alone, such as a number or a code.
type Fingerprint struct {
	names   map[search.Term]bool
	phrases map[phrase]bool
}

type phrase [2]search.Term

// NewFingerprint returns one that matches nothing.
func NewFingerprint() Fingerprint {
	return Fingerprint{names: map[search.Term]bool{}, phrases: map[phrase]bool{}}
}

// Add takes something that the person said under a name.
func (f Fingerprint) Add(name, words string) {
	for _, term := range search.QueryStems(name) {
		f.names[term] = true
	}
	for _, p := range phrasesOf(search.TextStems(words)) {
		f.phrases[p] = true
	}
}

// Discount takes something that another person said. It must follow the last Add.
func (f Fingerprint) Discount(name, words string) {
	for _, term := range search.QueryStems(name) {
		delete(f.names, term)
	}
	for _, p := range phrasesOf(search.TextStems(words)) {
		delete(f.phrases, p)
	}
}

// Matches reports a text that names the person or has a phrase of theirs.
func (f Fingerprint) Matches(text string) bool {
	terms := search.TextStems(text)
	for _, term := range terms {
		if f.names[term] {
			return true
		}
	}
	for _, p := range phrasesOf(terms) {
		if f.phrases[p] {
			return true
		}
	}
	return false
}

func phrasesOf(terms []search.Term) []phrase {
	const shortestCode = 3
	var phrases []phrase
	for i, term := range terms {
		if i > 0 {
			phrases = append(phrases, phrase{terms[i-1], term})
		}
		if len(term) >= shortestCode && strings.ContainsFunc(string(term), unicode.IsDigit) {
			phrases = append(phrases, phrase{term})
		}
	}
	return phrases
}

// Quotes lists what a user message quotes of others, each with its author's name.
func Quotes(text string) []string {
	var quotes []string
	for line := range strings.Lines(text) {
		if _, quote, found := strings.Cut(line, quoteOpening); found {
			quotes = append(quotes, quote)
		}
	}
	return quotes
}
