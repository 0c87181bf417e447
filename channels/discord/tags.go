package discord

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"roost/channels"
)

// tagPattern matches Discord's tags, such as <@ID>. It matches code first, where Discord shows a tag as typed.
var tagPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s)```.+?```|``.+?``|`[^`]+`|" + `<(?:(?:@[!&]?|#|a?:\w+:|/[^<>:]+:)\d+|t:-?\d+(?::\w)?|id:[\w:-]+)>`)
})

// names is what the tags in a message stand for.
type names struct {
	bot user
	// botRole is the role that Discord manages for the bot. Autocomplete offers it under the bot's name.
	botRole  channels.RoleID
	roles    map[channels.RoleID]string
	channels map[channels.ChatID]string
}

// botTags are the ways to mention the bot.
func (n names) botTags() []string {
	return []string{"<@" + string(n.bot.ID) + ">", "<@!" + string(n.bot.ID) + ">", "<@&" + string(n.botRole) + ">"}
}

// callsBot reports a mention of the bot or of its role. Discord lists a role
// only if the author may ping it, so the content is searched as well.
func (n names) callsBot(m *message) bool {
	isBot := func(u mention) bool { return u.ID == n.bot.ID }
	isBotTag := func(tag string) bool { return slices.Contains(n.botTags(), tag) }
	return slices.ContainsFunc(m.Mentions, isBot) || slices.ContainsFunc(tagPattern().FindAllString(m.Content, -1), isBotTag)
}

// trimCall removes a leading mention of the bot, and the punctuation that sets it off.
func (n names) trimCall(text string) string {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",:，：、،", r) }
	for _, tag := range n.botTags() {
		if rest, ok := strings.CutPrefix(text, tag); ok {
			return strings.TrimLeftFunc(rest, isSeparator)
		}
	}
	return text
}

// spell writes the tags in text as Discord shows them. A tag whose name is unknown stays as it is.
func (n names) spell(text string, mentions []mention) string {
	return tagPattern().ReplaceAllStringFunc(text, func(tag string) string {
		return cmp.Or(n.spellTag(tag, mentions), tag)
	})
}

func (n names) spellTag(tag string, mentions []mention) string {
	body := strings.TrimSuffix(tag, ">")
	switch {
	case slices.Contains(n.botTags(), tag):
		return "@" + n.bot.name()
	case strings.HasPrefix(body, "<@&"):
		return prefixed("@", n.roles[channels.RoleID(body[len("<@&"):])])
	case strings.HasPrefix(body, "<@"):
		return prefixed("@", nameAmong(mentions, channels.UserID(strings.TrimLeft(body, "<@!"))))
	case strings.HasPrefix(body, "<#"):
		return prefixed("#", n.channels[channels.ChatID(body[len("<#"):])])
	case strings.HasPrefix(body, "</"):
		return body[len("<"):strings.LastIndex(body, ":")]
	case strings.HasPrefix(body, "<:"), strings.HasPrefix(body, "<a:"):
		return body[strings.Index(body, ":") : strings.LastIndex(body, ":")+1]
	case strings.HasPrefix(body, "<t:"):
		return spellTime(strings.Split(body, ":")[1])
	case strings.HasPrefix(body, "<id:"): // a server's page, such as its guide
		return "#" + strings.Split(body, ":")[1]
	default:
		return ""
	}
}

func prefixed(sigil, name string) string {
	if name == "" {
		return ""
	}
	return sigil + name
}

func nameAmong(mentions []mention, id channels.UserID) string {
	for _, mentioned := range mentions {
		if mentioned.ID == id {
			return cmp.Or(mentioned.Member.Nick, mentioned.name())
		}
	}
	return ""
}

// spellTime ignores the tag's style: Discord shows each reader their own zone, so only the whole instant is exact.
func spellTime(unixSeconds string) string {
	seconds, err := strconv.ParseInt(unixSeconds, 10, 64)
	if err != nil {
		return ""
	}
	return time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04:05 UTC")
}

// tags lists the tags in a message, in what it forwards and in what it replies to.
func (m *message) tags() []string {
	tags := tagPattern().FindAllString(m.Content, -1)
	tags = append(tags, tagPattern().FindAllString(m.extras(), -1)...)
	for _, forwarded := range m.Snapshots {
		tags = append(tags, forwarded.Message.tags()...)
	}
	if m.RepliesTo != nil {
		tags = append(tags, m.RepliesTo.tags()...)
	}
	return tags
}
