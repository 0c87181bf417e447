package discord

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"roost/channels"
)

// persona is the two ways to mention the bot. Discord's autocomplete offers both under one name.
type persona struct {
	user
	role channels.RoleID // the bot's managed role, if the message may mention it
}

// longText is the length from which a message may be the head of a paste that was split at 2,000.
const longText = 1750

// isPost is false for Discord's notices.
func (m message) isPost() bool { return m.Type == plainMessage || m.Type == replyMessage }

// fromPerson is false for what bots, webhooks and Discord itself write.
func (m message) fromPerson() bool {
	return m.isPost() && m.Author.ID != "" && !m.Author.Bot && !m.Author.System && m.Webhook == ""
}

// heading is who wrote a message, where and when.
func (m message) heading(in channel, author member) channels.Message {
	out := channels.Message{
		Address: channels.Address{Account: channels.Account{Platform: channels.Discord}, Chat: in.ID},
		ID:      channels.MessageID(m.ID.String()),
		Sender:  channels.Sender{ID: m.Author.ID, Name: cmp.Or(author.Nick, m.Author.name()), Roles: author.Roles},
		Guild:   in.Guild,
		Sent:    m.ID.time(),
	}
	switch {
	case in.Guild == "":
		out.Address.User = m.Author.ID
	case in.Type.isThread():
		out.Address.Chat, out.Address.Thread = in.Parent, channels.ThreadID(in.ID)
	}
	return out
}

func (m message) translate(in channel, author member, bot persona) channels.Message {
	out := m.heading(in, author)
	out.Text = m.readable(bot.trimMention(m.Content), bot)
	out.Addressed = slices.Contains(m.MentionRoles, bot.role) || slices.ContainsFunc(m.Mentions, func(u user) bool { return u.ID == bot.ID })
	out.Attachments = m.attachments(m)
	out.MayContinue = utf8.RuneCountInString(m.Content) >= longText
	if len(m.Forwarded) > 0 {
		const author = "someone" // Discord does not say who
		original := m.Forwarded[0].Message
		out.Attachments = append(out.Attachments, original.attachments(m)...)
		if words := original.readable(original.Content, bot); out.Text == "" {
			out.ForwardedFrom, out.Text = author, words
		} else {
			out.Quote = channels.Quote{Author: author, Text: words}
		}
	} else if quoted := m.RepliesTo; quoted != nil {
		out.Quote = channels.Quote{Author: quoted.Author.name(), Text: quoted.readable(quoted.Content, bot)}
		if quoted.Author.ID == bot.ID {
			out.Addressed = true
		} else { // "what is this?"
			out.Attachments = append(out.Attachments, slices.DeleteFunc(quoted.attachments(*quoted), func(a channels.Attachment) bool { return a.Ref == "" })...)
		}
	}
	return out
}

func (p persona) mentions() []string {
	return []string{"<@" + string(p.ID) + ">", "<@!" + string(p.ID) + ">", "<@&" + string(p.role) + ">"}
}

func (p persona) trimMention(text string) string {
	for _, mention := range p.mentions() {
		if rest, ok := strings.CutPrefix(text, mention); ok {
			return strings.TrimLeft(rest, ",: \n")
		}
	}
	return text
}

var tagPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<(@[!&]?|a?:\w+:)(\d+)>`) })

// readable spells the mentions and custom emoji in m's text the way Discord shows them.
func (m message) readable(text string, bot persona) string {
	return tagPattern().ReplaceAllStringFunc(text, func(tag string) string {
		parts := tagPattern().FindStringSubmatch(tag)
		kind, id := parts[1], channels.UserID(parts[2])
		mentioned := slices.IndexFunc(m.Mentions, func(u user) bool { return u.ID == id })
		switch {
		case strings.HasSuffix(kind, ":"):
			return strings.TrimPrefix(kind, "a")
		case slices.Contains(bot.mentions(), tag):
			return "@" + bot.name()
		case mentioned >= 0:
			return "@" + m.Mentions[mentioned].name()
		default:
			return tag
		}
	})
}

// files includes those of what m forwards.
func (m message) files() []file {
	if len(m.Forwarded) == 0 {
		return m.Attachments
	}
	return slices.Concat(m.Attachments, m.Forwarded[0].Message.Attachments)
}

// attachments are found again through carrier, which is m or the message that forwards it.
func (m message) attachments(carrier message) []channels.Attachment {
	var all []channels.Attachment
	for _, file := range m.Attachments {
		kind := channels.File
		if m.Flags&voiceFlag != 0 {
			kind = channels.Voice
		} else if strings.HasPrefix(file.ContentType, "image/") {
			kind = channels.Image
		}
		all = append(all, channels.Attachment{Kind: kind, Name: file.Filename, Size: file.Size, Ref: carrier.ref(file)})
	}
	for _, sticker := range m.Stickers {
		all = append(all, channels.Attachment{Kind: channels.Other, Name: sticker.Name})
	}
	if m.Poll != nil {
		all = append(all, channels.Attachment{Kind: channels.Other, Name: m.Poll.Question.Text})
	}
	return all
}
