package matrix

import (
	"context"
	"slices"
	"time"

	"maunium.net/go/mautrix/id"

	"roost/channels"
)

const (
	// defaultMaxStrangers is as many as an account can have pairing requests. As there, one more takes the place of the oldest.
	defaultMaxStrangers = 500
	// strangerChatLife is how long the bot stays in the chat of someone who is not paired.
	strangerChatLife = 7 * 24 * time.Hour
)

// strangerChat is a direct chat that the bot has joined only to give a pairing code.
// It does not name the person, so that an erasure need not look here.
type strangerChat struct {
	Room  id.RoomID `json:"room"`
	Since time.Time `json:"since"`
}

// isStranger reports someone who would not be answered in their direct chat.
func (rr *roomReader) isStranger(user id.UserID) (bool, error) {
	m := invitation{From: user, Direct: true}.message(rr.id)
	m.Addressed = true
	reason, err := rr.sink.Declines(m)
	return reason != "", err
}

// countIfStranger notes a direct chat that the bot is about to join, if it is a stranger's.
func (rr *roomReader) countIfStranger(ctx context.Context, user id.UserID) error {
	stranger, err := rr.isStranger(user)
	if err != nil || !stranger {
		return err
	}
	rr.newStranger = &strangerChat{Room: rr.id, Since: time.Now()}
	rr.note(strangerCursor, string(rr.id), rr.newStranger)
	return rr.flush(ctx)
}

func (l *listener) addStranger(chat strangerChat) {
	l.strangers = slices.DeleteFunc(l.strangers, func(other strangerChat) bool { return other.Room == chat.Room })
	l.strangers = append(l.strangers, chat)
}

// evictStrangers has the bot leave the chats that are too old, or too many.
func (l *listener) evictStrangers() {
	for len(l.strangers) > l.options.MaxStrangers || len(l.strangers) > 0 && time.Since(l.strangers[0].Since) > strangerChatLife {
		l.queueOf(l.strangers[0].Room).evicted = true
		l.strangers = l.strangers[1:]
	}
}

// leaveIfStranger stays in a chat whose person has been paired since, or that has become a group, which is judged as one.
func (rr *roomReader) leaveIfStranger(ctx context.Context) error {
	chats, err := rr.directChats(ctx)
	user := chats.partnerIn(rr.id)
	if err != nil || user == "" {
		return err
	}
	stranger, err := rr.isStranger(user)
	if err != nil || !stranger {
		return err
	}
	if err := rr.leave(ctx, rr.id); err != nil && !refused(err) {
		return err
	}
	rr.forgetInvitation()
	r := room{id: rr.id, partner: user, direct: true}
	m := channels.Message{Address: r.address(nil), Sender: r.sender(user), ID: channels.MessageID("unpaired-" + rr.since)}
	rr.report(skipped(m, "it is the news that the bot has left a direct chat whose person was not paired"))
	return rr.markDirect(ctx, user, rr.id, false)
}
