package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// nextWord returns the bounds of the first word at or after an offset. Letters of a
// script without spaces part words, as spaces do.
func nextWord(text string, from int) (start, end int) {
	inWord := func(r rune) bool { return r < utf8.RuneSelf && !unicode.IsSpace(r) || isSpacedWordRune(r) }
	rest := strings.TrimLeftFunc(text[from:], func(r rune) bool { return !inWord(r) })
	return len(text) - len(rest), len(text) - len(strings.TrimLeftFunc(rest, inWord))
}

// trimPunctuation narrows the bounds of a word to leave out its sentence's punctuation.
func trimPunctuation(text string, start, end int) (int, int) {
	word := strings.TrimLeft(text[start:end], `("'`)
	start = end - len(word)
	trailing := sentencePunctuation + `"`
	if !strings.Contains(word, "(") {
		trailing += ")"
	}
	return start, start + len(strings.TrimRight(word, trailing))
}

// isPathOrIdentifier reports a word such as ~/.ssh, *.go or __init__.
func isPathOrIdentifier(word string) bool {
	return strings.ContainsFunc(word, isAlphanumeric) && (strings.ContainsAny(word, `/\_`) || strings.Contains(word, "*."))
}
