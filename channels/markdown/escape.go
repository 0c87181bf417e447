package markdown

import (
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/v2/util"
)

// Escape returns Markdown that shows text as it is, with no styles or masked links of its own.
// It writes character references, because a backslash may be read as part of a path or formula.
func Escape(text string) string {
	var escaped strings.Builder
	for at, r := range text {
		if needsEscape(text, at) {
			fmt.Fprintf(&escaped, "&#%d;", r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func needsEscape(text string, at int) bool {
	switch text[at] {
	case '\\', '`', '*', '~', '[', ']', '<', '|', '$':
		return true
	case '>':
		return atLineStart(text[:at])
	case '_':
		return !withinWord(text, at)
	case '#':
		return !isAlphanumeric(firstRune(text[at+1:]))
	case '&':
		_, size := readReference(text[at:])
		return size > 0
	}
	return false
}

// word is a stretch of the source between spaces.
type word struct {
	end     int
	isPath  bool // a Windows path, which may go on after a space
	literal bool // whether its backslashes are text
}

// backslash reads a formula, an escape, or a backslash that is text.
func (p *inlineParser) backslash(at int) int {
	if size := p.verbatim.formulaLength(p.source[at:]); size > 0 {
		return at + size
	}
	if at >= p.word.end {
		p.word = p.wordAround(at)
	}
	if p.word.literal {
		return at + 1
	}
	return p.replace(at, at+2, inline{text: p.source[at+1 : at+2]})
}

// wordAround judges the backslashes of a word together. One that can be no escape, like the
// first of src\app\_build, shows that the word is a path or a pattern.
func (p *inlineParser) wordAround(at int) word {
	start := len(strings.TrimRightFunc(p.source[:at], func(r rune) bool { return !endsWord(r) }))
	end := len(p.source)
	if size := strings.IndexFunc(p.source[at:], endsWord); size >= 0 {
		end = at + size
	}
	text := p.source[start:end]
	continuesPath := p.word.isPath && p.word.end+1 == start && isWordRune(firstRune(text))
	isPath := continuesPath || hasPathRoot(text) || isRelativePath(text)
	literal := isPath || isPattern(text)
	for i := at; i < end && !literal; i++ {
		literal = p.source[i] == '\\' && !isEscape(p.source[:i], p.source[i+1:])
	}
	return word{end: end, isPath: isPath, literal: literal}
}

// hasPathRoot reports whether a word begins like C:\, \\server, .\, ~\ or %HOME%\.
func hasPathRoot(word string) bool {
	root, rest, _ := strings.Cut(strings.TrimLeft(word, `("'*`), `\`)
	if drive, found := strings.CutSuffix(root, ":"); found {
		return isAlphanumeric(lastRune(drive)) && !isAlphanumeric(lastRune(drive[:len(drive)-1]))
	}
	switch root {
	case "":
		return strings.HasPrefix(rest, `\`)
	case ".", "..", "~":
		return true
	}
	return root[0] == '%' || root[0] == '$' && !isDigit(firstRune(root[1:]))
}

// isRelativePath tells docs\_build from snake\_case, in which the backslash is an escape.
// The signs of a path are a usual folder's name on either side, or an underscore left unescaped.
func isRelativePath(word string) bool {
	parent, child, found := strings.Cut(strings.TrimLeft(word, `("'*`), `\_`)
	if !found || !isWordRune(lastRune(parent)) {
		return false
	}
	if strings.Count(word, "_") > strings.Count(word, `\_`) {
		return true
	}
	switch strings.ToLower(parent) {
	case "assets", "bin", "dir", "dist", "docs", "folder", "lib", "scripts", "src", "tests":
		return true
	}
	switch strings.TrimRight(child, `)"*`+sentencePunctuation) {
	case "build", "drafts", "includes", "internal", "layouts", "posts", "site", "static", "templates", "vendor":
		return true
	}
	return false
}

// isPattern reports whether a word has the signs of a regular expression.
func isPattern(word string) bool {
	for _, sign := range [...]string{"^", "(?", ".*", ".+", "]+", "]*", `[\`} {
		if strings.Contains(word, sign) {
			return true
		}
	}
	return false
}

// isEscape reports whether a backslash between two texts keeps the next character from being markup.
func isEscape(before, after string) bool {
	switch firstRune(after) {
	case '`', '~', '#', '[', ']', '<', '>', '&', '!':
		return true
	case '_':
		return lastRune(before) != '¯' // the arm of a shrug
	case '*':
		isGlob := isWordRune(lastRune(before)) && strings.HasPrefix(after, "*.") && !endsWord(firstRune(after[2:]))
		return !isGlob // logs\*.txt
	case '$':
		return isDigit(firstRune(after[1:]))
	case '-', '+':
		return atLineStart(before)
	case '.', ')':
		return isDigit(lastRune(before)) && atLineStart(strings.TrimRightFunc(before, isDigit)) && endsWord(firstRune(after[1:]))
	}
	return false
}

func atLineStart(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// readReference returns the character of the reference that begins text, such as &amp;,
// and the reference's length. The length is 0 if text begins with no reference.
func readReference(text string) (character string, size int) {
	const longest = len("&CounterClockwiseContourIntegral;")
	name, _, found := strings.Cut(text[1:min(len(text), longest)], ";")
	if !found {
		return "", 0
	}
	size = len(name) + len("&;")
	if number, isNumeric := strings.CutPrefix(name, "#"); isNumeric {
		if strings.Trim(number, "xX0123456789abcdefABCDEF") != "" {
			return "", 0
		}
		character = html.UnescapeString(text[:size])
	} else {
		entity, known := util.LookUpHTML5EntityByName(name)
		if !known {
			return "", 0
		}
		character = string(entity.Characters)
	}
	return strings.ReplaceAll(clean(character), "\n", " "), size
}

// unescapeAddress resolves the escapes in a web address. Of the named references it
// resolves only &amp;, since any other is more likely a parameter.
func unescapeAddress(address string) string {
	if !strings.ContainsAny(address, `\&`) {
		return address
	}
	var resolved strings.Builder
	for address != "" {
		character := address[:1]
		size := 1
		switch {
		case address[0] == '\\' && isOneOf(firstRune(address[1:]), "_*~#&!()[]"):
			character = address[1:2]
			size = 2
		case strings.HasPrefix(address, "&amp;"), strings.HasPrefix(address, "&#"):
			if referenced, length := readReference(address); length > 0 {
				character = referenced
				size = length
			}
		}
		resolved.WriteString(character)
		address = address[size:]
	}
	return resolved.String()
}
