package store

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// term is what the index knows a word by. Removing a text finds its terms again,
// so a change to how they are made calls for a new format.
type term string

// textTerms lists the terms of a text, repeats included.
func textTerms(text string) []term { return terms(text, func(rune) bool { return true }) }

// queryTerms is textTerms without the single letters of longer words in unspaced alphabets,
// which nearly every text in that alphabet has.
func queryTerms(query string) []term {
	return terms(query, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hangul) })
}

// terms cuts spaced scripts into words. The others give every pair of neighbours,
// and each character that stands alone or that single accepts.
func terms(text string, single func(rune) bool) (found []term) {
	for rest := []rune(fold(text)); len(rest) > 0; {
		kind, n := kindOf(rest[0]), 1
		for n < len(rest) && (kindOf(rest[n]) == kind || unicode.IsMark(rest[n])) {
			n++
		}
		run := rest[:n]
		rest = rest[n:]
		switch kind {
		case gap:
		case spaced:
			const longestWord = 48
			found = append(found, term(singular(string(run[:min(n, longestWord)]))))
		case unspaced:
			for i, r := range run {
				if n == 1 || single(r) {
					found = append(found, term(r))
				}
				if i > 0 {
					found = append(found, term(run[i-1:i+1]))
				}
			}
		}
	}
	return found
}

type runeKind int

const (
	gap runeKind = iota
	spaced
	unspaced
)

func kindOf(r rune) runeKind {
	switch {
	case r >= utf8.RuneSelf && unicode.Is(unicode.So, r): // emoji
		return unspaced
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return gap
	// Korean has spaces, but joins its particles to the word before.
	case r >= utf8.RuneSelf && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan, unicode.Bopomofo, unicode.Yi)):
		return unspaced
	default:
		return spaced
	}
}

// fold removes the differences of case, width and accent.
func fold(text string) string {
	var out strings.Builder
	for _, r := range norm.NFKD.String(text) {
		switch r = unicode.ToLower(unicode.ToUpper(r)); {
		case r < utf8.RuneSelf:
			out.WriteRune(r)
		case 'ァ' <= r && r <= 'ヶ':
			out.WriteRune(r - 'ァ' + 'ぁ')
		case !optional(r):
			out.WriteString(plainLetter(r))
		}
	}
	return norm.NFC.String(out.String())
}

// optional reports a character that people leave out when they type.
// The marks of Thai, Hindi and kana are not: they make a different word.
func optional(r rune) bool {
	const softHyphen, firstAccent, lastAccent, firstHebrew, lastArabic = 0xad, 0x300, 0x36f, 0x590, 0x6ff
	return r == softHyphen || firstAccent <= r && r <= lastAccent ||
		firstHebrew <= r && r <= lastArabic && unicode.IsMark(r) ||
		unicode.In(r, unicode.Variation_Selector, unicode.Join_Control)
}

// plainLetter covers the letters that Unicode does not take apart.
func plainLetter(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ':
		return "d"
	default:
		return string(r)
	}
}

// singular gives a word and its regular plural one spelling, which need not be
// a word: "city" and "cities" both become "citi".
func singular(word string) string {
	const shortest = 3
	word = withoutS(word, shortest)
	if stem, ok := strings.CutSuffix(word, "e"); ok && len(stem) >= shortest && strings.ContainsAny(stem[len(stem)-1:], "sxzhoi") {
		return withoutS(stem, shortest)
	}
	if stem, ok := strings.CutSuffix(word, "y"); ok && len(word) >= shortest {
		return stem + "i"
	}
	return word
}

func withoutS(word string, shortest int) string {
	if stem, ok := strings.CutSuffix(word, "s"); ok && len(stem) >= shortest && !strings.HasSuffix(stem, "s") {
		return stem
	}
	return word
}
