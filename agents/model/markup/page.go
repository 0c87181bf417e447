// Package markup reads what a model leaves in its text when the server does not parse it: reasoning and tool calls.
//
// The same markers occur in prose about models, so a marker counts by where it stands and by what follows it.
// A [Filter] takes the reasoning out of a stream, and a [CallFinder] finds the calls in what remains.
package markup

import "strings"

// page is the Markdown that has been read so far. It knows what kind of place comes next.
type page struct {
	text      strings.Builder
	lineStart int
	fence     string // the marker of the open code fence
}

func (p *page) write(text string) {
	for line := range strings.Lines(text) {
		p.text.WriteString(line)
		if strings.HasSuffix(line, "\n") {
			p.trackFence()
			p.lineStart = p.text.Len()
		}
	}
}

func (p *page) String() string { return p.text.String() }

// line is the unfinished last line.
func (p *page) line() string { return p.String()[p.lineStart:] }

func (p *page) atLineStart() bool { return strings.TrimSpace(p.line()) == "" }

// betweenSentences reports that no sentence is under way.
func (p *page) betweenSentences() bool { return p.atLineStart() || endsSentence(p.line()) }

// introduces reports that the text so far ends in a colon, as before an example.
func (p *page) introduces() bool {
	text := strings.TrimRight(p.String(), " \t\r\n*_")
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// trackFence judges a finished line.
func (p *page) trackFence() {
	line := strings.TrimSpace(p.line())
	if p.fence != "" {
		line = strings.TrimLeft(line, "> ")
		if strings.HasPrefix(line, p.fence) && strings.Trim(line, p.fence[:1]) == "" {
			p.fence = ""
		}
		return
	}
	line = strings.TrimLeft(line, ">-*+.)0123456789 ") // in a quote or a list
	if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
		if info := strings.TrimLeft(line, line[:1]); !strings.Contains(info, "`") {
			p.fence = line[:len(line)-len(info)]
		}
	}
}

// quotes says whether the text ahead starts in a fence, an indented block, a block quote or a code span.
// A backtick opens a span only if its partner follows on the line.
func (p *page) quotes(ahead input) decision {
	line := p.line()
	indented := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
	if p.fence != "" || strings.HasPrefix(line, ">") || indented && strings.TrimSpace(p.String()[:p.lineStart]) != "" {
		return yes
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
		return no
	}
	restOfLine, _, whole := strings.Cut(ahead.text, "\n")
	whole = whole || ahead.final
	for run, rest := nextBackticks(restOfLine); run > 0; run, rest = nextBackticks(rest) {
		if run == open && (rest != "" || whole) { // a run at the end may yet grow
			return yes
		}
	}
	if whole {
		return no
	}
	return undecided
}

func nextBackticks(text string) (run int, rest string) {
	at := strings.IndexByte(text, '`')
	if at < 0 {
		return 0, ""
	}
	rest = strings.TrimLeft(text[at:], "`")
	return len(text) - at - len(rest), rest
}
