package telegram

import (
	"strings"
	"unicode/utf16"
)

// withoutName removes the bot's name from a leading mention and from each
// "/command@bot", and reports whether the text names the bot anywhere.
func withoutName(me user, text string, entities []entity) (_ string, named bool) {
	if len(entities) == 0 {
		return text, false
	}
	units := utf16.Encode([]rune(text))
	between := func(start, end int) string { return string(utf16.Decode(units[start:end])) }
	var (
		kept    strings.Builder
		done    int // units before this are kept or dropped
		leading bool
	)
	for _, e := range entities {
		if e.Offset < done || e.Length <= 0 || e.Length > len(units)-e.Offset {
			continue
		}
		end := e.Offset + e.Length
		switch {
		case e.Type == "bot_command":
			if command, bot, ok := strings.Cut(between(e.Offset, end), "@"); ok && strings.EqualFold(bot, me.Username) {
				kept.WriteString(between(done, e.Offset) + command)
				named, done = true, end
			}
		case e.Type == "mention" && strings.EqualFold(between(e.Offset, end), "@"+me.Username),
			e.Type == "text_mention" && e.User.ID == me.ID:
			named = true
			if e.Offset == 0 {
				leading, done = true, end
			}
		}
	}
	text = kept.String() + between(done, len(units))
	if leading {
		// Punctuation belongs to the name only if it touches it: "@bot, hi" but "@bot :)".
		text = strings.TrimSpace(strings.TrimLeft(text, ",:"))
	}
	return text, named
}
