// Package markdown turns a model's Markdown into chat messages.
//
// Goldmark finds the blocks of the source. The marks within a block are read by
// this package, which is more careful than CommonMark with paths, identifiers,
// formulas and CJK text. The result is flattened into a document: the words that
// the reader will see, and the format of each span of them. The splitter cuts the
// words, never the markup, and each passage is then written in the platform's
// dialect from scratch, so every part is balanced wherever the cut falls.
//
// An adapter for another platform writes its markup from the nodes that [Tree] returns.
package markdown

import (
	"fmt"
	"strings"
	"unicode"

	"roost/channels"
)

// Dialect is a platform's markup language, together with its size limits.
type Dialect uint8

const (
	Telegram Dialect = iota + 1 // HTML
	Slack                       // mrkdwn
	Discord                     // Discord's subset of Markdown
)

func (d Dialect) syntax() syntax {
	switch d {
	case Telegram:
		return &telegram{}
	case Slack:
		return &slack{}
	case Discord:
		return &discord{}
	}
	panic(fmt.Sprintf("markdown: unknown dialect %d", d))
}

// realTables is how many tables of a reply are kept as tables.
func (d Dialect) realTables() int {
	if d == Slack {
		return slackTables
	}
	return 0
}

// Render returns source as messages that each fit the platform, in reading order.
// Any source will do, half-written or not, and only white space yields no parts.
// Markdown that would grow many times longer is sent as it was written.
// Render is safe for concurrent use.
func Render(source string, dialect Dialect) []channels.Part {
	source = clean(source)
	if strings.TrimSpace(source) == "" {
		return nil
	}
	if isBlank(source) {
		source = string(unicode.ReplacementChar) // platforms refuse an invisible message
	}
	syntax := dialect.syntax()
	if isProse(source) {
		return split(unformatted(source), syntax)
	}
	doc, ok := flatten(source, syntax.limit())
	if !ok || isBlank(doc.text) {
		return split(unformatted(source), syntax)
	}
	doc.rows = firstTables(doc.rows, dialect.realTables())
	return split(doc, syntax)
}

// clean returns valid UTF-8 in which newline and tab are the only control characters.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || !unicode.IsControl(r):
			return r
		case unicode.IsSpace(r):
			return '\n'
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// isBlank reports whether text has nothing that can be seen.
func isBlank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Variation_Selector)
	})
}

// isProse reports whether parsing source would change nothing, as with most short replies.
func isProse(source string) bool {
	if strings.ContainsAny(source, "\\*_~`[<&|$\t") || strings.Contains(source, " \n") || strings.Contains(source, "\n\n\n") {
		return false
	}
	for line := range strings.Lines(source) {
		if strings.IndexByte(" #>+-=:0123456789", line[0]) >= 0 {
			return false
		}
	}
	return true
}
