package markdown

import (
	"iter"
	"sort"
	"strings"
)

// style is a set of the formats that can be combined.
type style uint8

const (
	bold style = 1 << iota
	italic
	struck
)

// role is what a span of text is. Roles never nest, and code is never styled:
// that is Telegram's rule, and it keeps the other dialects unambiguous.
type role uint8

const (
	prose      role = iota
	listNumber      // the one that a platform counting for itself would also show
	link
	codeSpan
	codeBlock // whole lines, outside any quote
)

// format is how a span looks. Every span of a line has the same quoted and heading.
type format struct {
	role     role
	style    style
	quoted   bool
	heading  int    // the level, or 0
	target   string // of a link
	language string // of a code block
}

// span is the text from the end of the span before it up to end.
type span struct {
	format
	end int
}

// document is visible text and the spans that cover it.
type document struct {
	text  string
	spans []span
	rows  []tableRow // of the tables that the platform can show as real ones
}

func unformatted(text string) document {
	return document{text: text, spans: []span{{end: len(text)}}}
}

// spansFrom returns the span that holds the byte at offset, and all that follow.
func (d document) spansFrom(offset int) []span {
	return d.spans[sort.Search(len(d.spans), func(i int) bool { return d.spans[i].end > offset }):]
}

func (d document) formatAt(offset int) format {
	return d.spansFrom(offset)[0].format
}

// pieces yields the text between two offsets, a span at a time.
func (d document) pieces(start, end int) iter.Seq2[string, format] {
	return func(yield func(string, format) bool) {
		from := start
		for _, s := range d.spansFrom(start) {
			if from >= end || !yield(d.text[from:min(s.end, end)], s.format) {
				return
			}
			from = s.end
		}
	}
}

// builder assembles a document. Line breaks and indentation are held back until
// text follows them, so empty blocks leave no gaps.
type builder struct {
	text   strings.Builder
	spans  []span
	rows   []tableRow
	indent string
	breaks int // newlines owed before the next text
}

// separate asks for at least this many newlines before the next text.
func (b *builder) separate(breaks int) {
	b.breaks = max(b.breaks, breaks)
}

func (b *builder) write(text string, f format) {
	if text == "" {
		return
	}
	if b.breaks > 0 && len(b.spans) > 0 {
		last := b.spans[len(b.spans)-1]
		b.extend(strings.Repeat("\n", b.breaks), format{quoted: last.quoted && f.quoted})
		if f.role != codeBlock {
			b.extend(b.indent, format{quoted: f.quoted, heading: f.heading})
		}
	}
	b.breaks = 0
	b.extend(text, f)
}

func (b *builder) extend(text string, f format) {
	if text == "" {
		return
	}
	b.text.WriteString(text)
	if n := len(b.spans); n > 0 && b.spans[n-1].format == f {
		b.spans[n-1].end = b.text.Len()
		return
	}
	b.spans = append(b.spans, span{format: f, end: b.text.Len()})
}

func (b *builder) document() document {
	return document{text: b.text.String(), spans: b.spans, rows: b.rows}
}
