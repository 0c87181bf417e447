package telegram

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"roost/channels"
)

// entity styles a stretch of text, measured in UTF-16 units.
type entity struct {
	style
	Offset int `json:"offset"`
	Length int `json:"length"`
}

func (e entity) end() int { return e.Offset + e.Length }

// utf16Text is text in the units that entities count.
type utf16Text []uint16

func toUTF16(text string) utf16Text { return utf16.Encode([]rune(text)) }

func (t utf16Text) String() string { return string(utf16.Decode(t)) }

// reader turns the content of one message into Markdown and attachments.
type reader struct {
	// bot is whose name to look for. It is nil for words that are not the sender's own.
	bot         *user
	named       bool // the words mention the bot
	begun       bool // some words have been read, so a later mention is not the leading one
	attachments []channels.Attachment
}

// formatted is Markdown for words in which a mention does not call the bot.
func formatted(text string, entities []entity) string { return new(reader).text(text, entities) }

// text drops the bot's name from a leading mention and from each "/command@bot".
func (r *reader) text(text string, entities []entity) string {
	units := toUTF16(text)
	entities = slices.DeleteFunc(slices.Clone(entities), func(e entity) bool {
		return e.Offset < 0 || e.Length <= 0 || e.Length > len(units)-e.Offset
	})
	// An entity then comes before those that it contains.
	slices.SortStableFunc(entities, func(a, b entity) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.Length, a.Length))
	})

	start := 0
	if r.bot != nil && !r.begun && r.named { // the leading mention was a piece of rich text by itself
		start = skipSeparator(units, 0)
	}
	for _, mention := range r.mentions(units, entities) {
		r.named = true
		if mention.Offset == 0 && !r.begun {
			start = skipSeparator(units, mention.end())
		}
	}
	if r.bot != nil && !r.begun && start < len(units) && units[start] == '/' {
		// A command and its arguments must stay as typed, even if they were copied with their formatting.
		lineEnd := len(units)
		if i := slices.Index(units[start:], '\n'); i >= 0 {
			lineEnd = start + i
		}
		entities = slices.DeleteFunc(entities, func(e entity) bool {
			return e.Offset < lineEnd && e.Type != "bot_command" && e.Type != "text_link"
		})
	}
	r.begun = r.begun || start < len(units)
	return r.styled(units, start, len(units), entities)
}

// styled writes units[start:end]. Telegram's entities nest, and never overlap in part.
func (r *reader) styled(units utf16Text, start, end int, entities []entity) string {
	var out strings.Builder
	for len(entities) > 0 {
		outer := entities[0]
		next := 1
		for next < len(entities) && entities[next].Offset < outer.end() {
			next++
		}
		inner := entities[1:next]
		entities = entities[next:]

		from := max(outer.Offset, start)
		to := min(outer.end(), end)
		if from >= to {
			continue
		}
		out.WriteString(units[start:from].String())
		if outer.isBlock() && out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
			out.WriteString("\n")
		}
		words := r.styled(units, from, to, inner)
		if outer.Type == "bot_command" {
			words = r.command(words)
		}
		out.WriteString(outer.apply(words))
		if outer.isBlock() && to < end && units[to] != '\n' {
			out.WriteString("\n")
		}
		start = to
	}
	out.WriteString(units[start:end].String())
	return out.String()
}

// command shortens "/command@bot" if the bot is this one.
func (r *reader) command(text string) string {
	command, name, found := strings.Cut(text, "@")
	if !found || r.bot == nil || !strings.EqualFold(name, r.bot.Username) {
		return text
	}
	r.named = true
	return command
}

// mentions finds the bot's mentions. It searches the text for the username, because Telegram
// makes no entity of one that touches a letter, as is usual in scripts without spaces.
func (r *reader) mentions(units utf16Text, entities []entity) []entity {
	if r.bot == nil {
		return nil
	}
	var found []entity
	for _, e := range entities {
		if e.Type == "text_mention" && e.User.ID == r.bot.ID {
			found = append(found, e)
		}
	}
	name := "@" + r.bot.Username // ASCII, so its bytes are units
	for start := 0; start+len(name) <= len(units); start++ {
		end := start + len(name)
		if units[start] != '@' || !strings.EqualFold(units[start:end].String(), name) {
			continue
		}
		if start > 0 && isNameUnit(units[start-1]) || end < len(units) && isNameUnit(units[end]) {
			continue
		}
		literal := slices.ContainsFunc(entities, func(e entity) bool {
			return e.Offset <= start && start < e.end() && (e.Type == "code" || e.Type == "pre" || e.Type == "url")
		})
		if !literal {
			found = append(found, entity{Offset: start, Length: len(name)})
		}
	}
	return found
}

// isNameUnit reports a character that a username can hold.
func isNameUnit(unit uint16) bool {
	c := rune(unit)
	return c <= unicode.MaxASCII && (c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c))
}

// skipSeparator passes what parts a name from the words after it. Punctuation
// belongs to the name only if it touches it: "@bot, hi" but "@bot :)".
func skipSeparator(units utf16Text, at int) int {
	for at < len(units) && strings.ContainsRune(",:，：、،", rune(units[at])) {
		at++
	}
	for at < len(units) && unicode.IsSpace(rune(units[at])) {
		at++
	}
	return at
}
