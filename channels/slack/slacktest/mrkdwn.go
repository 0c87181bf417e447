package slacktest

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

type grammar struct {
	code, reference, ping, bareName, quote *regexp.Regexp
	emphasis                               []*regexp.Regexp
}

var mrkdwn = sync.OnceValue(func() grammar {
	g := grammar{
		code:      regexp.MustCompile("(?s:```\n?(.*?)\n?```)|`([^`\n]+)`"),
		reference: regexp.MustCompile(`<([^<>|]*)(?:\|([^<>]*))?>`),
		ping:      regexp.MustCompile(`<(!(channel|here|everyone|group|subteam\^)|@)`),
		bareName:  regexp.MustCompile(`(^|\s)@\w`),
		quote:     regexp.MustCompile(`(?m)^(>|&gt;) ?`),
	}
	// Emphasis stays on one line, hugs its words, and has no letter or digit outside it.
	for _, mark := range []string{`\*`, `_`, `~`} {
		pattern := strings.ReplaceAll(`(^|[^\pL\pN])M([^\sM](?:[^\nM]*[^\sM])?)M($|[^\pL\pN])`, "M", mark)
		g.emphasis = append(g.emphasis, regexp.MustCompile(pattern))
	}
	return g
})

// display gives mrkdwn as a reader sees it, and whether it notifies anyone.
// Slack finds references before it finds code, so they ping from there too.
func display(raw string, linkNames bool) (text string, pinged bool) {
	g := mrkdwn()
	pinged = g.ping.MatchString(raw) || linkNames && g.bareName.MatchString(raw)

	// Code is set aside, so that emphasis may span it but not enter it.
	const placeholder = "\x00"
	var literals []string
	text = g.reference.ReplaceAllStringFunc(raw, func(reference string) string {
		parts := g.reference.FindStringSubmatch(reference)
		return cmp.Or(parts[2], parts[1])
	})
	text = g.code.ReplaceAllStringFunc(strings.ReplaceAll(text, placeholder, ""), func(code string) string {
		parts := g.code.FindStringSubmatch(code)
		literals = append(literals, parts[1]+parts[2])
		return placeholder
	})
	text = g.quote.ReplaceAllString(text, "")
	for _, emphasis := range g.emphasis {
		for emphasis.MatchString(text) {
			text = emphasis.ReplaceAllString(text, "$1$2$3")
		}
	}
	for _, literal := range literals {
		text = strings.Replace(text, placeholder, literal, 1)
	}
	return strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "\u200b", "", "\u00ad", "").Replace(text), pinged
}
