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
func (rr *roomReader) checkPrivacy(ctx context.Context) error {
	chats, err := rr.directChats(ctx)
	if err != nil || chats.partnerIn(rr.id) == "" {
		return err
	}
	_, err = rr.room(ctx)
	return err
}

// endPrivacy tells a person that their direct chat has become a group. If they could not have
// invited the bot to a group, it leaves instead, and returns a refusal.
func (rr *roomReader) endPrivacy(ctx context.Context, r *room) error {
	until := strconv.AppendInt(nil, r.privateUntil, 10)
	err := rr.vault.Apply([]channels.VaultChange{{Name: rr.privacyEntry(r.id), New: until, Life: channels.Forever}})
	if err != nil && !errors.Is(err, channels.ErrStale) { // the latter is a sync that has come again
		return err
	}
	stays, err := rr.staysInGroup(ctx, invitation{From: r.formerPartner, Token: rr.since})
	if err != nil {
		return err
	}
	if stays {
		rr.report(channels.Message{
			Kind: channels.Skipped, Address: r.address(nil), ID: "no-longer-private", Sender: r.sender(r.formerPartner),
			Reason: "it is the news that a direct chat has become a group", Notice: noLongerPrivate,
		})
	}
	if err := rr.flush(ctx); err != nil {
		return err
	}
	if err := rr.markDirect(ctx, r.formerPartner, r.id, false); err != nil {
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
