package markdown

import "strings"

// inline is a stretch of a paragraph in one format. Its text may hold line breaks.
type inline struct {
	text   string
	style  style
	code   bool
	target string // of the link that the text belongs to

	// While parsing, a run of marks notes here which styles it begins and ends.
	opens, closes style
}

// inlineParser reads the marks within paragraphs, in time proportional to their length.
//
// CommonMark takes a character for markup wherever it can, which eats parts of paths, patterns,
// identifiers and formulas. This parser does so only where a writer plausibly meant markup,
// since a stray mark on the screen does less harm than a missing character.
type inlineParser struct {
	linkRules
	inCell bool // whether <br> is a line break

	source     string
	inlines    []inline
	taken      int // how much of source is in inlines
	addressEnd int // where the last bare address ends, with any marks that follow it
	verbatim   verbatimFinder
	word       word                 // the last one in which a backslash was met
	openers    map[string][]markRun // the runs that await a partner, by mark
	brackets   []bracket            // those that await a "]"
}

// parseInlines returns what the text of a paragraph or heading shows.
func parseInlines(source string, links linkRules) []inline {
	p := inlineParser{source: source, linkRules: links}
	return p.parse()
}

// parseCell returns what a table's cell shows.
func parseCell(source string, links linkRules) []inline {
	p := inlineParser{source: source, linkRules: links, inCell: true}
	return p.parse()
}

func (p *inlineParser) parse() []inline {
	for at := 0; at < len(p.source); {
		at = p.step(at)
	}
	p.takeText(len(p.source))
	return applyStyles(p.inlines)
}

// step reads what begins at an offset, and returns the offset after it.
// Whatever a step passes over without calling replace stays text.
func (p *inlineParser) step(at int) int {
	switch p.source[at] {
	case '\\':
		return p.backslash(at)
	case '$':
		return at + max(p.verbatim.formulaLength(p.source[at:]), 1)
	case '`':
		return p.codeSpan(at)
	case '*', '_', '~':
		return p.marks(at)
	case '&':
		return p.reference(at)
	case '<':
		return p.angleBracket(at)
	case ':':
		return p.bareURL(at)
	case '[':
		return p.openBracket(at)
	case ']':
		return p.closeBracket(at)
	}
	return at + 1
}

func (p *inlineParser) takeText(end int) {
	if p.taken < end {
		p.inlines = append(p.inlines, inline{text: p.source[p.taken:end]})
		p.taken = end
	}
}

// replace shows an inline in place of the source between two offsets, and returns end.
func (p *inlineParser) replace(start, end int, shown inline) int {
	p.takeText(start)
	p.inlines = append(p.inlines, shown)
	p.taken = end
	return end
}

func (p *inlineParser) codeSpan(at int) int {
	size := p.verbatim.codeLength(p.source[at:])
	if size == 0 {
		return at + runLength(p.source[at:])
	}
	return p.replace(at, at+size, inline{text: codeContent(p.source[at : at+size]), code: true})
}

func (p *inlineParser) reference(at int) int {
	character, size := readReference(p.source[at:])
	if size == 0 {
		return at + 1
	}
	return p.replace(at, at+size, inline{text: character})
}

// angleBracket reads <https://example.com>, and <br> between the words of a cell. Other tags are text.
func (p *inlineParser) angleBracket(at int) int {
	inside, after, ok := cutAngleBrackets(p.source[at:])
	if !ok {
		return at + 1
	}
	end := len(p.source) - len(after)
	if p.inCell && at > 0 && after != "" && strings.EqualFold(strings.TrimRight(inside, " /"), "br") {
		end = len(p.source) - len(strings.TrimLeft(after, " "))
		return p.replace(at, end, inline{text: "\n"})
	}
	if hasWebScheme(inside) && !strings.Contains(inside, " ") {
		return p.replace(at, end, inline{text: unescapeAddress(inside)})
	}
	return at + 1
}

// cutAngleBrackets splits text, which begins with "<", at the matching ">" on its line.
func cutAngleBrackets(text string) (inside, after string, ok bool) {
	end := 1 + strings.IndexAny(text[1:], "<>\n")
	if text[end] != '>' {
		return "", "", false
	}
	return text[1:end], text[end+1:], true
}

// bareURL steps from the colon of a web address to its end, so that the marks within stay text.
func (p *inlineParser) bareURL(at int) int {
	rest := p.source[at:]
	if !strings.HasPrefix(rest, "://") || !strings.HasSuffix(strings.TrimSuffix(p.source[:at], "s"), "http") {
		return at + 1
	}
	if at >= p.addressEnd {
		p.addressEnd = at + urlLength(rest)
	}
	address := p.source[at:p.addressEnd]
	if len(p.openers["**"]) > 0 {
		// In CJK text no space follows the end of a bold address.
		address, _, _ = strings.Cut(address, "**")
	}
	// Marks at the end may close a style that began before the address.
	address = strings.TrimRight(address, `*_~\`+sentencePunctuation)
	if ampersand := strings.LastIndexByte(address, '&'); ampersand >= 0 {
		// The semicolon of a final reference is no punctuation.
		_, size := readReference(p.source[at+ampersand:])
		address = p.source[at : at+max(len(address), ampersand+size)]
	}
	if address == "" {
		return at + 1
	}
	return p.replace(at, at+len(address), inline{text: unescapeAddress(address)})
}
