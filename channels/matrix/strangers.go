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
func (l *listener) isStranger(roomID id.RoomID, user id.UserID) (bool, error) {
	m := invitation{From: user, Direct: true}.message(roomID)
	m.Addressed = true
	reason, err := l.sink.Declines(m)
	return reason != "", err
}

// countIfStranger makes room for a direct chat that the bot is about to join, if it is a stranger's.
func (l *listener) countIfStranger(ctx context.Context, roomID id.RoomID, user id.UserID) error {
	if slices.ContainsFunc(l.strangers, func(chat strangerChat) bool { return chat.Room == roomID }) {
		return nil
	}
	stranger, err := l.isStranger(roomID, user)
	if err != nil || !stranger {
		return err
	}
	l.addStranger(roomID)
	if err := l.leaveStrangers(ctx); err != nil {
		return err
	}
	return l.flush()
}

func (l *listener) addStranger(roomID id.RoomID) {
	chat := strangerChat{Room: roomID, Since: time.Now()}
	l.strangers = append(l.strangers, chat)
	l.note(strangerCursor, string(roomID), chat)
}

// leaveStrangers ends the chats that are too old, or too many.
func (l *listener) leaveStrangers(ctx context.Context) error {
	for len(l.strangers) > l.options.MaxStrangers || len(l.strangers) > 0 && time.Since(l.strangers[0].Since) > strangerChatLife {
		oldest := l.strangers[0].Room
		l.strangers = l.strangers[1:]
		err := l.leaveIfStranger(ctx, oldest)
		if isRoomFailure(ctx, err) {
			l.addStranger(oldest) // the next sync starts with another room
			return nil
		}
		if err != nil {
			return err
		}
		l.dropNote(strangerCursor, string(oldest))
	}
	return nil
}

// leaveIfStranger stays in a chat whose person has been paired since, or that has become a group, which is judged as one.
func (l *listener) leaveIfStranger(ctx context.Context, roomID id.RoomID) error {
	chats, err := l.directChats(ctx)
	user := chats.partnerIn(roomID)
	if err != nil || user == "" {
		return err
	}
	stranger, err := l.isStranger(roomID, user)
	if err != nil || !stranger {
		return err
	}
	if err := l.leave(ctx, roomID); err != nil && !refused(err) {
		return err
	}
	l.forgetInvitation(roomID)
	r := room{id: roomID, partner: user, direct: true}
	m := channels.Message{Address: r.address(nil), Sender: r.sender(user), ID: channels.MessageID("unpaired-" + l.since)}
	l.report(skipped(m, "it is the news that the bot has left a direct chat whose person was not paired"))
	return l.markDirect(ctx, user, roomID, false)
}
