package markdown

import (
	"slices"
	"strings"
)

const backticks = "```"

// mendFences corrects two slips that would turn a reply inside out, with its code shown as prose
// and its prose as code: a fence that opens at the end of a sentence, and fences within a block of Markdown.
func mendFences(source string) string {
	if !strings.Contains(source, backticks) {
		return source
	}
	lines := strings.Split(source, "\n")
	mayNest := true
	for i := 0; i < len(lines); i++ {
		sentence, opening := cutOpeningFence(lines[i])
		if opening == "" {
			continue
		}
		fence := opening[:runLength(opening)]
		rest := lines[i+1:]
		end := slices.IndexFunc(rest, func(line string) bool { return closesFence(line, fence) })
		if end < 0 {
			break
		}
		if sentence != "" {
			lines[i] = sentence + "\n" + opening
		}
		if mayNest && (opening == backticks+"markdown" || opening == backticks+"md") {
			outerEnd := nestedEnd(rest)
			mayNest = outerEnd >= 0 // a search that ran to the end is not repeated
			if outerEnd > end {
				end = outerEnd
				lines[i] = strings.Replace(lines[i], backticks, backticks+"`", 1)
				rest[end] = strings.Replace(rest[end], backticks, backticks+"`", 1)
			}
		}
		i += 1 + end
	}
	return strings.Join(lines, "\n")
}

// cutOpeningFence returns the fence that a line opens, with its language, and the sentence before the fence, if any.
func cutOpeningFence(line string) (sentence, opening string) {
	opening = strings.TrimSpace(strings.TrimLeft(line, " \t>-*+.)0123456789"))
	if strings.HasPrefix(opening, "~~~") {
		return "", opening
	}
	if strings.HasPrefix(opening, backticks) && !strings.Contains(opening[runLength(opening):], "`") {
		return "", opening
	}
	sentence, language, found := strings.Cut(strings.TrimRight(line, " "), backticks)
	introduces := isOneOf(lastRune(strings.TrimRight(sentence, " ")), ":.：。")
	if !found || !introduces || language == "" || !isLanguage(language) || firstRune(strings.TrimSpace(line)) == '>' {
		return "", ""
	}
	return sentence, backticks + language
}

func closesFence(line, fence string) bool {
	line = strings.Trim(line, " \t>")
	return strings.HasPrefix(line, fence) && runLength(line) == len(line)
}

// nestedEnd returns the index of the line that closes a block in which each fence with a language opens another, or -1.
func nestedEnd(lines []string) int {
	depth := 0
	for i, line := range lines {
		language, isFence := strings.CutPrefix(strings.TrimSpace(line), backticks)
		switch {
		case !isFence || !isLanguage(language):
		case language != "":
			depth++
		case depth == 0:
			return i
		default:
			depth--
		}
	}
	return -1
}
