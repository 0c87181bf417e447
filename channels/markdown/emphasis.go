package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// markRun is a run of asterisks, underscores or tildes, with its surroundings.
type markRun struct {
	index         int // in the parser's inlines
	start, end    int // in the source
	before, after rune
}

// marks reads a run of marks. A mark that finds no partner stays text.
func (p *inlineParser) marks(at int) int {
	end := at + runLength(p.source[at:])
	run := markRun{start: at, end: end, before: lastRune(p.source[:at]), after: firstRune(p.source[end:])}
	marks := marksOf(p.source[at:end])
	if len(marks) == 0 || run.isQuoted() {
		return end
	}
	p.replace(at, end, inline{text: p.source[at:end]})
	run.index = len(p.inlines) - 1
	for _, mark := range marks {
		if run.canClose(mark, p.source) {
			p.closeStyle(mark, run)
		}
	}
	if p.inlines[run.index].closes != 0 {
		return end
	}
	for _, mark := range marks {
		if run.canOpen(mark, p.source) {
			if p.openers == nil {
				p.openers = map[string][]markRun{}
			}
			p.openers[mark] = append(p.openers[mark], run)
		}
	}
	return end
}

// marksOf returns the marks that a run may stand for. A lone tilde means "about" or "home".
func marksOf(run string) []string {
	switch run {
	case "*", "**", "_", "__", "~~":
		return []string{run}
	case "***", "___":
		return []string{run[:1], run[:2]}
	}
	return nil
}

func styleOf(mark string) style {
	switch mark {
	case "~~":
		return struck
	case "**", "__":
		return bold
	}
	return italic
}

// isQuoted reports whether the run is being talked about, as in COUNT(*), "*" and a/**/b.
func (r markRun) isQuoted() bool {
	switch r.before {
	case '"', '\'', '/':
		return r.after == r.before
	case '(', '[', '{', '“', '「', '（':
		return isOneOf(r.after, ")]}”」）")
	}
	return false
}

func (r markRun) isWithinWord() bool {
	return isWordRune(r.before) && isWordRune(r.after)
}

