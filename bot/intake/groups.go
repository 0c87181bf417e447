package intake

import (
	"cmp"
	"slices"
	"time"

	"roost/agents/exposure"
	"roost/bot/conversation"
	"roost/channels"
	"roost/internal/excerpt"
	"roost/store"
)

// followFor is how long after its last turn in a thread an agent answers there without a mention.
const followFor = 7 * 24 * time.Hour

// inThread reports a message in a group's thread that is one conversation.
func (a *Arrival) inThread() bool {
	at := a.Message.Address
	return at.Thread != "" && at.Traits().ThreadIsConversation && !at.Direct()
}

// startsThread reports a message that is in the chat itself, and is answered in a new thread under it.
func (a *Arrival) startsThread() bool {
	at := a.Message.Address
	return a.Item.StartsThread || at.Traits().MentionStartsThread && string(at.Thread) == string(a.Message.ID)
}

// chatterAddress is the chat or thread whose overheard messages, its chatter, are this message's context.
func (a *Arrival) chatterAddress() channels.Address {
	at := a.Message.Address
	if a.startsThread() {
		at.Thread = ""
	}
	return at
}

// follows reports that the agent has been brought into the message's thread.
func (a *Arrival) follows(session store.Session) bool {
	return a.inThread() && a.Item.At.Sub(session.Called) < followFor
}

// meantForAgent reports that a message needs no mention: it is in a thread that the
// agent follows, or it is the rest of a paste that began with one.
func (a *Arrival) meantForAgent() (bool, error) {
	if a.Item.Agent == "" {
		return false, nil
	}
	session, err := a.Tx.Session(a.Item.Session)
	if err != nil {
		return false, err
	}
	if a.follows(session) {
		return true, nil
	}
	return a.continuesPaste()
}

// continuesPaste reports that the sender's last message was at the size limit and still waits for the rest.
// If a thread is being started for that one, this message joins it there.
func (a *Arrival) continuesPaste() (bool, error) {
	for _, session := range a.pasteSessions() {
		inbox, err := a.Tx.Inbox(session)
		if err != nil {
			return false, err
		}
		i := slices.IndexFunc(inbox, func(item store.Item) bool {
			return item.Kind == store.Chat && item.From.Sender == a.Item.From.Sender && a.Item.At.Before(item.HoldUntil)
		})
		if i < 0 {
			continue
		}
		if session == a.Item.Session {
			return true, nil
		}
		if inbox[i].StartsThread && store.ChatOf(inbox[i].ReplyTo) == store.ChatOf(a.Item.ReplyTo) {
			a.moveToThread(inbox[i].ReplyTo.Thread)
			a.Item.StartsThread = true
			return true, nil
		}
	}
	return false, nil
}

// pasteSessions lists where the start of a paste may be waiting.
func (a *Arrival) pasteSessions() []store.SessionKey {
	if !a.wantsThread() {
		return []store.SessionKey{a.Item.Session}
	}
	return slices.DeleteFunc(a.Tx.BusySessions(), func(session store.SessionKey) bool { return session.Agent() != a.Item.Agent })
}

// overhear keeps an unaddressed message as context for the next time the agent is called there.
func (a *Arrival) overhear() error {
	return a.Tx.Overhear(a.chatterAddress(), a.remark(a.Item.ID))
}

func (a *Arrival) remark(receipt store.Seq) store.Remark {
	return store.Remark{
		Receipt: receipt, Author: a.Item.From.Name, Sender: a.Item.From.Sender, At: a.Item.At,
		Text:    conversation.RemarkText(a.Message),
		Trusted: conversation.Trusted(a.Message, a.Item.From.Role), Links: exposure.TypedLinks(a.Message.Text),
	}
}

// wantsThread reports a message in a group that has a thread started for each conversation.
func (a *Arrival) wantsThread() bool {
	return a.Decision.AutoThread && a.Message.Address.Thread == "" && a.Message.Kind != channels.Invoked
}

// startThread moves the conversation to a new thread under the message. The request
// for the thread goes through the outbox, so it is made before any reply to it is sent.
func (a *Arrival) startThread() error {
	a.moveToThread(channels.ThreadID(a.Message.ID))
	a.Item.StartsThread = true
	title := cmp.Or(excerpt.Headline(a.Message.Text), string(a.Item.Agent))
	return a.Tx.Post(store.Reply{To: a.Item.ReplyTo, NewThread: title})
}

// addContext gives a message what was said and done around it.
func (a *Arrival) addContext() error {
	if a.wantsThread() {
		if err := a.startThread(); err != nil {
			return err
		}
	}
	session, err := a.Tx.Session(a.Item.Session)
	if err != nil {
		return err
	}
	at := a.Message.Address
	if !at.Direct() {
		if err := a.addChatter(); err != nil {
			return err
		}
	}
	posted := a.Message.Kind != channels.Invoked
	called := session.Called
	switch {
	case a.inThread():
		if posted && !a.follows(session) && !a.startsThread() {
			a.Item.Joining = &store.Joining{Only: a.Decision.Users}
		}
		called = a.Item.At
	case at.Direct() && at.Thread != "" && at.Traits().RepliesInThreads && posted && called.IsZero():
		a.Item.Joining = &store.Joining{} // the opening post is what the person replies to
		called = a.Item.At
	}
	a.Item.Events = session.Events
	if called.Equal(session.Called) && len(session.Events) == 0 {
		return nil
	}
	return a.Tx.EditSession(a.Item.Session, func(s *store.Session) {
		s.Called = called
		s.Events = nil
	})
}

func (a *Arrival) addChatter() error {
	chatter, err := a.Tx.Chatter(a.chatterAddress())
	if err != nil {
		return err
	}
	a.Item.Context = chatter
	if a.startsThread() { // what is said in the chat is context for each thread that starts there
		return nil
	}
	return a.Tx.ClearChatter(a.chatterAddress())
}
