package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// add puts a key and its value, or a list's item, at the end of parent.
// Like replace and remove, it changes the tree and returns the text to match.
func (l layout) add(parent *yaml.Node, added ...*yaml.Node) string {
	defer func() { parent.Content = append(parent.Content, added...) }()
	switch {
	case isFlow(parent):
		return l.addInBrackets(parent, l.render(added, true, true))
	case len(parent.Content) == 0: // the file is empty, or all comments
		return l.text + l.indented(l.render(added, false, false), 0) + l.newline
	}
	last := l.last(parent)
	column := l.column(last.start)
	at := l.nextLine(last.end)
	for next := l.skip(at, " "); l.is(next, "#") && l.column(next) > column; next = l.skip(at, " ") {
		at = l.nextLine(next) // a comment this deep belongs to the last item
	}
	likeLast := parent.Kind == yaml.SequenceNode && isFlow(parent.Content[len(parent.Content)-1])
	return l.splice(at, at, strings.Repeat(" ", column)+l.indented(l.render(added, false, likeLast), column)+l.newline)
}

func (l layout) addInBrackets(parent *yaml.Node, text string) string {
	if len(parent.Content) == 0 {
		at := l.start(parent) + 1
		return l.splice(at, at, text)
	}
	last := l.last(parent)
	after, comma := l.pastComma(last.end)
	separator := ","
	if last.end == last.head { // "key:," would not be a key with no value
		separator = " ,"
	}
	if !l.startsLine(last.start) || !l.endsLine(after) {
		return l.splice(last.end, last.end, separator+" "+text)
	}
	at := l.nextLine(after)
	margin := l.text[l.lineStart(last.start):last.start]
	if comma {
		return l.splice(at, at, margin+text+","+l.newline)
	}
	return l.splice(last.end, at, separator+l.text[last.end:at]+margin+text+l.newline)
}

// replace puts a value in the place of another, and keeps the comment on its first line.
func (l layout) replace(at place, value *yaml.Node) string {
	it := l.item(at.parent, at.index)
	old := at.node()
	at.parent.Content[at.index] = value

	// The value is rendered after a stand-in for its dash or key, which is then cut off.
	pair := []*yaml.Node{value}
	marker := "-"
	if at.parent.Kind == yaml.MappingNode {
		pair = []*yaml.Node{keyNode("k"), value}
		marker = "k:"
	}
	text := l.render(pair, isFlow(at.parent), isFlow(old) && !isEmpty(old))
	from := l.skip(it.head, " \t")
	if isFlow(at.parent) {
		if isBlank(old) {
			return l.splice(len(strings.TrimSuffix(l.text[:it.head], ":")), it.head, strings.TrimPrefix(text, "k"))
		}
		return l.splice(l.start(old), it.end, strings.TrimPrefix(text, marker+" "))
	}
	first, below, _ := strings.Cut(strings.TrimPrefix(text, marker), "\n")
	if below != "" {
		below = l.indented("\n"+below, l.column(it.start))
	}
	comment := l.text[it.end:l.lineEnd(it.end)]
	switch {
	case isBlank(old):
	case l.endsLine(it.head): // the old value starts below its key
		comment = l.text[it.head:l.lineEnd(it.head)]
	case isParagraph(old):
		comment = l.text[l.until(from, " \t\r\n"):l.lineEnd(from)]
		fallthrough
	case first != "":
		first = l.text[it.head:from] + strings.TrimPrefix(first, " ")
	}
	return l.splice(it.head, l.lineEnd(it.end), first+comment+below)
}

// remove takes out an item and the comments on its lines. Those above it stay.
func (l layout) remove(at place) string {
	it := l.item(at.parent, at.index)
	parent := at.parent
	first := at.index
	if parent.Kind == yaml.MappingNode {
		first--
	}
	defer func() { parent.Content = slices.Delete(parent.Content, first, at.index+1) }()
	if isFlow(parent) {
		return l.removeInBrackets(it)
	}
	only := first == 0 && at.index == len(parent.Content)-1
	if only && at.outer.outer != nil {
		return l.removeOnly(it, *at.outer)
	}
	next := l.skip(l.lineEnd(it.end), " \r\n")
	switch {
	case l.startsLine(it.start) && l.tight: // blank lines would join a "|+" paragraph above
		return l.splice(l.lineStart(it.start), l.lineStart(next), "")
	case l.startsLine(it.start):
		return l.splice(l.lineStart(it.start), l.nextLine(it.end), "")
	case l.is(next, "#"):
		return l.splice(it.start, l.lineEnd(it.end), "")
	default: // the next key moves up to the dash
		return l.splice(it.start, next, "")
	}
}

func (l layout) removeOnly(it item, parent place) string {
	empty := "{}"
	if parent.node().Kind == yaml.SequenceNode {
		empty = "[]"
	}
	if !l.startsLine(it.start) {
		return l.splice(it.start, l.lineEnd(it.end), empty)
	}
	head := l.item(parent.parent, parent.index).head
	return l.splice(head, l.nextLine(it.end), " "+empty+l.text[head:l.lineStart(it.start)])
}

func (l layout) removeInBrackets(it item) string {
	after, comma := l.pastComma(it.end)
	before := strings.TrimRight(l.text[:it.start], " \t")
	switch {
	case l.startsLine(it.start) && l.endsLine(after):
		return l.splice(l.lineStart(it.start), l.nextLine(after), "")
	case comma && l.endsLine(after):
		return l.splice(len(before), after, "")
	case comma:
		return l.splice(it.start, l.skip(after, " \t"), "")
	case strings.HasSuffix(before, ","):
		return l.splice(len(before)-1, it.end, "")
	default:
		return l.splice(it.start, it.end, "")
	}
}

func (l layout) pastComma(at int) (after int, found bool) {
	if next := l.nextToken(at); l.is(next, ",") {
		return next + 1, true
	}
	return at, false
}

// indented moves all lines but the first to a column, and gives them the file's line breaks.
func (l layout) indented(text string, column int) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if i > 0 && line != "" {
			lines[i] = strings.Repeat(" ", column) + line
		}
	}
	return strings.Join(lines, l.newline)
}

func (l layout) splice(from, to int, text string) string { return l.text[:from] + text + l.text[to:] }
