package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"roost/channels"
)

const (
	slackBytes = 4000 // the limit of an edit, which is the lowest
	// Slack has no escape for its marks, but heeds them only at the edge of a word.
	// An invisible soft hyphen hides such an edge, and a zeroWidthSpace makes one.
	softHyphen = "\u00ad"
)

// slack is mrkdwn.
type slack struct {
	pairable string // the marks that could find a partner on this line
}

func (*slack) limit() int { return slackBytes }

func (*slack) fits(part channels.Part) bool {
	return len(part.Markup) <= slackBytes && len(part.Plain) <= slackBytes
}

func (s *slack) plain(w *writer, text string) {
	for text := range strings.Lines(text) {
		w.line = line{text: text}
		s.startLine(w)
		for text != "" {
			var words, url string
			words, url, text = cutURL(text)
			s.literal(w, words)
			w.putEscaped(url)
		}
	}
}

func (s *slack) startLine(w *writer) style {
	if w.line.quoted {
		w.put("> ")
	}
	if strings.HasPrefix(strings.TrimSpace(w.line.text), ">") {
		w.put(softHyphen) // even escaped, it would begin a quote
	}
	s.pairable = ""
	s.noteMark(w.line, "*", w.line.styles&bold != 0)
	s.noteMark(w.line, "_", w.line.styles&italic != 0)
	s.noteMark(w.line, "~", w.line.styles&struck != 0)
	s.noteMark(w.line, "`", w.line.coded)
	return 0
}

// noteMark records a mark as pairable if the line's markup uses the mark, or the line's text has two.
func (s *slack) noteMark(l line, mark string, inMarkup bool) {
	if inMarkup || strings.Count(l.text, mark) > 1 {
		s.pairable += mark
	}
}

func (*slack) quote(*writer, bool) {}

func (*slack) marks(s style) (string, string) {
	switch s {
	case bold:
		return "*", "*"
	case italic:
		return "_", "_"
	default:
		return "~", "~"
	}
}

func (*slack) needsEdge(neighbor rune) bool {
	return !unicode.IsSpace(neighbor) && !strings.ContainsRune(`.,:;!?()"'`, neighbor)
}

// text brackets bare URLs, so that no mark within or beside one is misread.
func (s *slack) text(w *writer, text string) {
	for text != "" {
		var words, url string
		words, url, text = cutURL(text)
		s.words(w, words)
		if url != "" {
			w.put("<")
			w.putEscaped(url)
			w.put(">")
		}
	}
}

// words writes as code each path or identifier whose marks Slack could take for a style.
// People copy those, and the soft hyphens of literal would be copied too.
func (s *slack) words(w *writer, text string) {
	if s.pairable == "" || strings.Contains(w.line.text, "`") { // a lone backtick would pair with a span's
		s.literal(w, text)
		return
	}
	written := 0
	for at := 0; at < len(text); {
		start, end := nextWord(text, at)
		at = end
		start, end = trimPunctuation(text, start, end)
		if isPathOrIdentifier(text[start:end]) && s.needsHiding(text, start, end) && !s.holdsOpenMark(w, text[start:end]) {
			s.literal(w, text[written:start])
			s.code(w, text[start:end])
			written = end
		}
	}
	s.literal(w, text[written:])
}

// needsHiding reports whether text has a mark between two offsets that Slack could heed.
func (s *slack) needsHiding(text string, start, end int) bool {
	for i := start; i < end; i++ {
		if strings.IndexByte(s.pairable, text[i]) >= 0 && atEdge(text[:i], text[i+1:]) {
			return true
		}
	}
	return false
}

// holdsOpenMark reports whether word has a mark that could end a style around it.
func (s *slack) holdsOpenMark(w *writer, word string) bool {
	return slices.ContainsFunc(w.open, func(open style) bool {
		_, closing := s.marks(open)
		return strings.Contains(word, closing)
	})
}

// literal writes text in which nothing styles and nothing pings.
func (s *slack) literal(w *writer, text string) {
	written := 0
	for i := range len(text) {
		switch c := text[i]; c {
		case '@':
			if namesEveryone(text[i+1:]) {
				w.putEscaped(text[written : i+1])
				w.put(zeroWidthSpace)
				written = i + 1
			}
		case '*', '_', '~', '`':
			if strings.IndexByte(s.pairable, c) >= 0 && (c == '`' || atEdge(text[:i], text[i+1:])) {
				w.putEscaped(text[written:i])
				w.put(softHyphen, text[i:i+1], softHyphen)
				written = i + 1
			}
		}
	}
	w.putEscaped(text[written:])
}

func namesEveryone(text string) bool {
	for _, name := range [...]string{"here", "channel", "everyone", "group"} {
		if len(text) >= len(name) && strings.EqualFold(text[:len(name)], name) {
			return true
		}
	}
	return false
}

// atEdge reports whether a mark between two texts could open or close a style.
// The asterisk of a keycap emoji cannot.
func atEdge(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	inWord := isAlphanumeric(last) && isAlphanumeric(first)
	alone := last == ' ' && first == ' '
	keycap := first == '\ufe0f'
	return !inWord && !alone && !keycap
}

func (s *slack) code(w *writer, code string) {
	if strings.Contains(code, "`") { // which no code span can hold
		s.literal(w, code)
		return
	}
	w.openMark("`")
	w.putEscaped(code)
	w.closeMark("`")
}

func (*slack) codeBlock(w *writer, code, _ string) {
	w.put("```\n") // a language would show as a line of code
	w.putEscaped(unfenced(code))
	w.put("\n```")
}

func (s *slack) link(w *writer, label, target string) {
	w.put("<")
	w.putEscaped(target)
	w.put("|")
	s.literal(w, label)
	w.put(">")
}
