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

// markDirect puts a room on the list of direct chats with a person, or takes it off.
func (s *session) markDirect(ctx context.Context, user id.UserID, roomID id.RoomID, direct bool) error {
	s.editingDirectChats.Lock()
	defer s.editingDirectChats.Unlock()
	chats, err := s.directChats(ctx)
	if err != nil || slices.Contains(chats[user], roomID) == direct {
		return err
	}
	if direct {
		chats[user] = append(chats[user], roomID)
	} else {
		chats[user] = slices.DeleteFunc(chats[user], func(listed id.RoomID) bool { return listed == roomID })
	}
	if len(chats[user]) == 0 {
		delete(chats, user)
	}
	return s.client.SetAccountData(ctx, event.AccountDataDirectChats.Type, chats)
}

// maxDirectChats is how many one person can have. Even a stranger can start one, to get a pairing code.
const maxDirectChats = 10

var errTooManyChats = fmt.Errorf("the sender has %d open direct chats with the bot already", maxDirectChats)

// addDirectChat lists a room to which a person has invited the bot. If they have too many, the bot first
// leaves those that they have closed.
func (s *session) addDirectChat(ctx context.Context, user id.UserID, roomID id.RoomID) error {
	chats, err := s.directChats(ctx)
	if err != nil || slices.Contains(chats[user], roomID) {
		return err
	}
	if len(chats[user]) >= maxDirectChats {
		open, err := s.dropClosedChats(ctx, user, chats[user])
		if err != nil {
			return err
		}
		if open >= maxDirectChats {
			return channels.Refuse(errTooManyChats)
		}
	}
	return s.markDirect(ctx, user, roomID, true)
}

func (s *session) dropClosedChats(ctx context.Context, user id.UserID, rooms []id.RoomID) (open int, err error) {
	for _, roomID := range rooms {
		r, err := s.fetchRoom(ctx, roomID)
		if err != nil && !refused(err) {
			return 0, err
		}
		if err == nil && r.has(user) && r.has(s.me) {
			open++
			continue
		}
		if err := s.leave(ctx, roomID); err != nil && !refused(err) {
			return 0, err
		}
		if err := s.markDirect(ctx, user, roomID, false); err != nil {
			return 0, err
		}
	}
	return open, nil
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
