package markdown

import (
	"strings"
	"unicode"
)

// verbatimFinder measures the code spans and formulas of one text, from left to right.
// It remembers which closing delimiters the text lacks, so that it searches for each only once.
type verbatimFinder struct {
	missing map[string]bool
}

func (f *verbatimFinder) markMissing(closer string) {
	if f.missing == nil {
		f.missing = map[string]bool{}
	}
	f.missing[closer] = true
}

// codeLength returns the length of the code span that begins text, backticks included, or 0.
func (f *verbatimFinder) codeLength(text string) int {
	fence := text[:runLength(text)]
	for at := len(fence); !f.missing[fence]; {
		next := strings.Index(text[at:], fence)
		if next < 0 {
			f.markMissing(fence)
			break
		}
		size := runLength(text[at+next:])
		at += next + size
		if size == len(fence) {
			return at
		}
	}
	return 0
}

// codeContent returns what a code span shows.
func codeContent(span string) string {
	fence := runLength(span)
	code := strings.ReplaceAll(span[fence:len(span)-fence], "\n", " ")
	if strings.HasPrefix(code, " ") && strings.HasSuffix(code, " ") && strings.Trim(code, " ") != "" {
		return code[1 : len(code)-1]
	}
	return code
}

// formulaLength returns the length of the LaTeX formula that begins text, delimiters included, or 0.
func (f *verbatimFinder) formulaLength(text string) int {
	switch {
	case strings.HasPrefix(text, `\(`):
		return f.lengthThrough(text, `\)`)
	case strings.HasPrefix(text, "$$"):
		return f.lengthThrough(text, "$$")
	case strings.HasPrefix(text, "$"):
		return dollarFormulaLength(text)
	case strings.HasPrefix(text, `\[`):
		size := f.lengthThrough(text, `\]`)
		// Around plain words, as in \[draft\], the backslashes are escapes.
		if size > 0 && (text[2] == ' ' || strings.ContainsAny(text[2:size-2], `\^_=+*/<>{(|`)) {
			return size
		}
	}
	return 0
}

// lengthThrough measures text from its opener through closer. Both delimiters are two bytes long.
func (f *verbatimFinder) lengthThrough(text, closer string) int {
	if f.missing[closer] {
		return 0
	}
	inside, _, found := strings.Cut(text[len(closer):], closer)
	if !found {
		f.markMissing(closer)
		return 0
	}
	return len(inside) + 2*len(closer)
}

// dollarFormulaLength tells $a*b$ from the text between two prices or two shell variables.
func dollarFormulaLength(text string) int {
	inside, after, found := strings.Cut(text[1:], "$")
	switch {
	case !found, inside == "", isAlphanumeric(firstRune(after)):
		return 0
	case unicode.IsSpace(firstRune(inside)), unicode.IsSpace(lastRune(inside)):
		return 0
	case len(inside)-len(strings.TrimLeftFunc(inside, unicode.IsUpper)) >= len("PWD"): // a variable's name
		return 0
	case strings.ContainsAny(inside, "`\n"), strings.Contains(inside, "]("):
		return 0
	case strings.HasPrefix(inside, "**"), strings.HasSuffix(inside, "**"), strings.Contains(inside, "** "), strings.Contains(inside, " **"):
		return 0
	}
	return len(inside) + len("$$")
}
