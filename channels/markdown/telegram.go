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
	switch s {
	case bold:
		return "<b>", "</b>"
	case italic:
		return "<i>", "</i>"
	default:
		return "<s>", "</s>"
	}
}

func (*telegram) needsEdge(rune) bool { return false }

func (*telegram) code(w *writer, code string) {
	w.put("<code>")
	w.putEscaped(code)
	w.put("</code>")
}

func (*telegram) codeBlock(w *writer, code, language string) {
	if language == "" {
		w.put("<pre>")
		w.putEscaped(code)
		w.put("</pre>")
		return
	}
	w.put(`<pre><code class="language-`, language, `">`)
	w.putEscaped(code)
	w.put("</code></pre>")
}

func (*telegram) link(w *writer, label, target string) {
	w.put(`<a href="`)
	w.putEscaped(target)
	w.put(`">`)
	w.putEscaped(label)
	w.put("</a>")
}
