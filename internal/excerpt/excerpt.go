// Package excerpt shortens text without cutting a character in two.
package excerpt

import (
	"strings"
	"unicode/utf8"
)

// Clip returns the start of text, at most size bytes long.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for least := max(0, size-utf8.UTFMax); size > least && !utf8.RuneStart(text[size]); {
		size--
	}
	return text[:size]
}

// Marked is Clip for a reader: text that was cut ends in an ellipsis.
func Marked(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return Clip(text, size) + "…"
}

// Headline is the start of a text, on one line.
func Headline(text string) string {
	const longest = 80
	return Marked(strings.Join(strings.Fields(Clip(text, 4*longest)), " "), longest)
}
