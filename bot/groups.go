package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"roost/channels"
	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

const (
	maxRemarkBytes = 1000
	// ownSender marks a remark that the agent itself made.
	ownSender store.Sender = "you"
	// followFor is how long after its last turn in a thread an agent answers there without a mention.
	followFor = 7 * 24 * time.Hour
)

// inThread reports a message in a thread that is one conversation. A Telegram topic
// is not: it is a room of its own, where a mention is needed as in any group.
func (a arrival) inThread() bool {
	at := a.message.Address
	return at.Thread != "" && at.Platform != channels.Telegram && !at.Direct()
}

// room is where the talk around the message goes on: its thread, unless it is about to start one.
func (a arrival) room() channels.Address {
	at := a.message.Address
	if at.Platform == channels.Slack && string(at.Thread) == string(a.message.ID) {
		at.Thread = ""
	}
	return at
}

// following reports that the agent has been brought into the message's thread.
func (a arrival) following() (bool, error) {
	if !a.inThread() || a.item.Agent == "" {
		return false, nil
	}
	session, err := a.tx.Session(a.item.Session)
	return a.item.At.Sub(session.Called) < followFor, err
}

// meantForAgent reports that a message needs no mention: it is in a thread that the
// agent follows, or it is the rest of a paste that began with one.
func (a arrival) meantForAgent() (bool, error) {
	if following, err := a.following(); following || err != nil {
		return following, err
	}
	inbox, err := a.tx.Inbox(a.item.Session)
	return slices.ContainsFunc(inbox, func(i store.Item) bool {
		return i.From.Sender == a.item.From.Sender && i.Kind == store.Chat && a.item.At.Before(i.HoldUntil)
	}), err
}

// overhear keeps an unaddressed message as context for the next time the agent is called there.
func (a arrival) overhear() error {
	text := a.item.Text
	for _, attachment := range a.item.Attachments {
		text += " [" + string(attachment.Kind) + "]"
	}
	remark := store.Remark{Author: a.item.From.Name, Sender: a.item.From.Sender, Text: excerpt.Clip(text, maxRemarkBytes), At: a.item.At}
	return a.tx.Overhear(a.room(), remark)
}

// addOpeningPost has the agent read what a thread in a Slack direct chat is about: there, a thread is how people reply.
func (a *arrival) addOpeningPost() error {
	if at := a.message.Address; at.Platform != channels.Slack || at.Thread == "" || a.message.Kind == channels.Invoked {
		return nil
	}
	return a.tx.EditSession(a.item.Session, func(s *store.Session) {
		if s.Called.IsZero() {
			s.Called, a.item.Joining = a.item.At, &store.Joining{}
		}
	})
}

// addContext gives a message what was said around it.
func (a *arrival) addContext() (err error) {
	if a.message.Address.Direct() {
		return a.addOpeningPost()
	}
	room := a.room()
	if a.item.Context, err = a.tx.Chatter(room); err != nil {
		return err
	}
	// What is said in a Slack channel is context for each thread that starts there.
	if room == a.message.Address {
		err = a.tx.ClearChatter(room)
	}
	if !a.inThread() {
		return err
	}
	followed, unread := a.following()
	if !followed && room == a.message.Address && a.message.Kind != channels.Invoked {
		a.item.Joining = &store.Joining{Only: a.decision.Users}
	}
	return errors.Join(err, unread, a.tx.EditSession(a.item.Session, func(s *store.Session) { s.Called = a.item.At }))
}

// readThread replaces what the agent has overheard of a thread with the thread itself, where it can be read.
func (h host) readThread(ctx context.Context, item *store.Item) {
	only := item.Joining.Only
	item.Joining = nil
	historian, reads := h.carrier(item.ReplyTo.Account).channel.(channels.Historian)
	if !reads {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	posts, err := historian.Earlier(ctx, item.ReplyTo, item.Message, 2*store.MaxRemarks)
	if err != nil {
		h.log.Warn("could not read a thread's earlier posts", "at", item.ReplyTo, "error", err)
		return
	}
	if account := h.accounts.find(item.ReplyTo.Account); only != nil && account != nil { // the thread may be about a job's output
		if self, err := account.Identify(ctx); err == nil {
			only = append(slices.Clip(only), self.ID)
		}
	}
	item.Context = nil
	for _, post := range posts {
		if only == nil || slices.Contains(only, post.Sender.ID) {
			sender := store.Sender(config.Identity{Platform: item.ReplyTo.Platform, User: post.Sender.ID}.String())
			item.Context = append(item.Context, store.Remark{Author: post.Sender.Name, Sender: sender, Text: excerpt.Clip(post.Text, maxRemarkBytes), At: post.Sent})
		}
	}
}
