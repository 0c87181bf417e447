package markdown

import "strings"

// longestName bounds the name of a link's definition.
const longestName = 100

// linkRules is what reading a link needs to know beyond the link's own paragraph.
type linkRules struct {
	limit int // the size of a message, which a link's target must fit
	// defined holds the link targets of lines such as "[name]: https://example.com", by lowercase name.
	// The lines themselves stay in the reply, where they serve as its list of sources.
	defined map[string]string
}

func newLinkRules(blocks []block, limit int) linkRules {
	rules := linkRules{limit: limit, defined: map[string]string{}}
	for _, b := range blocks {
		if b.kind != paragraphBlock {
			continue
		}
		for line := range strings.Lines(b.text) {
			rules.define(strings.TrimSpace(line))
		}
	}
	return rules
}

// define records the definition that line holds, if any. The first of a name counts.
func (r linkRules) define(line string) {
	name, rest, ok := cutName(line)
	if !ok || !strings.HasPrefix(rest, ":") || name == "" || name[0] == '^' || r.defined[name] != "" {
		return
	}
	address, _, _ := strings.Cut(strings.TrimSpace(rest[1:]), " ")
	address = unescapeAddress(strings.Trim(address, "<>"))
	if target, linked := linkTarget(address, r.limit); linked {
		r.defined[name] = target
	}
}

// readDefined reads the "[name]" or "[]" at the start of text, which follows a label.
func (r linkRules) readDefined(label, text string) (destination, bool) {
	name, rest, ok := cutName(text)
	if !ok || !strings.ContainsFunc(label[:min(len(label), longestName)], isWordRune) {
		return destination{}, false
	}
	if len(label) <= longestName {
		label = strings.ToLower(label)
		switch {
		case name == "":
			name = label
		case r.defined[label] != "" || consistsOfDigits(label): // two citations, as in [1][2]
			return destination{}, false
		}
	}
	target, found := r.defined[name]
	return destination{target: target, size: len(text) - len(rest)}, found
}

// cutName splits text after the "[name]" that begins it, and gives the name in lower case.
func cutName(text string) (name, after string, ok bool) {
	if !strings.HasPrefix(text, "[") {
		return "", "", false
	}
	end := strings.IndexByte(text[:min(len(text), longestName)], ']')
	if end < 0 {
		return "", "", false
	}
	return strings.ToLower(text[1:end]), text[end+1:], true
}

func consistsOfDigits(text string) bool {
	return strings.TrimFunc(text, isDigit) == ""
}
