package config

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// noRune stands before a text's start and after its end.
const noRune rune = -1

// unspacedScripts put no space after a name. Korean has spaces, but joins particles to names.
func unspacedScripts() []string {
	return []string{"Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"}
}

// wordClass returns the contents of the character class that stands for \w or for \W.
// A character of an unspaced script is in both, since it may be part of a name or stand beside one.
func wordClass(token string) (class string, ok bool) {
	switch token {
	case `\w`:
		return `\pL\pM\pN\p{Pc}`, true
	case `\W`, `[^\w]`:
		return `\pS\pZ\pC\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}\p{` + strings.Join(unspacedScripts(), `}\p{`) + `}`, true
	default:
		return "", false
	}
}

// wordBoundary reports whether a word may start or end between two runes.
// A combining mark belongs to the rune before it, so before must not be a mark.
func wordBoundary(before, after rune) bool {
	if unicode.IsMark(after) {
		return false
	}
	return isWordRune(before) != isWordRune(after) || isUnspaced(before) || isUnspaced(after)
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.Is(unicode.Pc, r)
}

func isUnspaced(r rune) bool {
	const longVowel = 'ー' // shared by both kana, and so in neither script
	return r == longVowel || r > unicode.MaxLatin1 && slices.ContainsFunc(unspacedScripts(), func(script string) bool {
		return unicode.Is(unicode.Scripts[script], r)
	})
}

// NamePattern is the pattern that finds a name as a whole word.
func NamePattern(name string) string {
	pattern := regexp.QuoteMeta(name)
	bases := slices.DeleteFunc([]rune(name), unicode.IsMark)
	if len(bases) == 0 {
		return pattern
	}
	if isWordRune(bases[0]) {
		pattern = `\b` + pattern
	}
	if isWordRune(bases[len(bases)-1]) {
		pattern += `\b`
	}
	return pattern
}
