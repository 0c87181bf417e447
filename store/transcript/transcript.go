// Package transcript finds what people said in the text of a history's messages, and cuts that into lines for a search.
package transcript

import (
	"strings"
	"time"

	"roost/internal/excerpt"
	"roost/internal/search"
)

// The framing of a user message, as package agents writes it and as stored histories have it.
const (
	eventsHeading = "[Since your last answer]"
	quoteOpening  = "[In reply to "
	clockLayout   = "[Monday 2006-01-02 15:04 -07:00"
)

// lineBytes is the most that a line holds, so that a search's result has room for several.
const lineBytes = 600

// Part is what one speaker said at once, or a piece of that.
type Part struct {
	// Start and End are offsets in the message's text.
	Start, End int
	// Name and Sender are set for a person in a group.
	Name, Sender string
}

// Words reads the part from its message's text.
func (p Part) Words(text string) string {
	if p.End > len(text) {
		return ""
	}
	words := strings.TrimSpace(text[p.Start:p.End])
	if p.Sender != "" {
		return strings.ReplaceAll(words, "\n  ", "\n")
	}
	return words
}

// Lines cuts the part to size. It drops the pieces that say nothing, such as "OK", which would only keep neighbours apart.
func (p Part) Lines(text string) []Part {
	var lines []Part
	for start := p.Start; start < p.End; {
		piece := p
		piece.Start = start
		piece.End = start + len(excerpt.Passage(text[start:p.End], lineBytes))
		start = piece.End
		if len(search.TextStems(piece.Words(text))) > 0 {
			lines = append(lines, piece)
		}
	}
	return lines
}

// Asks reports words that end with a question.
func Asks(words string) bool {
	const ending = 60 // bytes
	return strings.ContainsAny(words[max(0, len(words)-ending):], "?？؟")
}

// Clock reads the time with which a user message ends. A message that Roost wrote has none,
// such as a team's mail or the occasion of a reminder.
func Clock(text string) (at time.Time, found bool) {
	lastRow := text[strings.LastIndexByte(text, '\n')+1:]
	words := strings.Fields(strings.TrimSuffix(lastRow, "]"))
	const clockWords = 4
	if len(words) < clockWords {
		return time.Time{}, false
	}
	at, err := time.Parse(clockLayout, strings.Join(words[:clockWords], " "))
	return at, err == nil
}

// withoutFooter is a user message without the paragraph that holds its clock.
func withoutFooter(text string) (body string, found bool) {
	_, found = Clock(text)
	return text[:max(0, strings.LastIndex(text, "\n\n"))], found
}

// DirectParts finds the person's words in a user message of a direct chat.
func DirectParts(text string) []Part {
	body, found := withoutFooter(text)
	if !found {
		return nil
	}
	words := body
	if strings.HasPrefix(body, eventsHeading) {
		_, words, _ = strings.Cut(body, "\n\n")
	}
	return []Part{{Start: len(body) - len(words), End: len(body)}}
}

// GroupParts finds the entries "NAME (SENDER): TEXT" of a group's user message, but for those of one sender. Nobody can
// forge an entry: the later rows of TEXT are indented, and NAME has no parentheses, colons or line breaks.
func GroupParts(text, except string) []Part {
	body, found := withoutFooter(text)
	if !found {
		return nil
	}
	var parts []Part
	offset := 0
	inEntry, inEvents := false, false
	for row := range strings.Lines(body) {
		offset += len(row)
		if strings.HasPrefix(row, "  ") {
			if inEntry {
				parts[len(parts)-1].End = offset
			}
			continue
		}
		name, sender, words, isEntry := cutAttribution(row)
		if !isEntry {
			inEvents = strings.TrimSpace(row) == eventsHeading
		}
		inEntry = isEntry && !inEvents && sender != except
		if !inEntry {
			continue
		}
		if strings.HasPrefix(words, quoteOpening) { // those are someone else's words
			words = ""
		}
		parts = append(parts, Part{Start: offset - len(words), End: offset, Name: name, Sender: sender})
	}
	return parts
}

func cutAttribution(row string) (name, sender, words string, found bool) {
	attribution, words, found := strings.Cut(row, "): ")
	name, sender, hasSender := strings.Cut(attribution, " (")
	return name, sender, words, found && hasSender && !strings.Contains(name, ":")
}
