package matrix

import (
	"strings"

	"roost/channels"
	"roost/channels/markdown"
)

// Render implements channels.Channel. Matrix takes all the tags of Telegram's HTML, and a part of that size
// fits an event however it is escaped and encrypted. Tables stay monospaced, since phones' apps do not draw real ones.
func (*Bot) Render(src string) []channels.Part { return render(src) }

func render(src string) []channels.Part {
	parts := markdown.Render(src, markdown.Telegram)
	for i := range parts {
		parts[i].Markup = keepLines(parts[i].Markup)
		// Older homeservers notify a whole room of a body with this word.
		parts[i].Plain = strings.ReplaceAll(parts[i].Plain, "@room", "@\u2060room")
	}
	return parts
}

// keepLines writes out the line breaks and the indents that real HTML would swallow.
func keepLines(markup string) string {
	var out strings.Builder
	inCode := false
	for line := range strings.Lines(markup) {
		if !inCode {
			words := strings.TrimLeft(line, " ")
			line = strings.Repeat("\u00a0", len(line)-len(words)) + words
		}
		inCode = (inCode || strings.Contains(line, "<pre>")) && !strings.Contains(line, "</pre>")
		text, ended := strings.CutSuffix(line, "\n")
		out.WriteString(text)
		switch {
		case !ended:
		case inCode:
			out.WriteString("\n")
		case !strings.HasSuffix(text, "</pre>") && !strings.HasSuffix(text, "</blockquote>"): // a block ends its line itself
			out.WriteString("<br>")
		}
	}
	return out.String()
}
