package config

import (
	"bytes"
	"regexp/syntax"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"roost/internal/invalid"
)

// Pattern is a regular expression that ignores case, and whether accents are composed.
// Unlike in package regexp, its \b and \w know the words of every script.
type Pattern struct{ program *syntax.Prog }

// UnmarshalText compiles a pattern.
func (p *Pattern) UnmarshalText(text []byte) error {
	written := norm.NFC.String(string(text))
	// The first parse is for its error, which quotes the pattern as it was written.
	if _, err := syntax.Parse(written, syntax.Perl); err != nil {
		return invalid.Errorf("%q is not a regular expression: %w", text, err)
	}
	tree, err := syntax.Parse(widenWordClasses(written), syntax.Perl|syntax.FoldCase)
	if err != nil {
		return invalid.Errorf("%q is not a regular expression: %w", text, err)
	}
	p.program, err = syntax.Compile(tree.Simplify())
	if err != nil {
		return err
	}
	if p.Matches("") || bytes.ContainsRune(text, '\b') {
		return invalid.Errorf(`%q would match every message or none: write a name, in single quotes, like '\bpip\b'`, text)
	}
	return nil
}

// widenWordClasses rewrites \w and \W, which the parser would limit to ASCII.
func widenWordClasses(pattern string) string {
	var out strings.Builder
	inClass := false
	for pattern != "" {
		token := firstToken(pattern, inClass)
		pattern = pattern[len(token):]
		class, widened := wordClass(token)
		switch {
		case widened && inClass:
			token = class
		case widened:
			token = "[" + class + "]"
		case token == "]":
			inClass = false
		case token[0] == '[':
			inClass = true
		}
		out.WriteString(token)
	}
	return out.String()
}

// firstToken is the shortest start of a valid pattern that has a meaning of its own.
func firstToken(pattern string, inClass bool) string {
	through := func(end string) string {
		if i := strings.Index(pattern, end); i >= 0 {
			return pattern[:i+len(end)]
		}
		return pattern
	}
	switch {
	case strings.HasPrefix(pattern, `\Q`):
		return through(`\E`)
	case pattern[0] == '\\':
		return pattern[:min(2, len(pattern))]
	case inClass && strings.HasPrefix(pattern, "[:") && strings.Contains(pattern, ":]"):
		return through(":]")
	case !inClass:
		// A "]" that comes first in a class does not end the class.
		for _, token := range []string{`[^\w]`, "[^]", "[]"} {
			if strings.HasPrefix(pattern, token) {
				return token
			}
		}
	}
	return pattern[:1]
}

// Matches reports whether a text holds the pattern. It steps through the compiled
// program itself, because package regexp has no way to be told where words end.
func (p Pattern) Matches(text string) bool {
	m := matcher{program: p.program, visited: make([]int, len(p.program.Inst))}
	var threads []uint32
	previous := noRune
	base := noRune // the last rune that was not a combining mark
	for _, next := range append([]rune(norm.NFC.String(text)), noRune) {
		holds := syntax.EmptyOpContext(previous, next) &^ (syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary)
		if wordBoundary(base, next) {
			holds |= syntax.EmptyWordBoundary
		} else {
			holds |= syntax.EmptyNoWordBoundary
		}
		var matched bool
		threads, matched = m.step(append(threads, uint32(p.program.Start)), holds, next)
		if matched {
			return true
		}
		previous = next
		if !unicode.IsMark(next) {
			base = next
		}
	}
	return false
}

// matcher runs all the threads of a program side by side, so its time is linear in the text's length.
type matcher struct {
	program *syntax.Prog
	steps   int
	visited []int // for each instruction, the last step that ran it
}

// step runs threads up to the next rune, and returns those that accept the rune.
// holds says which assertions, such as ^ and \b, are true before the rune.
func (m *matcher) step(threads []uint32, holds syntax.EmptyOp, next rune) (survivors []uint32, matched bool) {
	m.steps++
	for i := 0; i < len(threads); i++ {
		at := threads[i]
		if m.visited[at] == m.steps {
			continue
		}
		m.visited[at] = m.steps
		switch instruction := &m.program.Inst[at]; instruction.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstAlt, syntax.InstAltMatch:
			threads = append(threads, instruction.Out, instruction.Arg)
		case syntax.InstNop, syntax.InstCapture:
			threads = append(threads, instruction.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(instruction.Arg)&^holds == 0 {
				threads = append(threads, instruction.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if instruction.MatchRune(next) {
				survivors = append(survivors, instruction.Out)
			}
		case syntax.InstFail:
		}
	}
	return survivors, false
}
