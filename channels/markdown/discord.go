package markdown

import (
	"fmt"
	"strings"

	"roost/channels"
)

const (
	discordUnits    = 2000
	discordHeadings = 3 // levels
)

// discord is Discord's Markdown. Mentions stay as written: the adapter disarms them.
type discord struct {
	// passage is the last one searched for an underscore that could close italics.
	passage string
	closer  bool
}

func (*discord) limit() int { return discordUnits }

func (*discord) fits(part channels.Part) bool {
	return withinUnits(part.Markup, discordUnits) && withinUnits(part.Plain, discordUnits)
}

// plain escapes, because Discord reads every message as Markdown.
func (d *discord) plain(w *writer, text string) {
	for text := range strings.Lines(text) {
		w.line = line{fresh: true}
		d.text(w, text)
	}
}

func (*discord) startLine(w *writer) style {
	if w.line.quoted {
		w.put("> ")
	}
	if level := w.line.heading; 0 < level && level <= discordHeadings {
		w.put(strings.Repeat("#", level), " ")
		return bold
	}
	return 0
}

func (*discord) quote(*writer, bool) {}

func (*discord) marks(s style) (string, string) {
	switch s {
	case bold:
		return "**", "**"
	case italic:
		return "*", "*"
	default:
		return "~~", "~~"
	}
}

// needsEdge keeps a mark from running into a like one.
func (*discord) needsEdge(neighbor rune) bool { return strings.ContainsRune("*~`", neighbor) }

func (d *discord) text(w *writer, text string) {
	if at := blockMarker(text); w.line.fresh && at >= 0 {
		w.put(text[:at], `\`, text[at:at+1])
		text = text[at+1:]
	}
	for text != "" {
		words, url, after := cutURL(text)
		d.literal(w, words)
		if url != "" {
			d.url(w, url, after)
		}
		text = after
	}
}

// url writes a bare address, given the text after it in the same span. Discord takes all up
// to the next space for the address, marks and escapes too, unless angle brackets end it.
func (*discord) url(w *writer, url, after string) {
	after = strings.TrimLeft(after, `.,:;"')`) // which Discord leaves out of an address
	spaceFollows := strings.HasPrefix(after, " ") || strings.HasPrefix(after, "\n")
	if after == "" {
		// The next span may begin with a space, but within the marks of code.
		spaceFollows = w.line.rest == "" || w.line.rest[0] == ' ' && !w.line.coded
	}
	if len(w.open) > 0 {
		url = percentEncoded(url, `*~\`) // or it could end the style around it
	}
	if spaceFollows {
		w.put(url)
	} else {
		w.put("<", url, ">")
	}
}

// blockMarker returns the offset of what would make line a heading, quote or list, or -1.
func blockMarker(line string) int {
	rest := strings.TrimLeft(line, " \t")
	if afterDigits := strings.TrimLeft(rest, "0123456789"); afterDigits != rest {
		if afterDigits != "." && !strings.HasPrefix(afterDigits, ". ") {
			return -1
		}
		return len(line) - len(afterDigits)
	}
	if after := strings.TrimLeft(rest, "#>-"); after == rest || after != "" && after[0] != ' ' {
		return -1
	}
	return len(line) - len(rest)
}

func (d *discord) literal(w *writer, text string) {
	written := 0
	for i := range len(text) {
		switch text[i] {
		case '_':
			if withinWord(text, i) && !d.closesItalics(w.passage) {
				continue
			}
		case '\\', '*', '~', '`', '|', '[', ']':
		default:
			continue
		}
		w.put(text[written:i], `\`)
		written = i
	}
	w.put(text[written:])
}

func withinWord(text string, i int) bool {
	return 0 < i && i+1 < len(text) && isAlphanumeric(rune(text[i-1])) && isAlphanumeric(rune(text[i+1]))
}

// closesItalics reports whether an underscore ends a word of the passage. If none
// does, snake_case and :emoji_names: need no escape.
func (d *discord) closesItalics(passage string) bool {
	if d.passage != passage {
		d.passage = passage
		d.closer = hasEdgeUnderscore(passage)
	}
	return d.closer
}

func hasEdgeUnderscore(text string) bool {
	for i := range len(text) {
		if text[i] == '_' && !withinWord(text, i) {
			return true
		}
	}
	return false
}

func (*discord) code(w *writer, code string) {
	if !strings.Contains(code, "`") {
		w.openMark("`")
		w.put(code)
		w.closeMark("`")
		return
	}
	for strings.Contains(code, "``") {
		code = strings.ReplaceAll(code, "``", "`"+zeroWidthSpace+"`")
	}
	// Discord drops a space that parts a backtick from the mark.
	if code[0] == '`' {
		code = " " + code
	}
	if code[len(code)-1] == '`' {
		code += " "
	}
	w.openMark("``")
	w.put(code)
	w.closeMark("``")
}

func (*discord) codeBlock(w *writer, code, language string) {
	w.put("```", language, "\n", unfenced(code), "\n```")
}

func (d *discord) link(w *writer, label, target string) {
	if !canMask(label, target) {
		d.text(w, label+" ("+target+")")
		return
	}
	w.put("[", label, "](", percentEncoded(target, "()*~"), ")")
}

// canMask reports whether Discord can show label in place of target. It masks only web
// addresses, never behind another address, and heeds no escapes within a label.
func canMask(label, target string) bool {
	_, url, _ := cutURL(label)
	return url == "" && hasWebScheme(target) && !strings.ContainsAny(label, "\\*~`|[]") && !hasEdgeUnderscore(label)
}

func percentEncoded(url, characters string) string {
	for _, c := range characters {
		if strings.ContainsRune(url, c) {
			url = strings.ReplaceAll(url, string(c), fmt.Sprintf("%%%X", c))
		}
	}
	return url
}
