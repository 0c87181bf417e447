package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"roost/channels"
)

// splitter cuts a document into parts. Whether a passage fits is decided by
// writing it, so no estimate of a dialect's overhead can be wrong.
type splitter struct {
	document
	writer writer
	guess  int // how many bytes a part may hold, going by the last one
}

func split(doc document, syntax syntax) []channels.Part {
	doc.text = strings.TrimRightFunc(doc.text, unicode.IsSpace)
	s := splitter{document: doc, writer: writer{syntax: syntax}, guess: syntax.limit()}
	var parts []channels.Part
	for start := s.skipSpace(0); start < len(s.text); {
		part, end := s.next(start)
		if !isBlank(s.text[start:end]) {
			part.Blocks = s.blocks(start, end)
			parts = append(parts, part)
		}
		start = s.skipSpace(end)
	}
	return parts
}

// skipSpace returns where the part after a cut begins. Code keeps its indentation.
func (s *splitter) skipSpace(cut int) int {
	start := len(s.text) - len(strings.TrimLeftFunc(s.text[cut:], unicode.IsSpace))
	if start < len(s.text) && s.formatAt(start).role == codeBlock {
		lineStart := cut + strings.LastIndexByte(s.text[cut:start], '\n') + 1
		if start-lineStart < s.writer.syntax.limit()/4 {
			return lineStart
		}
	}
	return start
}

// next returns the part that begins at start, and where it ends.
func (s *splitter) next(start int) (channels.Part, int) {
	// No platform counts more than three bytes as one unit.
	end := s.runeStart(start + 3*s.writer.syntax.limit())
	tableEnd := s.oneTableEnd(start, end)
	if tableEnd < end || end == len(s.text) {
		end = tableEnd
		if part, fits := s.part(start, end); fits {
			return part, end
		}
	}
	for {
		end = s.naturalBreak(start, s.reach(start, end))
		// Less text nearly always makes less markup, so one pass is the rule.
		if part, fits := s.part(start, end); fits || utf8.RuneCountInString(s.text[start:end]) == 1 {
			return part, end
		}
	}
}

// reach finds, to within a few percent, how far short of over a part can go.
func (s *splitter) reach(start, over int) int {
	_, size := utf8.DecodeRuneInString(s.text[start:])
	end := start + size
	// Stride away from the guess until the answer is bracketed, then bisect.
	probe := start + s.guess
	for stride := s.guess/40 + utf8.UTFMax; over-end > max((end-start)/32, 2*utf8.UTFMax); stride *= 4 {
		if probe < end+utf8.UTFMax || probe >= over {
			probe = (end + over) / 2
		}
		probe = s.runeStart(probe)
		if _, fits := s.part(start, probe); fits {
			end = probe
			probe += stride
		} else {
			over = probe
			probe -= stride
		}
		stride = min(stride, over-end)
	}
	s.guess = end - start
	return end
}

func (s *splitter) part(start, end int) (channels.Part, bool) {
	end = start + len(strings.TrimRightFunc(s.text[start:end], unicode.IsSpace))
	part := channels.Part{
		Markup: s.writer.markup(s.document, start, end),
		Plain:  s.writer.plain(s.document, start, end),
	}
	if len(part.Markup) > slackSectionBytes && len(s.rowsWithin(start, end)) > 0 {
		return part, false
	}
	return part, s.writer.syntax.fits(part)
}

// runeStart returns the last character boundary that is not after offset.
func (s *splitter) runeStart(offset int) int {
	if offset >= len(s.text) {
		return len(s.text)
	}
	for !utf8.RuneStart(s.text[offset]) {
		offset--
	}
	return offset
}

// seam ranks the places to cut, from worst to best.
type seam int

const (
	noSeam seam = iota
	withinUnit
	betweenWords
	betweenSentences
	betweenLines
	betweenBlocks
)

// naturalBreak returns the last of the best seams that leave a part over half of reach.
func (s *splitter) naturalBreak(start, reach int) int {
	best := noSeam
	cut := 0
	for at := reach; at > (start+reach)/2 && best < betweenBlocks; at = s.runeStart(at - 1) {
		if seam := s.seamAt(at); seam > best {
			best = seam
			cut = at
		}
	}
	if best > noSeam {
		return cut
	}
	// A long URL is better whole in the next part than cut in this one.
	word := start + strings.LastIndexAny(s.text[start:reach], " \n") + 1
	limit := s.writer.syntax.limit()
	_, url, _ := cutURL(s.text[word:s.runeStart(word+limit+1)])
	if word > start && url != "" && len(url) < limit {
		return word
	}
	return s.clusterBreak(start, reach)
}

func (s *splitter) seamAt(at int) seam {
	after := s.text[at:]
	last := lastRune(s.text[:at])
	first := firstRune(after)
	fullStop := last == '。' || last == '！' || last == '？'
	switch {
	case first == '\n':
		f := s.formatAt(at - 1)
		switch {
		case f.heading > 0: // belongs with what follows
			return withinUnit
		case last == '\n':
			return betweenLines
		case f.role == codeBlock && s.formatAt(at).role != codeBlock, strings.HasPrefix(after, "\n\n"):
			return betweenBlocks
		}
		return betweenLines
	case fullStop && unicode.IsLetter(first):
		return betweenSentences
	case first != ' ' && first != '\t':
		return noSeam
	case s.formatAt(at).role != prose || strings.ContainsRune("•◦☐☑\n ", last):
		return withinUnit
	case fullStop || strings.ContainsRune(".!?…", last):
		return betweenSentences
	}
	return betweenWords
}

// clusterBreak returns the last boundary of a grapheme cluster up to reach.
// Only a cluster longer than a whole message is cut, at reach.
func (s *splitter) clusterBreak(start, reach int) int {
	rest := s.text[start:s.runeStart(reach+utf8.UTFMax)]
	state := -1
	for cut := start; ; {
		var cluster string
		cluster, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		switch {
		case cluster != "" && cut+len(cluster) <= reach:
			cut += len(cluster)
		case cut == start:
			return reach
		default:
			return cut
		}
	}
}
