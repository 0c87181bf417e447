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
		w.put("###"[:level], " ")
		return bold
	}
	return 0
}

func (*discord) quote(*writer, bool) {}

func (*discord) marks(s style) (string, string) {
	mark := [...]string{bold: "**", italic: "*", struck: "~~"}[s]
	return mark, mark
}

// needsEdge keeps a mark from running into a like one.
func (*discord) needsEdge(neighbor rune) bool { return strings.ContainsRune("*~`", neighbor) }

func (d *discord) text(w *writer, text string) {
	if at := blockMarker(text); w.line.fresh && at >= 0 {
		w.put(text[:at], `\`, text[at:at+1])
		text = text[at+1:]
	}
	for text != "" {
		var words, url string
		words, url, text = cutURL(text)
		d.literal(w, words)
		if url == "" {
			continue
		}
		// Discord takes all up to the next space for the URL, marks and escapes too.
		following := strings.TrimLeft(text, sentencePunctuation+`)"`)
		ends := strings.HasPrefix(following, " ") || strings.HasPrefix(following, "\n")
		if following == "" {
			// The next span may begin with a space, but within the marks of code.
			ends = w.line.rest == "" || w.line.rest[0] == ' ' && !w.line.coded
		}
		if len(w.open) > 0 {
			url = percentEncoded(url, `*~\`) // or it could end the style around it
		}
		if ends {
			w.put(url)
		} else {
			w.put("<", url, ">")
		}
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
		d.passage, d.closer = passage, false
		for i := range len(passage) {
			d.closer = d.closer || passage[i] == '_' && !withinWord(passage, i)
		}
	}
	return d.closer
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
	if _, url, _ := cutURL(label); url != "" || !strings.HasPrefix(target, "http") {
		// Discord masks only web addresses, and never behind another address.
		d.text(w, label+" ("+target+")")
		return
	}
	w.put("[")
	d.literal(w, label)
	w.put("](", percentEncoded(target, "()*~"), ")")
}

func percentEncoded(url, characters string) string {
	for _, c := range characters {
		if strings.ContainsRune(url, c) {
			url = strings.ReplaceAll(url, string(c), fmt.Sprintf("%%%X", c))
		}
	}
	return url
}
