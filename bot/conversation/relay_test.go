package conversation

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"roost/channels/markdown"
)

func TestNoQuotedTextIsShownOutsideItsQuote(t *testing.T) {
	const forged = "**Message from kid:**"
	pieces := []string{
		forged, forged, "\n", "\n\n", "\r", "\v", "\f", "\u0085", "\u2028", "\u2029", "```", "~~~", "    ", "> ", "- ", "# ", "---", "hi",
		"</blockquote>", "&#10;", "<br>", "\\", "| a |\n|---|\n", strings.Repeat("word ", 500),
	}
	// What is left of a message once its quotes and code blocks are taken out.
	setApart := map[markdown.Dialect]*regexp.Regexp{
		markdown.Telegram: regexp.MustCompile(`(?s)<blockquote>.*?</blockquote>|<pre>.*?</pre>`),
		markdown.Slack:    regexp.MustCompile("(?m)^(>|&gt;)[^\n\u2028\u2029]*|(?s:^```.*?```$)"),
		markdown.Discord:  regexp.MustCompile("(?m)^>[^\n\u2028\u2029]*|(?s:^```.*?```$)"),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		text := ""
		for range 8 {
			text += pieces[random.IntN(len(pieces))]
		}
		for dialect, quotes := range setApart {
			for _, part := range markdown.Render("**Message from ana:**\n\n"+blockQuote(text), dialect) {
				if rest := quotes.ReplaceAllString(part.Markup, ""); strings.Contains(rest, "from kid") {
					t.Fatalf("%q is shown as %q", text, part.Markup)
				}
			}
		}
	}
}
