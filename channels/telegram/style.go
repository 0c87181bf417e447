package telegram

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// style is a kind of formatting. Entities and rich text spell it the same way.
type style struct {
	Type     string `json:"type"`
	URL      string `json:"url"`
	User     user   `json:"user"`
	Language string `json:"language"`
	UnixTime int64  `json:"unix_time"`
}

// apply writes words in this style as Markdown. A style that adds no meaning leaves them as they are.
func (s style) apply(words string) string {
	switch s.Type {
	case "bold":
		return enclose("**", words, "**")
	case "italic":
		return enclose("*", words, "*")
	case "strikethrough":
		return enclose("~~", words, "~~")
	case "spoiler":
		return enclose("||", words, "||")
	case "marked":
		return enclose("==", words, "==")
	case "subscript":
		return enclose("<sub>", words, "</sub>")
	case "superscript":
		return enclose("<sup>", words, "</sup>")
	case "code":
		return codeSpan(words)
	case "pre":
		fence := backticks(words, 3)
		return fence + s.Language + "\n" + strings.TrimSuffix(words, "\n") + "\n" + fence
	case "blockquote", "expandable_blockquote":
		return blockQuote(words)
	case "text_link", "url":
		return linked(words, s.URL)
	case "text_mention":
		return linked(words, fmt.Sprint("tg://user?id=", s.User.ID))
	case "date_time":
		return words + " (" + timeText(s.UnixTime) + ")"
	}
	return words
}

// isBlock reports a style that takes whole lines.
func (s style) isBlock() bool {
	return s.Type == "pre" || s.Type == "blockquote" || s.Type == "expandable_blockquote"
}

// enclose keeps the surrounding space outside the marks, as Markdown requires.
func enclose(before, words, after string) string {
	core := strings.TrimSpace(words)
	if core == "" {
		return words
	}
	start := len(words) - len(strings.TrimLeftFunc(words, unicode.IsSpace))
	return words[:start] + before + core + after + words[start+len(core):]
}

func linked(words, address string) string {
	if address == "" || address == words {
		return words
	}
	if strings.ContainsAny(address, "() ") {
		address = "<" + address + ">"
	}
	return "[" + words + "](" + address + ")"
}

func codeSpan(words string) string {
	mark := backticks(words, 1)
	if len(mark) > 1 {
		return mark + " " + words + " " + mark
	}
	return mark + words + mark
}

// backticks returns the shortest run, of at least that many, that words does not contain.
func backticks(words string, least int) string {
	run := strings.Repeat("`", least)
	for strings.Contains(words, run) {
		run += "`"
	}
	return run
}

func blockQuote(words string) string {
	return "> " + strings.ReplaceAll(strings.TrimSuffix(words, "\n"), "\n", "\n> ")
}

func timeText(unix int64) string { return time.Unix(unix, 0).UTC().Format("2006-01-02 15:04 UTC") }

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
