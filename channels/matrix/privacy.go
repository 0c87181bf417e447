package matrix

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"maunium.net/go/mautrix/id"

	"roost/channels"
)

const noLongerPrivate = "Others can now see this chat, so I treat it as a group, and use nothing here that you have told me in private. " +
	"An owner can write `!admit` to have me answer here. To talk in private, start a new direct chat with me."

// checkPrivacy acts at once on the end of a direct chat, and not only with its next message.
func (l *listener) checkPrivacy(ctx context.Context, roomID id.RoomID) error {
	chats, err := l.directChats(ctx)
	if err != nil || chats.partnerIn(roomID) == "" {
		return err
	}
	_, err = l.room(ctx, roomID)
	return err
}

// endPrivacy tells a person that their direct chat has become a group. If they could not have
// invited the bot to a group, it leaves instead, and returns a refusal.
func (l *listener) endPrivacy(ctx context.Context, r *room) error {
	until := strconv.AppendInt(nil, r.privateUntil, 10)
	err := l.vault.Apply([]channels.VaultChange{{Name: l.privacyEntry(r.id), New: until, Life: channels.Forever}})
	if err != nil && !errors.Is(err, channels.ErrStale) { // the latter is a sync that has come again
		return err
	}
	stays, err := l.staysInGroup(ctx, r.id, invitation{From: r.formerPartner, Token: l.since})
	if err != nil {
		return err
	}
	if stays {
		l.report(channels.Message{
			Kind: channels.Skipped, Address: r.address(nil), ID: "no-longer-private", Sender: r.sender(r.formerPartner),
			Reason: "it is the news that a direct chat has become a group", Notice: noLongerPrivate,
		})
	}
	if err := l.flush(); err != nil {
		return err
	}
	if err := l.markDirect(ctx, r.formerPartner, r.id, false); err != nil {
		return err
	}
	if !stays {
		return channels.Refuse(errLeft)
	}
	return nil
}

func (s *session) privacyEntry(roomID id.RoomID) string {
	return fmt.Sprintf("%s private-until %s", s.me, roomID)
}

// privateUntil returns the timestamp that endPrivacy has stored for a room, or zero.
func (s *session) privateUntil(roomID id.RoomID) (int64, error) {
	value, err := s.vault.Get(s.privacyEntry(roomID))
	if err != nil || value == nil {
		return 0, err
	}
	return strconv.ParseInt(string(value), 10, 64)
}
