package matrix

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/matrix/e2ee"
)

// directChats is the list that Matrix keeps for each account: its direct chats with each person, oldest first.
type directChats map[id.UserID][]id.RoomID

func (s *session) directChats(ctx context.Context) (directChats, error) {
	chats := directChats{}
	err := s.client.GetAccountData(ctx, event.AccountDataDirectChats.Type, &chats)
	if errors.Is(err, mautrix.MNotFound) {
		return chats, nil
	}
	return chats, err
}

// partnerIn returns the person under whom a room is listed, or "".
func (chats directChats) partnerIn(roomID id.RoomID) id.UserID {
	for user, rooms := range chats {
		if slices.Contains(rooms, roomID) {
			return user
		}
	}
	return ""
}

// editDirectChats changes the list of direct chats with a person. edit adds a room, removes one, or changes nothing.
func (s *session) editDirectChats(ctx context.Context, user id.UserID, edit func([]id.RoomID) []id.RoomID) error {
	s.editingDirectChats.Lock()
	defer s.editingDirectChats.Unlock()
	chats, err := s.directChats(ctx)
	if err != nil {
		return err
	}
	before := len(chats[user])
	chats[user] = edit(chats[user])
	if len(chats[user]) == before {
		return nil
	}
	if len(chats[user]) == 0 {
		delete(chats, user)
	}
	return s.client.SetAccountData(ctx, event.AccountDataDirectChats.Type, chats)
}

// markDirect puts a room on the list of direct chats with a person, or takes it off.
func (s *session) markDirect(ctx context.Context, user id.UserID, roomID id.RoomID, direct bool) error {
	return s.editDirectChats(ctx, user, func(rooms []id.RoomID) []id.RoomID {
		switch {
		case slices.Contains(rooms, roomID) == direct:
			return rooms
		case direct:
			return append(rooms, roomID)
		default:
			return slices.DeleteFunc(rooms, func(listed id.RoomID) bool { return listed == roomID })
		}
	})
}

// maxDirectChats is how many one person can have. Even a stranger can start one, to get a pairing code.
const maxDirectChats = 10

var errTooManyChats = fmt.Errorf("the sender has %d open direct chats with the bot already", maxDirectChats)

// addDirectChat lists the room, to which a person has invited the bot. If they have too many, the bot first
// leaves those that they have closed.
func (rr *roomReader) addDirectChat(ctx context.Context, user id.UserID) error {
	full, err := rr.listUnlessFull(ctx, user)
	if err != nil || full == nil {
		return err
	}
	if err := rr.dropClosedChats(ctx, user, full); err != nil {
		return err
	}
	full, err = rr.listUnlessFull(ctx, user)
	if err != nil || full == nil {
		return err
	}
	return channels.Refuse(errTooManyChats)
}

// listUnlessFull returns the person's chats if there is no place among them. It counts and lists in one
// step, since several of their invitations may be followed at once.
func (rr *roomReader) listUnlessFull(ctx context.Context, user id.UserID) (full []id.RoomID, err error) {
	err = rr.editDirectChats(ctx, user, func(rooms []id.RoomID) []id.RoomID {
		switch {
		case slices.Contains(rooms, rr.id):
			return rooms
		case len(rooms) >= maxDirectChats:
			full = rooms
			return rooms
		default:
			return append(rooms, rr.id)
		}
	})
	return full, err
}

func (rr *roomReader) dropClosedChats(ctx context.Context, user id.UserID, rooms []id.RoomID) error {
	for _, roomID := range rooms {
		if _, joining := rr.joining.Load(roomID); joining {
			continue
		}
		r, err := rr.fetchRoom(ctx, roomID)
		if err != nil && !refused(err) {
			return err
		}
		if err == nil && r.has(user) && r.has(rr.me) {
			continue
		}
		if err := rr.leave(ctx, roomID); err != nil && !refused(err) {
			return err
		}
		if err := rr.markDirect(ctx, user, roomID, false); err != nil {
			return err
		}
	}
	return nil
}

// errNoDirectChat is the refusal of what needs a direct chat that exists already.
var errNoDirectChat = errors.New("there is no direct chat with this person")

// roomAt finds the room of an address. For a person, that is a room which is private at this moment,
// whatever the address names: what was meant for one must not reach a chat that has gained a member.
func (s *session) roomAt(ctx context.Context, at channels.Address) (*room, error) {
	if !at.Direct() {
		return s.fetchRoom(ctx, id.RoomID(at.Chat))
	}
	user := id.UserID(at.User)
	left := false
	private := func(roomID id.RoomID) (*room, error) {
		r, err := s.fetchRoom(ctx, roomID)
		switch {
		case refused(err):
			return nil, nil
		case err != nil || r.partner != user:
			return nil, err
		case !r.has(user) || !r.has(s.me):
			left = true
			return nil, nil
		default:
			return r, nil
		}
	}
	if at.Chat != "" {
		if r, err := private(id.RoomID(at.Chat)); r != nil || err != nil {
			return r, err
		}
	}
	chats, err := s.directChats(ctx)
	if err != nil {
		return nil, err
	}
	for _, roomID := range slices.Backward(chats[user]) {
		if r, err := private(roomID); r != nil || err != nil {
			return r, err
		}
	}
	if left { // to invite them again with each reminder would be to pester them
		return nil, channels.Refuse(fmt.Errorf("%s has closed the direct chat, and must start a new one", user))
	}
	return nil, channels.Refuse(errNoDirectChat)
}

// isDiverted reports that roomAt has found another room than the address names.
func isDiverted(at channels.Address, r *room) bool {
	return at.Chat != "" && at.Chat != channels.ChatID(r.id)
}

// destination is roomAt, and starts a direct chat if there is none. It returns out as it must go there.
func (s *session) destination(ctx context.Context, out channels.Outgoing) (*room, channels.Outgoing, error) {
	r, err := s.roomAt(ctx, out.To)
	if errors.Is(err, errNoDirectChat) {
		r, err = s.startDirectChat(ctx, id.UserID(out.To.User))
	}
	if err == nil && isDiverted(out.To, r) {
		out.To.Thread, out.ReplyTo = "", "" // those are in the other room
	}
	return r, out, err
}

// startDirectChat encrypts the room if both sides can.
func (s *session) startDirectChat(ctx context.Context, user id.UserID) (*room, error) {
	request := &mautrix.ReqCreateRoom{Preset: "trusted_private_chat", IsDirect: true, Invite: []id.UserID{user}}
	keys, err := s.client.QueryKeys(ctx, &mautrix.ReqQueryKeys{DeviceKeys: mautrix.DeviceKeysRequest{user: {}}})
	if err != nil {
		return nil, err
	}
	if e2ee.Built && len(keys.DeviceKeys[user]) > 0 {
		encryption := event.Content{Parsed: event.EncryptionEventContent{Algorithm: id.AlgorithmMegolmV1}}
		request.InitialState = []*event.Event{{Type: event.StateEncryption, StateKey: new(""), Content: encryption}}
	}
	created, err := s.client.CreateRoom(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := s.markDirect(ctx, user, created.RoomID, true); err != nil {
		return nil, err
	}
	return s.fetchRoom(ctx, created.RoomID)
}
