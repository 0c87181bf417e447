package discordtest

import (
	"regexp"
	"strings"
	"sync"
)

// Discord's parser tries its rules in turn at each position, and so does this.
// Each alternative has one group, which is what the reader sees.
var markupPattern = sync.OnceValue(func() *regexp.Regexp {
	const inner = `((?:\\.|[^\\])+?)`
	return regexp.MustCompile(`(?ms)` + strings.Join([]string{
		`\\([^\w\s]|_)`,
		"```(?:[\\w+#.-]*\n)?(.+?)\n?```",
		"``(.+?)``",
		"`([^`]+)`",
		`<(https?://[^\s>]+)>`,
		`(https?://[^\s<]+)`,
		`^(?:#{1,3}|-#|>) ()`,
		`\[` + inner + `\]\(<?https?://[^\s)]+\)`,
		`\*\*\*` + inner + `\*\*\*`,
		`\*\*` + inner + `\*\*`,
		`__` + inner + `__`,
		`~~` + inner + `~~`,
		`\|\|` + inner + `\|\|`,
		`\*([^\s\\*]|(?:\\.|[^\s\\*])(?:\\.|[^\\])*?)\*`,
		`\b_` + inner + `_\b`,
	}, "|"))
})

// literalRules is how many of the first rules hold text with no markup inside.
const literalRules = 6

// visible is a message as Discord shows it.
func visible(markup string) string {
	var seen strings.Builder
	end := 0
	for _, match := range markupPattern().FindAllStringSubmatchIndex(markup, -1) {
		seen.WriteString(markup[end:match[0]])
		end = match[1]
		rule := 1
		for match[2*rule] < 0 {
			rule++
		}
		text := markup[match[2*rule]:match[2*rule+1]]
		if rule > literalRules {
			text = visible(text)
		}
		seen.WriteString(text)
	}
	return seen.String() + markup[end:]
}
