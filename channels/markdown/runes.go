package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// firstRune returns the first character of text. The edge of a text counts as a space.
func firstRune(text string) rune {
	if text == "" {
		return ' '
	}
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// lastRune returns the last character of text. The edge of a text counts as a space.
func lastRune(text string) rune {
	if text == "" {
		return ' '
	}
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// runLength returns how often the first byte of text repeats at its start.
func runLength(text string) int {
	return len(text) - len(strings.TrimLeft(text, text[:1]))
}

func isOneOf(r rune, set string) bool {
	return strings.ContainsRune(set, r)
}

func isDigit(r rune) bool {
	return '0' <= r && r <= '9'
}

// isAlphanumeric reports whether r is an ASCII letter or digit.
func isAlphanumeric(r rune) bool {
	return isDigit(r) || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// isWordRune reports whether r is a letter or digit of any script.
func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r)
}

// isSpacedWordRune reports whether r is a digit, or a letter of a script that puts spaces around
// its words. In the other scripts a style may begin or end right beside a letter.
func isSpacedWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlphanumeric(r)
	}
	return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Number)
}

// endsWord reports whether r is a space, or the punctuation that stands for one in CJK text.
func endsWord(r rune) bool {
	return unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.IsPunct(r)
}

// consistsOf reports whether text has only ASCII letters, digits and the characters of extra.
func consistsOf(text, extra string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !isAlphanumeric(r) && !isOneOf(r, extra) })
}
