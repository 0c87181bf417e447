package yamledit

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// lineBreaks are the characters at which the parser counts a new line.
const lineBreaks = "\n\r\u0085\u2028\u2029"

// layout finds a tree's nodes in its text. The parser says only where each starts.
type layout struct {
	text    string
	lines   []int // the offset of each
	newline string
	indent  int
	tight   bool // write new values on one line, and leave no gap for old ones
}

func newLayout(d *Document, tight bool) layout {
	l := layout{text: d.text, lines: []int{0}, newline: Newline(d.text), indent: 2, tight: tight}
	for i, r := range d.text {
		if strings.ContainsRune(lineBreaks, r) && !strings.HasPrefix(d.text[i:], "\r\n") {
			l.lines = append(l.lines, i+utf8.RuneLen(r))
		}
	}
	for _, section := range d.root.Content {
		if section.Kind == yaml.MappingNode && isBlock(section) {
			l.indent = max(2, section.Content[0].Column-d.root.Column)
			break
		}
	}
	return l
}

func isFlow(n *yaml.Node) bool  { return n.Style&yaml.FlowStyle != 0 }
func isBlock(n *yaml.Node) bool { return isCollection(n) && !isFlow(n) }

// isBlank reports a value that has no text at all, as after "key:".
func isBlank(n *yaml.Node) bool { return IsNull(n) && n.Value == "" && n.Anchor == "" }

// isParagraph reports a block scalar, which starts with | or >.
func isParagraph(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (l layout) start(n *yaml.Node) int {
	at := l.lines[min(n.Line, len(l.lines))-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(l.text[at:])
		at += size
	}
	return at
}

// item is the extent of a key with its value, or of a list's item with its dash.
type item struct {
	start int
	head  int // after the colon or dash
	end   int
}

func (l layout) item(parent *yaml.Node, index int) item {
	var it item
	value := parent.Content[index]
	switch {
	case parent.Kind == yaml.MappingNode:
		key := parent.Content[index-1]
		it.start = l.start(key)
		it.head = l.end(key)
		if colon := l.skip(it.head, " \t"); l.is(colon, ":") {
			it.head = colon + 1
		}
	case isFlow(parent):
		it.start = l.start(value)
		it.head = it.start
	default:
		it.start = l.dash(parent, value)
		it.head = it.start + 1
	}
	it.end = it.head
	if !isBlank(value) {
		it.end = l.end(value)
	}
	return it
}

// dash finds the dash of a list's item, on its line or above.
func (l layout) dash(list, item *yaml.Node) int {
	for line := min(item.Line, len(l.lines)); line > list.Line; line-- {
		if at := l.skip(l.lines[line-1], " "); l.is(at, "-") && l.is(at+1, " \t\r\n") && (list.Anchor != "" || l.column(at) == list.Column-1) {
			return at
		}
	}
	return l.start(list)
}

func (l layout) last(parent *yaml.Node) item { return l.item(parent, len(parent.Content)-1) }

// end is the offset just after a node's text.
func (l layout) end(n *yaml.Node) int {
	if isBlock(n) {
		return l.last(n).end
	}
	at := l.start(n)
	for l.is(at, "&!") { // an anchor or a tag
		at = l.until(at, " \t\r\n")
		if !IsNull(n) {
			at = l.nextToken(at)
		}
	}
	switch {
	case isFlow(n):
		at++
		if len(n.Content) > 0 {
			at = l.last(n).end
		}
		at = l.nextToken(at)
		if l.is(at, ",") {
			at = l.nextToken(at + 1)
		}
		return min(at+1, len(l.text))
	case l.is(at, `"'`):
		return l.quoteEnd(at)
	case isParagraph(n):
		at = l.lineEnd(l.wordsEnd(l.lineEnd(at), n.Value))
		for range strings.Count(n.Value[len(strings.TrimRight(n.Value, " \n")):], "\n") - 1 {
			at = l.lineEnd(l.nextLine(at)) // blank lines that "|+" keeps
		}
		return at
	default:
		return l.wordsEnd(at, n.Value)
	}
}

func (l layout) quoteEnd(at int) int {
	quote := l.text[at]
	for at++; at < len(l.text); at++ {
		switch {
		case quote == '"' && l.is(at, `\`), quote == '\'' && strings.HasPrefix(l.text[at:], "''"):
			at++
		case l.text[at] == quote:
			return at + 1
		}
	}
	return len(l.text)
}

// wordsEnd passes an unquoted value, which differs from its text in white space only.
func (l layout) wordsEnd(at int, value string) int {
	for word := range strings.FieldsSeq(value) {
		if i := strings.Index(l.text[at:], word); i >= 0 {
			at += i + len(word)
		}
	}
	return at
}

// nextToken passes white space and comments.
func (l layout) nextToken(at int) int {
	at = l.skip(at, " \t\r\n")
	for l.is(at, "#") {
		at = l.skip(l.lineEnd(at), " \t\r\n")
	}
	return at
}

// is reports whether the byte at an offset is one of set.
func (l layout) is(at int, set string) bool {
	return at < len(l.text) && strings.IndexByte(set, l.text[at]) >= 0
}

// skip passes the bytes that are in set.
func (l layout) skip(at int, set string) int {
	return len(l.text) - len(strings.TrimLeft(l.text[at:], set))
}

// until passes the bytes that are not in set.
func (l layout) until(at int, set string) int {
	for at < len(l.text) && !l.is(at, set) {
		at++
	}
	return at
}

func (l layout) lineStart(at int) int { return strings.LastIndexAny(l.text[:at], "\r\n") + 1 }
func (l layout) lineEnd(at int) int   { return l.until(at, "\r\n") }
func (l layout) nextLine(at int) int  { return min(l.until(at, "\n")+1, len(l.text)) }
func (l layout) column(at int) int    { return at - l.lineStart(at) }

func (l layout) startsLine(at int) bool { return l.skip(l.lineStart(at), " \t") == at }
func (l layout) endsLine(at int) bool   { return l.is(l.skip(at, " \t"), "#\r\n") }
