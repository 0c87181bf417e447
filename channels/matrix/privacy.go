package matrix

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"maunium.net/go/mautrix/event"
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
	err := rr.vault.Apply([]channels.VaultChange{
		{Name: rr.privacyEntry(r.id), New: until, Life: channels.Forever},
		{Name: rr.partnerEntry(r.id, r.formerPartner), New: until, About: channels.UserID(r.formerPartner), Life: channels.LikeHistory},
	})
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

// roomOf returns the room as an event's sender wrote to it. What a person wrote in their direct chat stays
// private, even if the bot reads it, or reads it again, only once the chat has become a group.
func (rr *roomReader) roomOf(ctx context.Context, evt *event.Event) (*room, error) {
	r, err := rr.room(ctx)
	if err != nil || evt.Timestamp >= r.privateUntil {
		return r, err
	}
	wasPartner, err := rr.vault.Get(rr.partnerEntry(r.id, evt.Sender))
	if err != nil || wasPartner == nil {
		return r, err
	}
	then := *r
	then.direct, then.partner, then.privateUntil = true, evt.Sender, 0
	return &then, nil
}

// partnerEntry exists if a group was this person's direct chat. Unlike privacyEntry, it is erased with them.
func (s *session) partnerEntry(roomID id.RoomID, user id.UserID) string {
	return fmt.Sprintf("%s former-partner %s %s", s.me, roomID, user)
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
