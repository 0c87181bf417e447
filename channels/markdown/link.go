package markdown

import (
	"slices"
	"strings"
)

// bracket is a "[" or "![" that may begin the label of a link or an image.
type bracket struct {
	index   int // in the parser's inlines
	start   int // of the label, in the source
	isImage bool
	// isIndex is whether the bracket follows a name, as in handlers[i](x).
	isIndex bool
}

// destination is what follows a label: an address in parentheses, or a definition's name in brackets.
type destination struct {
	address string
	target  string // the address encoded for a link, or "" if it can be none
	title   string
	size    int // in the source, with the parentheses or brackets
}

func (p *inlineParser) openBracket(at int) int {
	before := lastRune(p.source[:at])
	opening := bracket{start: at + 1, isIndex: isAlphanumeric(before) || isOneOf(before, "_])")}
	start := at
	// After a word, the "!" is an exclamation.
	if before == '!' && p.taken < at && !isWordRune(lastRune(p.source[:at-1])) {
		opening.isImage = true
		start--
	}
	p.replace(start, at+1, inline{text: p.source[start : at+1]})
	opening.index = len(p.inlines) - 1
	p.brackets = append(p.brackets, opening)
	if len(p.brackets) > maxDepth {
		p.brackets = p.brackets[1:]
	}
	return at + 1
}

// closeBracket reads the end of a link or an image. A file's path, or an address too long
// for a link, is shown after its label. Brackets with anything else after them stay text.
func (p *inlineParser) closeBracket(at int) int {
	if len(p.brackets) == 0 {
		return at + 1
	}
	opening := p.brackets[len(p.brackets)-1]
	p.brackets = p.brackets[:len(p.brackets)-1]
	dest, ok := p.readDestination(p.source[at+1:])
	if !ok && !opening.isIndex {
		dest, ok = p.readDefined(p.source[opening.start:at], p.source[at+1:])
	}
	if !ok {
		return at + 1
	}
	linked := dest.target != ""
	namesPlace := hasWebScheme(dest.address) || !opening.isIndex && isFilePath(dest.address)
	if !linked && !namesPlace && !isUnsafe(dest.address) {
		return at + 1
	}

	p.takeText(at)
	p.inlines[opening.index].text = ""
	label := p.inlines[opening.index+1:]
	for i := range label {
		label[i].target = dest.target
	}
	if !opening.isImage {
		p.brackets = nil // links do not nest
	}
	suffix := ""
	switch {
	case isUnsafe(dest.address):
	case !slices.ContainsFunc(label, func(in inline) bool { return !isBlank(in.text) }):
		suffix = dest.address
	case !linked && (len(label) > 1 || label[0].text != dest.address):
		suffix = " (" + dest.address + ")"
	}
	if dest.title != "" {
		suffix += " (" + dest.title + ")"
	}
	return p.replace(at, at+1+dest.size, inline{text: suffix})
}

// readDestination reads `(address "title")` at the start of text.
func (r linkRules) readDestination(text string) (destination, bool) {
	rest, ok := strings.CutPrefix(text, "(")
	if !ok {
		return destination{}, false
	}
	address, rest, ok := cutAddress(strings.TrimLeft(rest, " "))
	if !ok {
		return destination{}, false
	}
	title, rest := cutTitle(strings.TrimLeft(rest, " "))
	rest, ok = strings.CutPrefix(strings.TrimLeft(rest, " "), ")")
	if !ok {
		return destination{}, false
	}
	address = unescapeAddress(address)
	target, _ := linkTarget(address, r.limit)
	return destination{address: address, target: target, title: title, size: len(text) - len(rest)}, true
}

func cutAddress(text string) (address, after string, ok bool) {
	if strings.HasPrefix(text, "<") {
		return cutAngleBrackets(text)
	}
	depth := 0
	for i := 0; i < len(text) && depth < maxDepth; i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth == 0 {
				return text[:i], text[i:], true
			}
			depth--
		case ' ', '\t', '\n':
			return text[:i], text[i:], true
		}
	}
	return "", "", false
}

// cutTitle splits text after the quoted title that begins it. Without one, all is after.
func cutTitle(text string) (title, after string) {
	if !isOneOf(firstRune(text), `"'`) {
		return "", text
	}
	title, after, found := strings.Cut(text[1:], text[:1])
	if !found {
		return "", text
	}
	return title, after
}
