package memory

import (
	"strings"

	"roost/internal/excerpt"
	"roost/store"
)

const passageBytes = 1000

// split cuts a file's text into passages.
func split(name, text string) (passages []store.Passage) {
	for offset := 0; offset < len(text); {
		next := firstPassage(text[offset:])
		if trimmed := strings.TrimSpace(next); trimmed != "" {
			passages = append(passages, store.Passage{Document: name, Offset: offset, Text: trimmed})
		}
		offset += len(next)
	}
	return passages
}

// firstPassage ends at the strongest break that leaves it a fair size.
func firstPassage(text string) string {
	const shortest = passageBytes / 4
	if len(text) <= passageBytes {
		return text
	}
	text = excerpt.Clip(text, passageBytes)
	if heading := strings.LastIndex(text, "\n#"); heading >= shortest {
		return text[:heading+1]
	}
	for _, end := range []string{"\n\n", "\n\r\n", "\n", ". ", "。", " ", "，", "、", ","} {
		if at := strings.LastIndex(text, end); at >= shortest {
			return text[:at+len(end)]
		}
	}
	return text
}
