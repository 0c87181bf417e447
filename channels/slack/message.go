package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"roost/channels"
)

// longText is the length from which a post may be the head of a paste that Slack split at 4,000.
const longText = 3500

// sender fails only when admission needs to know the person and Slack will not say.
func (l *listener) sender(ctx context.Context, id channels.UserID) (channels.Sender, error) {
	person, err := l.people.find(ctx, id)
	if err != nil && l.needStaff {
		return channels.Sender{}, err
	}
	return channels.Sender{ID: id, Name: person.name, Staff: person.isStaffOf(l.self.team)}, nil
}

// message reports a post by anyone but the bot. It fails as sender does.
func (l *listener) message(ctx context.Context, p post) (channels.Message, error) {
	if reason := p.reasonToSkip(); reason != "" {
		return l.skipped(p, reason), nil
	}
	sender, err := l.sender(ctx, p.Author)
	if err != nil {
		return channels.Message{}, err
	}
	message := l.read(ctx, l.self, p)
	message.Sender = sender
	message.ChatTitle = l.titles.of(ctx, message.Address)
	return message, nil
}

func (l *listener) skipped(p post, reason string) channels.Message {
	return channels.Message{
		Kind:    channels.Skipped,
		Address: p.address(),
		ID:      channels.MessageID(p.TS),
		Sender:  p.nominalSender(),
		Team:    l.self.team,
		Sent:    p.TS.time(),
		Reason:  reason,
	}
}

// nominalSender is the sender as far as the post itself tells. Only a bot's post has a name.
func (p post) nominalSender() channels.Sender {
	return channels.Sender{ID: cmp.Or(p.Author, channels.UserID(p.BotID)), Name: cmp.Or(p.BotName, p.BotProfile.Name)}
}

// read gives all of a post but its sender.
func (b *Bot) read(ctx context.Context, self installation, p post) channels.Message {
	nameOf := b.people.namer(ctx)
	var blocks blockReader
	text, mentioned := readable(blocks.body(p.Text, p.Blocks), self.Identity, nameOf)
	repliesToBot := p.isReply() && cmp.Or(p.ParentAuthor, p.Root.Author) == self.ID
	named := mentioned || mentions(p.Text, self.ID)
	message := channels.Message{
		Address:     p.address(),
		ID:          channels.MessageID(p.TS),
		Team:        self.team,
		Text:        text,
		Addressed:   named || repliesToBot,
		ByThread:    repliesToBot && !named,
		Sent:        p.TS.time(),
		MayContinue: utf8.RuneCountInString(p.Text) >= longText,
	}

	// What others wrote is kept apart from the sender's own words.
	var quotes []channels.Quote
	files := p.Files
	for _, c := range p.Cards {
		files = slices.Concat(files, c.Files)
		words, _ := readable(blocks.card(c), channels.Identity{}, nameOf)
		switch {
		case c.isMessage():
			quotes = append(quotes, channels.Quote{Author: cmp.Or(string(c.Author), "someone"), Text: words})
		case c.previewOf() != "":
			quotes = append(quotes, channels.Quote{Author: "the preview of " + c.previewOf(), Text: words})
		default:
			message.Text = joinFilled("\n\n", message.Text, words)
		}
	}
	// Sharing is Slack's one way both to forward and to quote. Words of the sender's own make it a quote.
	quote := mergeQuotes(quotes)
	if message.Text == "" {
		message.ForwardedFrom = quote.Author
		message.Text = quote.Text
	} else {
		message.Quote = quote
	}

	for _, f := range files {
		f = b.describe(ctx, f)
		message.Attachments = append(message.Attachments, f.attachment())
		if f.External && f.URL != "" {
			message.Text = joinFilled("\n", message.Text, markdownLink(f.Name, f.URL))
		}
	}
	blank := message.Text == "" && len(files) == 0 && len(blocks.unreadable) == 0 && !mentioned
	for _, name := range slices.Compact(slices.Concat(blocks.unreadable, p.unreadable(blank))) {
		message.Attachments = append(message.Attachments, channels.Unreadable(name))
	}
	return message
}

// unreadable names what is wrong with the post as a whole.
func (p post) unreadable(blank bool) []string {
	switch {
	case !p.isKnownKind() && !p.isNotice():
		return []string{"Slack message of the kind " + p.Subtype}
	case blank:
		return []string{"Slack message"}
	case p.damaged:
		return []string{"part of a Slack message"}
	default:
		return nil
	}
}

// body reads a post's blocks, which are what people see, or its text if the blocks have no words.
func (r *blockReader) body(text string, blocks nodes) string {
	before := len(r.unreadable)
	words := withLabels(r.lines(blocks), text)
	// The text repeats a rich_text block. Beside other blocks it is the notification, and may say more.
	repeats := slices.ContainsFunc(blocks, func(n node) bool { return n.Type == "rich_text" })
	complete := words != "" && len(r.unreadable) == before
	if repeats && complete || strings.Contains(words, text) {
		return words
	}
	if strings.Contains(text, words) {
		return text
	}
	return joinFilled("\n", text, words)
}

func mergeQuotes(quotes []channels.Quote) channels.Quote {
	if len(quotes) == 1 {
		return quotes[0]
	}
	var authors, texts []string
	for _, quote := range quotes {
		authors = append(authors, quote.Author)
		texts = append(texts, quote.Author+": "+quote.Text)
	}
	return channels.Quote{Author: strings.Join(slices.Compact(authors), ", "), Text: strings.Join(texts, "\n\n")}
}
