package markdown

import (
	"strings"

	"roost/channels"
)

const (
	telegramUnits    = 4096  // of visible text
	telegramBytes    = 32768 // of markup
	telegramEntities = 100   // later ones are silently dropped
)

// telegram is the Bot API's HTML parse mode.
type telegram struct{}

func (*telegram) limit() int { return telegramUnits }

func (*telegram) fits(part channels.Part) bool {
	// Plain holds all the visible text, so its size bounds both.
	return withinUnits(part.Plain, telegramUnits) &&
		len(part.Markup) <= telegramBytes &&
		strings.Count(part.Markup, "</") <= telegramEntities
}

func (*telegram) plain(w *writer, text string) { w.put(text) }

func (*telegram) startLine(*writer) style { return 0 }

func (*telegram) text(w *writer, text string) { w.putEscaped(text) }

func (*telegram) quote(w *writer, open bool) {
	if open {
		w.put("<blockquote>")
	} else {
		w.put("</blockquote>")
	}
}

func (*telegram) marks(s style) (string, string) {
	tags := [...][2]string{bold: {"<b>", "</b>"}, italic: {"<i>", "</i>"}, struck: {"<s>", "</s>"}}[s]
	return tags[0], tags[1]
}

func (*telegram) needsEdge(rune) bool { return false }

func (*telegram) code(w *writer, code string) {
	w.put("<code>")
	w.putEscaped(code)
	w.put("</code>")
}

func (*telegram) codeBlock(w *writer, code, language string) {
	opening, closing := "<pre>", "</pre>"
	if language != "" {
		opening, closing = `<pre><code class="language-`+language+`">`, "</code></pre>"
	}
	w.put(opening)
	w.putEscaped(code)
	w.put(closing)
}

func (*telegram) link(w *writer, label, target string) {
	w.put(`<a href="`)
	w.putEscaped(target)
	w.put(`">`)
	w.putEscaped(label)
	w.put("</a>")
}
