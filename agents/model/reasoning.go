package model

import "strings"

// reasoningFilter removes <think> blocks and their like from streamed text, and leaves tags in Markdown code alone.
// It holds back only what it cannot judge yet, so the result does not depend on where the fragments were cut.
type reasoningFilter struct {
	pending   string
	out       strings.Builder
	lineStart int    // in out
	fence     string // the marker of the open code fence
	inside    string // the name of the open reasoning tag
	written   weight // of all text, reasoning included

	sawReasoning bool
	// openedByPrompt reports a closing tag that came first: the prompt template had opened it.
	openedByPrompt bool
}

func (f *reasoningFilter) write(fragment string) {
	f.written += weigh(fragment)
	f.pending += fragment
	f.advance(false)
}

func (f *reasoningFilter) visible() string { return strings.TrimSpace(f.out.String()) }

// close returns the whole visible text. Reasoning that was never closed is not part of it.
func (f *reasoningFilter) close() string {
	f.advance(true)
	return f.visible()
}

func (f *reasoningFilter) advance(final bool) {
	for progress := true; progress && f.pending != ""; {
		if f.inside != "" {
			progress = f.skipReasoning(final)
		} else {
			progress = f.copyText(final)
		}
	}
}

// skipReasoning and copyText take one step, or report that they need more text.
func (f *reasoningFilter) skipReasoning(final bool) bool {
	at := strings.IndexByte(f.pending, '<')
	if at < 0 {
		f.pending = f.pending[len(f.pending)-1:] // it may be the backtick before a tag
		return false
	}
	quoted := at > 0 && f.pending[at-1] == '`'
	t, undecided := readTag(f.pending[at:])
	rest := f.pending[at+max(t.length, 1):]
	closes := t.closing && t.name == f.inside
	if !final && (undecided || closes && quoted && rest == "") {
		f.pending = f.pending[max(at-1, 0):]
		return false
	}
	if closes && (!quoted || !strings.HasPrefix(rest, "`")) {
		f.inside = ""
	}
	f.pending = rest
	return true
}

func (f *reasoningFilter) copyText(final bool) bool {
	at := strings.IndexAny(f.pending, "<\n")
	switch {
	case at < 0:
		f.emit(len(f.pending))
		return true
	case at > 0:
		f.emit(at)
		return true
	case f.pending[0] == '\n':
		f.trackFence()
		f.emit(1)
		f.lineStart = f.out.Len()
		return true
	}
	t, undecided := readTag(f.pending)
	quoted := false
	if t.length > 0 {
		quoted, undecided = f.inCode()
	}
	if t.closing && !quoted && !undecided {
		quoted, undecided = f.inSentence(t)
	}
	switch {
	case undecided && !final:
		return false
	case t.length == 0, quoted, t.closing && t.name != "think":
		f.emit(1)
		return true
	case !t.closing:
		f.inside = t.name
	case !f.sawReasoning:
		f.openedByPrompt = true
		f.lineStart = 0
		f.out.Reset()
	}
	f.sawReasoning = true
	f.pending = f.pending[t.length:]
	return true
}

func (f *reasoningFilter) emit(n int) {
	f.out.WriteString(f.pending[:n])
	f.pending = f.pending[n:]
}

func (f *reasoningFilter) line() string { return f.out.String()[f.lineStart:] }

// trackFence judges a finished line.
func (f *reasoningFilter) trackFence() {
	line := strings.TrimSpace(f.line())
	if f.fence != "" {
		line = strings.TrimLeft(line, "> ")
		if strings.HasPrefix(line, f.fence) && strings.Trim(line, f.fence[:1]) == "" {
			f.fence = ""
		}
		return
	}
	line = strings.TrimLeft(line, ">-*+.)0123456789 ") // in a quote or a list
	if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
		if info := strings.TrimLeft(line, line[:1]); !strings.Contains(info, "`") {
			f.fence = line[:len(line)-len(info)]
		}
	}
}

// inCode reports whether pending starts in a fence, an indented block or a code span.
// A backtick opens a span only if its partner follows on the line.
func (f *reasoningFilter) inCode() (quoted, undecided bool) {
	line := f.line()
	indented := (strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")) && strings.TrimSpace(f.out.String()[:f.lineStart]) != ""
	if f.fence != "" || indented {
		return true, false
	}
	open := 0
	for run, rest := nextBackticks(line); run > 0; run, rest = nextBackticks(rest) {
		switch open {
		case 0:
			open = run
		case run:
			open = 0
		}
	}
	if open == 0 {
		return false, false
	}
	ahead, _, whole := strings.Cut(f.pending, "\n")
	for run, rest := nextBackticks(ahead); run > 0; run, rest = nextBackticks(rest) {
		if run == open {
			return true, rest == "" && !whole // the run may yet grow
		}
	}
	return false, !whole
}

// inSentence tells a closing tag that is being talked about from one that ends reasoning.
func (f *reasoningFilter) inSentence(t tag) (quoted, undecided bool) {
	if line := f.line(); !strings.HasSuffix(line, " ") || strings.TrimSpace(line) == "" {
		return false, false
	}
	rest := f.pending[t.length:]
	return rest != "" && strings.IndexByte(" .,;:)?!", rest[0]) >= 0, rest == ""
}

func nextBackticks(text string) (run int, rest string) {
	at := strings.IndexByte(text, '`')
	if at < 0 {
		return 0, ""
	}
	rest = strings.TrimLeft(text[at:], "`")
	return len(text) - at - len(rest), rest
}

type tag struct {
	name    string
	closing bool
	length  int // zero if there is no tag
}

// readTag reads a reasoning tag from text that starts with "<". Undecided means that the text ends in what may become one.
func readTag(text string) (t tag, undecided bool) {
	rest, closing := strings.CutPrefix(text[1:], "/")
	for _, name := range []string{"think>", "thinking>", "thought>", "reasoning>"} {
		n := min(len(name), len(rest))
		switch {
		case !strings.EqualFold(rest[:n], name[:n]):
		case n < len(name):
			undecided = true
		default:
			return tag{name: name[:n-1], closing: closing, length: len(text) - len(rest) + n}, false
		}
	}
	return tag{}, undecided
}
