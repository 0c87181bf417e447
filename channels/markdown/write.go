package markdown

import (
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"roost/channels"
)

// zeroWidthSpace parts marks that would otherwise be read as one.
const zeroWidthSpace = "\u200b"

// syntax spells one dialect into a writer. A value serves a single call of Render.
type syntax interface {
	// limit is the size of a message, in units of one to three bytes.
	limit() int
	fits(channels.Part) bool
	// plain writes text that will be sent without markup.
	plain(w *writer, text string)
	codeBlock(w *writer, code, language string)
	// startLine begins w.line, and returns the styles that the line has without marks.
	startLine(w *writer) style
	// quote is called before the first line of a quote and after its last.
	quote(w *writer, open bool)
	marks(style) (opening, closing string)
	// needsEdge reports whether a mark must be parted from this character outside it.
	needsEdge(neighbor rune) bool
	// text, code and link each write a span within one line.
	text(w *writer, text string)
	code(w *writer, code string)
	link(w *writer, label, target string)
}

// writer spells passages of a document. Styles close at the end of each line and
// hug their words, because Slack and Discord recognize no others.
type writer struct {
	syntax syntax
	out    []byte

	passage string
	line    line
	open    []style // outermost first
	// opened and closed are the lengths of out just after the last mark of each kind.
	opened, closed int
}

// line describes the line being written, for dialects whose marks depend on their surroundings.
type line struct {
	format        // of its first span
	text   string // all of it
	rest   string // what follows the words being written
	styles style  // all that it uses
	coded  bool   // whether it has a code span
	fresh  bool   // whether nothing of it is written yet but space
}

func (w *writer) put(texts ...string) {
	for _, text := range texts {
		if len(w.out) == w.closed && text != "" && w.syntax.needsEdge(firstRune(text)) {
			w.out = append(w.out, zeroWidthSpace...)
		}
		w.out = append(w.out, text...)
	}
}

func (w *writer) openMark(mark string) {
	last, size := utf8.DecodeLastRune(w.out)
	if size > 0 && len(w.out) != w.opened && w.syntax.needsEdge(last) {
		w.out = append(w.out, zeroWidthSpace...)
	}
	w.out = append(w.out, mark...)
	w.opened = len(w.out)
}

func (w *writer) closeMark(mark string) {
	w.out = append(w.out, mark...)
	w.closed = len(w.out)
}

func (w *writer) begin(passage string) {
	w.passage = passage
	w.out = slices.Grow(w.out[:0], len(passage)+len(passage)/8)
	w.opened = -1
	w.closed = -1
}

// finish returns what was written, without a copy if that is just the passage.
func (w *writer) finish() string {
	if string(w.out) == w.passage {
		return w.passage
	}
	return string(w.out)
}

// plain returns the words of a passage, with each link's target after its label.
func (w *writer) plain(doc document, start, end int) string {
	var words strings.Builder
	copied := start
	at := start
	for text, f := range doc.pieces(start, end) {
		at += len(text)
		if f.role == link && text != f.target && (at == end || doc.formatAt(at).target != f.target) {
			words.WriteString(doc.text[copied:at] + " (" + f.target + ")")
			copied = at
		}
	}
	text := doc.text[copied:end]
	if copied > start {
		text = words.String() + text
	}
	w.begin(text)
	w.syntax.plain(w, text)
	return w.finish()
}

// markup returns a passage in the dialect.
func (w *writer) markup(doc document, start, end int) string {
	w.begin(doc.text[start:end])
	quoted := false
	for at := start; at < end; at++ {
		first := doc.spansFrom(at)[0]
		if quoted && !first.quoted {
			w.syntax.quote(w, false)
		}
		if at > start {
			w.put("\n")
		}
		if first.quoted && !quoted {
			w.syntax.quote(w, true)
		}
		quoted = first.quoted
		if first.role == codeBlock {
			stop := min(first.end, end)
			w.syntax.codeBlock(w, doc.text[at:stop], first.language)
			at = stop
			continue
		}
		text, _, _ := strings.Cut(doc.text[at:end], "\n")
		w.line = line{format: first.format, text: text, rest: text, fresh: true}
		w.writeLine(doc, at)
		at += len(text)
	}
	if quoted {
		w.syntax.quote(w, false)
	}
	return w.finish()
}

func (w *writer) writeLine(doc document, start int) {
	text := w.line.text
	for _, f := range doc.pieces(start, start+len(text)) {
		w.line.styles |= f.style
		w.line.coded = w.line.coded || f.role == codeSpan
	}
	implied := w.syntax.startLine(w)
	written := 0
	at := 0
	for piece, f := range doc.pieces(start, start+len(text)) {
		from := at
		at += len(piece)
		words := strings.TrimSpace(piece)
		switch {
		case words == "":
			continue
		case f.role == codeSpan:
			words = piece
		default:
			from = at - len(strings.TrimLeftFunc(piece, unicode.IsSpace))
		}
		w.restyle(f.style&^implied, text[written:from])
		written = from + len(words)
		w.line.rest = text[written:]
		w.span(words, f)
		w.line.fresh = false
	}
	w.restyle(0, "")
}

// restyle closes and opens marks, on either side of the space between two spans.
func (w *writer) restyle(want style, space string) {
	var kept style
	depth := 0
	for ; depth < len(w.open) && w.open[depth]&want != 0; depth++ {
		kept |= w.open[depth]
	}
	for _, s := range slices.Backward(w.open[depth:]) {
		_, closing := w.syntax.marks(s)
		w.closeMark(closing)
	}
	w.open = w.open[:depth]
	w.put(space)
	for s := bold; s <= struck; s <<= 1 {
		if want&^kept&s != 0 {
			opening, _ := w.syntax.marks(s)
			w.openMark(opening)
			w.open = append(w.open, s)
		}
	}
}

func (w *writer) span(words string, f format) {
	switch {
	case f.role == listNumber:
		w.put(words)
	case f.role == codeSpan:
		w.syntax.code(w, words)
	case f.role == link && words != f.target:
		w.syntax.link(w, words, f.target)
	default:
		w.syntax.text(w, words)
	}
}

// putEscaped writes text with the three characters that Telegram and Slack reserve escaped.
func (w *writer) putEscaped(text string) {
	for {
		i := strings.IndexAny(text, "&<>")
		if i < 0 {
			w.put(text)
			return
		}
		w.put(text[:i], html.EscapeString(text[i:i+1]))
		text = text[i+1:]
	}
}

// unfenced returns code with no three backticks in a row, since Slack and Discord
// know no longer fence.
func unfenced(code string) string {
	for strings.Contains(code, "```") {
		code = strings.ReplaceAll(code, "```", "``"+zeroWidthSpace+"`")
	}
	return code
}

// withinUnits reports whether text has at most limit UTF-16 code units.
func withinUnits(text string, limit int) bool {
	if len(text) <= limit {
		return true
	}
	for _, r := range text {
		limit -= utf16.RuneLen(r)
	}
	return limit >= 0
}
