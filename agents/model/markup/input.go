package markup

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// decision is the answer to a question about a stream. A yes or a no holds whatever arrives later,
// which is why no result depends on where the fragments were cut.
type decision int

const (
	no decision = iota
	yes
	undecided
)

func decided(condition bool) decision {
	if condition {
		return yes
	}
	return no
}

// input is the part of a stream that has arrived and is not read yet.
type input struct {
	text  string
	final bool // no more will arrive
}

func (in input) after(n int) input { return input{in.text[n:], in.final} }

func (in input) trimLeft(cutset string) input {
	return input{strings.TrimLeft(in.text, cutset), in.final}
}

// ranOut is the decision where the text is too short to say yes.
func (in input) ranOut() decision {
	if in.final {
		return no
	}
	return undecided
}

// startsWith ignores case.
func (in input) startsWith(prefix string) decision {
	n := min(len(prefix), len(in.text))
	switch {
	case prefix == "" || !strings.EqualFold(in.text[:n], prefix[:n]):
		return no
	case n < len(prefix):
		return in.ranOut()
	default:
		return yes
	}
}

// startsWithAny also returns the prefix that it found. No prefix may start with another.
func (in input) startsWithAny(prefixes ...string) (string, decision) {
	result := no
	for _, prefix := range prefixes {
		switch in.startsWith(prefix) {
		case yes:
			return prefix, yes
		case undecided:
			result = undecided
		case no:
		}
	}
	return "", result
}

// continuesSentence says whether the text after a marker goes on as it would after a word.
func (in input) continuesSentence() decision {
	text, spaced := strings.CutPrefix(in.text, " ")
	if !utf8.FullRuneInString(text) {
		return in.ranOut()
	}
	next, _ := utf8.DecodeRuneInString(text)
	if !spaced {
		return decided(strings.ContainsRune(".,;:)?!/…，。、）”」", next))
	}
	return decided(unicode.IsLower(next) || unicode.Is(unicode.Lo, next) || strings.ContainsRune("(.…/–—", next))
}

// endsSentence takes neither a list's number nor "e.g." for the end of a sentence.
func endsSentence(text string) bool {
	text = strings.TrimRight(text, " \t")
	if strings.HasSuffix(text, "e.g.") || strings.HasSuffix(text, "i.e.") || strings.Trim(text, " .0123456789") == "" {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(text)
	return strings.ContainsRune(".!?。！？", last)
}
