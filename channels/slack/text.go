package slack

import (
	"cmp"
	"strings"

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
		switch user, isUser := strings.CutPrefix(target, "@"); {
		case !isUser:
			out.WriteString(shown(target, label))
		case channels.UserID(user) != bot.ID:
			out.WriteString("@" + cmp.Or(nameOf(channels.UserID(user)), label, user))
		case strings.TrimSpace(out.String()) == "":
			mentioned, wire = true, strings.TrimPrefix(strings.TrimPrefix(wire, ":"), ",")
		default:
			mentioned = true
			out.WriteString("@" + bot.Name)
		}
	}
}

// shown words a reference to a channel, a crowd, a date or a link.
func shown(target, label string) string {
	switch {
	case strings.HasPrefix(target, "#"):
		return "#" + cmp.Or(label, target[1:])
	case strings.HasPrefix(target, "!"):
		return cmp.Or(label, "@"+target[1:])
	case label == "":
		return target
	}
	// Slack links bare hosts, mail addresses and phone numbers by adding a scheme.
	if _, bare, _ := strings.Cut(target, ":"); label == target || label == strings.TrimPrefix(bare, "//") {
		return label
	}
	return label + " (" + target + ")"
}
