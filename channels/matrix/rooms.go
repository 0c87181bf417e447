package matrix

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/matrix/e2ee"
)

// room is the state of a room at one moment. It does not change once it has been read.
type room struct {
	id   id.RoomID
	name string
	// members has everyone who has ever been in the room or invited to it.
	members    map[id.UserID]event.MemberEventContent
	encryption *event.EncryptionEventContent // nil if it has none
	visibility event.HistoryVisibility
	// partner is the one other person, if nobody else has ever been let in or can come in by themselves.
	partner id.UserID
	// direct reports a room that has a partner, and was made as a direct chat. A room with
	// two members that was not is a group, whose history later members may come to read.
	direct bool
}

// decode reads an event's content. Anyone in a room can write any JSON, so a field of the wrong type stays empty.
func decode[Content any](evt *event.Event) (content Content) {
	_ = json.Unmarshal(evt.Content.VeryRaw, &content)
	return content
}

// previousMembership is what a member's event has replaced.
func previousMembership(evt *event.Event) event.MemberEventContent {
	if evt.Unsigned.PrevContent == nil {
		return event.MemberEventContent{}
	}
	return decode[event.MemberEventContent](&event.Event{Content: *evt.Unsigned.PrevContent})
}

// fetchRoom asks the homeserver for a room's present state.
func (s *session) fetchRoom(ctx context.Context, roomID id.RoomID) (*room, error) {
	state, err := s.client.StateAsArray(ctx, roomID)
	if err != nil {
		return nil, err
	}
	r := &room{id: roomID, members: map[id.UserID]event.MemberEventContent{}}
	open, invitedAsDirect := false, false
	for _, evt := range state {
		if evt.Type == event.StateMember {
			user := id.UserID(evt.GetStateKey())
			r.members[user] = decode[event.MemberEventContent](evt)
			invitedAsDirect = invitedAsDirect || r.members[user].IsDirect || previousMembership(evt).IsDirect
		}
		if evt.GetStateKey() != "" {
			continue
		}
		switch evt.Type {
		case event.StateRoomName:
			r.name = decode[event.RoomNameEventContent](evt).Name
		case event.StateEncryption:
			r.encryption = new(decode[event.EncryptionEventContent](evt))
		case event.StateHistoryVisibility:
			r.visibility = decode[event.HistoryVisibilityEventContent](evt).HistoryVisibility
		case event.StateJoinRules:
			rule := decode[event.JoinRulesEventContent](evt).JoinRule
			open = rule != event.JoinRuleInvite && rule != event.JoinRuleKnock
		}
	}
	others := slices.DeleteFunc(slices.Collect(maps.Keys(r.members)), func(user id.UserID) bool { return user == s.me })
	if len(others) != 1 || open || r.visibility == event.HistoryVisibilityWorldReadable {
		return r, nil
	}
	r.partner, r.direct = others[0], invitedAsDirect
	if r.direct {
		return r, nil
	}
	chats, err := s.directChats(ctx)
	r.direct = slices.Contains(chats[r.partner], roomID)
	return r, err
}

// address is the place of an event in the room, given its relation to others.
func (r *room) address(relation *event.RelatesTo) channels.Address {
	at := channels.Address{
		Account: channels.Account{Platform: channels.Matrix},
		Chat:    channels.ChatID(r.id), Thread: channels.ThreadID(relation.GetThreadParent()),
	}
	if r.direct {
		at.User = channels.UserID(r.partner)
	}
	return at
}

func (r *room) sender(user id.UserID) channels.Sender {
	return channels.Sender{ID: channels.UserID(user), Name: cmp.Or(r.members[user].Displayname, user.Localpart())}
}

// has reports that someone is in the room, or invited to it.
func (r *room) has(user id.UserID) bool { return r.members[user].Membership.IsInviteOrJoin() }

// forEncryption lists who may read what is sent now.
func (r *room) forEncryption() e2ee.Room {
	readers := slices.DeleteFunc(slices.Sorted(maps.Keys(r.members)), func(user id.UserID) bool {
		invited := r.members[user].Membership == event.MembershipInvite
		return !r.has(user) || invited && r.visibility == event.HistoryVisibilityJoined
	})
	return e2ee.Room{ID: r.id, Settings: r.encryption, Readers: readers, Partner: r.partner}
}

// roomCache spares a busy room a request for its state with each message. It holds rooms only
// while a listener reports their changes.
type roomCache struct {
	mu    sync.Mutex
	rooms map[id.RoomID]*room // nil while nobody listens
	// changes tells a fetch that its answer may be out of date already.
	changes int
}

// room returns a room's state as of the latest sync, or later.
func (s *session) room(ctx context.Context, roomID id.RoomID) (*room, error) {
	c := &s.rooms
	c.mu.Lock()
	r, changes := c.rooms[roomID], c.changes
	c.mu.Unlock()
	if r != nil {
		return r, nil
	}
	r, err := s.fetchRoom(ctx, roomID)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rooms != nil && c.changes == changes {
		c.rooms[roomID] = r
	}
	return r, nil
}

func (c *roomCache) forget(roomID id.RoomID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.rooms, roomID)
	c.changes++
}

// reset empties the cache, and says whether it may fill again.
func (c *roomCache) reset(listening bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rooms = nil
	if listening {
		c.rooms = map[id.RoomID]*room{}
	}
	c.changes++
}
