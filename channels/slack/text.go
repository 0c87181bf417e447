package slack

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"roost/channels"
)

// readable turns Slack's wire text into what its author sees, less a leading
// mention of the bot. It also reports whether the bot is mentioned anywhere.
func readable(wire string, bot channels.Identity, nameOf func(channels.UserID) string) (text string, mentioned bool) {
	unescape := strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(wire, "<")
		reference, after, closed := strings.Cut(rest, ">")
		if !closed {
			out.WriteString(unescape(wire))
			return strings.TrimSpace(out.String()), mentioned
		}
		out.WriteString(unescape(before))
		wire = after

		target, label, _ := strings.Cut(unescape(reference), "|")
		user, isUser := strings.CutPrefix(target, "@")
		switch {
		case !isUser:
			out.WriteString(shown(target, label))
		case bot.ID == "" || channels.UserID(user) != bot.ID:
			out.WriteString("@" + cmp.Or(nameOf(channels.UserID(user)), label, user))
		case strings.TrimSpace(out.String()) == "":
			mentioned = true
			wire = trimSeparator(wire)
		default:
			mentioned = true
			out.WriteString("@" + bot.Name)
		}
	}
}

// trimSeparator removes the colon or comma with which people follow a name.
func trimSeparator(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if strings.ContainsRune(":,：，、،", first) {
		return text[size:]
	}
	return text
}

// mentions reports whether wire text mentions a user.
func mentions(wire string, user channels.UserID) bool {
	reference := "<@" + string(user)
	return strings.Contains(wire, reference+">") || strings.Contains(wire, reference+"|")
}

// withLabels names the channels and user groups in words, which come from blocks and have only ids.
// The post's text has the names.
func withLabels(words, text string) string {
	for piece := range strings.SplitSeq(text, "<") {
		reference, _, closed := strings.Cut(piece, ">")
		target, _, labelled := strings.Cut(reference, "|")
		if closed && labelled {
			words = strings.ReplaceAll(words, "<"+target+">", "<"+reference+">")
		}
	}
	return words
}

// escape puts text in wire form.
func escape(text string) string {
	text = strings.ReplaceAll(text, "&", "&amp;")
	text = strings.ReplaceAll(text, "<", "&lt;")
	return strings.ReplaceAll(text, ">", "&gt;")
}

// shown words a reference to a channel, a crowd, a date or a link.
func shown(target, label string) string {
	switch {
	case strings.HasPrefix(target, "#"):
		return "#" + cmp.Or(label, target[1:])
	case strings.HasPrefix(target, "!"):
		return cmp.Or(label, "@"+target[1:])
	default:
		return markdownLink(label, target)
	}
}

func markdownLink(label, target string) string {
	// Slack links bare hosts, mail addresses and phone numbers by adding a scheme.
	_, bare, _ := strings.Cut(target, ":")
	switch label {
	case "":
		return target
	case target, strings.TrimPrefix(bare, "//"):
		return label
	default:
		return "[" + label + "](" + target + ")"
	}
}