func (r markRun) canOpen(mark, source string) bool {
	if unicode.IsSpace(r.after) || r.beginsCode(source) {
		return false
	}
	if mark == "**" || mark == "~~" {
		isPower := isSpacedWordRune(r.before) && r.after < utf8.RuneSelf // x**2
		return !isPower && !isOneOf(r.before, `)]}\`)
	}
	if isOneOf(r.after, `.,;/)]=\`) { // *.go
		return false
	}
	if r.before < utf8.RuneSelf {
		return unicode.IsSpace(r.before) || isOneOf(r.before, `(["'>*_~`)
	}
	if mark == "*" {
		return !isSpacedWordRune(r.before)
	}
	return !isWordRune(r.before)
}

// beginsCode reports whether the run begins a glob, an argument or a special name,
// as in **/*.ts, *args, f(**options), int *p; and __init__.
func (r markRun) beginsCode(source string) bool {
	following := source[r.end:]
	afterName := strings.TrimLeftFunc(following, isAlphanumeric)
	if source[r.start:r.end] == "__" {
		return strings.HasPrefix(afterName, "_")
	}
	if source[r.start] != '*' {
		return false
	}
	switch following[:len(following)-len(afterName)] {
	case "":
		return strings.HasPrefix(following, "/*") || strings.HasPrefix(following, "~ ") || isFileSuffix(following)
	case "args", "kwargs":
		return !strings.HasPrefix(afterName, "*")
	}
	if followsType(source[:r.start]) && isOneOf(firstRune(strings.TrimLeft(afterName, " ")), ";,)=[") {
		return true
	}
	return isOneOf(r.before, "(,") && (strings.HasPrefix(afterName, ")") || strings.HasPrefix(afterName, ",*"))
}

// isFileSuffix reports whether text begins like the _test.go of *_test.go.
func isFileSuffix(text string) bool {
	if !isOneOf(firstRune(text), "_-") {
		return false
	}
	extension, found := strings.CutPrefix(strings.TrimLeftFunc(text[1:], isAlphanumeric), ".")
	return found && unicode.IsLetter(firstRune(extension))
}

// followsType reports whether the last word of text is a type of C, after which an asterisk may declare a pointer.
func followsType(text string) bool {
	text = strings.TrimSuffix(text, " ")
	name := text[len(strings.TrimRightFunc(text, isAlphanumeric)):]
	switch name {
	case "bool", "char", "const", "double", "float", "int", "unsigned", "void", "FILE":
		return true
	}
	return strings.HasSuffix(text, "_t")
}

func (r markRun) canClose(mark, source string) bool {
	if unicode.IsSpace(r.before) || isOneOf(r.before, "([{") {
		return false
	}
	if mark == "**" || mark == "~~" {
		isPower := isDigit(r.after) && (isSpacedWordRune(r.before) || r.before == ')') // x**2
		isArgument := r.before == ',' && isAlphanumeric(r.after)                       // f(**a,**b)
		return !isPower && !isArgument
	}
	hasExtension := r.after == '.' && isAlphanumeric(firstRune(source[r.end+1:])) // test*.go
	if hasExtension || isSpacedWordRune(r.after) || isOneOf(r.after, `(/\`) || isOneOf(r.before, `/\=`) {
		return false
	}
	if mark == "*" {
		return true
	}
	return !isWordRune(r.after) && !endsInSnakeCase(source[:r.start])
}

// endsInSnakeCase reports whether the last word of text has an underscore between its letters.
func endsInSnakeCase(text string) bool {
	head, found := strings.CutSuffix(strings.TrimRightFunc(text, isAlphanumeric), "_")
	return found && isAlphanumeric(lastRune(head))
}

// closeStyle pairs closer with the nearest opener of the same mark, if the two enclose styled text.
func (p *inlineParser) closeStyle(mark string, closer markRun) {
	waiting := p.openers[mark]
	if len(waiting) == 0 {
		return
	}
	opener := waiting[len(waiting)-1]
	p.openers[mark] = waiting[:len(waiting)-1]
	if !enclosesStyledText(mark, opener, closer, p.source) {
		return
	}
	first := &p.inlines[opener.index]
	first.text = first.text[len(mark):]
	first.opens |= styleOf(mark)
	last := &p.inlines[closer.index]
	last.text = last.text[len(mark):]
	last.closes |= styleOf(mark)
}

func enclosesStyledText(mark string, opener, closer markRun, source string) bool {
	switch mark {
	case "*":
		endsStatement := strings.HasPrefix(strings.TrimLeftFunc(source[opener.end:], isAlphanumeric), ";") // Node *a; Node* b
		if endsStatement || followsType(source[:opener.start]) && followsType(source[:closer.start]) {
			return false
		}
		if !opener.isWithinWord() {
			return true
		}
		// Between CJK letters an asterisk is as likely a product, as in 长*宽*高.
		const longestPhrase = 120
		inside := source[opener.end:closer.start]
		return !closer.isWithinWord() && len(inside) <= longestPhrase && !strings.ContainsAny(inside, " \n")
	case "**":
		return opener.after != '/' || closer.before != '/' // **/vendor/**
	}
	return true
}

// applyStyles gives each inline the styles that are open around it, and drops the empty ones.
func applyStyles(inlines []inline) []inline {
	var depths [struck + 1]int // by style
	shown := inlines[:0]
	for _, in := range inlines {
		for s := bold; s <= struck; s <<= 1 {
			if in.opens&s != 0 {
				depths[s]++
			}
			if depths[s] > 0 {
				in.style |= s
			}
			if in.closes&s != 0 {
				depths[s]--
			}
		}
		if in.text != "" {
			shown = append(shown, in)
		}
	}
	return shown
}
