package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

// Earlier gives the opening post even if it is the bot's own, since it says what the thread is about.
func (b *Bot) Earlier(ctx context.Context, thread channels.Address, before channels.MessageID, limit int) ([]channels.Message, error) {
	parent, end := timestamp(thread.Thread), timestamp(before)
	if parent == "" || parent == end {
		return nil, nil
	}
	if !end.after(parent) { // a press, whose id is no timestamp
		end = ago(-clockSkew)
	}
	self, err := b.whoAmI(ctx)
	if err != nil {
		return nil, err
	}
	var opening, latest []slackapi.Message
	for page, err := range b.pages(ctx, archive{chat: thread.Chat, thread: parent}) {
		if err != nil {
			return nil, err
		}
		for _, entry := range page {
			switch ts := timestamp(entry.Timestamp); {
			case ts == parent: // it may head every page
				opening = []slackapi.Message{entry}
			case end.after(ts) && channels.UserID(entry.User) != self.ID:
				latest = append(latest, entry)
			}
		}
		latest = latest[max(len(latest)-max(limit, 0), 0):]
	}
	var messages []channels.Message
	for _, entry := range slices.Concat(opening, latest) {
		messages = append(messages, b.recollect(ctx, self, entry))
	}
	return messages, nil
}

func (b *Bot) recollect(ctx context.Context, self installation, entry slackapi.Message) channels.Message {
	sender := channels.Sender{ID: channels.UserID(cmp.Or(entry.User, entry.BotID)), Name: entry.Username}
	if entry.BotProfile != nil {
		sender.Name = cmp.Or(sender.Name, entry.BotProfile.Name)
	}
	if sender.Name == "" {
		sender.Name = b.people.namer(ctx)(sender.ID)
	}
	words := []string{entry.Text}
	for _, a := range entry.Attachments { // where alerting bots put most of what they say
		words = append(words, a.Pretext, a.Title, a.Text)
	}
	wire := strings.Join(slices.DeleteFunc(words, func(s string) bool { return s == "" }), "\n")
	text, _ := readable(wire, self.Identity, b.people.namer(ctx))
	return channels.Message{ID: channels.MessageID(entry.Timestamp), Sender: sender, Text: text, Sent: timestamp(entry.Timestamp).time()}
}
